"""Times the tag job on Spark beside its peers, and a nightly run that adds 1% of new posts.

    python benchmarks/tag_job.py CORPUS [--scale 10] [--db postgres] [--only nightly] [--inputs FOLDER]

commands    --help, `text`, and `tag` on one small file: the best of a few runs
job         the whole command, entities only: a tenth of the input, all of it, and all of it on one core
spacy       spaCy in mapInPandas, scaled from a sample, beside that job. Only ours pays for Spark's start
dataframe   ner.spark.tag, on a fifth of the input
nightly     the default job, with attributes and a database, on a Spark that has started

The input is CORPUS, `scale` times over with distinct ids. `--inputs` keeps it for the next run.
"""

import argparse
import gzip
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
from job_usage import TROUBLETAG, inputs_folder, made, row, tag
from pyspark.sql import DataFrame, SparkSession

import ner
from ner import storage
from ner.settings import Settings
from ner.sources import Reader
from ner.spark.broadcast import SharedBundle
from ner.spark.session import session
from ner.spark.tagging.job import tag_corpus
from ner.tagger import read_bundle

CORES = 2
FILE_POSTS = 50_000
ROWS = "commands", "job", "spacy", "dataframe", "nightly"
SMALL_FILE = Path(__file__).parents[1] / "examples" / "posts.jsonl"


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


def command_rows(scratch: Path) -> None:
    def seconds(*arguments: str) -> float:
        return timed(partial(subprocess.run, [*TROUBLETAG, *arguments], check=True, capture_output=True))

    row("`--help`", min(seconds("--help") for _ in range(5)))
    row("`troubletag text`", min(seconds("text", "Firefox crashes on Ubuntu 22.04.") for _ in range(3)))
    runs = (seconds("tag", str(SMALL_FILE), "--output", f"{scratch}/small-{n}") for n in range(2))
    row("`tag` on one small file", min(runs))


def job_rows(tenth: Path, whole: Path, two_cores: float) -> None:
    growth = two_cores / tag("A tenth of the input, two cores", tenth).seconds
    gain = tag("Files to Parquet, one core", whole, cores=1).seconds / two_cores
    note = f"{growth:.1f} times a tenth's time; {gain:.2f} times as fast as one core"
    row("The job on two cores, compared", two_cores, note)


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


def dataframe_rows(spark: SparkSession, source: Path, scratch: Path) -> None:
    folder = str(scratch / "texts")
    spark.read.json(str(source), "text string").repartition(CORES).write.parquet(folder)
    df = spark.read.parquet(folder)
    shared = SharedBundle.send(spark, read_bundle(None))

    def drain(df: DataFrame) -> float:
        return timed(df.write.format("noop").mode("overwrite").save)

    def tag_arrow_alone(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        tagger = shared.tagger()
        seconds = sum(timed(partial(tagger.tag_arrow, batch["text"])) for batch in batches)
        yield pa.record_batch({"seconds": [float(seconds)]})

    drain(ner.spark.tag(df))  # Both timed passes then find the same words in the cache.
    nothing = drain(df.mapInArrow(lambda batches: batches, df.schema))
    own = sum(task.seconds for task in df.mapInArrow(tag_arrow_alone, "seconds double").collect()) / CORES
    ours = drain(ner.spark.tag(df))
    row("A mapInArrow that does nothing", nothing)
    row("tag_arrow's own time, shared by the cores", own)
    row("ner.spark.tag", ours, f"{ours / (nothing + own):.2f} times their sum")


def nightly_rows(posts: pa.Table, count: int, source: Path, scratch: Path, db: str | None) -> None:
    small_parts = Settings.load(tag={"part_bytes": 1024})
    tag_corpus([str(SMALL_FILE)], str(scratch / "warm-up"), small_parts)  # Each worker opens the bundle.
    night = partial(tag_corpus, output=str(scratch / "nightly"), db=db)
    full = night([str(source)]).seconds
    row("A first run", full, "into a database" if db else "")
    row("Nothing new", night([str(source)]).seconds)
    write_copies(posts, ceil(count / 100), scratch / "new", "new")
    added = night([str(source), str(scratch / "new")])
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
    parser.add_argument("--spacy-posts", type=int, default=5000, help="the size of spaCy's sample")
    parser.add_argument("--db", choices=["sqlite", "postgres", "none"], default="sqlite")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--inputs", type=Path)
    arguments = parser.parse_args()
    posts, wanted = read_posts(arguments.corpus), set(arguments.only)
    count = round(len(posts) * arguments.scale)

    with inputs_folder(arguments.inputs) as inputs, TemporaryDirectory() as folder:

        def source(count: int) -> Path:
            return made(inputs / f"posts-{count}", partial(write_copies, posts, count, name="copy"))

        scratch = Path(folder)
        print(f"| {count:,} posts | Time | |\n|---|---|---|")
        if "commands" in wanted:
            command_rows(scratch)
        if wanted & {"job", "spacy"}:
            ours = tag("Files to Parquet, two cores", source(count)).seconds
        if "job" in wanted:
            job_rows(source(count // 10), source(count), ours)
        if wanted <= {"commands", "job"}:
            return
        with session(f"local[{CORES}]") as spark:
            if "spacy" in wanted:
                theirs = count * spacy_job(spark, posts, arguments.spacy_posts, scratch)
                note = f"scaled from {arguments.spacy_posts:,} posts; {theirs / ours:.0f} times as long"
                row("spaCy in mapInPandas, two cores", theirs, note)
            if "dataframe" in wanted:
                dataframe_rows(spark, source(count // 5), scratch)
            if "nightly" in wanted:
                with database(arguments.db, scratch) as db:
                    nightly_rows(posts, count, source(count), scratch, db)


if __name__ == "__main__":
    main()
