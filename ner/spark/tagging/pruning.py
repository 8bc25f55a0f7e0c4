"""`--prune`: drops the posts that the input no longer holds. It runs once every part is up to date."""

from collections.abc import Mapping, Sequence
from functools import partial

from pyspark.sql import SparkSession

from ner import storage
from ner.spark.tasks import Progress, run
from ner.storage.manifest import Stored, Unit
from ner.storage.parts import Part
from ner.storage.results import Results


def drop_older(
    spark: SparkSession,
    results: Results,
    units: Sequence[Unit],
    parts: Mapping[int, Stored],
    progress: Progress,
) -> tuple[dict[int, Stored], int]:
    """Give the parts that were rewritten, and how many rows they lost."""
    due = [unit for unit in units if parts[unit.part].record.carried]
    done = run(spark, partial(_prune, results), due, step="Pruning", progress=progress)
    rewritten = {unit.part: stored for unit, (stored, _) in zip(due, done, strict=True)}
    return rewritten, sum(rows for _, rows in done)


def _prune(results: Results, unit: Unit) -> tuple[Stored, int]:
    file = storage.stat(results.part(unit.part))
    if file is None:
        raise storage.Conflict.at(results.part(unit.part))
    with Part(file) as part:
        gone, record = part.older_than(unit.editions), part.record._replace(carried=0)
        written = results.replace_part(unit.part, part.without(gone, record), file)
    return Stored(written.version, record), int(gone.sum())
