"""Columns that tell a token what lies beyond its window: its place, what encloses it, and distant words."""

from itertools import product

import numpy as np

from ner.attributes.piece import COMMA, NAME, VERB, Piece
from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import empty_index, slot_of
from ner.text.columns import Table
from ner.text.spelling import LOWERED
from ner.text.split import Tokens

_CHARACTERS = {
    "capital": "AZÀÞＡＺ",
    "letter": "azßɏａｚ",
    "digit": "09０９",
    "hiragana": "ぁゟ",
    "katakana": "ァヿｦﾟ",
    "kanji": "㐀鿿々々",
    "numeral": "".join(2 * each for each in "〇一二三四五六七八九十百千万億兆"),
    "stop": "..!!??。。！！？？",
    "comma": ",,、、，，::;;・・",
    "opening": "(([[（（「「『『““",
    "closing": "))]]））」」』』””",
}  # Each pair of characters is a range. A later kind overrides an earlier one.
_KINDS = ["other", *_CHARACTERS]
_KIND_OF = np.zeros(0x10000, np.int32)
for _kind, _ranges in enumerate(_CHARACTERS.values(), 1):
    for _low, _high in zip(_ranges[::2], _ranges[1::2], strict=True):
        _KIND_OF[ord(_low) : ord(_high) + 1] = _kind

SCRIPTS = Table.of({"script": [" ".join(pair) for pair in product(_KINDS, repeat=2)]})

_PLAIN, _ASIDE, _QUOTE, _CODE = range(4)
_ENCLOSURES = Table.of(
    {"enclosure": [" ".join(each) for each in product(["plain", "aside", "quote", "code"], "01")]}
)
_LONGEST_ENCLOSURE = 80  # Tokens. Past them, the opening mark is taken to be a stray one.

_PLACES = Table.of({"place": [f"{a} {b}" for a in range(4) for b in range(3)]})
_SENTENCES = Table.of({"sentence": [f"{a} {b}" for a in range(5) for b in "01"]})
_REPEATS = Table.of({"repeat": ["only", "first", "again", "subject"]})
_SUBJECT_TOKENS = 4
_DISTANT = (
    *("clause_first", "clause_before", "verb_before", "verb_after"),
    *("name_before", "name_last", "name_after", "list_before", "list_after", "list_after2"),
)


def script_ids(tokens: Tokens) -> Ints:
    """The kinds of each token's first and last character."""
    first, last = (
        _KIND_OF.take(tokens.characters[at], mode="clip") for at in (tokens.starts, tokens.ends - 1)
    )
    return 1 + first * np.int32(len(_KINDS)) + last


def add_context(piece: Piece) -> None:
    tokens, ids = piece.tokens, piece.sequences.ids
    enclosures, places, sentences = np.empty((3, piece.size), np.int32)
    _enclose(tokens.characters, tokens.starts, tokens.ends, piece.text_bounds, enclosures)
    _place(piece.clause_bounds, places)
    _number_sentences(tokens.characters, tokens.ends, tokens.bounds, piece.text_bounds, sentences)
    ids |= {SCRIPTS: script_ids(tokens), _ENCLOSURES: enclosures, _PLACES: places, _SENTENCES: sentences}

    words = piece.sequences.table_with("lower")
    distant = np.zeros((piece.size + 1, len(_DISTANT)), np.uint64)
    lowered = words.values[:, LOWERED][ids[words]]
    ids[_REPEATS] = np.empty(piece.size, np.int32)
    _mark_repeats(
        lowered, piece.text_bounds, empty_index(int(np.diff(piece.text_bounds).max(initial=0))), ids[_REPEATS]
    )
    _point_in_clauses(lowered, piece.clause_bounds, piece.text_bounds, distant[1:])
    _point_in_sentences(lowered, piece.roles, tokens.bounds, distant[1:])
    ids[Table(_DISTANT, distant, len(distant))] = np.arange(1, piece.size + 1, dtype=np.int32)


def in_asides(piece: Piece) -> np.ndarray:
    """Whether each token is in round brackets, or is one of them."""
    return (piece.sequences.ids_in("enclosure") - 1) // 2 == _ASIDE


@kernel
def _closer(mark: int) -> tuple[int, int]:
    """The character that closes what `mark` opens, and what they enclose."""
    if mark == ord("(") or mark == ord("（"):
        return mark + 1, _ASIDE
    if mark == ord("“") or mark == ord("「") or mark == ord("『") or mark == ord("‘"):
        return mark + 1, _QUOTE
    if mark == ord('"') or mark == ord("'"):
        return mark + 0, _QUOTE
    return (mark + 0, _CODE) if mark == ord("`") else (0, _PLAIN)


