"""Cut text into tokens. Names, versions, options, paths and URLs each stay whole.

Every kernel takes `text`, code points with white space at both ends, and so may look one step past a token.
"""

from ner.compiled import Ints, kernel
from ner.text.characters import (
    DIGIT,
    LOWER,
    NEWLINE,
    UPPER,
    character_set,
    is_among,
    is_one_of,
    kind_of,
    lowered,
    word_set,
)

_JOINERS = character_set("-._'&@+:,/!")
_SIGILS = character_set("-.#$@")
_OPENERS = character_set("([{<\"'`*=:,|")
_LOCATION_STARTS = character_set("/~.\\")
_LOCATION_STOPS = character_set("<>\"`|,;()[]{}'")
_URL_STOPS = character_set('<>"`[]')
_TRAILING = character_set(".,;:!?)'*")
_SENTENCE_ENDS = character_set("?!")

_CLITICS = word_set("s m d re ve ll")
# `non-Ubuntu` and `Linux-based` hold a name, where `ubuntu-desktop` is one.
_LOOSE_PREFIXES = word_set("non anti pre post ex ms")
_LOOSE_SUFFIXES = word_set(
    "based specific compatible like related only native style aware friendly powered centric ish branded"
)
# After a full stop that lacks its space, these start a sentence and not a file's extension.
_SENTENCE_STARTERS = word_set(
    "i it the this that my we they he she there when what how why now then but and so if is can any "
    "please thanks thank after also however"
)


@kernel
def scan_tokens(text: Ints, starts: Ints, ends: Ints) -> int:
    """Write where each token starts and ends, and return their number."""
    count = position = 0
    while position < len(text):
        if kind_of(text[position]) <= NEWLINE:
            position += 1
            continue
        starts[count] = position
        position = ends[count] = _token_end(text, position)
        count += 1
    return count


@kernel
def _token_end(text: Ints, start: int) -> int:
    if kind_of(text[start]) >= DIGIT:
        end = _run_end(text, start)
        return end if kind_of(text[end]) <= NEWLINE else _word_end(text, start, end)
    if kind_of(text[start - 1]) >= DIGIT and _is_clitic(text, start):
        return _run_end(text, start + 1)
    end = start + 1
    while text[end] == text[start] or (
        is_one_of(text[start], _SENTENCE_ENDS) and is_one_of(text[end], _SENTENCE_ENDS)
    ):
        end += 1
    opens = kind_of(text[start - 1]) <= NEWLINE or is_one_of(text[start - 1], _OPENERS)
    if opens and end - start <= 2:
        if _starts_path(text, start, end):
            return _location_end(text, start, _LOCATION_STOPS)
        doubled_dash = text[start] == ord("-")
        if (
            is_one_of(text[start], _SIGILS)
            and kind_of(text[end]) >= LOWER
            and (doubled_dash or end == start + 1)
        ):
            return _word_end(text, start, _run_end(text, end))
    return end


@kernel
def _run_end(text: Ints, position: int) -> int:
    while kind_of(text[position]) >= DIGIT:
        position += 1
    return position


@kernel
def _word_end(text: Ints, start: int, end: int) -> int:
    """Extend the letters and digits of `start:end` over the punctuation that belongs inside a word."""
    if text[end] == ord(":") and text[end + 1] == ord("/") and text[end + 2] == ord("/"):
        return _location_end(text, start, _URL_STOPS)
    if text[end] == ord(":") and text[end + 1] == ord("\\"):
        return _location_end(text, start, _LOCATION_STOPS)
    if _is_negation(text, end - 1):
        return end - 1 if end - 1 > start else end + 2
    dotted = False
    while True:
        end = _suffix_end(text, start, end)
        following = end + 2 if text[end + 1] == ord("_") and is_one_of(text[end], _JOINERS) else end + 1
        if not is_one_of(text[end], _JOINERS) or kind_of(text[following]) < DIGIT:
            return end
        if text[end] == ord("/") and dotted and kind_of(text[end - 1]) == LOWER:
            return _location_end(text, start, _URL_STOPS)  # example.org/page
        run_end = _run_end(text, following)
        if not _joins(text, start, end, run_end):
            return end
        dotted |= text[end] == ord(".")
        end = run_end


@kernel
def _joins(text: Ints, start: int, joiner: int, end: int) -> bool:
    """Whether the word from `start` goes on over `joiner` to `end`."""
    mark = lowered(text[joiner])
    digit_follows = kind_of(text[joiner + 1]) == DIGIT
    if mark == ord("-"):
        return not (
            is_among(text, start, joiner, _LOOSE_PREFIXES) or is_among(text, joiner + 1, end, _LOOSE_SUFFIXES)
        )
    if mark == ord("."):
        starts_sentence = kind_of(text[joiner + 1]) == UPPER and kind_of(text[joiner - 1]) != UPPER
        return not (starts_sentence and is_among(text, joiner + 1, end, _SENTENCE_STARTERS))
    if mark == ord("'"):
        return not _is_clitic(text, joiner)
    if mark == ord(":") or mark == ord(","):
        return digit_follows and kind_of(text[joiner - 1]) == DIGIT
    if mark == ord("/"):
        return digit_follows and kind_of(text[end - 1]) == DIGIT  # OS/2, but not Wine/Proton
    if mark == ord("!"):
        return text[joiner + 1] == ord("_")  # Pop!_OS
    return True


@kernel
def _suffix_end(text: Ints, start: int, end: int) -> int:
    """Take in the last characters of `g++`, `GTK+`, `C#` and `M$`."""
    if text[end] == ord("+"):
        if text[end + 1] == ord("+"):
            return end + 2
        return end + 1 if kind_of(text[end + 1]) < DIGIT else end
    if (
        (text[end] == ord("#") or text[end] == ord("$"))
        and end - start == 1
        and kind_of(text[start]) >= LOWER
    ):
        return end + 1
    return end


@kernel
def _is_clitic(text: Ints, apostrophe: int) -> bool:
    return lowered(text[apostrophe]) == ord("'") and is_among(
        text, apostrophe + 1, _run_end(text, apostrophe + 1), _CLITICS
    )


@kernel
def _is_negation(text: Ints, position: int) -> bool:
    """`n't` is a token of its own, as in the Penn Treebank."""
    return (
        lowered(text[position + 1]) == ord("'")
        and lowered(text[position]) == ord("n")
        and lowered(text[position + 2]) == ord("t")
        and kind_of(text[position + 3]) < DIGIT
    )


@kernel
def _starts_path(text: Ints, start: int, end: int) -> bool:
    if not is_one_of(text[start], _LOCATION_STARTS):
        return False
    if text[start] == ord("/") or text[start] == ord("\\"):
        return kind_of(text[end]) >= DIGIT or text[end] == ord(".")
    return text[end] == ord("/")


@kernel
def _location_end(text: Ints, start: int, stops: Ints) -> int:
    """A path or URL runs to the next space or stop, less the sentence's own punctuation."""
    end = start + 1
    while kind_of(text[end]) > NEWLINE and not is_one_of(text[end], stops):
        end += 1
    while end > start + 1 and is_one_of(text[end - 1], _TRAILING):
        end -= 1
    return end
