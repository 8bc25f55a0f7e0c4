"""The schema's version. Migration n is the script `schema-n`, and a released one never changes."""

from ner.database.connection import Connection
from ner.errors import TroubletagError

VERSION = 1


def version_of(db: Connection) -> int:
    """0 where nothing has been loaded yet. A newer schema is refused."""
    if not db.has_table("troubletag_schema"):
        if db.has_table("posts"):
            raise TroubletagError(f"{db.name} has a table `posts` of its own; give an empty database")
        return 0
    [(version,)] = db.rows("SELECT max(version) FROM troubletag_schema")
    if version > VERSION:
        raise TroubletagError(
            f"{db.name} has schema {version}, and this release knows {VERSION}; upgrade troubletag"
        )
    return version


def migrate(db: Connection) -> None:
    """Bring the schema up to date, inside the caller's transaction."""
    for version in range(version_of(db) + 1, VERSION + 1):
        db.script(f"schema-{version}")
        db.rows("INSERT INTO troubletag_schema VALUES (:version)", version=version)


def require_current(db: Connection) -> None:
    if (version := version_of(db)) < VERSION:
        state = f"has the older schema {version}" if version else "holds no posts"
        raise TroubletagError(f"{db.name} {state}; run `troubletag load` on it")
