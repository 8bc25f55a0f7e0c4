"""SQLite: one file, in write-ahead mode, so that a load does not hold up readers."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ner import storage
from ner.database.connection import STAGED, WAIT_SECONDS, Batches, Connection, DatabaseFault, Mode
from ner.errors import TroubletagError

OLDEST = (3, 35)
_ROWS_A_STATEMENT = 250
_STEPS_BETWEEN_SIGNALS = 1_000_000
_ADVICE = {
    "SQLITE_BUSY": "another load is writing to it; let that end, then run again",
    "SQLITE_NOTADB": "give a file that troubletag made, or a new name",
    "SQLITE_FULL": "make room there and in SQLITE_TMPDIR, then run again",
    "SQLITE_IOERR": "check that there is room there and in SQLITE_TMPDIR, then run again",
}


class SQLite(Connection):
    engine = "sqlite"
    types: ClassVar = {"row_id": "integer", "key": "text", "time": "text", "json": "text"}

    def __init__(self, raw: sqlite3.Connection, name: str) -> None:
        self._raw, self.name = raw, name

    def _execute(self, sql: str, values: dict[str, object]) -> list[Any]:
        return self._raw.execute(sql, values).fetchall()

    def has_table(self, name: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_schema WHERE name = :name", name=name))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("PRAGMA cache_size = -262144")
        self.rows("BEGIN IMMEDIATE")
        with self._raw:
            yield
        # Only now: a first load has no readers to spare, and the log would have it write every page twice.
        self.rows("PRAGMA journal_mode = WAL")

    def create_staging(self) -> None:
        self.rows("PRAGMA temp.secure_delete = OFF")
        for table in STAGED:
            self.rows(f"CREATE TEMP TABLE staged_{table} AS SELECT * FROM {table} LIMIT 0")

    def stage(self, part_id: int, batches: Batches) -> None:
        for batch in batches:
            for table, rows in batch.items():
                # Hundreds of rows a statement: each call into SQLite gives up the GIL and must win it back.
                marks = f"({','.join('?' * rows.num_columns)})"
                cells = np.stack([column.to_numpy() for column in rows.columns], axis=1, dtype=object)
                for first in range(0, len(cells), _ROWS_A_STATEMENT):
                    some = cells[first : first + _ROWS_A_STATEMENT]
                    insert = f"INSERT INTO staged_{table} VALUES {','.join([marks] * len(some))}"
                    self._raw.execute(insert, some.ravel().tolist())

    def holders(self, terms: Sequence[str], limit: int) -> np.ndarray:
        [(ids,)] = self.rows(
            """SELECT group_concat(rowid) FROM (
                SELECT rowid FROM post_index WHERE post_index MATCH :terms ORDER BY rowid DESC LIMIT :most
            )""",
            terms=" ".join(f'"{term}"' for term in terms),
            most=limit,
        )
        return np.fromstring(ids or "", np.int64, sep=",")

    def scrub(self) -> None:
        # FTS5 only notes a deletion until its segments merge, and SQLite leaves old bytes in free space.
        self.rows("INSERT INTO post_index (post_index) VALUES ('optimize')")
        self.rows("VACUUM")
        [(blocked, _, _)] = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise TroubletagError(
                f"{self.name}: a reader still holds the old pages; close it, then run again"
            )


@contextmanager
def opened(url: str, mode: Mode) -> Iterator[Connection]:
    if sqlite3.sqlite_version_info < OLDEST:
        raise TroubletagError(f"this Python has SQLite {sqlite3.sqlite_version}; use one with 3.35 or later")
    path = Path(storage.resolve(url)).resolve()  # The log lies beside the file, not beside a link to it.
    if mode != "create" and not path.is_file():
        raise DatabaseFault(f"no database at {url}; check its name, or fill it with `troubletag load`")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            _access(path, mode) as options,
            closing(sqlite3.connect(f"{path.as_uri()}?{options}", WAIT_SECONDS, uri=True)) as raw,
        ):
            raw.isolation_level = None
            raw.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)  # Python gets to see a Ctrl-C.
            if mode == "read":
                raw.executescript("PRAGMA query_only = ON; PRAGMA mmap_size = 2147418112; BEGIN")
            yield SQLite(raw, url)
    except (sqlite3.Error, OSError) as error:
        kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if kind == "SQLITE_INTERRUPT":
            raise KeyboardInterrupt from None
        advice = _ADVICE.get(kind, "check the file and its folder")
        raise DatabaseFault(f"{url}: {error}; {advice}") from error


@contextmanager
def _access(path: Path, mode: Mode) -> Iterator[str]:
    """The options to open the file with.

    SQLite makes the log's files even for one who may not write, and they would then be in a loader's way.
    So such a reader goes without the log and its locks, and must check that no load came in between.
    """
    if all(os.access(each, os.W_OK) for each in (path, path.parent) if each.exists()):
        yield "mode=rwc" if mode == "create" else "mode=rw"
    elif mode != "read":
        raise DatabaseFault(f"{path} or its folder is read-only; allow writing to both, then run again")
    elif Path(f"{path}-wal").exists():
        yield "mode=ro"
    else:
        before = storage.stat(str(path))
        yield "immutable=1"
        if storage.stat(str(path)) != before:
            raise DatabaseFault(f"{path} changed while it was read; try again")
