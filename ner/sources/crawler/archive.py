"""A crawl's folder: WARC files, and a journal of the pages in them.

Each checkpoint writes a WARC file and then a journal file, so the journal never names a page that is not
stored. No queue is saved: a resumed crawl walks from the start again, and takes the links of the pages that
its round has already visited from the journal. A re-crawl is a new round.
"""

import gzip
import io
import re
import sqlite3
import time
import zlib
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import uuid4

import orjson
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ner import storage
from ner.errors import TroubletagError

FORMAT_VERSION = 1
_JOURNAL = "_crawl"
_JOURNAL_NAME = re.compile(r"/(\d+)-(\d+)\.json\.gz$")  # Round and checkpoint.
_WARC_BYTES = 32 << 20
# The body is stored decoded, and a session is nobody else's business.
_DROPPED_HEADERS = ("content-encoding", "transfer-encoding", "content-length", "set-cookie")


class Visit(NamedTuple):
    url: str
    digest: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    links: tuple[str, ...] = ()
    by_rule: bool = True


class Archive:
    def __init__(self, folder: str, rules: str, checkpoint_seconds: float) -> None:
        self.folder, self.rules, self.checkpoint_seconds = folder, rules, checkpoint_seconds
        # A temporary file: a large forum's links do not fit in memory.
        self.visits = sqlite3.connect("")
        self.visits.execute("CREATE TABLE visit (url TEXT PRIMARY KEY, round INTEGER, json BLOB)")
        self.round, self.number = 1, 0
        self.journal: dict[str, int] = {}  # The files that were there at the start, and their rounds.
        for file in storage.walk(storage.join(folder, _JOURNAL)):
            if match := _JOURNAL_NAME.search(file.uri):
                self.round, self.number = int(match[1]), int(match[2])
                self.journal[file.uri] = self.round
                self._replay(file.uri)
        self._begin_checkpoint()

    def last_visit(self, url: str) -> tuple[Visit | None, bool]:
        """What the last visit found, and whether it was in this round."""
        row = self.visits.execute("SELECT json, round FROM visit WHERE url = ?", (url,)).fetchone()
        return (Visit(**orjson.loads(row[0])), row[1] == self.round) if row else (None, False)

    def store(self, url: str, headers: list[tuple[str, str]], body: bytes) -> None:
        headers = [header for header in headers if header[0].lower() not in _DROPPED_HEADERS]
        http = StatusAndHeaders("200 OK", [*headers, ("Content-Length", str(len(body)))], "HTTP/1.1")
        writer = WARCWriter(self.warc, warc_version="1.1")
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=http)
        )

    def note(self, visit: Visit) -> None:
        self.unsaved.append(visit)
        if self.warc.tell() >= _WARC_BYTES or time.monotonic() >= self.due:
            self.checkpoint()

    def checkpoint(self, *, complete: bool = False) -> None:
        if not (self.unsaved or complete):
            return
        if self.warc.tell():
            name = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid4().hex[:8]}.warc.gz"
            storage.write(storage.join(self.folder, name), self.warc.getvalue())
        visits = [visit._asdict() for visit in self.unsaved]
        entry = {"version": FORMAT_VERSION, "rules": self.rules, "complete": complete, "visits": visits}
        uri = storage.join(self.folder, _JOURNAL, f"{self.round:06}-{self.number + 1:08}.json.gz")
        storage.write_if(uri, gzip.compress(orjson.dumps(entry)), version=None)
        self.number += 1
        self._begin_checkpoint()
        if complete:  # This round has noted every page that can still be reached.
            for uri, its_round in self.journal.items():
                if its_round < self.round:
                    storage.delete(uri)

    def _begin_checkpoint(self) -> None:
        self.warc = io.BytesIO()
        self.unsaved: list[Visit] = []
        self.due = time.monotonic() + self.checkpoint_seconds

    def _replay(self, uri: str) -> None:
        try:
            entry = orjson.loads(gzip.decompress(storage.read(uri)))
        except (OSError, EOFError, ValueError, zlib.error):
            raise TroubletagError(f"{uri} is damaged; delete it, and its pages are fetched again") from None
        if entry["version"] > FORMAT_VERSION:
            raise TroubletagError(f"{uri} has format version {entry['version']}; upgrade troubletag")
        same_rules = entry["rules"] == self.rules
        for visit in entry["visits"]:
            kept = visit if same_rules else {"url": visit["url"], "digest": visit["digest"]}
            row = (visit["url"], self.round if same_rules else 0, orjson.dumps(kept))
            self.visits.execute("INSERT OR REPLACE INTO visit VALUES (?, ?, ?)", row)
        if entry["complete"]:
            self.round, self.number = self.round + 1, 0
