"""64-bit hashes stand for strings inside kernels. Bundles store them, so these functions never change."""

from collections.abc import Iterable

import numpy as np

from ner.compiled import Hashes, Ints, kernel
from ner.compiled.prefetching import AHEAD, prefetch

EMPTY = np.uint64(0xCBF29CE484222325)  # The hash of "".
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@kernel
def mix(state: np.uint64, value: np.uint64 | int) -> np.uint64:
    """The hash of what `state` stands for, followed by `value`."""
    product = (state ^ np.uint64(value)) * _MULTIPLIER
    return product ^ (product >> _HALF)


@kernel
def hash_span(characters: Ints, start: int, end: int) -> np.uint64:
    state = EMPTY
    for position in range(start, end):
        state = mix(state, characters[position])
    return state


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def hash_strings(strings: Iterable[str]) -> Hashes:
    strings = list(strings)
    hashes = np.empty(len(strings), np.uint64)
    lengths = np.fromiter(map(len, strings), np.int32, len(strings))
    _hash_each(code_points("".join(strings)), lengths, hashes)
    return hashes


@kernel
def _hash_each(characters: Ints, lengths: Ints, hashes: Hashes) -> None:
    start = 0
    for index, length in enumerate(lengths):
        hashes[index] = hash_span(characters, start, start + length)
        start += length


def empty_index(capacity: int) -> Hashes:
    """An open-addressing table, at most half full. Each row is a key and its number; number 0 is vacant."""
    return np.zeros((2 << capacity.bit_length(), 2), np.uint64)


def index_of(keys: Hashes) -> Hashes:
    """A table in which `find` gives `i + 1` for `keys[i]`."""
    index = empty_index(len(keys))
    _insert_all(index, keys)
    return index


@kernel
def _first_slot(index: Hashes, key: np.uint64) -> int:
    return np.int64(key >> _HALF) & (len(index) - 1)  # type: ignore[return-value]


@kernel
def slot_of(index: Hashes, key: np.uint64) -> int:
    """The row that holds `key`, or the vacant one where it belongs."""
    slot = _first_slot(index, key)
    # With `&` this is one branch that the processor can predict; with `and`, two that it cannot.
    while (index[slot, 1] != 0) & (index[slot, 0] != key):
        slot = (slot + 1) & (len(index) - 1)
    return slot


@kernel
def find(index: Hashes, key: np.uint64) -> int:
    """The key's number, or 0."""
    return np.int64(index[slot_of(index, key), 1])  # type: ignore[return-value]


@kernel
def find_all(index: Hashes, keys: Hashes, numbers: Ints) -> None:
    """As `find` for each key, and about twice as fast."""
    for position in range(len(keys)):
        prefetch(index, _first_slot(index, keys[min(position + AHEAD, len(keys) - 1)]))
        numbers[position] = find(index, keys[position])


@kernel
def _insert_all(index: Hashes, keys: Hashes) -> None:
    for position, key in enumerate(keys):
        slot = slot_of(index, key)
        index[slot, 0] = key
        index[slot, 1] = position + 1