@kernel
def _enclose(text: Ints, starts: Ints, ends: Ints, bounds: Ints, ids: Ints) -> None:
    """What encloses each token, marks included, and whether it starts a line."""
    for number in range(len(bounds) - 1):
        kind, until = _PLAIN, -1
        for token in range(bounds[number], bounds[number + 1]):
            start = starts[token]
            if token > until:
                closer, kind = _closer(text[start])
                if closer == ord("'") and (ends[token] > start + 1 or text[start - 1] > ord(" ")):
                    kind = _PLAIN  # An apostrophe.
                for later in range(
                    token + 1, min(token + _LONGEST_ENCLOSURE, bounds[number + 1]) if kind else 0
                ):
                    if text[starts[later]] == closer == text[ends[later] - 1]:
                        until = later
                        break
                kind = kind if token < until else _PLAIN
            ids[token] = 1 + 2 * kind + (text[start - 1] == ord("\n"))


@kernel
def _place(bounds: Ints, ids: Ints) -> None:
    """Roughly how far each token is from the start of its clause, and from the end."""
    for clause in range(len(bounds) - 1):
        for token in range(bounds[clause], bounds[clause + 1]):
            done, left = token - bounds[clause], bounds[clause + 1] - 1 - token
            ids[token] = 1 + 3 * ((done > 0) + (done > 1) + (done > 6)) + (left > 0) + (left > 1)


@kernel
def _number_sentences(text: Ints, ends: Ints, bounds: Ints, text_bounds: Ints, ids: Ints) -> None:
    """Roughly how many sentences precede each token's, and whether that is a question."""
    owner = done = 0
    for sentence in range(len(bounds) - 1):
        if bounds[sentence] == text_bounds[owner]:
            owner, done = owner + 1, 0
        asks = text[ends[bounds[sentence + 1] - 1] - 1] == ord("?")
        ids[bounds[sentence] : bounds[sentence + 1]] = 1 + 2 * (min(done, 3) + (done > 6)) + asks
        done += 1


@kernel
def _mark_repeats(words: Hashes, bounds: Ints, room: Hashes, ids: Ints) -> None:
    """Whether a word comes again in its text. One that the text opens with is likely to name its subject."""
    for text in range(len(bounds) - 1):
        size = 2
        while size < 2 * (bounds[text + 1] - bounds[text]):
            size *= 2
        index = room[:size]
        index[:] = 0
        for token in range(bounds[text], bounds[text + 1]):
            slot = slot_of(index, words[token])
            first = np.int64(index[slot, 1]) - 1
            if first < 0:
                index[slot, 0], index[slot, 1], ids[token] = words[token], token + 1, 1
            else:
                ids[first], ids[token] = 2, 4 if first < bounds[text] + _SUBJECT_TOKENS else 3


@kernel
def _point_in_clauses(words: Hashes, bounds: Ints, text_bounds: Ints, distant: Hashes) -> None:
    """The first two `_DISTANT` columns: the clause's first word, and the one before it."""
    owner = 0
    for clause in range(len(bounds) - 1):
        first = bounds[clause]
        opens_text = first == text_bounds[owner]
        owner += opens_text
        for token in range(first, bounds[clause + 1]):
            distant[token, 0] = words[first]
            if not opens_text:
                distant[token, 1] = words[first - 1]


@kernel
def _point_in_sentences(words: Hashes, roles: np.ndarray, bounds: Ints, distant: Hashes) -> None:
    """The other `_DISTANT` columns: the nearest verbs, and the words around a name or a list of names."""
    nothing = np.uint64(0)
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        verb = name = listed = nothing
        for token in range(first, last):
            distant[token, 2] = verb
            if roles[token] == NAME:
                distant[token, 4], distant[token, 7] = name, listed
            else:
                name = words[token]
                verb = name if roles[token] == VERB else verb
                listed = listed if roles[token] == COMMA else name
        verb = name = head = listed = second = nothing
        for token in range(last - 1, first - 1, -1):
            distant[token, 3] = verb
            if roles[token] == NAME:
                head = head or words[token]
                distant[token, 5], distant[token, 6] = head, name
                distant[token, 8], distant[token, 9] = listed, second
            else:
                name, head = words[token], nothing
                verb = name if roles[token] == VERB else verb
                if roles[token] != COMMA:
                    listed, second = name, words[token + 1] if token + 1 < last else nothing
