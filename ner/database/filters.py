"""Filters as a condition on the table `threads`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ner.database.connection import Connection
from ner.database.query import LONGEST_QUERY, readings
from ner.database.records import Filters
from ner.errors import TroubletagError

if TYPE_CHECKING:
    from ner.tagger import Tagger

MOST_FILTERS = 50
_FEW_POSTS = 20_000


class Condition(NamedTuple):
    """`narrowing` says nothing more, but lets a search with no query start from a rare entity."""

    sql: str
    values: dict[str, object]
    narrowing: str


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

    tests, narrowing = ["true"], "true"
    for place, wanted in enumerate(filters.entities):
        name, version, posts = _identify(db, wanted[:LONGEST_QUERY], tagger)
        tests.append(mentioning(name, (not place and filters.version) or version) if posts else "false")
        if posts < _FEW_POSTS:
            narrowing = f"""(threads.source, threads.thread) IN (
                SELECT source, thread FROM mentions JOIN posts USING (post_id) WHERE name IN (
                    SELECT name FROM entities WHERE lower(name) = {bound(folded(name))}))"""
    if filters.version and not filters.entities:
        tests.append(mentioning(None, filters.version))
    if filters.sources:
        tests.append(f"threads.source || '' IN ({', '.join(map(bound, filters.sources))})")  # By no index.
    if filters.since:
        tests.append(f"threads.created >= {bound(filters.since.isoformat())}")
    if filters.until:
        tests.append(f"threads.created <= {bound(f'{filters.until.isoformat()} 23:59:59.999999')}")
    if filters.has_fix:
        tests.append("has_fix")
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
