"""Web pages to posts."""

from collections.abc import Sequence
from datetime import datetime

from ner.sources.pages.clean import text_of
from ner.sources.pages.dom import decode, parse
from ner.sources.pages.profile import Profile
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
    root = parse(decode(html, charset))
    text = "" if root is None else text_of(root)
    return [Post(text=text, url=url, fetched=fetched)] if text else []
