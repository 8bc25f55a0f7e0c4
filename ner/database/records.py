"""What the database is asked, and what it answers."""

from datetime import date, datetime
from typing import NamedTuple

from ner.attributes.value import Value
from ner.entity import Entity


class Name(NamedTuple):
    """A canonical entity, perhaps in one version."""

    label: str
    name: str
    version: str | None = None

    def __str__(self) -> str:
        return f"{self.name} {self.version}" if self.version else self.name


class Filters(NamedTuple):
    """What a thread must have: all the `entities`, one of the `sources`, a start in the days given.

    An entity is a name in any letter case or a known alias, perhaps with a version: `Ubuntu 22.04`, `jammy`.
    `version` is that of the first entity or, with none, of any. Version 115 includes 115.3.
    """

    entities: tuple[str, ...] = ()
    version: str | None = None
    sources: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    has_fix: bool = False


class Post(NamedTuple):
    source: str
    id: str
    parent: str | None
    role: str | None
    url: str | None
    title: str | None
    created: datetime | None
    updated: datetime | None
    text: str
    accepted: bool
    entities: list[Entity]
    title_entities: list[Entity]
    values: list[Value]


class Thread(NamedTuple):
    """`posts` is one page of its `post_count` posts: the opening one, then the rest by date."""

    source: str
    thread: str
    title: str | None
    url: str | None
    created: datetime | None
    has_fix: bool
    post_count: int
    setup: list[Name]
    posts: list[Post]


class Hit(NamedTuple):
    """A thread, and the `post` in it that matches best. `post.text[slice(*excerpt)]` shows why."""

    source: str
    thread: str
    title: str | None
    url: str | None
    created: datetime | None
    has_fix: bool
    post_count: int
    setup: list[Name]
    symptom: str | None
    error: str | None
    fix: str | None
    score: float
    post: Post
    excerpt: tuple[int, int]


class Facets(NamedTuple):
    """Counts of threads, commonest first. Years are newest first."""

    entities: list[tuple[Name, int]]
    versions: list[tuple[Name, int]]
    sources: list[tuple[str, int]]
    years: list[tuple[int, int]]
    with_fix: int


class Found(NamedTuple):
    """One page of `total` ranked threads. If `capped`, more match than were ranked and counted."""

    hits: list[Hit]
    total: int
    capped: bool
    names: list[Name]
    facets: Facets | None


class Profile(NamedTuple):
    """An entity. The lists count posts, but `months` counts mentions. An error is one of its wordings."""

    label: str
    name: str
    mentions: int
    posts: int
    versions: list[tuple[str, int]]
    errors: list[tuple[str, int]]
    related: list[tuple[Name, int]]
    months: list[tuple[str, int]]


class Overview(NamedTuple):
    """The whole database. `sources` counts threads, and `entities` posts."""

    posts: int
    threads: int
    sources: list[tuple[str, int]]
    entities: list[tuple[Name, int]]
