"""The columns that a word's own characters decide. Bundles rely on their meanings: add, but never alter."""

import numpy as np

from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import EMPTY, hash_span, mix
from ner.text.characters import DIGIT, LOWER, UPPER, hash_lowered, kind_of, lowered

# With the value that each has for `GeForce-GTX970`.
SPELLING_COLUMNS = (
    "form",  # GeForce-GTX970
    "lower",  # geforce-gtx970
    "capital",  # 1
    "nonletter",  # 1
    "shape",  # XxXx-X0
    "long_shape",  # XxXxxxx-XXX000, with no run longer than four
    "zeroed",  # geforce-gtx000
    "head",  # geforce: the letters that it starts with
    "tail",  # gtx970: what follows its last symbol
    "letters",  # its first letter and then the others in any order, which swapped keys do not change
    "prefix1",  # g
    "prefix2",
    "prefix3",
    "prefix4",
    "prefix5",
    "suffix1",  # 0
    "suffix2",
    "suffix3",
    "suffix4",
    "suffix5",
)
FORM, LOWERED = 0, 1
_PREFIXES = SPELLING_COLUMNS.index("prefix1")
_SUFFIXES = SPELLING_COLUMNS.index("suffix1")


@kernel
def spell(text: Ints, start: int, end: int, row: Hashes) -> None:
    """Fill the start of `row` with the word's `SPELLING_COLUMNS`."""
    head_end, tail_start = start, end
    while head_end < end and kind_of(text[head_end]) >= LOWER:
        head_end += 1
    while tail_start > start and kind_of(text[tail_start - 1]) >= DIGIT:
        tail_start -= 1
    row[FORM] = hash_span(text, start, end)
    row[LOWERED] = hash_lowered(text, start, end)
    row[2] = _flag(kind_of(text[start]) == UPPER)
    row[3] = _flag(head_end < end)
    row[4] = _shape(text, start, end, 1)
    row[5] = _shape(text, start, end, 4)
    row[6] = _zeroed(text, start, end)
    row[7] = hash_lowered(text, start, head_end)
    row[8] = hash_lowered(text, tail_start, end)
    row[9] = _letters(text, start, end)
    for extra in range(_SUFFIXES - _PREFIXES):
        row[_PREFIXES + extra] = hash_lowered(text, start, min(start + 1 + extra, end))
        row[_SUFFIXES + extra] = hash_lowered(text, max(end - 1 - extra, start), end)


@kernel
def _flag(value: bool) -> np.uint64:
    return mix(EMPTY, ord("1") if value else ord("0"))


@kernel
def _shape(text: Ints, start: int, end: int, longest_run: int) -> np.uint64:
    state, previous, run = EMPTY, -1, 0
    for position in range(start, end):
        kind = kind_of(text[position])
        mark = lowered(text[position])
        if kind >= DIGIT:
            mark = ord("0") if kind == DIGIT else ord("x") if kind == LOWER else ord("X")
        run = run + 1 if mark == previous else 1
        previous = mark
        if run <= longest_run:
            state = mix(state, mark)
    return state


@kernel
def _zeroed(text: Ints, start: int, end: int) -> np.uint64:
    state = EMPTY
    for position in range(start, end):
        state = mix(state, ord("0") if kind_of(text[position]) == DIGIT else lowered(text[position]))
    return state


@kernel
def _letters(text: Ints, start: int, end: int) -> np.uint64:
    unordered = np.uint64(0)
    for position in range(start + 1, end):
        unordered += mix(EMPTY, lowered(text[position]))
    return mix(mix(EMPTY, lowered(text[start])), unordered)
