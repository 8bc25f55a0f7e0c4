"""Parsing HTML."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

# Without `huge_tree`, libxml2 drops whatever follows the 256th unclosed tag.
_PARSER = etree.HTMLParser(
    encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
)


def parse(html: str) -> Element | None:
    """The document's root, or None if there is nothing in it."""
    return etree.fromstring(html.encode(errors="replace"), _PARSER)
