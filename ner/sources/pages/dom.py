"""Parsing HTML, and the few tree operations that every step shares."""

import re
from typing import TypeAlias

from lxml import etree
from w3lib.encoding import html_to_unicode

Element: TypeAlias = etree._Element

MAX_DEPTH = 2048  # libxml2's own limit under `huge_tree`; without it, 256.
# Browsers read on past these; libxml2 puts what follows outside the tree.
_EARLY_END = re.compile(rb"</(?:body|html|BODY|HTML)\s*>")


def decode(html: bytes, charset: str | None) -> str:
    """By byte-order mark, then the server's `charset`, then the page's own declaration, else UTF-8."""
    return html_to_unicode(charset and f"charset={charset}", html)[1]


def parse(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(_EARLY_END.sub(b"", html.encode(errors="replace")), parser)
    if any("Excessive depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise ValueError(f"HTML is nested more than {MAX_DEPTH} levels deep")
    return etree.Element("html") if root is None else root


def one_line(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def names(element: Element) -> str:
    """What the page's author called the element: its class and id."""
    return f"{element.get('class', '')} {element.get('id', '')}"


def blank(element: Element) -> None:
    """Empty an element. It stays in the tree, so the words on either side stay apart."""
    element.clear(keep_tail=True)
