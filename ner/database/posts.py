"""Reading posts with their spans, and what a thread is about."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate

from ner.attributes.value import Value
from ner.database.connection import Connection, listed
from ner.database.records import Name, Post, Thread
from ner.entity import Entity

SETUP_NAMES = 8
_SETUP_ORDER = {"HARDWARE": 0, "VENDOR": 1, "PLATFORM": 2}


def read_thread(db: Connection, source: str, thread: str, limit: int, offset: int) -> Thread | None:
    key = {"source": source, "thread": thread}
    for (opening,) in db.rows(
        "SELECT post_id FROM threads WHERE source = :source AND thread = :thread", **key
    ):
        page = db.rows(
            f"""SELECT post_id FROM posts WHERE source = :source AND thread = :thread
            ORDER BY post_id <> {opening}, created NULLS LAST, length(id), id
            LIMIT {limit:d} OFFSET {offset:d}""",
            **key,
        )
        ids = [post_id for (post_id,) in page]
        posts = read_posts(db, [opening, *ids])
        head = read_heads(db, [opening])[opening]
        return Thread._make((*head, setup_of(posts[opening]), [posts[post_id] for post_id in ids]))
    return None


def read_heads(db: Connection, thread_ids: Sequence[int]) -> dict[int, tuple]:
    """For each thread, the fields that `Thread` and `Hit` start with."""
    rows = db.rows(
        f"""SELECT post_id, source, thread, title, url, created, has_fix, posts
        FROM threads WHERE post_id IN {listed(thread_ids)}"""
    )
    return {row[0]: (*row[1:5], _moment(row[5]), bool(row[6]), row[7]) for row in rows}


def read_posts(db: Connection, ids: Sequence[int]) -> dict[int, Post]:
    chosen = f"post_id IN {listed(ids)}"
    entities: defaultdict[tuple[int, str], list[Entity]] = defaultdict(list)
    for post_id, field, *entity in db.rows(f"SELECT * FROM mentions WHERE {chosen} ORDER BY start"):
        entities[post_id, field].append(Entity(*entity))
    values: defaultdict[int, list[Value]] = defaultdict(list)
    for post_id, *value in db.rows(
        f"SELECT * FROM attribute_values WHERE {chosen} ORDER BY start, attribute"
    ):
        values[post_id].append(Value(*value))
    rows = db.rows(
        f"""SELECT posts.post_id, source, id, parent, role, posts.url, posts.title, posts.created, updated,
            text, id = threads.accepted_id
        FROM posts JOIN threads USING (source, thread) WHERE posts.{chosen}"""
    )
    return {
        post_id: Post._make(
            (
                *fields,
                _moment(created),
                _moment(updated),
                text,
                bool(accepted),
                entities[post_id, "text"],
                entities[post_id, "title"],
                values[post_id],
            )
        )
        for post_id, *fields, created, updated, text, accepted in rows
    }


def setup_of(post: Post) -> list[Name]:
    """The names that a post uses most, from the hardware up. An exact version stands for vaguer ones."""
    names = Counter(Name(each.label, each.name, each.version) for each in post.title_entities + post.entities)
    implied = {(name.name, version) for name in names if name.version for version in _vaguer(name.version)}
    telling = [name for name, _ in names.most_common() if (name.name, name.version) not in implied]
    return sorted(telling[:SETUP_NAMES], key=lambda name: _SETUP_ORDER.get(name.label, len(_SETUP_ORDER)))


def _vaguer(version: str) -> list[str | None]:
    """22.04.3 gives None, 22 and 22.04."""
    return [None, *accumulate(version.split(".")[:-1], "{}.{}".format)]


def _moment(stored: str | datetime | None) -> datetime | None:
    moment = datetime.fromisoformat(stored) if isinstance(stored, str) else stored
    return moment and moment.replace(tzinfo=UTC)
