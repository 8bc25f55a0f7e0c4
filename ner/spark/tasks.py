"""Running plain functions as Spark tasks. Posts stay in Arrow, and Spark's SQL engine never starts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from pyspark import RDD
from pyspark.sql import SparkSession

from ner.background import repeating
from ner.errors import TroubletagError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with a step's name, how many of its tasks are done, and how many it has.
Progress = Callable[[str, int, int], None]


def silent(step: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def run(
    spark: SparkSession,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    step: str = "Working",
    progress: Progress = silent,
) -> list[Result]:
    """Call `function` on each item, each in a task of its own, and give the results in order."""
    if not items:
        return []
    with reporting(spark, step, len(items), progress):
        return spread(spark, items).map(function).collect()


def attempt(function: Callable[[Item], Result]) -> Callable[[Item], Result | TroubletagError]:
    """Make `function` return the fault that it would raise, so that the other tasks go on."""
    return partial(_attempt, function)


def spread(spark: SparkSession, items: Sequence[Item]) -> RDD[Item]:
    return spark.sparkContext.parallelize(items, len(items))


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | TroubletagError:
    try:
        return function(item)
    except TroubletagError as fault:
        return fault


@contextmanager
def reporting(spark: SparkSession, step: str, total: int, progress: Progress) -> Iterator[None]:
    tracker = spark.sparkContext.statusTracker()

    def poll() -> None:
        for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
            if stage.numTasks == total:
                progress(step, stage.numCompletedTasks, total)

    progress(step, 0, total)
    with repeating(poll, 0.5):
        yield
    progress(step, total, total)
