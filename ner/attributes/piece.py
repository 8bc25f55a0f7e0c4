"""Whole texts with their tokens' columns: what every step of attribute extraction works on."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ner.compiled import Ints
from ner.model.decoder import Spans
from ner.pipeline import PIECE_TOKENS
from ner.text.columns import Sequences, Table
from ner.text.split import Tokens

LONGEST_WHOLE_TEXT = 50_000  # Tokens. A longer text is read in runs of sentences, each as if it stood alone.

OTHER, VERB, NAME, COMMA, BREAK = range(5)  # A token's role. The last two end a clause.


class Piece:
    """`sequences` are sentences. Text `i` of the piece is tokens `text_bounds[i] : text_bounds[i + 1]`."""

    def __init__(self, tokens: Tokens, sequences: Sequences, roles: np.ndarray) -> None:
        self.tokens, self.sequences, self.roles = tokens, sequences, roles
        self.size = len(tokens.starts)
        self.text_bounds = _text_bounds(tokens)

    @cached_property
    def clause_bounds(self) -> Ints:
        """A clause ends with its sentence, or with a mark or conjunction that breaks it."""
        starts = np.zeros(self.size + 1, bool)
        starts[1:] = self.roles >= COMMA
        starts[:-1] &= self.roles < COMMA
        starts[self.tokens.bounds] = True
        return np.flatnonzero(starts).astype(np.int32)

    def add_entities(self, spans: Spans, table: Table, classes: Sequence[str]) -> None:
        """`table` is `entity_table(classes)`."""
        ids = np.ones(self.size, np.int32)
        id_of = {name: 2 + 2 * number for number, name in enumerate(classes)}
        begins = np.array([id_of[label] for label in spans.labels], np.int32)
        ids[ranges(spans.firsts, spans.lasts)] = np.repeat(begins + 1, spans.lasts - spans.firsts)
        ids[spans.firsts] = begins
        self.sequences.ids[table] = ids
        self.roles[ids > 1] = NAME


def entity_table(classes: Sequence[str]) -> Table:
    return Table.of({"entity": ["O", *(f"{mark}-{name}" for name in classes for mark in "BI")]})


def whole_texts(tokens: Tokens) -> Iterator[Tokens]:
    """Runs of whole texts, so that a text's values never depend on the texts around it."""
    bounds, text = _text_bounds(tokens), 0
    while text < len(bounds) - 1:
        stop = max(int(bounds.searchsorted(bounds[text] + PIECE_TOKENS, "right")) - 1, text + 1)
        first, last = bounds[text], bounds[stop]
        sentences = tokens.bounds[tokens.bounds.searchsorted(first) : tokens.bounds.searchsorted(last) + 1]
        run = tokens._replace(
            starts=tokens.starts[first:last], ends=tokens.ends[first:last], bounds=sentences - first
        )
        yield from run.pieces(LONGEST_WHOLE_TEXT)
        text = stop


def ranges(firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """`range(first, last)` for each pair, end to end."""
    lengths = lasts - firsts
    return np.arange(lengths.sum()) + np.repeat(lasts - lengths.cumsum(), lengths)


def _text_bounds(tokens: Tokens) -> Ints:
    firsts = tokens.bounds[:-1]
    opening = np.diff(tokens.text_of(tokens.starts[firsts]), prepend=-1) > 0
    return np.append(firsts[opening], len(tokens.starts)).astype(np.int32)
