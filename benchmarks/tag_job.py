"""Times the tag job on Spark beside its peers, and a nightly run that adds 1% of new posts.

    python benchmarks/tag_job.py CORPUS [--scale 10] [--db postgres] [--only nightly]

The input is CORPUS, `scale` times over with distinct ids. Each row leaves out Spark's start and the workers'
first imports, and tags entities only; the nightly rows run the default job, with attributes and a database.
"""

import argparse
import gzip
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
import psutil
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

import ner
from ner import storage
from ner.settings import Settings
from ner.sources import Reader
from ner.spark.session import session
from ner.spark.tagging.job import tag_corpus
from ner.spark.tasks import run

ENTITIES_ONLY = Settings.load(tag={"attributes": "off"})
CORES = 2
FILE_POSTS = 50_000
ROWS = "spacy", "cores", "dataframe", "nightly"


def read_posts(corpus: str) -> pa.Table:
    batches = []
    for file in storage.find(corpus):
        with storage.open(file) as stream:
            batches += [posts for posts, _ in Reader().read(stream, file.uri)]
    return pa.Table.from_batches(batches).select(["id", "source", "url", "title", "text", "created"])


def write_copies(posts: pa.Table, count: int, folder: Path, name: str) -> None:
    """`count` posts as gzipped JSON Lines. A part of a copy is an even sample of it."""
    folder.mkdir(exist_ok=True)
    for copy in range(ceil(count / len(posts))):
        own = sample(posts, min(len(posts), count - copy * len(posts)))
        for start in range(0, len(own), FILE_POSTS):
            rows = own.slice(start, FILE_POSTS).to_pylist()
            lines = b"\n".join(orjson.dumps(row | {"id": f"{name}{copy}-{row['id']}"}) for row in rows)
            (folder / f"{name}{copy}-{start}.jsonl.gz").write_bytes(gzip.compress(lines, 1))


