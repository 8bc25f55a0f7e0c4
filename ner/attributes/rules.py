"""Combine several chunkers' opinions of one attribute into values."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ner.attributes.chunkers import Marks, Opinion
from ner.attributes.piece import Piece
from ner.compiled import Floats, Ints, kernel

# How much recall counts beside precision: the beta of the F that each preference's rules are chosen by.
# F1 is flat near its peak, so `balanced` takes the side of it with fewer wrong values.
PREFERENCES = {"precise": 0.5, "balanced": 0.8, "complete": 2.0}
_SHOULDER = 0.45  # A value spreads from its likeliest token while the next is at least this share as likely.


class Found(NamedTuple):
    firsts: Ints  # Tokens.
    lasts: Ints  # Exclusive.
    confidences: Floats

    def where(self, chosen: np.ndarray) -> "Found":
        return Found(*(each[chosen] for each in self))


class Rule(NamedTuple):
    """A `union` or an `intersection` of the conditions' best values, or a `vote` by their probabilities."""

    kind: str
    conditions: tuple[str, ...]
    threshold: float = 0.0

    def __str__(self) -> str:
        if self.kind == "vote":
            return f"vote of {', '.join(self.conditions)} at {self.threshold:.2f}"
        return f" {'or' if self.kind == 'union' else 'and'} ".join(self.conditions)

    def apply(self, opinions: Mapping[str, Opinion], piece: Piece) -> Found:
        """Confidence is the mean probability, over a value's tokens and the conditions, of being in one."""
        own = [opinions[name] for name in self.conditions]
        mean = own[0].likely if len(own) == 1 else Marks(*np.mean([each.likely for each in own], axis=0))
        if self.kind == "vote":
            found = _peaks(mean, mean.inside, self.threshold)
            return found.where(found.confidences >= self.threshold)
        each = [_peaks(opinion.best, mean.inside, 1.0) for opinion in own if opinion.best]
        found = Found(*map(np.concatenate, zip(*each, strict=True)))
        found = found.where(np.unique(np.stack(found[:2]), axis=1, return_index=True)[1])
        if self.kind == "union":
            return found
        agreed = set.intersection(*(set(_strings(one, piece)) for one in each))
        return found.where(np.array([string in agreed for string in _strings(found, piece)], bool))


def _strings(found: Found, piece: Piece) -> list[tuple[int, str]]:
    """Chunkers agree on a value even if they find it at different places in its text."""
    starts, ends = piece.tokens.starts[found.firsts], piece.tokens.ends[found.lasts - 1]
    return list(zip(piece.tokens.text_of(starts).tolist(), piece.tokens.slices(starts, ends), strict=True))


def _peaks(marks: Marks, probabilities: Floats, lowest: float) -> Found:
    seeds = np.flatnonzero(marks.inside >= lowest)
    seeds = seeds[np.argsort(-marks.inside[seeds], kind="stable")]
    spans, confidences = np.empty((2, len(seeds)), np.int32), np.empty(len(seeds), np.float32)
    count = _spread(*marks, probabilities, seeds, np.zeros(len(probabilities), bool), spans, confidences)
    return Found(spans[0, :count], spans[1, :count], confidences[:count])


@kernel
def _spread(
    inside: Floats,
    joined: Floats,
    probabilities: Floats,
    seeds: np.ndarray,
    taken: np.ndarray,
    spans: Ints,
    confidences: Floats,
) -> int:
    """Grow a value from each seed in turn. One that runs into an earlier value is only that one's fringe."""
    count = 0
    for seed in seeds:
        if taken[seed]:
            continue
        floor, first, last = _SHOULDER * inside[seed], seed, seed + 1
        while joined[first] > floor and not taken[first - 1]:
            first -= 1
        while last < len(inside) and joined[last] > floor and not taken[last]:
            last += 1
        taken[first:last] = True
        if joined[first] <= floor and (last == len(inside) or joined[last] <= floor):
            spans[0, count], spans[1, count] = first, last
            confidences[count] = min(max(probabilities[first:last].mean(), 0), 1)
            count += 1
    return count
