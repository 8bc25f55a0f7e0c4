"""Parsing HTML, and the few tree operations that every step shares."""

import re
from collections.abc import Callable
from copy import copy
from typing import TypeAlias

from lxml import etree
from w3lib.encoding import html_to_unicode

Element: TypeAlias = etree._Element

MAX_DEPTH = 2048  # libxml2's own limit under `huge_tree`; without it, 256.
_MAX_NAME = 1000
_MAX_ANSWERS = 8192


def decode(html: bytes, charset: str | None) -> str:
    """By byte-order mark, then the server's `charset`, then the page's own declaration, else UTF-8."""
    return html_to_unicode(charset and f"charset={charset}", html)[1]


def parse(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(html.encode(errors="replace"), parser)
    if any("Excessive depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise ValueError(f"HTML is nested more than {MAX_DEPTH} levels deep")
    if root is None:
        return etree.Element("html")
    # Browsers read on past </html>, where libxml2 starts another root.
    root.extend([copy(later) for later in root.itersiblings()])
    return root


def one_line(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


class _Answers(dict[str, bool]):
    def __init__(self, pattern: str) -> None:
        self.search = re.compile(pattern, re.I).search

    def __missing__(self, name: str) -> bool:
        if len(name) > _MAX_NAME:
            return False
        if len(self) > _MAX_ANSWERS:
            self.clear()
        return self.setdefault(name, bool(self.search(name)))


def name_test(pattern: str) -> Callable[[str], bool]:
    """A test of class names and ids. Pages repeat them endlessly, so it remembers its answers."""
    return _Answers(pattern).__getitem__


def unnest(elements: list[Element]) -> None:
    """Move those that lie inside another to just after it. Unclosed tags and threaded views nest posts."""
    outermost: dict[Element, Element] = {}
    for element in elements:
        outer = next(filter(outermost.__contains__, element.iterancestors()), None)
        outermost[element] = element if outer is None else outermost[outer]
    for element, outer in reversed(outermost.items()):
        if element is not outer and outer.getparent() is not None:
            holder = etree.Element("span")
            holder.tail, element.tail = element.tail, None
            element.getparent().replace(element, holder)
            outer.addnext(element)


def blank(element: Element) -> None:
    """Empty an element. It stays in the tree, so the words on either side stay apart."""
    element.clear(keep_tail=True)
