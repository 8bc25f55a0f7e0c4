"""A post's id, author and date, read from the markup around it when no profile says where they are."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter

from lxml import etree

from ner.sources.pages.dates import MOMENT, parse_date
from ner.sources.pages.dom import Element, name_test, one_line
from ner.sources.pages.found import Found
from ner.sources.pages.layout import BREAKS

USER_LINK = re.compile(
    r"(?:\b|_)(?:u|users?|members?|memberlist|profiles?|profil|people|author)(?:\b|_)(?!log|regist)|/[~@]",
    re.I,
)
is_user_class = name_test(r"author|user-?_?name|poster|nick|byline|\buser\b")
_POST_ID = re.compile(
    r"(?:[\w-]{0,20}?(?:post|msg|message|comment|reply|response|answer|question)[a-z_-]{0,12}|[pmcr][-_]?)?(\d+)",
    re.I,
)
_NOT_POSTED = re.compile(r"join|regist|since|seit\b|inscri|edit|modifi|bearbeitet|last|updated", re.I)
_ACCEPTED = re.compile(r"(?<!un)(?<!not-)(?:accepted|best[-_]?answer|is[-_]?solution)", re.I)
_DIGITS = re.compile(r"\d\d")
_DATE_ATTRIBUTES = {"datetime", "data-timestamp", "data-time", "title"}
_MAX_TAGS = 400  # Of a frame: more than any real header and footer.


def anchor(post: Found) -> str:
    """The name that a link to this post would use: an id or anchor that ends in a number."""
    for element in chain(_elements(post), _just_outside(post)):
        name = element.get("id") or (element.get("name", "") if element.tag == "a" else "")
        if _POST_ID.fullmatch(name):
            return name
    return ""


def author(post: Found) -> str:
    named = ""
    for element in _elements(post):
        if element.tag == "a" and USER_LINK.search(element.get("href", "")) and (name := one_line(element)):
            return name
        if not named and is_user_class(element.get("class", "")):
            # Only its first words: what follows, such as a count of posts, changes.
            named = next(filter(None, map(str.strip, element.itertext())), "")
    return "" if MOMENT.search(named) else named


def created(post: Found) -> str:
    """The best date in the post's header: marked up rather than printed, with a time rather than without."""
    for element in _elements(post):
        for name, value in element.items():
            is_date = name in _DATE_ATTRIBUTES and _DIGITS.search(value) and parse_date(value, True)
            if is_date and not _is_other_date(element):
                return value
    dates, label = [], ""
    for line in _lines(post):
        if MOMENT.search(line) and not _NOT_POSTED.search(label + line[: _first_digit(line)]):
            dates.append(line)
        label = "" if re.search(r"\d", line) or len(line.split()) > 2 else line
    return next((line for line in dates if re.search(r"\d:\d\d|ago\b", line)), dates[0] if dates else "")


def is_accepted(post: Found) -> bool:
    return any(_ACCEPTED.search(element.get("class", "")) for element in post.frame)


def _just_outside(post: Found) -> Iterator[Element]:
    """An empty anchor before the frame, and the wrappers that a post shares with the replies below it."""
    for element in post.frame[:1]:
        before = element.getprevious()
        if before is not None and len(before) < 2 and not any(map(str.strip, before.itertext())):
            yield from before.iter()
        yield from islice(element.iterancestors(), 2)


def _is_other_date(element: Element) -> bool:
    parent = element.getparent()
    before = element.getprevious()
    label = parent.text if before is None else (before.tail or "").strip() or before.text
    return bool(_NOT_POSTED.search(f"{element.get('class')} {element.get('itemprop')} {(label or '')[-40:]}"))


def _first_digit(line: str) -> int:
    return next((index for index, character in enumerate(line) if character.isdigit()), 0)


def _walk(post: Found, *events: str) -> Iterator[tuple[str, Element]]:
    """Through the frame, but not into the body, whose links and dates are the writer's."""
    for part in post.frame:
        walk = etree.iterwalk(part, events=events)
        for event, element in islice(walk, len(events) * _MAX_TAGS):
            if element is post.body and event == "start" and element is not part:
                walk.skip_subtree()
            yield event, element


def _elements(post: Found) -> Iterator[Element]:
    return map(itemgetter(1), _walk(post, "start"))


def _lines(post: Found) -> Iterator[str]:
    line: list[str] = []
    for event, element in _walk(post, "start", "end"):
        if element.tag in BREAKS or element.tag == "td":
            if text := " ".join(" ".join(line).split()):
                yield text
            line.clear()
        if event == "end":
            line.append(element.tail or "")
        elif element is not post.body:
            line.append(element.text or "")
    yield " ".join(" ".join(line).split())
