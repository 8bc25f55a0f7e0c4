"""Times a load beside the engine's own bulk import of the same rows: database.py RESULTS [--copies N]

RESULTS is the output of `troubletag tag`. The import gets every table's finished rows as CSV, for free. It
runs twice: into the indexed tables, and with the indexes built afterwards. Needs the `sqlite3` shell.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ner import storage
from ner.database import load, schema
from ner.database.connection import connect, is_postgres
from ner.database.terms import _cached_terms
from ner.storage.manifest import Manifest, Record
from ner.storage.parts import Draft, Part
from ner.storage.results import Results

TABLES = (
    "posts",
    "threads",
    "mentions",
    "attribute_values",
    "entities",
    "sources",
    "post_terms",
    "vocabulary",
)
ENGINES = ("sqlite", "postgres")


def derive(original: str, folder: str, change: Callable[[pa.Table], pa.Table]) -> str:
    """Add a changed copy of each part of `original` to `folder`."""
    results = Results(folder)
    for number, file in enumerate(Results(original).part_files().values(), len(results.part_files())):
        with Part(file) as part:
            draft = Draft(part.schema)
            for rows in part.tables():
                draft.add(change(rows))
        storage.write(results.part(number), draft.finish(Record("", "")))
    storage.write(results.manifest, Manifest(complete=True).to_bytes())
    return folder


def replaced(rows: pa.Table, **columns: pa.Array) -> pa.Table:
    return pa.table({name: columns.get(name, rows[name]) for name in rows.column_names})


def renamed(suffix: str, every: int = 1) -> Callable[[pa.Table], pa.Table]:
    def change(rows: pa.Table) -> pa.Table:
        keys = ("id", "thread", "parent", "accepted_id")
        return replaced(rows, **{key: pc.binary_join_element_wise(rows[key], suffix, "-") for key in keys})[
            ::every
        ]

    return change


def multiplied(original: str, folder: str, copies: int) -> str:
    for copy in range(copies):
        derive(original, folder, renamed(str(copy)))
    return folder


@contextmanager
def databases(engine: str, folder: str) -> Iterator[Callable[[], str]]:
    if engine == "sqlite":
        numbers = count()
        yield lambda: f"{folder}/{next(numbers)}.db"
    else:
        from postgres import cluster

        with cluster() as new_database:
            yield new_database


def shell(url: str, commands: list[str]) -> float:
    """Run the engine's own client, and give the seconds that it took."""
    client = ["psql", "-qX", "-v", "ON_ERROR_STOP=1"] if is_postgres(url) else ["sqlite3", "-bail"]
    started = time.monotonic()
    subprocess.run(
        [*client, url], input="\n".join(commands), text=True, check=True, stdout=subprocess.DEVNULL
    )
    return time.monotonic() - started


def indexes_of(url: str) -> list[str]:
    """The statements that make a loaded database's indexes."""
    if is_postgres(url):
        listing = """SELECT replace(indexdef, schemaname || '.', '') FROM pg_indexes
            WHERE schemaname = current_schema() AND indexname NOT LIKE '%pkey'"""
    else:  # The shell imports no nulls, and would fill `posts_by_parent` with every post.
        listing = (
            "SELECT sql FROM sqlite_schema WHERE type = 'index' AND sql NOTNULL AND name <> 'posts_by_parent'"
        )
    with connect(url) as db:
        return [f"{statement};" for (statement,) in db.rows(listing)]


def own_import(loaded: str, url: str, folder: str, *, index_last: bool) -> float:
    files = {table: Path(folder, f"{table}.csv") for table in TABLES}
    with connect(url, "create") as db, db.transaction():
        schema.migrate(db)
        db.rows("DROP INDEX shadowed_by_key")  # It comes back with the others.
    if is_postgres(url):
        shell(loaded, [f"\\copy {table} TO '{file}' CSV" for table, file in files.items()])
        before = ["SET work_mem = '64MB';"]
        steps = [f"\\copy {table} FROM '{file}' CSV" for table, file in files.items()]
    else:
        shell(
            loaded, [".mode csv", *(f".once {file}\nSELECT * FROM {table};" for table, file in files.items())]
        )
        before = ["PRAGMA journal_mode = DELETE; PRAGMA cache_size = -262144;"]
        steps = [f".import --csv {file} {table}" for table, file in files.items()]
        steps.append("INSERT INTO post_index (post_index) VALUES ('rebuild');")
    if index_last:
        steps += indexes_of(loaded)
    else:
        shell(url, indexes_of(loaded))
    return shell(url, [*before, "BEGIN;", *steps, "COMMIT;"])


def timed_load(results: str, url: str) -> tuple[float, int]:
    started = time.monotonic()
    written = load(results, url).posts_written
    return time.monotonic() - started, written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results")
    parser.add_argument("--copies", type=int, default=1, help="load this many, with distinct ids")
    parser.add_argument("--engine", choices=ENGINES, action="append")
    arguments = parser.parse_args()

    for engine in arguments.engine or ENGINES:
        with tempfile.TemporaryDirectory() as folder, databases(engine, folder) as new_url:
            results = multiplied(arguments.results, f"{folder}/results", arguments.copies)
            _cached_terms.cache_clear()
            ours, posts = timed_load(results, url := new_url())
            print(f"{engine:9} load                  {ours:6.1f} s  {posts:,} posts", flush=True)
            for name, index_last in (("import", False), ("import, indexes last", True)):
                theirs = own_import(url, new_url(), folder, index_last=index_last)
                print(f"{engine:9} {name:21} {theirs:6.1f} s  the load takes {ours / theirs:.2f} times that")
            derive(arguments.results, results, renamed("new", every=max(100 // arguments.copies, 1)))
            added, posts = timed_load(results, url)
            print(f"{engine:9} load of 1% more       {added:6.1f} s  {posts:,} posts", flush=True)


if __name__ == "__main__":
    main()
