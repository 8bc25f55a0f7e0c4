"""From what was found in a page's tree to posts, each with an identity that the next crawl will repeat."""

import re
from collections import Counter
from datetime import datetime, time

from ner.sources.pages import details
from ner.sources.pages.body import ThreadText
from ner.sources.pages.dates import is_day_first, parse_date
from ner.sources.pages.found import Found
from ner.sources.pages.thread import Thread
from ner.sources.post import Post

# A smaller number in an anchor may count the posts of one thread rather than those of the site.
_SITE_WIDE_DIGITS = 4


def assemble(
    found: list[Found], thread: Thread, *, language: str, fetched: datetime | None, keep_quotes: bool
) -> list[Post]:
    for each in found:
        each.anchor = each.anchor or details.anchor(each)
        each.created = each.created or details.created(each)
    _ids_from_anchors(found, thread)
    for each in found:
        each.author = each.author or ("" if each.id else details.author(each))

    day_first = is_day_first((each.created for each in found), language)
    texts = ThreadText(keep_quotes=keep_quotes, from_start=thread.from_start)
    accepted_id = next((each.id for each in found if each.accepted and each.id), None)
    posts = []
    for index, each in enumerate(found):
        is_question = index == 0 and thread.from_start if each.is_question is None else each.is_question
        post = Post(
            text=texts.of(each, is_reply=not is_question),
            id=each.id or None,
            thread=thread.id,
            role="question" if is_question else "reply",
            accepted_id=accepted_id if is_question else None,
            url=f"{thread.url}#{each.anchor}" if thread.url and each.anchor else thread.url,
            title=thread.title,
            created=parse_date(each.created, day_first),
            edited=parse_date(each.edited, day_first),
            fetched=fetched,
            author=each.author or None,
        )
        # In a thread, a post that is only a picture or a quote is still a post.
        if post.text or post.id or (post.created and len(found) > 1):
            posts.append(post)
    return _distinct(posts, thread)


def _ids_from_anchors(found: list[Found], thread: Thread) -> None:
    uses = Counter(each.anchor for each in found)
    numbers = ["".join(re.findall(r"\d", each.anchor)).lstrip("0") or "0" for each in found if each.anchor]
    if any(numbers == list(map(str, range(first, first + len(numbers)))) for first in (0, 1)):
        return  # Positions on the page, which the next page or a deletion would hand to another post.
    for each, number in zip((each for each in found if each.anchor), numbers, strict=True):
        if not each.id and uses[each.anchor] == 1:
            each.id = each.anchor if len(number) >= _SITE_WIDE_DIGITS else f"{thread.id}#{each.anchor}"


def _distinct(posts: list[Post], thread: Thread) -> list[Post]:
    """Each post once, and no two that would be given the same id."""
    by_id: dict[object, Post] = {}
    seen = set()
    for post in posts:
        # Without its author a post's text enters its id, which tells two posts of one day apart.
        day_only = post.created and post.created.time() == time()
        if (post.author, post.created) in seen or (day_only and not thread.from_start):
            post.author = None
        seen.add((post.author, post.created))
        first = by_id.setdefault(post.id or id(post), post)
        if post.text and post.text != first.text:
            post.id = None
            by_id[id(post)] = post
    return list(by_id.values())
