"""HTML to plain text that keeps its line breaks and code blocks."""

from collections.abc import Container

from lxml import etree

from ner.sources.pages.dom import Element, parse
from ner.sources.pages.quotes import find_quotes

UNSEEN = frozenset(
    "script style noscript template head title svg iframe object video audio button select".split()  # noqa: SIM905
)
_PARAGRAPHS = "p pre blockquote h1 h2 h3 h4 h5 h6 ul ol dl table hr"
_LINES = "div li dt dd tr article section aside header footer nav main form fieldset legend figure figcaption"
_LINES += " details summary address center caption textarea"
# How many line ends stand between an element and the text around it.
BREAKS = dict.fromkeys(_PARAGRAPHS.split(), 2) | dict.fromkeys(_LINES.split(), 1)


def html_to_text(fragment: str, *, keep_quotes: bool = False) -> str:
    """The text of a post's body. A quote that names no source, such as an error message, always stays."""
    root = parse(fragment)
    if root is None:
        return ""
    skip: set[Element] = set()
    if "quote" in fragment:
        for quote in find_quotes(root):
            skip.update(quote.headers)
            if quote.attributed and not keep_quotes:
                skip.add(quote.element)
    return text_of(root, skip)


def text_of(root: Element, skip: Container[Element] = ()) -> str:
    """What a browser shows of `root`, without the elements in `skip`."""
    done: list[str] = []
    line: list[str] = []
    owed = 0  # Line ends that the next text must follow.
    pre_depth = 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in BREAKS or tag == "br":
            if line:
                text = "".join(line).rstrip().lstrip("\n") if pre_depth else _flow("".join(line))
                line.clear()
                if text:
                    done += "\n" * owed, text
                    owed = 0
            owed = max(owed, BREAKS[tag]) if tag != "br" else min(owed + (event == "end"), 2)
        if event == "start":
            pre_depth += tag == "pre"
            if tag in UNSEEN or element in skip:
                walk.skip_subtree()
            elif text := element.text:
                line.append(text)
        else:
            pre_depth -= tag == "pre"
            if tag in ("td", "th"):
                line.append(" ")
            if element is not root and (text := element.tail):
                line.append(text)
    if text := _flow("".join(line)):
        done += "\n" * owed, text
    return "".join(done[1:])


def _flow(text: str) -> str:
    """Collapse white space, but for the no-break spaces that older forums indent code with."""
    words = " ".join(text.split())
    if words and "\xa0" in text:
        text = text.lstrip(" \t\r\n")
        indent = len(text) - len(text.lstrip("\xa0 "))
        return " " * indent + words if indent > 1 else words
    return words
