"""Filters as a condition on the table `threads`."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from ner.database.connection import Connection
from ner.database.query import LONGEST_QUERY, readings
from ner.database.records import Filters
from ner.errors import TroubletagError

if TYPE_CHECKING:
    from ner.tagger import Tagger

MOST_FILTERS = 50
_FEW = 10_000  # Posts or threads.


class Condition(NamedTuple):
    """`narrowing` is one of the tests again, if few threads pass it, in a form that an index can list."""

    sql: str
    values: dict[str, object]
    narrowing: str | None


def condition(db: Connection, filters: Filters, tagger: Callable[[], "Tagger"]) -> Condition:
    if len(filters.entities) + len(filters.sources) > MOST_FILTERS:
        raise TroubletagError(f"too many entities and sources; the limit is {MOST_FILTERS}")
    values: dict[str, object] = {}

    def bound(value: object) -> str:
        values[name := f"f{len(values)}"] = value
        return f":{name}"

    def mentioning(name: str | None, version: str | None) -> str:
        tests = [f"lower(name) = {bound(folded(name))}"] if name is not None else []
        if version:
            tests.append(f"substr(version || '.', 1, {len(version) + 1}) = {bound(version + '.')}")
        return f"""EXISTS (SELECT 1 FROM posts AS member CROSS JOIN mentions
            WHERE member.source = threads.source AND member.thread = threads.thread
              AND mentions.post_id = member.post_id AND {" AND ".join(tests)})"""

    tests, indexed = ["true"], []
    sizes: dict[str, int] = {}
    for place, wanted in enumerate(filters.entities):
        name, version, posts = _identify(db, wanted[:LONGEST_QUERY], tagger)
        tests.append(mentioning(name, (not place and filters.version) or version) if posts else "false")
        listing = f"""(threads.source, threads.thread) IN (
            SELECT source, thread FROM mentions JOIN posts USING (post_id) WHERE name IN (
                SELECT name FROM entities WHERE lower(name) = {bound(folded(name))}))"""
        sizes[listing] = posts
    if filters.version and not filters.entities:
        tests.append(mentioning(None, filters.version))
    if filters.sources:
        sources = ", ".join(map(bound, filters.sources))
        tests.append(f"threads.source || '' IN ({sources})")  # By no index.
        indexed.append(f"threads.source IN ({sources})")
    if filters.since or filters.until:
        first, last = filters.since or date.min, f"{filters.until or date.max} 23:59:59.999999"
        tests.append(f"threads.created BETWEEN {bound(str(first))} AND {bound(last)}")
        indexed.append(tests[-1])
    if filters.has_fix:
        tests.append("has_fix")

    for test in indexed:
        count = f"SELECT count(*) FROM (SELECT 1 FROM threads WHERE {test} LIMIT {_FEW}) AS first"
        [(sizes[test],)] = db.rows(count, **values)
    narrowing = min((test for test in sizes if sizes[test] < _FEW), key=sizes.__getitem__, default=None)
    return Condition(" AND ".join(tests), values, narrowing)


def folded(name: str) -> str:
    """As SQL's `lower` has it, which here changes only ASCII."""
    return name.encode(errors="replace").lower().decode()


def _identify(db: Connection, wanted: str, tagger: Callable[[], "Tagger"]) -> tuple[str, str | None, int]:
    """The name and the version that the user means, and how many posts mention the name."""

    def posts(name: str) -> int:
        count = "SELECT coalesce(sum(posts), 0) FROM entities WHERE lower(name) = :name"
        return int(db.rows(count, name=folded(name))[0][0])

    wanted = " ".join(wanted.split())
    if count := posts(wanted):
        return wanted, None, count
    name, _, version = wanted.rpartition(" ")
    if version[:1].isdigit() and (count := posts(name)):
        return name, version, count
    meanings = ((each.name, each.version, posts(each.name)) for each in readings(wanted, tagger()))
    return max(meanings, key=lambda meaning: meaning[2])
