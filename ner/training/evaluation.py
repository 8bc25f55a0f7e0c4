"""Precision, recall and F. An entity is right only if its start, end and class all are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ner.tagger import Tagger
from ner.training.examples import Example, Span

ALL = "all"


class Score(NamedTuple):
    right: int
    found: int
    expected: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.expected, 1)

    @property
    def f(self) -> float:
        return 2 * self.right / max(self.found + self.expected, 1)


def score(expected: Iterable[Sequence[Span]], found: Iterable[Sequence[Span]]) -> dict[str, Score]:
    """By class, and last the micro average, `ALL`."""
    counts: list[Counter[str]] = [Counter(), Counter(), Counter()]
    for truths, guesses in zip(expected, found, strict=True):
        for count, spans in zip(counts, (set(truths) & set(guesses), guesses, truths), strict=True):
            count.update(span.label for span in spans)
    by_class = {label: Score(*(count[label] for count in counts)) for label in sorted(counts[1] | counts[2])}
    return by_class | {ALL: Score(*(count.total() for count in counts))}


def predict(tagger: Tagger, examples: Sequence[Example]) -> list[list[Span]]:
    found = tagger.tag([example.text for example in examples])
    return [[Span(entity.start, entity.end, entity.label) for entity in entities] for entities in found]


def evaluate(tagger: Tagger, examples: Sequence[Example]) -> dict[str, Score]:
    return score([example.spans for example in examples], predict(tagger, examples))
