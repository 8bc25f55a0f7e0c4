"""HTML to plain text that keeps its line breaks and code blocks."""

from lxml import etree

from ner.sources.pages.dom import Element, blank, parse
from ner.sources.pages.layout import BREAKS, UNSEEN
from ner.sources.pages.quotes import strip_quote_headers


def html_to_text(fragment: str, *, keep_quotes: bool = False) -> str:
    """The text of a post's body. A quote that names no source, such as an error message, always stays."""
    root = parse(fragment)
    if "quote" in fragment:
        for quote in strip_quote_headers(root):
            if quote.attributed and not keep_quotes:
                blank(quote.element)
    return text_of(root)


def text_of(root: Element) -> str:
    """What a browser shows of `root`."""
    done: list[str] = []
    line: list[str] = []
    owed = 0  # Line ends that the next text must follow.
    pre_depth = 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag == "br" and pre_depth:
            line.append("\n" if event == "start" else "")
        elif tag in BREAKS:
            if line:
                text = _verbatim("".join(line)) if pre_depth else _flowed("".join(line))
                line.clear()
                if text:
                    done += "\n" * owed, text
                    owed = 0
            if tag != "br":
                owed = max(owed, 1 if pre_depth and tag != "pre" else BREAKS[tag])
            elif event == "end":
                owed = min(owed + 1, 2)
        if event == "start":
            pre_depth += tag == "pre"
            if tag in UNSEEN:
                walk.skip_subtree()
            elif text := element.text:
                line.append(text)
        else:
            pre_depth -= tag == "pre"
            if tag in ("td", "th"):
                line.append(" ")
            if element is not root and (text := element.tail):
                line.append(text)
    if text := _flowed("".join(line)):
        done += "\n" * owed, text
    return "".join(done[1:])


def _verbatim(text: str) -> str:
    return text.replace("\xa0", " ").rstrip().lstrip("\r\n")


def _flowed(text: str) -> str:
    """Collapse white space, but for the no-break spaces that older forums indent code with."""
    words = " ".join(text.split())
    if words and "\xa0" in text:
        text = text.lstrip(" \t\r\n")
        indent = len(text) - len(text.lstrip("\xa0 "))
        return " " * indent + words if indent > 1 else words
    return words
