"""Loading results into a database. On a cluster, the executors copy the parts into PostgreSQL."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from pyspark.sql import SparkSession

from ner import database
from ner.database.connection import Connection, connect, is_postgres
from ner.database.loading import Loaded, check
from ner.database.rows import PartFile, batches, read_ahead
from ner.settings import Settings
from ner.spark.session import session
from ner.spark.tasks import Progress, run, silent

STEP = "Loading"
# Spark shows spark-submit's arguments in its UI and event log. This is its own rule, and the database's URL.
_REDACTION = {"spark.redaction.regex": "(?i)secret|password|token|access[.]?key|postgres(ql)?://"}


@contextmanager
def loader(url: str, settings: Settings, master: str | None = None) -> Iterator[Callable[..., Loaded]]:
    """Check the database, and give a function that loads a folder into it.

    Spark starts only for PostgreSQL, and only if a master was chosen. A job inside the block shares its
    session, as YARN allows an application just one.
    """
    check(url)
    chosen = master or "spark.master" in settings.spark.properties or "PYSPARK_GATEWAY_PORT" in os.environ
    if is_postgres(url) and chosen:
        with session(master, _REDACTION | settings.spark.properties) as spark:
            yield partial(_load, partial(_stage_on_executors, spark, url), url)
    else:
        yield partial(_load, _stage_here, url)


def _load(
    stage: Callable[..., None], url: str, uri: str, *, replace: bool = False, progress: Progress = silent
) -> Loaded:
    return database.load(uri, url, replace=replace, stage=partial(stage, progress))


def _stage_here(progress: Progress, db: Connection, parts: Sequence[PartFile]) -> None:
    for done, part in enumerate(parts, 1):
        db.stage(part.id, read_ahead(part))
        progress(STEP, done, len(parts))


def _stage_on_executors(
    spark: SparkSession, url: str, progress: Progress, db: Connection, parts: Sequence[PartFile]
) -> None:
    run(spark, partial(_copy, url, db.staging), parts, step=STEP, progress=progress)


def _copy(url: str, staging: str, part: PartFile) -> None:
    with connect(url, "write") as db:
        db.staging = staging
        db.stage(part.id, batches(part))
