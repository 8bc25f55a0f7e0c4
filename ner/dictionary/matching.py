"""The four dictionaries as one flat Trie, and leftmost-longest matching against it."""

from collections.abc import Mapping
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ner.bundle import Section, pack_json, refusing_damage, unpack_json
from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import EMPTY, find_all, hash_strings, index_of, mix
from ner.entity import LABELS
from ner.text.columns import Sequences, Table

if TYPE_CHECKING:
    from pygtrie import Trie

# By class, a Trie from a name's lower-cased tokens to its trust.
Tries = Mapping[str, "Trie"]

# How far a match can be trusted. It is written after the match's B or I.
WELL_KNOWN, AMBIGUOUS, LISTED = "", "?", "~"
MARKS = ("O", *(place + trust for trust in (WELL_KNOWN, AMBIGUOUS, LISTED) for place in "BI"))
_CLASSES, _MARK_COUNT = len(LABELS), len(MARKS)

# Row `id - 1` holds the marks that a match id stands for, one for each class.
MARKS_OF_ID = list(product(MARKS, repeat=_CLASSES))
MATCHES = Table.of(
    {f"in_{label.lower()}": [marks[place] for marks in MARKS_OF_ID] for place, label in enumerate(LABELS)}
    | {"in_any": [" ".join(marks) for marks in MARKS_OF_ID]}
)


def flatten(tries: Tries) -> Section:
    """A node is known by the hash of its path, and holds the mark of each class's name that ends there."""
    names = {label: sorted(tries[label].items()) if label in tries else [] for label in LABELS}
    nodes: dict[tuple[str, ...], list[int]] = {}
    for place, label in enumerate(LABELS):
        for name, trust in names[label]:
            for length in range(1, len(name) + 1):
                nodes.setdefault(name[:length], [0] * _CLASSES)
            nodes[name][place] = MARKS.index("B" + trust)
    keys = np.empty(len(nodes), np.uint64)
    words = hash_strings(word for path in nodes for word in path)
    _hash_paths(words, np.array(list(map(len, nodes)), np.int32), keys)
    marks = np.array([[0] * _CLASSES, *nodes.values()], np.uint8)
    return Section({}, {"keys": keys, "marks": marks, "names": pack_json(names)})


@refusing_damage()
def unflatten(section: Section) -> dict[str, "Trie"]:
    from pygtrie import Trie  # Tagging never needs it.

    return {
        label: Trie((tuple(key), trust) for key, trust in names)
        for label, names in unpack_json(section.arrays["names"]).items()
    }


@refusing_damage()
def listed_keys(section: Section) -> set[tuple[str, ...]]:
    return {tuple(key) for names in unpack_json(section.arrays["names"]).values() for key, _ in names}


class Matcher:
    @refusing_damage()
    def __init__(self, section: Section) -> None:
        keys = section.array("keys", np.uint64)
        self._marks = section.array("marks", np.uint8, len(keys) + 1, _CLASSES, within=(0, _MARK_COUNT - 1))
        self._index = index_of(keys)

    def match(self, sequences: Sequences) -> Ints:
        """Each token's id in `MATCHES`."""
        words, following = sequences.values_at("lower"), sequences.values_at("lower", 1)
        marks, lengths = np.zeros((2, len(words), _CLASSES), np.uint8)
        starts, nodes, ids = np.empty((3, len(words)), np.int32)
        _longest_names(words, following, self._index, self._marks, starts, nodes, marks, lengths)
        _leftmost_names(marks, lengths, ids)
        return ids


@kernel
def _hash_paths(words: Hashes, lengths: Ints, keys: Hashes) -> None:
    first = 0
    for path, length in enumerate(lengths):
        keys[path] = EMPTY
        for word in words[first : first + length]:
            keys[path] = mix(keys[path], word)
        first += length


@kernel
def _longest_names(
    keys: Hashes,
    following: Hashes,
    index: Hashes,
    endings: np.ndarray,
    starts: Ints,
    nodes: Ints,
    marks: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Write the mark and length of each class's longest name from each token. `endings` is [node, class].

    A walk down the Trie starts at every token. All take each step together, so that none waits for memory.
    `keys` comes with each token's word; then it, `starts` and `nodes` describe the walks that go on.
    """
    walks, length = len(keys), 0
    for token in range(walks):
        starts[token], keys[token] = token, mix(EMPTY, keys[token])
    while walks:
        find_all(index, keys[:walks], nodes)
        taken, walks, length = walks, 0, length + 1
        for walk in range(taken):
            start, node = starts[walk], nodes[walk]
            for place in range(_CLASSES):
                if endings[node, place]:
                    marks[start, place], lengths[start, place] = endings[node, place], length
            word = following[start + length - 1]
            starts[walks], keys[walks] = start, mix(keys[walk], word)
            walks += (node != 0) & (word != 0)  # No word follows a sentence's last.


@kernel
def _leftmost_names(marks: np.ndarray, lengths: np.ndarray, ids: Ints) -> None:
    for start in range(len(ids)):
        combined = 0
        for place in range(_CLASSES):
            mark = marks[start, place]
            if mark % 2:  # A B. Its I's replace the names that start inside it.
                marks[start + 1 : start + lengths[start, place], place] = mark + 1
            combined = combined * _MARK_COUNT + mark
        ids[start] = combined + 1
