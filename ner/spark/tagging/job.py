"""Files to tagged Parquet, doing only the work that earlier runs have left."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace

from pyspark.sql import SparkSession

from ner.errors import TroubletagError
from ner.settings import Settings, TagSettings
from ner.spark.broadcast import SharedBundle
from ner.spark.loading import loader
from ner.spark.session import check_executors, session
from ner.spark.tagging.census import take_census
from ner.spark.tagging.moves import drop_moved
from ner.spark.tagging.part import Outcome, PartWriter
from ner.spark.tagging.plan import Plan
from ner.spark.tagging.pruning import drop_older
from ner.spark.tagging.report import reporting
from ner.spark.tagging.summary import Summary, faults_of, outcomes_of
from ner.spark.tasks import Progress, attempt, run, silent
from ner.storage.forget import finish_forgetting
from ner.storage.lock import locked
from ner.storage.manifest import Stored
from ner.storage.results import Results


def tag_corpus(
    patterns: Sequence[str],
    output: str,
    settings: Settings | None = None,
    *,
    prune: bool = False,
    db: str | None = None,
    master: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Tag the files that `patterns` name, and bring the results at `output`, and any `db`, up to date.

    With `prune`, the rows of posts that those files do not hold are dropped.
    """
    settings = settings or Settings()
    results = Results.at(output)
    with (
        locked(results.uri),
        reporting(results, patterns, db) as report,
        loader(db, settings, master) if db is not None else nullcontext() as load,
    ):
        plan = Plan.make(patterns, output, settings)
        if plan.last.forgetting:  # A `forget` was cut short.
            finish_forgetting(output)
            plan = Plan.make(patterns, output, settings)
        summary = _if_up_to_date(plan, settings.tag, prune)
        if summary is None:
            with session(master, settings.spark.properties) as spark:
                summary = _update(spark, plan, settings.tag, prune, progress)
        report.summary = summary
        if load and not summary.faults:
            report.summary = replace(summary, loaded=load(output, progress=progress))
    return replace(report.summary, seconds=report.seconds)


def _if_up_to_date(plan: Plan, settings: TagSettings, prune: bool) -> Summary | None:
    prunable = prune and any(stored.record.carried for stored in plan.current.values())
    if plan.due or prunable or not plan.last.complete or not plan.last.totals:
        return None
    summary = Summary.of(plan, plan.last.totals, outcomes_of(plan.current), settings.max_reject_share)
    return None if summary.faults else summary


def _update(
    spark: SparkSession, plan: Plan, settings: TagSettings, prune: bool, progress: Progress
) -> Summary:
    inputs, limit = plan.inputs, settings.max_reject_share
    check_executors(spark, plan.results.uri, [file.uri for file in plan.to_read])
    plan = plan.with_cuts(inputs.staging.stage(spark, inputs.review(plan.to_read), progress))
    manifest = replace(plan.manifest, run=plan.last.run + 1, complete=False)
    results = plan.results.save(manifest)

    writer = PartWriter(inputs, results, SharedBundle.send(spark, plan.bundle), settings, plan.tagging)
    updates = run(spark, attempt(writer.update), plan.due, step="Tagging", progress=progress)
    updated = {unit.part: outcome for unit, outcome in zip(plan.due, updates, strict=True)}
    outcomes = outcomes_of(plan.current) | updated
    parts = drop_moved(spark, results, manifest.files, _stored(outcomes), updated=updated)

    # Where a part has failed, an older post in another may be the only copy of one that has moved there.
    complete, pruned = not faults_of(outcomes, limit), 0
    if prune and complete:
        rewritten, pruned = drop_older(spark, results, plan.units, parts, progress)
        parts |= rewritten
        outcomes |= outcomes_of(rewritten, written=True)
        manifest = manifest.pruned(list(plan.cuts))

    part_files = list(results.part_files().values())
    totals = take_census(spark, results, part_files)
    results.sweep(keep={*map(results.rejects, plan.units), *map(results.digest, part_files)})
    inputs.staging.clear()
    results.save(replace(manifest, complete=complete, totals=totals, parts=parts))
    return replace(Summary.of(plan, totals, outcomes, limit), pruned=pruned)


def _stored(outcomes: Mapping[int, Outcome | TroubletagError]) -> dict[int, Stored]:
    return {
        number: Stored(outcome.version, outcome.record)
        for number, outcome in outcomes.items()
        if isinstance(outcome, Outcome) and outcome.version
    }
