"""Masks mail addresses, and leaves alone the many things in technical text that look like one."""

import re
from functools import cache
from importlib.resources import files

import pyarrow as pa
import pyarrow.compute as pc

MASK = "[email]"

# Not \w: Chinese and Japanese put no space between a sentence and an address.
_ALNUM = "A-Za-z0-9À-ÖØ-öø-ɏͰ-ӿ"
_AT = r"@|＠|%40|&#64;| at | ?[(\[{<]at[)\]}>] ?"
_DOT = r"\.| dot | ?[(\[{<]dot[)\]}>] ?"
# The look-behind and the possessive repeats have each stretch of text scanned a bounded number of times.
_ADDRESS = re.compile(
    rf"(?<![{_ALNUM}_.+=-])(?P<name>(?:[{_ALNUM}]')?[{_ALNUM}_.+=-]++)(?P<at>{_AT})"
    rf"(?P<host>(?:[{_ALNUM}-]{{1,63}}+(?:{_DOT})){{1,8}}(?P<ending>[a-z]{{2,24}}+))(?![0-9])",
    re.IGNORECASE,
)
_CANDIDATE = rf"(?i)(?:{_AT})[{_ALNUM}-]+(?:{_DOT})[{_ALNUM}-]"

_UNITS_AND_FILES = re.compile(
    r"service|socket|target|timer|mount|automount|slice|scope|device|path|swap"
    r"|png|jpe?g|gif|svg|webp|conf|cfg|ini|log|txt|js|jsm|json|xml|html?|php|exe|dll|xpi|desktop"
)
_REMOTE_PATH = re.compile(r":(?:[~/]|[\w.-]{1,100}/)")
_WEB_HOST = re.compile(r"(?:www|ftp)\d*\.", re.IGNORECASE)
_ANNOUNCED = re.compile(r"(?:<|mailto:|\b(?:from|to|cc|e-?mail): *)\Z", re.IGNORECASE)


def mask(text: str) -> str:
    return _ADDRESS.sub(_masked, text)


def mask_column(column: pa.Array) -> pa.Array:
    """Arrow picks out the few strings that may hold an address, and only those become Python objects."""
    candidates = pc.match_substring_regex(column, _CANDIDATE).fill_null(False)
    if not candidates.true_count:
        return column
    masked = [mask(text) for text in column.filter(candidates).to_pylist()]
    return pc.replace_with_mask(column, candidates, pa.array(masked, pa.string()))


def _masked(match: re.Match[str]) -> str:
    return MASK if _is_address(match) else match[0]


def _is_address(match: re.Match[str]) -> bool:
    text, name = match.string, match["name"].lower()
    if match["at"].lower() != " at ":
        return not (
            name == "git"
            or _UNITS_AND_FILES.fullmatch(match["ending"])
            or _REMOTE_PATH.match(text, match.end())
        )
    if _ANNOUNCED.search(text, max(match.start() - 10, 0), match.start()):
        return True
    return not (
        name.rpartition("..")[2] in _words_before_at()
        or _WEB_HOST.match(match["host"])
        or _UNITS_AND_FILES.fullmatch(match["ending"])
        or text.startswith(("/", "@", "("), match.end())
    )


@cache
def _words_before_at() -> frozenset[str]:
    """Ordinary words, which make `look at kernel.org` prose where `jo at example.org` is an address."""
    return frozenset(files("ner.sources").joinpath("words_before_at.txt").read_text("utf-8").split())
