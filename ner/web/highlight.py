"""Cutting a text where its entities and attribute values begin and end."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Piece(NamedTuple):
    text: str
    entity: Stretch | None
    value: Stretch | None


def pieces(
    text: str,
    entities: Sequence[Stretch],
    values: Sequence[Stretch] = (),
    window: tuple[int, int] | None = None,
) -> list[Piece]:
    """The pieces join up to the text, or to its `window`. Where values overlap, the shortest shows."""
    start, end = window or (0, len(text))
    edges = {edge for each in (*entities, *values) for edge in (each.start, each.end) if start < edge < end}
    cuts = sorted({start, end, *edges})
    texts = (text[left:right] for left, right in pairwise(cuts))
    return list(map(Piece, texts, _covering(cuts, entities), _covering(cuts, values)))


def _covering(cuts: list[int], stretches: Sequence[Stretch]) -> list[Stretch | None]:
    """For each cut, the stretch that covers the text after it."""
    found: list[Stretch | None] = [None] * len(cuts)
    for stretch in sorted(stretches, key=lambda each: each.start - each.end):
        for place in range(bisect_left(cuts, stretch.start), bisect_left(cuts, stretch.end)):
            found[place] = stretch
    return found
