"""What a page says of the thread that it shows."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ner.sources.pages import urls
from ner.sources.pages.dom import Element, name_test, one_line
from ner.sources.pages.profile import Profile, select, select_text

_CANONICAL = "/descendant::link[@rel='canonical'][1]/@href"
_OPEN_GRAPH = "/descendant::meta[@property='og:{}'][1]/@content"
_PAGER_TAGS = ("div", "nav", "ul", "ol", "p", "td")
# A pager among the breadcrumbs counts the pages of the forum.
_is_pager = name_test(r"^(?!.*crumb).*(?:pagina|paging|pager|page-?_?(?:nav|links?|numbers)|\bpages\b)")
_MAX_PAGER_TAGS = 60
_CURRENT = re.compile(r"current|active|selected|highlight", re.I)
_MAX_HEADINGS = 50


class Thread(NamedTuple):
    id: str | None
    title: str | None
    url: str | None  # Of this page.
    from_start: bool  # This is its first page.


def thread_of(root: Element, fetched_url: str | None, profile: Profile | None) -> Thread:
    addresses = _addresses(root, fetched_url)
    url = addresses[0] if addresses else None
    key = _engine_key(root, addresses, profile) if profile else None
    title = select_text(profile.title if profile else None, root) or _title(root)
    later = (
        any(map(urls.is_later_page, addresses))
        or bool(select(profile.later_page if profile else None, root, url or ""))
        or _page_number(root) > 1
    )
    return Thread(key or (url and urls.thread_key(url)) or title or None, title or None, url, not later)


def _addresses(root: Element, fetched_url: str | None) -> list[str]:
    """The page's URLs, best first."""
    fetched = urls.absolute(fetched_url, None) if fetched_url else None
    link = select_text(_CANONICAL, root) or select_text(_OPEN_GRAPH.format("url"), root)
    declared = urls.absolute(link, fetched) if link else None
    if not (fetched and declared):
        return [url for url in (fetched, declared) if url]
    # Some sites declare their home page, or the script without its query, on every page.
    ours, theirs = urls.thread_key(fetched), urls.thread_key(declared)
    too_general = ours.startswith(theirs) and not re.search(r"\d", theirs)
    same_host = fetched.split("/")[2] == declared.split("/")[2]
    return [declared, fetched] if same_host and not too_general else [fetched]


def _engine_key(root: Element, addresses: list[str], profile: Profile) -> str | None:
    """The engine's own number for the thread: `thread_url` picks it from the page's URL or from `thread`."""
    url = addresses[0] if addresses else ""
    if not profile.thread_url:
        return select_text(profile.thread, root, url)
    if match := next(filter(None, map(profile.thread_url.search, addresses)), None):
        return match[match.lastindex or 0]
    shown = select_text(profile.thread, root, url)
    match = profile.thread_url.search(shown)
    return match[match.lastindex or 0] if match else shown if shown.isdecimal() else None


def _title(root: Element) -> str:
    """The words on the page that the window's title repeats, which leaves out the site's name."""
    window = select_text(_OPEN_GRAPH.format("title"), root) or select_text("/descendant::title[1]", root)
    site = select_text(_OPEN_GRAPH.format("site_name"), root)
    headings = [one_line(heading) for heading in islice(root.iter("h1", "h2"), _MAX_HEADINGS)]

    def best(texts: Iterable[str]) -> str:
        repeated = [text for text in texts if len(text) > 3 and text in window and text != site]
        return max(repeated, key=lambda text: len(text) * (3 if window.startswith(text) else 1), default="")

    title = best(headings)
    if not title or 2 * len(title) < window.index(title):
        title = best(text.strip() for body in root.iterfind("body") for text in body.itertext())
    return title if 4 * len(title) > len(window) or title in headings else window or next(iter(headings), "")


def _page_number(root: Element) -> int:
    """The number that the page's first pager highlights."""
    for pager in root.iter(*_PAGER_TAGS):
        if (classes := pager.get("class")) and ("pag" in classes or "Pag" in classes) and _is_pager(classes):
            for element in islice(pager.iter(), _MAX_PAGER_TAGS):
                marked = element.tag in ("strong", "b") or _CURRENT.search(element.get("class", ""))
                label = element[0] if len(element) == 1 else element
                if marked and re.fullmatch(r"\d{1,6}", number := (label.text or element.text or "").strip()):
                    return int(number)
    return 1
