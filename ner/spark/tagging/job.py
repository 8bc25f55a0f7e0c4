"""Files to tagged Parquet, doing only the work that earlier runs have left."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ner import storage
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.settings import Settings
from ner.sources import Reader
from ner.spark.broadcast import SharedBundle
from ner.spark.inputs import Inputs, find_inputs
from ner.spark.session import check_executors, session
from ner.spark.staging import Staging
from ner.spark.tagging.census import take_census
from ner.spark.tagging.moves import drop_moved
from ner.spark.tagging.part import Outcome, PartWriter
from ner.spark.tagging.plan import Plan
from ner.spark.tagging.summary import Summary
from ner.spark.tasks import Progress, attempt, run, silent
from ner.storage.manifest import Stored, fingerprint
from ner.storage.results import Results
from ner.tagger import Tagger, read_bundle


def tag_corpus(
    patterns: Sequence[str],
    output: str,
    settings: Settings | None = None,
    *,
    master: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Tag the files that `patterns` name, and bring the results at `output` up to date."""
    started = time.monotonic()
    settings = settings or Settings()
    min_confidence, limit = settings.tag.min_confidence, settings.tag.max_reject_share
    bundle = read_bundle(settings.tag.model)
    tagger = Tagger(Bundle.from_bytes(bundle))  # Refuses an unfit bundle before any work.
    tagging = fingerprint(tagger.bundle.id, min_confidence)
    results, last = Results.open(output)
    reader = Reader(settings.read, read_file=storage.read)
    inputs = Inputs(reader, Staging(reader, results.staging), settings.tag.part_bytes)

    files = find_inputs(patterns, exclude=results.posts)
    new_cuts = inputs.cut([file for file in files if not last.known_cut(file)])
    cuts = {file: last.known_cut(file) or new_cuts[file] for file in files}
    plan = Plan(last, cuts, inputs, tagging)
    if last.complete and last.totals and not plan.due:
        summary = Summary.of(last.totals, _untouched(plan.current), limit, time.monotonic() - started)
        if not summary.faults:
            return summary
    inputs.check(plan.to_read, whole_input=len(plan.to_read) == len(cuts))

    with session(master, settings.spark.properties) as spark:
        check_executors(spark, results.uri, [file.uri for file in plan.to_read])
        if staged := inputs.staging.stage(spark, inputs.review(plan.to_read), progress):
            plan = Plan(last, cuts | staged, inputs, tagging)
        manifest = replace(plan.manifest, run=last.run + 1, complete=False)
        results = results.save(manifest)

        writer = PartWriter(inputs, results, SharedBundle.send(spark, bundle), min_confidence, tagging, limit)
        updates = run(spark, attempt(writer.update), plan.due, step="Tagging", progress=progress)
        outcomes = {unit.part: outcome for unit, outcome in zip(plan.due, updates, strict=True)}
        parts = drop_moved(spark, results, manifest.files, plan.current | _stored(outcomes), updated=outcomes)
        part_files = list(results.part_files().values())
        totals = take_census(spark, results, part_files)

    summary = Summary.of(totals, _untouched(plan.current) | outcomes, limit, time.monotonic() - started)
    results.sweep(keep={*map(results.rejects, plan.units), *map(results.digest, part_files)})
    inputs.staging.clear()
    results.save(replace(manifest, complete=not summary.faults, totals=totals, parts=parts))
    return summary


def _untouched(parts: Mapping[int, Stored]) -> dict[int, Outcome | TroubletagError]:
    return {number: Outcome(stored.record, stored.version) for number, stored in parts.items()}


def _stored(outcomes: Mapping[int, Outcome | TroubletagError]) -> dict[int, Stored]:
    return {
        number: Stored(outcome.version, outcome.record)
        for number, outcome in outcomes.items()
        if isinstance(outcome, Outcome) and outcome.version
    }
