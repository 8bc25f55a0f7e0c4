"""Tokens as a model sees them: named columns of hashed values.

Many columns depend on one thing alone, such as the word or its POS tag. They form a `Table` with a row for
each such thing, and a token only holds its row's id. A model then scores each row once, not each token.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import hash_strings
from ner.errors import TroubletagError

Item = TypeVar("Item")

OUTSIDE = 0  # In every table, the id of what lies past either end of a sequence.


@dataclass(eq=False)
class Table:
    columns: tuple[str, ...]
    values: Hashes  # [id, column]
    size: int  # The rows in use. A table may grow until `values` is full.
    generation: int = 0  # Raised when the table is emptied, and its ids get new meanings.

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[str]]) -> "Table":
        """A table in which id `i + 1` has the `i`th value of each column."""
        rows = np.stack([hash_strings(values) for values in columns.values()], axis=1)
        values = np.vstack([np.zeros((1, len(columns)), np.uint64), rows])
        return cls(tuple(columns), values, len(values))


@dataclass
class Sequences:
    """Sequence `i` is tokens `bounds[i] : bounds[i + 1]`. Each table has one id for every token."""

    bounds: Ints
    ids: dict[Table, Ints] = field(default_factory=dict)

    @classmethod
    def from_columns(cls, columns: Mapping[str, Sequence[Sequence[str]]]) -> "Sequences":
        """From ready-made columns, each a list of sequences with one string a token."""
        first: Sequence[Sequence[str]] = next(iter(columns.values()), [])
        sequences = cls(np.cumsum([0, *map(len, first)], dtype=np.int32))
        for name, column in columns.items():
            sequences.add_column(name, column)
        return sequences

    @property
    def token_count(self) -> int:
        return int(self.bounds[-1])

    def add_column(self, name: str, column: Sequence[Sequence[str]]) -> None:
        self.check_shape(column, f"column {name!r}")
        id_of: dict[str, int] = {}
        ids = [id_of.setdefault(value, len(id_of) + 1) for value in chain.from_iterable(column)]
        self.ids[Table.of({name: list(id_of)})] = np.array(ids, np.int32)

    def per_sequence(self, values: list[Item]) -> list[list[Item]]:
        """Cut a value for each token into a list for each sequence."""
        return [values[first:last] for first, last in pairwise(self.bounds.tolist())]

    def check_shape(self, column: Sequence[Sequence[str]], what: str) -> None:
        if list(map(len, column)) != np.diff(self.bounds).tolist():
            raise TroubletagError(f"{what} must have one value for each token of each sequence")

    def ids_in(self, column: str) -> Ints:
        return self.ids[self.table_with(column)]

    def values_at(self, column: str, offset: int = 0) -> Hashes:
        """For each token, the column's value at the token that lies `offset` after it."""
        table, values = self.table_with(column), np.empty(self.token_count, np.uint64)
        _gather(self.bounds, self.ids[table], table.values, table.columns.index(column), offset, values)
        return values

    def table_with(self, column: str) -> Table:
        for table in self.ids:
            if column in table.columns:
                return table
        raise TroubletagError(f"the model needs a column {column!r}, which is not among those given")


@kernel
def _gather(bounds: Ints, ids: Ints, table: Hashes, column: int, offset: int, values: Hashes) -> None:
    # One long loop and then the mending of each sequence's ends is faster than many short loops.
    for token in range(max(-offset, 0), len(ids) - max(offset, 0)):
        values[token] = table[ids[token + offset], column]
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1]
        for token in range(first, min(first - offset, last)):
            values[token] = table[OUTSIDE, column]
        for token in range(max(last - offset, first), last):
            values[token] = table[OUTSIDE, column]
