"""Learning curves of a simulation, for notebooks."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ner.annotation.selection import OURS
from ner.annotation.simulation import RANDOM, Step, curves
from ner.errors import TroubletagError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLES = {RANDOM: "k--", OURS: "k-o"}


def plot_curves(steps: Iterable[Step]) -> "Figure":
    """Mean F against the sentences labelled, and against their tokens."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise TroubletagError("plots need matplotlib; install troubletag[notebooks]") from error

    figure = Figure(figsize=(11, 4.5), layout="constrained")
    by_sentences, by_tokens = figure.subplots(1, 2, sharey=True)
    for strategy, curve in curves(steps).items():
        sentences, tokens, scores = zip(*curve, strict=True)
        for axes, costs in ((by_sentences, sentences), (by_tokens, tokens)):
            axes.plot(
                costs, [100 * f for f in scores], _STYLES.get(strategy, "-"), label=strategy, markersize=3
            )
            axes.grid(True, alpha=0.3)
    by_sentences.set(xlabel="Sentences labelled", ylabel="F, mean of the seeds")
    by_tokens.set(xlabel="Tokens labelled")
    by_tokens.legend(loc="lower right")
    return figure
