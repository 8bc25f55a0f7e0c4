"""The word cache: an id for each distinct word, and its columns, worked out when it is first met."""

from collections.abc import Mapping

import numpy as np

from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import empty_index, find, find_all, hash_span, hash_strings, index_of, slot_of
from ner.text.columns import Table
from ner.text.lexicon import UNKNOWN, Lexicon
from ner.text.spelling import SPELLING_COLUMNS, spell
from ner.text.split import Tokens

CACHED_WORDS = 100_000


class Vocabulary:
    def __init__(self, lexicons: Mapping[str, Lexicon], capacity: int = CACHED_WORDS) -> None:
        columns = (*SPELLING_COLUMNS, *lexicons)
        self.table = Table(columns, np.zeros((capacity, len(columns)), np.uint64), size=1)
        self._index = empty_index(capacity)
        self._lookups = [
            (SPELLING_COLUMNS.index(lexicon.key), index_of(lexicon.keys), _values_by_number(lexicon))
            for lexicon in lexicons.values()
        ]

    def ids_of(self, tokens: Tokens) -> Ints:
        """The ids hold until the next call, which may empty the cache."""
        table = self.table
        if table.size + len(tokens.starts) > len(table.values):
            self._start_afresh(len(tokens.starts))
        ids, forms = np.empty(len(tokens.starts), np.int32), np.empty(len(tokens.starts), np.uint64)
        # The cache counts as full until its new rows are whole, so the call after an interrupt empties it.
        known, table.size = table.size, len(table.values)
        size = _intern(
            tokens.characters, tokens.starts, tokens.ends, self._index, table.values, known, forms, ids
        )
        if size > known:
            new_rows = table.values[known:size]
            for column, (key, index, values) in enumerate(self._lookups, len(SPELLING_COLUMNS)):
                _look_up(new_rows, key, index, values, column)
        table.size = size
        return ids

    def _start_afresh(self, room: int) -> None:
        table = self.table
        if room >= len(table.values):
            table.values = np.zeros((room + 1, len(table.columns)), np.uint64)
        self._index = empty_index(len(table.values))
        table.size = 1
        table.generation += 1


def _values_by_number(lexicon: Lexicon) -> Hashes:
    return np.concatenate([hash_strings([UNKNOWN]), hash_strings(lexicon.values)[lexicon.codes]])


@kernel
def _intern(
    text: Ints, starts: Ints, ends: Ints, index: Hashes, rows: Hashes, size: int, forms: Hashes, ids: Ints
) -> int:
    """Write each token's hash and id, spelling new words into `rows[size:]`. Returns the new size."""
    for token in range(len(starts)):
        forms[token] = hash_span(text, starts[token], ends[token])
    find_all(index, forms, ids)
    for token in range(len(starts)):
        if ids[token] == 0:
            slot = slot_of(index, forms[token])
            if index[slot, 1] == 0:
                index[slot, 0], index[slot, 1] = forms[token], size
                spell(text, starts[token], ends[token], rows[size])
                size += 1
            ids[token] = index[slot, 1]
    return size


@kernel
def _look_up(rows: Hashes, key: int, index: Hashes, values: Hashes, column: int) -> None:
    for word in range(len(rows)):
        rows[word, column] = values[find(index, rows[word, key])]
