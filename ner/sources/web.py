"""Saved pages and WARC files, as formats."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ner.sources.blocks import chunked
from ner.sources.file import File
from ner.sources.options import ReadOptions
from ner.sources.pages import MAX_PAGE_BYTES, NO_POSTS
from ner.sources.pages.profile import Profile
from ner.sources.post import Reject
from ner.sources.rows import Parse, Rows
from ner.sources.warc import Page, posts_of, warc_pages


def read_html(file: File, options: ReadOptions, *, profiles: Sequence[Profile]) -> Iterator[Parse]:
    return _parses([Page(file.stream.read(MAX_PAGE_BYTES + 1))], options, profiles)


def read_warc(file: File, options: ReadOptions, *, profiles: Sequence[Profile]) -> Iterator[Parse]:
    return _parses(warc_pages(file.stream), options, profiles)


def _parses(
    pages: Iterable[Page | Reject], options: ReadOptions, profiles: Sequence[Profile]
) -> Iterator[Parse]:
    for size, chunk in chunked(pages, size=lambda page: len(page.html) if isinstance(page, Page) else 100):
        yield Parse(size, partial(_parse, chunk, options, profiles))


def _parse(pages: list[Page | Reject], options: ReadOptions, profiles: Sequence[Profile]) -> Rows:
    read = partial(posts_of, profiles=profiles, keep_quotes=options.keep_quotes)
    rows = Rows.of_posts(
        item for page in pages for item in (read(page) if isinstance(page, Page) else [page])
    )
    # Every crawl has its listings, so a page without posts is counted but is no fault.
    rows.rejects = [
        replace(each, kind="skipped") if each.reason == NO_POSTS else each for each in rows.rejects
    ]
    return rows
