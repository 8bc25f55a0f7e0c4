"""PostgreSQL: any number of processes copy into unlogged staging tables, and one transaction merges."""

import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any, ClassVar

import numpy as np
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from psycopg.conninfo import conninfo_to_dict

from ner.database.connection import STAGED, WAIT_SECONDS, Batches, Connection, DatabaseFault, Mode, shown
from ner.errors import TroubletagError

OLDEST = 14
CONNECT_SECONDS = 10
_STAGED = (*STAGED, "vocabulary")
_LOCK = "hashtext('troubletag'), hashtext(current_schema())"
_ADVICE: dict[str | None, str] = {
    psycopg.errors.DiskFull.sqlstate: "make room on the server",
    psycopg.errors.ReadOnlySqlTransaction.sqlstate: "give a server and a user that may write",
}
_SESSION = """SET TIME ZONE 'UTC'; SET DateStyle = ISO; SET jit = off; SET work_mem = '64MB';
    SET idle_in_transaction_session_timeout = 0"""


class Postgres(Connection):
    """`staging` starts the names of this load's staging tables, which no other load's straggler knows."""

    engine = "postgres"
    types: ClassVar = {"row_id": "bigint", "key": 'text COLLATE "C"', "time": "timestamptz", "json": "jsonb"}

    def __init__(self, raw: psycopg.Connection, name: str) -> None:
        self._raw, self.name = raw, name
        self.staging = f"troubletag_staging_{uuid.uuid4().hex[:12]}"

    def _execute(self, sql: str, values: dict[str, object]) -> list[Any]:
        # Parameters go in as literals, which take the type of whatever they are compared with.
        cursor = psycopg.ClientCursor(self._raw)
        cursor.execute(re.sub(r":(\w+)", r"%(\1)s", sql) if values else sql, values or None)
        if made := re.match(r"CREATE TEMP TABLE (\w+) AS", sql):
            self._raw.execute(f"ANALYZE {made[1]}")  # Autovacuum never sees a temporary table.
        return cursor.fetchall() if cursor.description else []

    def has_table(self, name: str) -> bool:
        return self.rows("SELECT to_regclass(:name) IS NOT NULL", name=name)[0][0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows(f"SET lock_timeout = '{WAIT_SECONDS}s'")
        with suppress(psycopg.errors.InvalidParameterValue):  # Not on Windows servers.
            self.rows("SET client_connection_check_interval = '2s'")  # A killed loader's lock then ends soon.
        try:
            self.rows(f"SELECT pg_advisory_lock({_LOCK})")
        except psycopg.errors.LockNotAvailable:
            advice = "let that end, then run again"
            raise TroubletagError(f"{self.name}: another load is writing to it; {advice}") from None
        self._drop_staging()
        try:
            with self._raw.transaction():
                yield
        finally:
            with suppress(psycopg.Error):  # The next load tries again.
                self._drop_staging()

    def create_staging(self) -> None:
        # Others must see these tables at once, and this transaction may be the one that makes their models.
        with self._another() as other:
            other.execute(f"CREATE UNLOGGED TABLE {self.staging}_parts (part_id bigint PRIMARY KEY)")
            for table in _STAGED:
                other.execute(f"CREATE UNLOGGED TABLE {self.staging}_{table} ({self._columns(table)})")
        for table in _STAGED:
            self.rows(f"CREATE TEMP VIEW staged_{table} AS TABLE {self.staging}_{table}")

    def stage(self, part_id: int, batches: Batches) -> None:
        """A part is copied whole or not at all, and a second attempt at it does nothing."""
        with self._raw.transaction():
            claim = f"INSERT INTO {self.staging}_parts VALUES ({part_id}) ON CONFLICT DO NOTHING RETURNING 1"
            for batch in batches if self.rows(claim) else ():
                for table, rows in {**batch, "vocabulary": _vocabulary(batch["post_terms"])}.items():
                    data = BytesIO()
                    pyarrow.csv.write_csv(rows, data, pyarrow.csv.WriteOptions(include_header=False))
                    with self._raw.cursor().copy(f"COPY {self.staging}_{table} FROM STDIN CSV") as copy:
                        copy.write(data.getbuffer())

    def holders(self, terms: Sequence[str], limit: int) -> np.ndarray:
        self.rows("SET LOCAL enable_seqscan = off")  # LIMIT tempts the planner to split every post's terms.
        [(ids,)] = self.rows(
            """SELECT string_agg(int8send(post_id), '') FROM (
                SELECT post_id FROM post_terms
                WHERE string_to_array(terms, ' ') @> string_to_array(:terms, ' ') LIMIT :most
            ) AS found""",
            terms=" ".join(terms),
            most=limit,
        )
        return np.frombuffer(ids or b"", ">i8").astype(np.int64)

    def scrub(self) -> None:
        tables = ", ".join([*_STAGED, "threads", "entities", "shadowed"])
        self.rows(f"VACUUM (ANALYZE, INDEX_CLEANUP ON) {tables}")

    def _columns(self, table: str) -> str:
        return self.rows(
            """SELECT string_agg(concat_ws(' ', attname, format_type(atttypid, atttypmod),
                'COLLATE ' || nullif(attcollation, 0)::regcollation), ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid = """
            f"'{table}'::regclass"
        )[0][0]

    def _another(self) -> psycopg.Connection:
        return psycopg.connect(self._raw.info.dsn, password=self._raw.info.password)

    def _drop_staging(self) -> None:
        """This load's, and those of loads that were killed."""
        ours = "schemaname = current_schema() AND starts_with(tablename, 'troubletag_staging_')"
        if tables := self.rows(f"SELECT quote_ident(tablename) FROM pg_tables WHERE {ours}"):
            self.rows(f"DROP TABLE {', '.join(name for (name,) in tables)} CASCADE")


@contextmanager
def opened(url: str, mode: Mode) -> Iterator[Connection]:
    name = shown(url)
    try:
        with psycopg.connect(**_parameters(url), autocommit=True, client_encoding="UTF8") as raw:
            if (
                raw.info.server_version < OLDEST * 10_000
                or raw.info.parameter_status("server_encoding") != "UTF8"
            ):
                raise TroubletagError(
                    f"{name} will not do; use a UTF8 database on PostgreSQL {OLDEST} or later"
                )
            raw.execute(_SESSION)
            if mode == "read":
                raw.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield Postgres(raw, name)
    except psycopg.Error as error:
        reason = str(error).strip().partition("\n")[0]
        advice = _ADVICE.get(error.sqlstate, "check the URL and the server")
        raise DatabaseFault(f"{name}: {reason}; {advice}, then run again") from None


def _vocabulary(posts: pa.Table) -> pa.Table:
    """How many of these posts hold each term. The server would take several times as long to count."""
    lists = pc.split_pattern(posts["terms"].combine_chunks(), " ")
    coded = lists.flatten().dictionary_encode()
    held = np.sort(coded.indices.to_numpy().astype(np.int64) << 32 | lists.value_parent_indices().to_numpy())
    counts = np.bincount(held[np.diff(held, prepend=-1) > 0] >> 32)
    return pa.table({"term": coded.dictionary, "posts": counts}).filter(pc.not_equal(coded.dictionary, ""))


def _parameters(url: str) -> dict[str, Any]:
    """libpq's messages quote what it cannot parse, and take part of an unescaped password for the host."""
    with suppress(psycopg.Error, ValueError):
        given = conninfo_to_dict(url)
        if not any("@" in str(given.get(key, "")) for key in ("host", "port", "dbname")):
            return {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", CONNECT_SECONDS), **given}
    advice = "check its options, and write @ / % in a password as %40 %2F %25"
    raise TroubletagError(f"{shown(url)} is not a URL that PostgreSQL reads; {advice}")
