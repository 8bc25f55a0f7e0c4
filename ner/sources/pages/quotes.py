"""Finding the quotes in a post, and the headers that name who is quoted."""

from collections.abc import Iterator
from typing import NamedTuple

from ner.sources.pages.dom import Element


class Quote(NamedTuple):
    element: Element
    headers: list[Element]
    attributed: bool


def find_quotes(body: Element) -> Iterator[Quote]:
    for element in body.iter("blockquote", "div"):
        if element.get("type") == "cite" or "gmail_quote" in element.get("class", ""):
            yield Quote(element, [], True)
