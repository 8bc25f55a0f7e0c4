"""Finding the quotes in a post, and removing the headers that name who is quoted."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from lxml import etree

from ner.sources.pages.dom import Element, blank, name_test, one_line
from ner.sources.pages.layout import BREAKS

_is_quote_class = name_test(r"(?<!select)(?<!selectto)(?<!multi)quote(?!able|s\b)|zitat")
_is_header_class = name_test(
    r"quote[-_]?(?:box[-_]?)?(?:head|title|top|author|by|from|user|name|info)|attribution|citation|postedby"
    r"|gmail_attr|cite-prefix|block-title|^title$"
)
_SOURCE_ATTRIBUTES = ("cite", "data-author", "data-username", "data-quote", "data-ipsquote-username")
_WROTE = r"wrote|writes|said|says|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|napisał|писал"
_ATTRIBUTION = re.compile(
    rf"(?:.*\S )(?:{_WROTE})(?:\(a\)|\(а\))?(?: (?:on|at|am|in) .*| \d.*)? ?:[ ↑»]*|.* schrieb .*:"
    r"|(?:quote:? )?(?:originally posted by|quote from|posted by|zitat von|envoyé par|iniciado por)\b.*",
    re.I,
)
_LABEL = re.compile(r"(?:quote|zitat|citation|cita|citazione|citaat|цитата) ?:?", re.I)
_MAX_HEADER_CHARS = 200
_MAX_HEADER_TAGS = 30


class Quote(NamedTuple):
    element: Element
    attributed: bool  # It names a source, so it is somebody else's post.


def strip_quote_headers(body: Element, known: Collection[Element] = ()) -> list[Quote]:
    """Remove each quote's header and return the quotes, outer ones first. `known` ones are attributed."""
    elements = [
        element
        for element in body.iterdescendants("blockquote", "div", "aside", "td", "fieldset", "p", "table")
        if element in known or _is_quote(element)
    ]
    return [Quote(element, _strip_header(element) or element in known) for element in elements]


def _is_quote(element: Element) -> bool:
    classes = element.get("class", "")
    return element.tag == "blockquote" or bool(
        classes and _is_quote_class(classes) and not _is_header(element)
    )


def _strip_header(quote: Element) -> bool:
    """Whether the quote named its source."""
    attributed = any(map(quote.get, _SOURCE_ATTRIBUTES)) or quote.get("type") == "cite"
    attributed |= "gmail_quote" in quote.get("class", "") or "yahoo_quoted" in quote.get("class", "")
    for header in list(_marked_headers(quote)):
        text = one_line(header)
        attributed |= bool(text) and not _LABEL.fullmatch(text)
        blank(header)
    _strip_first_line(quote, _LABEL)
    return _strip_first_line(quote, _ATTRIBUTION) or _strip_linked_name(quote) or attributed


def _marked_headers(quote: Element) -> Iterator[Element]:
    before = quote.getprevious()
    if before is not None and not (before.tail or "").strip() and _is_header(before):
        yield before
    for element in islice(quote.iterdescendants(), 4):
        if element.tag == "blockquote":
            return
        if element.tag in ("cite", "legend") or _is_header(element):
            yield element
            return
        if (element.text or "").strip() or (element.tail or "").strip():
            return


def _is_header(element: Element) -> bool:
    return _is_header_class(element.get("class", ""))


def _strip_linked_name(quote: Element) -> bool:
    """A header that is only a link and a colon, on a line of its own."""
    if (quote.text or "").strip() or len(quote) < 2:
        return False
    link, after = quote[0], quote[1]
    if link.tag != "a" or (link.tail or "").strip() != ":" or after.tag != "br":
        return False
    link.clear()
    return True


def _strip_first_line(quote: Element, pattern: re.Pattern[str]) -> bool:
    slots: list[tuple[Element, str]] = []
    line = ""
    for event, element in islice(etree.iterwalk(quote, events=("start", "end")), 2 * _MAX_HEADER_TAGS):
        if element.tag in BREAKS and line.strip():
            break
        if element is quote and event == "end":
            break
        slots.append((element, "text" if event == "start" else "tail"))
        line += getattr(*slots[-1]) or ""
    line = " ".join(line.split())
    if len(line) > _MAX_HEADER_CHARS or not pattern.fullmatch(line):
        return False
    for element, slot in slots:
        setattr(element, slot, None)
    return True
