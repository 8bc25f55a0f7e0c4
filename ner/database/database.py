"""The database as its readers see it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from ner.database import schema
from ner.database.connection import Connection, connect, shown
from ner.database.entities import read_overview, read_profile
from ner.database.filters import Condition, condition
from ner.database.hits import count_facets, read_hits
from ner.database.posts import read_thread
from ner.database.query import Query, parse
from ner.database.ranking import CANDIDATES, Ranked, rank
from ner.database.records import Filters, Found, Overview, Profile, Thread

if TYPE_CHECKING:
    from ner.tagger import Tagger

_MOST_ROWS = 1 << 31


class Database:
    """Threads may share one: each call opens a read-only connection of its own, and sees one snapshot."""

    def __init__(self, url: str | Path, tagger: "Tagger | None" = None) -> None:
        self._url, self._tagger, self._lock = str(url), tagger, Lock()
        self.name = shown(self._url)
        with self._reading() as db:
            newest = db.rows("SELECT model FROM posts ORDER BY post_id DESC LIMIT 1")
        self.model: str | None = newest[0][0] if newest else None

    def tagger(self) -> "Tagger":
        """The one that reads queries. It should be of the bundle whose id is `model`."""
        from ner.tagger import load

        with self._lock:
            self._tagger = self._tagger or load()
        return self._tagger

    def search(
        self,
        text: str,
        filters: Filters | None = None,
        *,
        limit: int = 10,
        offset: int = 0,
        facets: bool = False,
    ) -> Found:
        """The threads that match `text` best or, if it is blank, the newest."""
        query = parse(text, self.tagger()) if text.strip() else Query({}, [], [], set())
        with self._reading() as db:
            wanted = condition(db, filters or Filters(), self.tagger)
            ranked, capped = rank(db, query, wanted) if text.strip() else _newest(db, wanted)
            hits = read_hits(db, ranked[max(offset, 0) :][: max(limit, 0)], query.weights)
            return Found(hits, len(ranked), capped, query.names, count_facets(db, ranked) if facets else None)

    def thread(self, source: str, thread: str, *, limit: int = 200, offset: int = 0) -> Thread | None:
        limit, offset = (min(max(number, 0), _MOST_ROWS) for number in (limit, offset))
        with self._reading() as db:
            return read_thread(db, source, thread, limit, offset)

    def entity(self, name: str, label: str | None = None) -> Profile | None:
        """By its name in any letter case. With no label, the commonest of that name."""
        with self._reading() as db:
            return read_profile(db, name, label)

    def overview(self) -> Overview:
        with self._reading() as db:
            return read_overview(db)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with connect(self._url) as db:
            schema.require_current(db)
            yield db


def _newest(db: Connection, wanted: Condition) -> tuple[list[Ranked], bool]:
    rows = db.rows(
        f"""SELECT post_id FROM threads WHERE {wanted.narrowing or "true"} AND {wanted.sql}
        ORDER BY created DESC NULLS LAST, post_id DESC LIMIT {CANDIDATES + 1}""",
        **wanted.values,
    )
    return [Ranked(post_id, post_id, 0.0) for (post_id,) in rows[:CANDIDATES]], len(rows) > CANDIDATES
