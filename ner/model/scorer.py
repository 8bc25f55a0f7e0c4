"""Each token's score for each label: the sum of its features' weights.

All templates that read one column of one table are folded, once for each id, into a row of scores for each
offset. A token then costs a few row additions. Only templates that join columns are hashed token by token.
"""

from weakref import WeakKeyDictionary

import numpy as np

from ner.compiled import Floats, Hashes, Ints, kernel
from ner.compiled.hashing import find_all, index_of, mix
from ner.compiled.lanes import LANES, add, load, score_rows, store
from ner.compiled.prefetching import AHEAD, prefetch
from ner.model.templates import Template, feature_keys, parse
from ner.model.weights import Weights
from ner.text.columns import OUTSIDE, Sequences, Table


class Scorer:
    def __init__(self, weights: Weights) -> None:
        self._single = [each for each in map(parse, weights.templates) if len(each.parts) == 1]
        self._joined = [template for template in weights.templates if len(parse(template).parts) > 1]
        self._index = index_of(weights.keys)
        # Row 0 stays zero, for features that the model does not have.
        self._weights = score_rows(len(weights.keys) + 1, len(weights.labels))
        rows = np.repeat(np.arange(1, len(weights.keys) + 1), weights.counts)
        self._weights[rows, weights.label_ids] = weights.values
        self._folds: WeakKeyDictionary[Table, _Fold] = WeakKeyDictionary()

    def scores(self, sequences: Sequences) -> Floats:
        """[token, label], padded to whole vectors."""
        scores = score_rows(sequences.token_count, self._weights.shape[1])
        folded = 0
        for table, ids in sequences.ids.items():
            fold = self._folds.get(table) or self._folds.setdefault(table, _Fold(self._single, table))
            if len(fold.seeds):
                fold.catch_up(table, self._index, self._weights)
                _add_folded(scores, sequences.bounds, ids, fold.rows, fold.first_offset, fold.offsets)
                folded += len(fold.seeds)
        if folded < len(self._single):
            for template in self._single:
                sequences.table_with(template.parts[0][0])  # Names the missing column.
        features = np.empty(len(scores), np.int32)
        for keys in feature_keys(self._joined, sequences):
            _add_hashed(scores, keys, self._index, self._weights, features)
        return scores


class _Fold:
    """`rows[id * offsets + place]` is what an id adds to the token `first_offset + place` before it."""

    def __init__(self, templates: list[Template], table: Table) -> None:
        templates = [template for template in templates if template.parts[0][0] in table.columns]
        offsets = [template.parts[0][1] for template in templates]
        self.first_offset = min(offsets, default=0)
        self.offsets = max(offsets, default=0) - self.first_offset + 1
        self.seeds = np.array([template.seed for template in templates], np.uint64)
        self._columns = np.array([table.columns.index(each.parts[0][0]) for each in templates], np.int32)
        self._places = np.array(offsets, np.int32) - np.int32(self.first_offset)
        self.rows = score_rows(0, 0)
        self._size = self._generation = -1

    def catch_up(self, table: Table, index: Hashes, weights: Floats) -> None:
        """Fold the ids that the table has gained."""
        if self._generation != table.generation:
            if len(self.rows) < len(table.values) * self.offsets:
                self.rows = score_rows(len(table.values) * self.offsets, weights.shape[1])
            self._size, self._generation = 0, table.generation
        if self._size < table.size:
            rows = self.rows[self._size * self.offsets : table.size * self.offsets]
            rows.fill(0)
            values = table.values[self._size : table.size]
            keys, features = np.empty(len(values), np.uint64), np.empty(len(values), np.int32)
            _fold(rows, values, self.seeds, self._columns, self._places, index, weights, keys, features)
            self._size = table.size


@kernel
def _add_row(target: Floats, row: int, source: Floats, source_row: int) -> None:
    for lane in range(0, target.shape[1], LANES):
        store(target, row, lane, add(load(target, row, lane), load(source, source_row, lane)))


@kernel
def _fold(
    rows: Floats,
    values: Hashes,
    seeds: Hashes,
    columns: Ints,
    places: Ints,
    index: Hashes,
    weights: Floats,
    keys: Hashes,
    features: Ints,
) -> None:
    """`keys` and `features` are room, for one template at a time."""
    offsets = len(rows) // len(values)
    for template in range(len(seeds)):
        for entry in range(len(values)):
            keys[entry] = mix(seeds[template], values[entry, columns[template]])
        find_all(index, keys, features)
        for entry in range(len(values)):
            _add_row(rows, entry * offsets + places[template], weights, features[entry])


@kernel
def _add_folded(
    scores: Floats, bounds: Ints, ids: Ints, rows: Floats, first_offset: int, offsets: int
) -> None:
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1]
        for lane in range(0, scores.shape[1], LANES):
            for token in range(first, last):
                total, coming = load(scores, token, lane), ids[min(token + AHEAD, len(ids) - 1)]
                for place in range(offsets):
                    prefetch(rows, coming * offsets + place)
                    other = token + first_offset + place
                    neighbour = ids[other] if first <= other < last else OUTSIDE
                    total = add(total, load(rows, neighbour * offsets + place, lane))
                store(scores, token, lane, total)


@kernel
def _add_hashed(scores: Floats, keys: Hashes, index: Hashes, weights: Floats, features: Ints) -> None:
    find_all(index, keys, features)
    for token in range(len(keys)):
        _add_row(scores, token, weights, features[token])
