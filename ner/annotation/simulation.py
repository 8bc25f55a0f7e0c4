"""Replay active learning, with known labels in place of a person."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ner.annotation.selection import OURS, Selector
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.model.crf import CrfOptions, CrfTrainer
from ner.model.templates import columns_read, window
from ner.model.uncertainty import MEASURES
from ner.pipeline import Pipeline
from ner.tagger import Tagger
from ner.text.split import split
from ner.training.crfs import add_sentences
from ner.training.evaluation import ALL, evaluate
from ner.training.examples import Example, tags_of

RANDOM = "random"
STRATEGIES = (RANDOM, *MEASURES, OURS)

# Few features, since a replay trains hundreds of models. None was learned from labelled entities.
TEMPLATES = [
    *window("lower in_any class256", -1, 1),
    *window("shape head suffix3 class1024 english usage", 0, 0),
]
# Fewer iterations leave the largest models unfinished, and so make random choice look worse than it is.
OPTIONS = CrfOptions(l1=0.0, l2=0.2, iterations=80)


class Step(NamedTuple):
    strategy: str
    seed: int
    sentences: int
    tokens: int
    f: float


class Mean(NamedTuple):
    sentences: int
    tokens: float
    f: float


def simulate(
    bundle: Bundle,
    pool: Sequence[Example],
    test: Sequence[Example],
    *,
    strategies: Sequence[str] = STRATEGIES,
    seeds: Iterable[int] = range(3),
    batch: int = 100,
    until: int = 2_000,
) -> Iterator[Step]:
    """Start from no CRF and a random batch; then train, score on `test`, and choose the next batch.

    Of `bundle`, only the dictionaries, the English word list and the word classes are used.
    """
    if unknown := set(strategies).difference(STRATEGIES):
        raise TroubletagError(f"there is no strategy {min(unknown)!r}; give one of {', '.join(STRATEGIES)}")
    if not 0 < batch <= min(until, len(pool)):
        raise TroubletagError(f"a batch cannot be {batch:,} sentences; give 1 to {min(until, len(pool)):,}")
    bare = bundle.with_sections("catalog", {})  # Scoring needs no canonical names.
    pipeline = Pipeline(bare, columns_read(TEMPLATES))
    for seed in seeds:
        shuffled = random.Random(seed).sample(list(pool), len(pool))
        for strategy in strategies:
            labelled, rest = shuffled[:batch], shuffled[batch:]
            while True:
                trainer, tokens = CrfTrainer(TEMPLATES), split([each.text for each in labelled])
                add_sentences(trainer, pipeline, tokens, tags_of(labelled, tokens))
                model = bare.with_sections("crf", {"final": trainer.fit(OPTIONS).to_section()})
                f = evaluate(Tagger(model), test)[ALL].f
                yield Step(strategy, seed, len(labelled), len(tokens.starts), f)
                count = min(batch, until - len(labelled), len(rest))
                chosen = _choose(strategy, model, [each.text for each in rest], count) if count else []
                if not chosen:
                    break
                labelled += [rest[index] for index in chosen]
                rest = [rest[index] for index in np.delete(np.arange(len(rest)), chosen)]


def _choose(strategy: str, model: Bundle, texts: list[str], count: int) -> list[int]:
    """The six measures are taken plainly, as the thesis has them."""
    if strategy == RANDOM:
        return list(range(count))
    if strategy == OURS:
        return list(Selector(model).choose(texts, count))
    return (-Selector(model, strategy).survey(texts).uncertainty).argsort(kind="stable")[:count].tolist()


def curves(steps: Iterable[Step]) -> dict[str, list[Mean]]:
    """Each strategy's steps, averaged over the seeds."""
    alike: dict[str, dict[int, list[Step]]] = defaultdict(lambda: defaultdict(list))
    for step in steps:
        alike[step.strategy][step.sentences].append(step)
    return {
        strategy: [
            Mean(size, fmean(each.tokens for each in runs), fmean(each.f for each in runs))
            for size, runs in sorted(by_size.items())
        ]
        for strategy, by_size in alike.items()
    }


def summary(steps: Iterable[Step]) -> str:
    """Where each strategy ends, and its first step that is as good as random choice at its end."""
    by_strategy = curves(steps)
    goal = by_strategy[RANDOM][-1].f if RANDOM in by_strategy else np.inf
    lines = [f"{'Strategy':<20} Sentences   Tokens      F   Matches random's last F with"]
    for strategy, curve in by_strategy.items():
        last, enough = curve[-1], next((mean for mean in curve if mean.f >= goal), None)
        match = f"{enough.sentences:,} sentences, {enough.tokens:,.0f} tokens" if enough else "-"
        lines.append(f"{strategy:<20}{last.sentences:10,}{last.tokens:9,.0f}{100 * last.f:7.1f}   {match}")
    return "\n".join(lines)
