"""Text to index terms. Posts and queries go through the same functions, so both engines find the same.

Terms are stored: a change to what these functions give needs a migration that has all parts read again.
"""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, pairwise
from threading import local

from Stemmer import Stemmer

TITLE_END = "_"
LONGEST_TERM = 64
_COMMONEST = """a am an and are as at be been but by do does for had has have i if im in is it its ive me my
    of on or so that the there they this to was we were with you your"""
_STOP_WORDS = frozenset(_COMMONEST.split())
_UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u9fff"  # Thai, kana and Han.
_LETTERS = rf"[^\W_{_UNSPACED}]+"
_WORD = re.compile(rf"([{_UNSPACED}]+)|{_LETTERS}(?:(?<=\d)\.\d+)*(?:\+\+|#(?!\w))?")
_HYPHENED = re.compile(r"(?<![\w-])([a-z]{1,20})-([a-z]{1,20})(?![\w-])")
_DROPPED = re.compile("['’\u0300-\u036f]")
_thread = local()


def terms_of(text: str) -> list[str]:
    return " ".join(map(chunk_terms, text.split())).split()


def chunk_terms(chunk: str) -> str:
    """The terms of text with no white space. `g++` and `22.04` stay whole; `wi-fi` is also `wifi`."""
    return _cached_terms(chunk) if len(chunk) <= LONGEST_TERM else _terms(chunk)


def name_terms(name: str, version: str | None) -> str:
    """Ubuntu 22.04 gives `@ubuntu @ubuntu=22 @ubuntu=22.04`."""
    key = "@" + _keyed(name)
    numbers = _keyed(version).split(".") if version else []
    return " ".join([key, *(f"{key}={prefix}" for prefix in accumulate(numbers, "{}.{}".format))])


def error_term(signature: str) -> str:
    return "=" + blake2b(signature.encode(errors="replace"), digest_size=6).hexdigest()


def _terms(chunk: str) -> str:
    chunk = chunk.lower() if chunk.isascii() else unicodedata.normalize("NFKD", chunk).casefold()
    if chunk.isascii() and chunk.isalpha():
        return _stem(chunk)
    chunk = unicodedata.normalize("NFC", _DROPPED.sub("", chunk))
    terms: list[str] = []
    for match in _WORD.finditer(chunk):
        if unspaced := match[1]:
            terms += [*unspaced, *map("".join, pairwise(unspaced))]
        elif term := _stem(match[0]):
            terms.append(term)
    if "-" in chunk:
        terms += filter(None, (_stem(left + right) for left, right in _HYPHENED.findall(chunk)))
    return " ".join(terms)


_cached_terms = lru_cache(maxsize=1 << 19)(_terms)


def _stem(word: str) -> str:
    if word in _STOP_WORDS:
        return ""
    if len(word) < 4:
        return word
    if not hasattr(_thread, "stemmer"):
        _thread.stemmer = Stemmer("porter", 0)  # Unlike "english", it is frozen. It is not thread-safe.
    return _thread.stemmer.stemWord(word[:LONGEST_TERM])


def _keyed(text: str) -> str:
    return re.sub(r"[^\w.+#]+", "_", text.casefold())[:LONGEST_TERM]
