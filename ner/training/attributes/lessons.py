"""A category's entries, made ready for its chunkers to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np

from ner.attributes.chunkers import EDGE, INSIDE
from ner.attributes.context import add_context
from ner.attributes.english import English
from ner.attributes.japanese import Japanese
from ner.attributes.piece import Piece
from ner.attributes.rules import Found
from ner.compiled import Ints
from ner.model.weights import Weights
from ner.text.columns import Table
from ner.training.attributes.entries import Entry
from ner.training.attributes.scoring import Place, compare, total
from ner.training.evaluation import Score

FOLDS = 3
ENOUGH_HELD_OUT = 1_000  # Entries.


@dataclass
class Lesson:
    """With `only_with_values`, an entry teaches and tests only the attributes that it has a value for."""

    entries: Sequence[Entry]
    attributes: list[str]
    piece: Piece
    classes: list[str]
    only_with_values: bool
    match: str
    evidence: Weights | None = None
    owners: np.ndarray = field(init=False)  # Each token's entry.
    folds: np.ndarray = field(init=False)  # Each entry's. Copies of a text share one.

    def __post_init__(self) -> None:
        self.owners = self.piece.tokens.text_of(self.piece.tokens.starts)
        hashes = [crc32(entry.text.encode(errors="replace")) for entry in self.entries]
        self.folds = np.unique(hashes, return_inverse=True)[1]

    @property
    def held_out_folds(self) -> range:
        """All of them, unless one is enough to choose rules by."""
        return range(1 if len(self.entries) >= FOLDS * ENOUGH_HELD_OUT else FOLDS)

    def teaching(self, attribute: str) -> np.ndarray:
        """Whether each entry teaches the attribute. One whose values could not be located would mislead."""
        return np.array(
            [
                any(span.label == attribute for span in entry.spans)
                or not (self.only_with_values or attribute in entry.values)
                for entry in self.entries
            ]
        )

    def labels(self, attribute: str, scheme: str = "iob2", kept: np.ndarray | None = None) -> Ints:
        """For the `kept` tokens, or all. A span takes in every token that it touches."""
        tokens = self.piece.tokens
        starts, ends = (
            (tokens.starts, tokens.ends) if kept is None else (tokens.starts[kept], tokens.ends[kept])
        )
        labels = np.zeros(len(starts), np.int32)
        for entry, origin in zip(self.entries, tokens.text_starts, strict=True):
            for start, end, label in entry.spans:
                if label == attribute:
                    first, last = (
                        ends.searchsorted(origin + start, "right"),
                        starts.searchsorted(origin + end),
                    )
                    if first < last and not labels[first:last].any():
                        labels[first:last] = INSIDE
                        labels[first if scheme == "iob2" else last - 1] = EDGE
        return labels

    def score(self, attribute: str, found: Found, chosen: np.ndarray, match: str) -> Score:
        """Over the `chosen` entries."""
        tokens, owners = self.piece.tokens, self.owners[found.firsts]
        starts, ends = tokens.starts[found.firsts], tokens.ends[found.lasts - 1]
        places: list[list[Place]] = [[] for _ in self.entries]
        for owner, start, end in np.stack([owners, starts, ends], axis=1).tolist():
            origin = int(tokens.text_starts[owner])
            places[owner].append((start - origin, end - origin))
        return total(
            compare(self.entries[at], attribute, places[at], match) for at in np.flatnonzero(chosen).tolist()
        )


def piece_of(language: English | Japanese, entries: Sequence[Entry]) -> Piece:
    """All the entries at once, with a copy of the word cache that is trimmed for sending to executors."""
    piece = language.piece(language.split([entry.text for entry in entries]))
    add_context(piece)
    piece.sequences.ids = {
        Table(table.columns, table.values[: table.size].copy(), table.size): ids
        for table, ids in piece.sequences.ids.items()
    }
    return piece
