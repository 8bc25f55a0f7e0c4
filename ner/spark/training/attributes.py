"""Fit attribute models on Spark: a task for each category, and then one for each attribute and condition."""

from collections.abc import Sequence

from ner.bundle import Bundle
from ner.settings import Settings
from ner.spark.session import session
from ner.spark.tasks import Progress, run, silent
from ner.training.attributes.entries import Entry
from ner.training.attributes.train import Options, Trained, check, train


def train_attributes(
    bundle: Bundle,
    entries: Sequence[Entry],
    options: Options,
    settings: Settings,
    *,
    entity_entries: Sequence[Entry] = (),
    progress: Progress = silent,
) -> Trained:
    check(entries, options, entity_entries)
    with session(conf=settings.spark.properties) as spark:
        return train(
            bundle,
            entries,
            options,
            entity_entries,
            run=lambda step, function, items: run(spark, function, items, step=step, progress=progress),
        )
