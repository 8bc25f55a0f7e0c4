"""Masks mail addresses, and leaves alone the many things in technical text that look like one."""

import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files

import pyarrow as pa
import pyarrow.compute as pc

MASK = "[email]"

# Not \w: Chinese and Japanese put no space between a sentence and an address.
_ALNUM = "A-Za-z0-9À-ÖØ-öø-ɏͰ-ӿ"
_SIGN = r"@|＠|%40|&#64;| ?[(\[{<]at[)\]}>] ?"
_DOT = r"\.| dot | ?[(\[{<]dot[)\]}>] ?"
_CANDIDATE = rf"(?i)(?:{_SIGN}| at )[{_ALNUM}-]+(?:{_DOT})[{_ALNUM}-]"
# The look-behind and the possessive repeats have each stretch of text scanned a bounded number of times.
_SIGNED, _SPELLED = (
    re.compile(
        rf"(?<![{_ALNUM}_.+-])(?P<name>(?:[{_ALNUM}]')?[{_ALNUM}_.+-]++)(?:{at})"
        rf"(?P<host>(?:[{_ALNUM}-]{{1,63}}+(?:{_DOT})){{1,8}}(?P<ending>[a-z]{{2,24}}+))",
        re.IGNORECASE,
    )
    for at in (_SIGN, " at ")
)

_UNITS_AND_FILES = re.compile(
    r"service|socket|target|timer|mount|automount|slice|scope|device|path|swap"
    r"|png|jpe?g|gif|svg|webp|conf|cfg|ini|log|txt|js|jsm|json|xml|html?|php|exe|dll|xpi|desktop"
)
_WHOLE_DOMAIN = re.compile(r"\.(?:com|org|net|edu|gov)\.")  # As in jo@example.org.log.
_REMOTE_PATH = re.compile(r":(?:[~/]|[\w.-]{1,100}/)")
_WEB_HOST_OR_TIME = re.compile(r"(?:www\d*|ftp|\d\d?)\.", re.IGNORECASE)
_ANNOUNCED = re.compile(r"(?:<|mailto:|\b(?:from|to|cc|e-?mail): *)\Z", re.IGNORECASE)


def mask(text: str) -> str:
    return _masked(_masked(text, _SIGNED, _is_address), _SPELLED, _is_spelled_address)


def mask_column(column: pa.Array) -> pa.Array:
    """Arrow picks out the few strings that may hold an address, and only those become Python objects."""
    candidates = pc.match_substring_regex(column, _CANDIDATE).fill_null(False)
    if not candidates.true_count:
        return column
    masked = [mask(text) for text in column.filter(candidates).to_pylist()]
    return pc.replace_with_mask(column, candidates, pa.array(masked, pa.string()))


def _masked(text: str, pattern: re.Pattern[str], is_address: Callable[[re.Match[str]], bool]) -> str:
    pieces, copied, searched = [], 0, 0
    while match := pattern.search(text, searched):
        if is_address(match):
            pieces += [text[copied : match.start()], MASK]
            copied = searched = match.end()
        else:  # What looked like a host may be the name of a real address.
            searched = match.start("host")
    return "".join([*pieces, text[copied:]])


def _is_address(match: re.Match[str]) -> bool:
    return not (match["name"] == "git" or _is_file(match) or _REMOTE_PATH.match(match.string, match.end()))


def _is_spelled_address(match: re.Match[str]) -> bool:
    if _ANNOUNCED.search(match.string, max(match.start() - 10, 0), match.start()):
        return True
    return not (
        match["name"].lower().rpartition("..")[2] in _words_before_at()
        or _is_file(match)
        or _WEB_HOST_OR_TIME.match(match["host"])
        or match.string.startswith(("/", "("), match.end())  # A link, or a line of a stack trace.
    )


def _is_file(match: re.Match[str]) -> bool:
    return bool(_UNITS_AND_FILES.fullmatch(match["ending"])) and not _WHOLE_DOMAIN.search(match["host"])


@cache
def _words_before_at() -> frozenset[str]:
    """Ordinary words, which make `look at kernel.org` prose where `jo at example.org` is an address."""
    return frozenset(files("ner.sources").joinpath("words_before_at.txt").read_text("utf-8").split())