def sample(posts: pa.Table, count: int) -> pa.Table:
    return posts.take(np.arange(count) * len(posts) // count)


def timed(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


def row(what: str, seconds: float, note: str = "") -> None:
    print(f"| {what} | {seconds:,.1f} s | {note} |", flush=True)


@contextmanager
def warm_spark(cores: int, scratch: Path) -> Iterator[SparkSession]:
    """Held to as many cores as it has tasks, where the system allows: else the JVM would borrow others."""
    with ExitStack() as stack:
        started = time.monotonic()
        spark = stack.enter_context(session(f"local[{cores}]"))
        if hasattr(os, "sched_setaffinity"):
            allowed = sorted(os.sched_getaffinity(0))
            stack.callback(pin, allowed)
            pin(allowed[:cores])
        small_parts = Settings.load(tag={"part_bytes": 4096})
        tag_corpus([str(scratch / "warm-up")], stack.enter_context(TemporaryDirectory()), small_parts)
        row(f"Starting Spark and {cores} worker(s)", time.monotonic() - started)
        yield spark


def pin(cores: list[int]) -> None:
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        for thread in process.threads():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, cores)


def whole_job(scratch: Path) -> float:
    with TemporaryDirectory() as output:
        return tag_corpus([str(scratch / "in")], output, ENTITIES_ONLY).seconds


def peak_megabytes(_: object = None) -> float:
    time.sleep(0.05)  # Long enough for every worker to be asked.
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def spacy_job(spark: SparkSession, posts: pa.Table, count: int, scratch: Path) -> float:
    """Seconds for a post: the difference between two samples, so that spaCy's start is not scaled up."""
    from peers import trained_spacy

    model = str(scratch / "spacy")
    trained_spacy(sample(posts, 300)["text"].fill_null("").to_pylist()).to_disk(model)

    def add_entities(frames: Iterable[Any]) -> Iterator[Any]:
        import spacy

        nlp = spacy.load(model)
        for frame in frames:
            docs = nlp.pipe(frame["text"].fillna(""))
            found = [
                [{"start": e.start_char, "end": e.end_char, "label": e.label_} for e in doc.ents]
                for doc in docs
            ]
            yield frame.assign(entities=found)

    def seconds(name: str, count: int) -> float:
        write_copies(posts, count, scratch / name, name)
        columns = ", ".join(f"{column} string" for column in posts.column_names)
        schema = f"{columns}, entities array<struct<start: int, end: int, label: string>>"
        df = spark.read.json(str(scratch / name), columns).repartition(CORES)
        return timed(lambda: df.mapInPandas(add_entities, schema).write.parquet(str(scratch / f"{name}-out")))

    seconds("first", 20)
    return (seconds("large", count + 20) - seconds("small", 20)) / count


def dataframe_rows(spark: SparkSession, scratch: Path) -> None:
    folder = str(scratch / "texts")
    spark.read.json(str(scratch / "in"), "text string").repartition(4 * CORES).write.parquet(folder)
    df = spark.read.parquet(folder)

    def drain(df: DataFrame) -> float:
        return timed(df.write.format("noop").mode("overwrite").save)

    def tag_arrow_alone(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        tagger = ner.load()
        seconds = sum(timed(partial(tagger.tag_arrow, batch["text"])) for batch in batches)
        yield pa.record_batch({"seconds": [float(seconds)]})

    drain(ner.spark.tag(df.limit(1000).repartition(CORES)))
    nothing = drain(df.mapInArrow(lambda batches: batches, df.schema))
    own = sum(task.seconds for task in df.mapInArrow(tag_arrow_alone, "seconds double").collect()) / CORES
    ours = drain(ner.spark.tag(df))
    row("A mapInArrow that does nothing", nothing)
    row("tag_arrow's own time, shared by the cores", own)
    row("ner.spark.tag", ours, f"{ours / (nothing + own):.2f} times their sum")


def nightly_rows(posts: pa.Table, count: int, scratch: Path, db: str | None) -> None:
    night = partial(tag_corpus, [str(scratch / "in")], str(scratch / "nightly"), db=db)
    full = night().seconds
    row("A first run", full, "into a database" if db else "")
    row("Nothing new", night().seconds)
    write_copies(posts, ceil(count / 100), scratch / "in", "new")
    added = night()
    assert added.moved and added.moved.posts == ceil(count / 100)
    row(f"{added.moved.posts:,} new posts", added.seconds, f"{added.seconds / full:.1%} of the first run")


@contextmanager
def database(engine: str, scratch: Path) -> Iterator[str | None]:
    if engine == "postgres":
        from postgres import cluster

        with cluster() as new_database:
            yield new_database()
    else:
        yield str(scratch / "posts.db") if engine == "sqlite" else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--spacy-posts", type=int, default=10_000, help="the size of spaCy's sample")
    parser.add_argument("--db", choices=["sqlite", "postgres", "none"], default="sqlite")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    arguments = parser.parse_args()
    posts = read_posts(arguments.corpus)
    count = round(len(posts) * arguments.scale)

    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        write_copies(posts, count, scratch / "in", "copy")
        write_copies(posts, 50, scratch / "warm-up", "copy")
        print(f"| {count:,} posts | Time | |\n|---|---|---|")
        if "cores" in arguments.only:
            with warm_spark(1, scratch):
                row("Files to Parquet, one core", one_core := whole_job(scratch))
        with warm_spark(CORES, scratch) as spark:
            if {"spacy", "cores"} & set(arguments.only):
                ours = whole_job(scratch)
                gain = f"{one_core / ours:.2f} times as fast; " if "cores" in arguments.only else ""
                worker = max(run(spark, peak_megabytes, range(8 * CORES)))
                row("Files to Parquet, two cores", ours, f"{gain}largest worker {worker:.0f} MB")
            if "spacy" in arguments.only:
                theirs = count * spacy_job(spark, posts, arguments.spacy_posts, scratch)
                note = f"scaled from {arguments.spacy_posts:,} posts; {theirs / ours:.0f} times as long"
                row("spaCy in mapInPandas, two cores", theirs, note)
            if "dataframe" in arguments.only:
                dataframe_rows(spark, scratch)
            if "nightly" in arguments.only:
                with database(arguments.db, scratch) as db:
                    nightly_rows(posts, count, scratch, db)


if __name__ == "__main__":
    main()
