"""What to crawl, which links to follow, and what came of it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from typing import Literal
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from ner.errors import TroubletagError
from ner.sources.pages.dom import Element
from ner.sources.pages.profile import Follow, Profile, Table, choose_profile, select, select_text
from ner.sources.pages.urls import absolute

AGENT_NAME = "troubletag"
MAX_URL_CHARS = 2000
_ANY_LINK = Follow(links="//a[not(contains(@rel, 'nofollow'))]/@href")

Outcome = Literal["stored", "unchanged", "skipped", "failed"]


class Rules(Table):
    """A user's rules file."""

    version: Literal[1]
    follow: tuple[Follow, ...]


@dataclass(frozen=True, kw_only=True)
class Plan:
    start: Sequence[str]
    profiles: Sequence[Profile]
    follow: Sequence[Follow] = ()  # If given, these replace the profiles' rules.
    delay: float = 1.0
    max_pages: int = 1_000_000
    checkpoint_seconds: float = 30
    contact: str | None = None
    obey_robots: bool = True

    def __post_init__(self) -> None:
        for url in self.start:
            if not (absolute(url, None) and host_of(url)):
                raise TroubletagError(f"{url!r} is not a web address; start it with http:// or https://")
        if self.contact and not (self.contact.isascii() and self.contact.isprintable()):
            raise TroubletagError(f"the contact {self.contact!r} goes into a header; use printable ASCII")

    @cached_property
    def start_urls(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (absolute(url, None) for url in self.start))))

    @cached_property
    def hosts(self) -> set[str]:
        return set(map(host_of, self.start_urls))

    @property
    def user_agent(self) -> str:
        return f"{AGENT_NAME}/{version('troubletag')}" + (f" (+{self.contact})" if self.contact else "")

    @property
    def fingerprint(self) -> str:
        """Links that were stored under other rules cannot stand in for a page."""
        tables: Sequence[Table] = self.follow or self.profiles
        return sha256("".join(table.model_dump_json() for table in tables).encode()).hexdigest()[:16]

    def links(self, url: str, root: Element) -> tuple[list[str], bool]:
        """The links to follow from a page, and whether a rule chose them. With no rule: every link."""
        rules = self.follow
        if not rules and (profile := choose_profile(self.profiles, root)[0]):
            rules = profile.follow
        base = absolute(select_text("/descendant::base[1]/@href", root), url)
        links = (
            link
            for rule in rules or [_ANY_LINK]
            if rule.on.search(url)
            for href in _hrefs(rule, root)
            if (link := absolute(href, base or url)) and len(link) <= MAX_URL_CHARS and rule.to.search(link)
        )
        return list(dict.fromkeys(links)), bool(rules)

    def is_below_start(self, url: str) -> bool:
        folders = (start.partition("?")[0].rpartition("/")[0] + "/" for start in self.start_urls)
        return any(url.partition(":")[2].startswith(folder.partition(":")[2]) for folder in folders)


@dataclass
class Report:
    """Filled in as the crawl goes. `on_page` is told each URL, its outcome and the reason."""

    on_page: Callable[[str, Outcome, str], None] = lambda url, outcome, reason: None
    counts: Counter[Outcome] = field(default_factory=Counter)
    complete: bool = False
    interrupted: bool = False

    def add(self, url: str, outcome: Outcome, reason: str = "") -> None:
        self.counts[outcome] += 1
        self.on_page(url, outcome, reason)


def host_of(url: str) -> str:
    """Name and port. The usual ports count as one, so that http may lead to https."""
    try:
        return urlsplit(safe_url_string(url)).netloc.lower().removesuffix(":80").removesuffix(":443")
    except ValueError:
        return ""


def _hrefs(rule: Follow, root: Element) -> Iterator[str]:
    for found in select(rule.links, root):
        yield from [found] if isinstance(found, str) else found.xpath("descendant-or-self::*/@href")
