"""A page that is no thread: its main text is one post, unless it is a listing or an empty shell."""

import re

from ner.sources.pages.blocks import is_listing, runs
from ner.sources.pages.dom import one_line
from ner.sources.pages.found import Found
from ner.sources.pages.outline import Node, Outline
from ner.sources.pages.profile import select_text

_WAITING = re.compile(r"javascript|^\W*loading\W*$", re.I)
_SHELL_CHARS = 200
_TEASER_CHARS = 500
_LINE_COST = 4  # Menus and boxes have many lines for their words.


def main_post(outline: Outline) -> list[Found]:
    page = outline.nodes[0]
    main = max(outline.nodes, key=_merit) if page.linked else page
    if outline.has_scripts and page.prose < _SHELL_CHARS and _WAITING.search(one_line(page.element)):
        return []
    if not main.prose or _lists_other_pages(outline, main):
        return []
    return [Found(body=main.element, created=_published(outline))]


def _merit(node: Node) -> float:
    return node.prose - node.linked / 3 - _LINE_COST * node.lines


def _lists_other_pages(outline: Outline, main: Node) -> bool:
    """Whether rows that each lead to another page outweigh the text outside them."""
    for run in runs(outline):
        if len(run) > 2 and is_listing(run, outline):
            outside = main.prose - sum(node.prose for node in run if main.holds(node))
            if main.prose < _TEASER_CHARS and any(
                node.holds(main) and node.size < 2 * _TEASER_CHARS for node in run
            ):
                outside = 0
            if outside < min(sum(node.size for node in run) / 2, _SHELL_CHARS):
                return True
    page = outline.nodes[0]
    return page.prose < _SHELL_CHARS and page.linked > 2 * page.prose


def _published(outline: Outline) -> str:
    return select_text("//meta[@property='article:published_time']/@content", outline.nodes[0].element)
