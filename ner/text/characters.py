"""What kernels need to know of a code point: its kind and its lower case."""

import unicodedata

import numpy as np

from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import EMPTY, hash_strings, mix

# In this order, so that `kind <= NEWLINE` is white space and `kind >= DIGIT` is part of a word.
SPACE, NEWLINE, SYMBOL, DIGIT, LOWER, UPPER = range(6)

_FIRST_ASTRAL = 0xFFFF  # Emoji and all else from here on count as symbols.
_LONGEST_SET_WORD = 16  # Spares hashing an endless word again at each of its hyphens.
_KIND_OF_CATEGORY = (
    dict.fromkeys(["Zs", "Cc", "Cf"], SPACE)
    | dict.fromkeys(["Ll", "Lm", "Lo", "Mn", "Mc"], LOWER)
    | {"Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Zl": NEWLINE, "Zp": NEWLINE}
)


def _tables() -> tuple[np.ndarray, np.ndarray]:
    # Chinese, Japanese and Korean stay symbols: a Latin name needs no space to stand apart from them.
    alphabetic = np.r_[0:0x2E80, 0x3000, 0xA640:0xAC00, 0xFB00:0xFE00, 0xFE10:0xFF66]
    characters = [chr(point) for point in alphabetic.tolist()]
    kinds = np.full(_FIRST_ASTRAL + 1, SYMBOL, np.uint8)
    kinds[alphabetic] = [_KIND_OF_CATEGORY.get(unicodedata.category(each), SYMBOL) for each in characters]
    kinds[0xFE00:0xFE10] = SPACE  # Variation selectors follow emoji.
    kinds[ord("\n")] = NEWLINE
    lower = np.arange(_FIRST_ASTRAL + 1, dtype=np.uint16)
    lower[alphabetic] = [ord(each.lower()[0]) for each in characters]
    lower[[ord(quote) for quote in "‘’´“”"]] = [ord(quote) for quote in "'''\"\""]
    return kinds, lower


_KINDS, _LOWER = _tables()


@kernel
def kind_of(character: int) -> int:
    return _KINDS[min(character, _FIRST_ASTRAL)]


@kernel
def lowered(character: int) -> int:
    """One code point for one, so offsets hold. Curly quotes become straight."""
    return _LOWER[character] if character < _FIRST_ASTRAL else character


def lower(text: str) -> str:
    """`text` as kernels lower it."""
    return text.lower() if text.isascii() else "".join(chr(lowered(ord(each))) for each in text)


@kernel
def hash_lowered(characters: Ints, start: int, end: int) -> np.uint64:
    state = EMPTY
    for position in range(start, end):
        state = mix(state, lowered(characters[position]))
    return state


def character_set(members: str) -> np.ndarray:
    """For `is_one_of`. The members are ASCII."""
    return np.array([chr(point) in members for point in range(129)])


@kernel
def is_one_of(character: int, members: np.ndarray) -> bool:
    return members[min(lowered(character), 128)]


def word_set(words: str) -> Hashes:
    """For `is_among`: a few lower-case words, given with spaces between them."""
    return hash_strings(words.split())


@kernel
def is_among(characters: Ints, start: int, end: int, words: Hashes) -> bool:
    if end - start > _LONGEST_SET_WORD:
        return False
    word = hash_lowered(characters, start, end)
    for member in words:  # noqa: SIM110 - Numba has no generator expressions.
        if member == word:
            return True
    return False
