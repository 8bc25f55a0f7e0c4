"""A post's own words: its body without signature, buttons, edit notes and quoted earlier posts."""

import re

from lxml import etree

from ner.sources.mail_text import own_text
from ner.sources.pages.clean import text_of
from ner.sources.pages.dom import Element, blank, name_test
from ner.sources.pages.found import Found
from ner.sources.pages.quotes import Quote, strip_quote_headers

SIGNATURE = r"(?<!has)(?<!has[-_])(?<!with[-_])(?<!no[-_])signatur|(?:\b|_|post|user)sig(?:\b|_|\d)"
_is_furniture = name_test(
    rf"{SIGNATURE}|last-?edit|edit(?:ed|[-_]?(?:note|info|date|reason))|post_?edit|quote-?expand"
    r"|(?:expand|shrink)link|(?:\b|_)(?:actions?|options|toolbar|buttons|controls|reactions|sr-only|adsbygoogle)(?:\b|_)"
)
# The rule that older engines draw above a signature, as text.
_SIGNATURE_RULE = re.compile(r"\n_{17,18}\n")
_PRESERVES_SPACE = re.compile(r"white-space:\s*pre")
_WORD = re.compile(r"\w+")
_PHRASE_WORDS = 3


class ThreadText:
    """Gives the text of a page's posts, in order, remembering what has been said so far.

    People also put error messages in quote boxes. So a quote that names no source stays, unless an earlier
    post said it, or it is the engine's quote box and the earlier posts are on another page.
    """

    def __init__(self, *, keep_quotes: bool, from_start: bool) -> None:
        self.keep_quotes = keep_quotes
        self.from_start = from_start
        self.unindexed: list[str] = []  # Most pages never need the index.
        self.phrases: set[tuple[str, ...]] = set()

    def of(self, post: Found, *, is_reply: bool) -> str:
        body = post.body
        if post.is_mail:
            return own_text(
                text_of(body), author=post.author, is_reply=is_reply, keep_quotes=self.keep_quotes
            )
        _tidy(body)
        quotes = strip_quote_headers(body, post.quotes)
        if not self.keep_quotes:
            self._drop(body, quotes)
        text = _SIGNATURE_RULE.split(text_of(body), maxsplit=1)[0].rstrip()
        self.unindexed.append(text)
        return text

    def _drop(self, body: Element, quotes: list[Quote]) -> None:
        unnamed = {quote.element for quote in quotes if not quote.attributed}
        for quote in quotes:
            if quote.attributed:
                blank(quote.element)
        walk = etree.iterwalk(body, events=("start",))
        for _, element in walk if unnamed else ():
            if element in unnamed:
                walk.skip_subtree()
                unseen_source = not self.from_start and "class" in element.attrib
                if unseen_source or self._was_said(text_of(element)):
                    del element[:]
                    element.text = None

    def _was_said(self, text: str) -> bool:
        while self.unindexed:
            self.phrases.update(_phrases(self.unindexed.pop()))
        phrases = _phrases(text)
        return 5 * len(phrases & self.phrases) >= 4 * len(phrases) > 0


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return set(zip(*(words[start:] for start in range(_PHRASE_WORDS)), strict=False))


def _tidy(body: Element) -> None:
    """Blank the engine's furniture, and turn what is styled as code into <pre>."""
    furniture = []
    walk = etree.iterwalk(body, events=("start",))
    for _, element in walk:
        if _is_preformatted(element):
            element.tag = "pre"
        if element.tag in ("pre", "code"):
            walk.skip_subtree()
        elif element is not body and (classes := element.get("class")) and _is_furniture(classes):
            furniture.append(element)
            walk.skip_subtree()
    for element in furniture:
        blank(element)


def _is_preformatted(element: Element) -> bool:
    if element.tag == "code":
        return "\n" in (element.text or "").strip() and element.find("br") is None
    return element.tag in ("div", "p") and bool(_PRESERVES_SPACE.search(element.get("style", "")))
