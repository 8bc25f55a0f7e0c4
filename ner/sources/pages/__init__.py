"""Web pages to posts."""

from collections.abc import Sequence
from datetime import datetime

from ner.sources.pages.assemble import assemble
from ner.sources.pages.blocks import repeated_posts
from ner.sources.pages.dom import Element, blank, decode, parse
from ner.sources.pages.found import Found
from ner.sources.pages.main_text import main_post
from ner.sources.pages.outline import Outline
from ner.sources.pages.profile import (
    Profile,
    choose_profile,
    select,
    select_elements,
    select_text,
    shipped_profiles,
)
from ner.sources.pages.schema_org import json_ld_posts, microdata_posts
from ner.sources.pages.thread import Thread, thread_of
from ner.sources.post import Post

VERSION = 1  # Raise it whenever the same page would give other posts, so that a rerun reads it again.
MAX_PAGE_BYTES = 16 << 20
NO_POSTS = "page holds no posts (a listing, or a shell that needs JavaScript)"


def read_page(
    html: bytes,
    *,
    url: str | None = None,
    charset: str | None = None,
    fetched: datetime | None = None,
    profiles: Sequence[Profile] | None = None,
    keep_quotes: bool = False,
) -> list[Post]:
    """A page's posts, in order. `profiles` defaults to the shipped ones. Past a limit: ValueError."""
    if len(html) > MAX_PAGE_BYTES:
        raise ValueError(f"page is larger than {MAX_PAGE_BYTES >> 20} MiB")
    root = parse(decode(html, charset))
    profile, matches = choose_profile(shipped_profiles() if profiles is None else profiles, root)
    thread = thread_of(root, url, profile)
    if profile:
        found = [_by_profile(profile, post, body, thread) for post, body in matches]
        if found and profile.question and thread.from_start and not any(each.is_question for each in found):
            # The theme sets the question apart in markup of its own.
            found[:0] = [each for each in repeated_posts(Outline(root, thread.title)) if each.is_question]
    else:
        found = _without_profile(root, thread)
    return assemble(found, thread, language=root.get("lang", ""), fetched=fetched, keep_quotes=keep_quotes)


def _by_profile(profile: Profile, post: Element, body: Element, thread: Thread) -> Found:
    post_id = select_text(profile.id, post, thread.url or "", thread.id or "")
    found = Found(
        body=body,
        frame=[post],
        quotes=set(select_elements(profile.quote, body)),
        is_mail=profile.mail,
        id=post_id,
        author=select_text(profile.author, post) if profile.mail or not post_id else "",
        created=select_text(profile.created, post),
        edited=select_text(profile.edited, post),
        is_question=bool(select(profile.question, post)) if profile.question else None,
        accepted=bool(select(profile.accepted, post)),
    )
    for element in select_elements(profile.drop, body):
        blank(element)
    return found


def _without_profile(root: Element, thread: Thread) -> list[Found]:
    declared = max(microdata_posts(root), json_ld_posts(root), key=len)
    outline = Outline(root, thread.title)
    repeated = repeated_posts(outline)
    if not declared or not repeated:
        return declared or repeated or main_post(outline)
    if len(declared) == len(repeated) and all(map(_says_the_same, declared, repeated)):
        for data, shown in zip(declared, repeated, strict=True):
            if not data.frame:  # JSON-LD is often cut short, and does not mark quotes.
                data.body, data.frame = shown.body, shown.frame
        return declared
    # Many sites declare only the first post, or the best few.
    shows_more = len(declared) == 1 or any(_says_the_same(declared[-1], shown) for shown in repeated)
    return repeated if len(repeated) > len(declared) and shows_more else declared


def _says_the_same(declared: Found, shown: Found) -> bool:
    ours, theirs = (set(" ".join(each.body.itertext()).split()) for each in (declared, shown))
    return len(ours & theirs) >= 0.7 * len(ours)
