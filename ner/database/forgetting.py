"""Removing posts from a database for good."""

from collections.abc import Sequence

from ner.database import schema
from ner.database.connection import connect
from ner.database.rows import short_key
from ner.errors import TroubletagError


def folders_of(url: str) -> list[str]:
    """The results folders that the database was loaded from."""
    with connect(url) as db:
        schema.require_current(db)
        return [folder for (folder,) in db.rows("SELECT DISTINCT folder FROM parts ORDER BY folder")]


def forget(url: str, source: str, ids: Sequence[str] = ()) -> int:
    """Remove these posts, or with no `ids` the whole source, and keep them out of later loads."""
    if not all(ids):
        raise TroubletagError("an id cannot be empty; give the post's own")
    with connect(url, "write") as db:
        with db.transaction():
            schema.migrate(db)
            for id_ in ids or [""]:
                record = "INSERT INTO forgotten VALUES (:source, :id) ON CONFLICT DO NOTHING"
                db.rows(record, source=short_key(source), id=short_key(id_))
            db.script("begin", "forget", "remove_terms", "remove", "count_terms", "reparent", "threads")
            [(removed,)] = db.rows("SELECT count(*) FROM leaving")
        db.scrub()
    return removed
