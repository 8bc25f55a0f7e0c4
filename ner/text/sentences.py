"""Group tokens into sentences: by punctuation in prose, and line by line in lists and terminal output."""

from ner.compiled import Ints, kernel
from ner.text.characters import (
    DIGIT,
    LOWER,
    NEWLINE,
    SYMBOL,
    UPPER,
    character_set,
    is_among,
    is_one_of,
    kind_of,
    word_set,
)

LONGEST_SENTENCE = 256  # Tokens. Only text with neither punctuation nor line breaks is cut at this.
_WRAPPED_WIDTHS = (40, 100)  # Mail programs wrap prose at a width in this range.

_TERMINATORS = character_set(".?!")
_CLOSERS = character_set(")]}\"'*")
_PROSE_MARKS = character_set(",.'\"()?!;")
_BEFORE_A_NAME = word_set("mr mrs ms dr prof st mt gen sen rev e.g i.e eg ie vs cf v ver vol approx")
_ALSO_ENDING = word_set(
    "etc inc co corp ltd jr sr no a.m p.m u.s jan feb aug sep sept oct nov dec ext fig min max sec ft"
)


@kernel
def scan_sentences(text: Ints, starts: Ints, ends: Ints, bounds: Ints) -> int:
    """Sentence `i` gets tokens `bounds[i] : bounds[i + 1]`. Returns the number of bounds."""
    bounds[0] = count = line = 0
    for token in range(1, len(starts)):
        first = bounds[count]
        newlines = 0
        for position in range(ends[token - 1], starts[token]):
            newlines += kind_of(text[position]) == NEWLINE
        if (
            newlines > 1
            or (newlines == 1 and not _is_wrapped(text, starts, ends, line, token))
            or (
                kind_of(text[starts[token - 1]]) == SYMBOL
                and _follows_an_end(text, starts, ends, first, token)
            )
            or token - first == LONGEST_SENTENCE
        ):
            count += 1
            bounds[count] = token
        if newlines:
            line = token
    bounds[count + 1] = len(starts)
    return count + 2 if len(starts) else 1


@kernel
def _follows_an_end(text: Ints, starts: Ints, ends: Ints, first: int, token: int) -> bool:
    """Whether punctuation ends the sentence that began at `first`, just before `token`."""
    next_kind = kind_of(text[starts[token]])
    if starts[token] == ends[token - 1] and next_kind != UPPER:
        return False
    mark = token - 1
    while mark > first and is_one_of(text[starts[mark]], _CLOSERS):
        mark -= 1
    if mark == first or not is_one_of(text[ends[mark] - 1], _TERMINATORS):
        return False
    if not is_one_of(text[starts[mark]], _TERMINATORS) or _is_smiley(text, starts[token]):
        return False
    is_stop = text[starts[mark]] == ord(".")
    in_doubt = mark < token - 1 or (is_stop and ends[mark] - starts[mark] > 1)  # A quotation or an ellipsis.
    if in_doubt:
        return next_kind == UPPER and starts[token] > ends[token - 1]
    if not is_stop:
        return True
    start, end = starts[mark - 1], ends[mark - 1]
    if end < starts[mark]:
        return next_kind == UPPER  # `find . -name`
    is_initial = end - start == 1 and kind_of(text[start]) == UPPER and text[start] != ord("X")
    is_item_number = mark - 1 == first and end - start <= 2 and kind_of(text[start]) == DIGIT
    if is_initial or is_item_number or is_among(text, start, end, _BEFORE_A_NAME):
        return False
    return next_kind == UPPER or not is_among(text, start, end, _ALSO_ENDING)


@kernel
def _is_smiley(text: Ints, start: int) -> bool:
    return text[start] == ord(":") or text[start] == ord(";")


@kernel
def _is_wrapped(text: Ints, starts: Ints, ends: Ints, line: int, token: int) -> bool:
    """Whether the line of tokens `line:token` is prose that was broken for its width."""
    narrowest, widest = _WRAPPED_WIDTHS
    if not narrowest <= ends[token - 1] - starts[line] <= widest:
        return False
    technical = 0
    for each in range(line, token):
        first = text[starts[each]]
        technical += kind_of(first) < LOWER and not is_one_of(first, _PROSE_MARKS)
    last, following = text[starts[token - 1]], text[starts[token]]
    if 5 * technical > token - line or (
        kind_of(following) == SYMBOL and not is_one_of(following, _PROSE_MARKS)
    ):
        return False
    if kind_of(text[ends[token]]) == SYMBOL and not is_one_of(text[ends[token]], _PROSE_MARKS):
        return False  # `usb1:` and `me@host:~$` start lines of output.
    return kind_of(following) != UPPER or kind_of(last) >= LOWER or last == ord(",")
