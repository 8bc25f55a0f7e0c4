"""The four dictionaries as one flat Trie, and leftmost-longest matching against it."""

from collections.abc import Mapping
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ner.bundle import Section, pack_json, unpack_json
from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import EMPTY, find, hash_strings, index_of, mix
from ner.entity import LABELS
from ner.text.columns import Table
from ner.text.spelling import LOWERED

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


def unflatten(section: Section) -> dict[str, "Trie"]:
    from pygtrie import Trie  # Tagging never needs it.

    return {
        label: Trie((tuple(key), trust) for key, trust in names)
        for label, names in unpack_json(section.arrays["names"]).items()
    }


def listed_keys(section: Section) -> set[tuple[str, ...]]:
    return {tuple(key) for names in unpack_json(section.arrays["names"]).values() for key, _ in names}


class Matcher:
    def __init__(self, section: Section) -> None:
        self._index = index_of(section.arrays["keys"])
        self._marks = section.arrays["marks"]

    def match(self, bounds: Ints, word_ids: Ints, words: Table) -> Ints:
        """Each token's id in `MATCHES`."""
        marks = np.zeros((len(word_ids), _CLASSES), np.uint8)
        ids = np.empty(len(word_ids), np.int32)
        _match(bounds, word_ids, words.values, self._index, self._marks, marks, ids)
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
def _match(
    bounds: Ints,
    word_ids: Ints,
    words: Hashes,
    index: Hashes,
    endings: np.ndarray,
    marks: np.ndarray,
    ids: Ints,
) -> None:
    """`endings` is [node, class] and `marks` is [token, class]; both hold indexes into `MARKS`."""
    for sentence in range(len(bounds) - 1):
        last = bounds[sentence + 1]
        for start in range(bounds[sentence], last):
            key = EMPTY
            for end in range(start, last):
                key = mix(key, words[word_ids[end], LOWERED])
                node = find(index, key)
                if node == 0:
                    break
                for place in range(_CLASSES):
                    mark, held = endings[node, place], marks[start, place]
                    # A longer name replaces a shorter one, but none starts inside another.
                    if mark and (held == 0 or held % 2):  # O or a B.
                        marks[start, place] = mark
                        for inside in range(start + 1, end + 1):
                            marks[inside, place] = mark + 1
            combined = 0
            for place in range(_CLASSES):
                combined = combined * _MARK_COUNT + marks[start, place]
            ids[start] = combined + 1
