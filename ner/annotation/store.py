"""A project's SQLite file: its tables, and transactions that are on disk once they end."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ner.errors import TroubletagError
from ner.training.examples import Span

FORMAT_VERSION = 1
FILE_NAME = "labels.sqlite"
_BUSY_SECONDS = 30

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS options (name TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS accounts (name TEXT PRIMARY KEY, password TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS classes (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS sentences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- A forgotten sentence may still be open in a browser.
    text TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,  -- The post's id, `@`, and where the sentence starts in it.
    source TEXT NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL,
    guesses TEXT NOT NULL,
    held_out INTEGER NOT NULL,
    wanted INTEGER NOT NULL,  -- How many people should label it.
    place REAL NOT NULL  -- In the queue.
);
CREATE INDEX IF NOT EXISTS queue ON sentences (place);
-- Only ever added to, but for `undone` and for forgetting. A skip has no spans.
CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sentence INTEGER NOT NULL REFERENCES sentences ON DELETE CASCADE,
    account TEXT NOT NULL,
    time TEXT NOT NULL,
    spans TEXT,
    classes INTEGER NOT NULL,  -- How many there were to choose from.
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS labels_of_sentence ON labels (sentence, account);
CREATE VIEW IF NOT EXISTS standing AS
    SELECT * FROM labels WHERE id = (
        SELECT max(id) FROM labels AS own
        WHERE own.sentence = labels.sentence AND own.account = labels.account AND NOT own.undone
    );
CREATE TABLE IF NOT EXISTS leases (
    sentence INTEGER REFERENCES sentences ON DELETE CASCADE,
    account TEXT,
    until REAL NOT NULL,
    PRIMARY KEY (sentence, account)
);
-- An empty `post` stands for the whole source.
CREATE TABLE IF NOT EXISTS forgotten (source TEXT, post TEXT, PRIMARY KEY (source, post));
CREATE TABLE IF NOT EXISTS rounds (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    last_label INTEGER NOT NULL,  -- The newest when it began.
    state TEXT NOT NULL,
    error TEXT NOT NULL DEFAULT '',
    labels INTEGER,  -- How many sentences it learned from.
    held_out_guesses TEXT,  -- JSON: spans by sentence.
    crf BLOB  -- What it added to the base bundle.
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Options(NamedTuple):
    pool: int = 200_000  # About how many sentences are drawn from the corpus to choose among.
    held_out: int = 300
    batch: int = 100
    overlap: float = 0.1  # The share of sentences that two people label.
    measure: str = "ours"
    seed: int = 0


class Store:
    """Threads and processes may share the file: each transaction has a connection of its own."""

    def __init__(self, folder: str | Path) -> None:
        """Make the folder and the file if they are not there."""
        if "://" in str(folder):
            raise TroubletagError(f"a project cannot be at {folder}; give a folder on a local disk")
        self.folder = Path(folder).expanduser().absolute()
        self.path = self.folder / FILE_NAME
        self.pool_path, self.staging = self.folder / "pool.parquet", self.folder / "_staging"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)  # It holds the passwords' hashes.
        except OSError as error:
            raise TroubletagError(f"cannot keep a project in {folder}: {error.strerror}") from error
        with self._connection() as db:
            [version] = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise TroubletagError(f"{self.path} was written by a newer release; upgrade troubletag")
            if version == 0:
                db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Writers take turns from the start, so what one has read still holds when it writes."""
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._connection() as db:
            return db.execute(query, values).fetchall()

    def compact(self) -> None:
        """Leave no trace of deleted rows in the file or its log."""
        with self._connection() as db:
            db.execute("VACUUM")
            [busy, *_] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise TroubletagError(f"another program is reading {self.path}; close it, and run again")

    def options(self) -> Options:
        return Options(**{row["name"]: row["value"] for row in self.rows("SELECT * FROM options")})

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA synchronous = FULL")
                db.execute("PRAGMA foreign_keys = ON")
                yield db
        except sqlite3.DatabaseError as error:
            raise TroubletagError(f"cannot use {self.path}: {error}; check the file and its disk") from error


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def dump_spans(spans: Iterable[Span]) -> str:
    return json.dumps(list(spans))


def load_spans(stored: str) -> list[Span]:
    return [Span(*span) for span in json.loads(stored)]
