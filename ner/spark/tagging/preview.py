"""`--dry-run`: what a run would do, and why. It writes nothing, takes no lock and needs no Spark."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ner import storage
from ner.database.loading import check
from ner.settings import Settings
from ner.spark.tagging.plan import Plan
from ner.spark.tagging.summary import faults_of, outcomes_of
from ner.storage.manifest import Unit
from ner.storage.parts import Part

THREADS = 4


class Preview(NamedTuple):
    """`parts_due` counts parts by the reason, and a big file that has yet to be unpacked as one.

    `pruned` is None without `prune`. It leaves out posts that have just left a changed file, as finding those
    takes a reading. `faults` are those of earlier runs that this one would meet again.
    """

    new_files: list[str]
    changed_files: list[str]
    gone_files: list[str]
    bytes_to_read: int
    parts_due: dict[str, int]
    parts_skipped: int
    pruned: int | None
    faults: list[str]


def preview(
    patterns: Sequence[str], output: str, settings: Settings, *, prune: bool = False, db: str | None = None
) -> Preview:
    if db is not None:
        check(db)
    plan = Plan.make(patterns, output, settings)
    known, present = plan.last.files, {file.uri for file in plan.cuts}
    new = [file.uri for file in plan.cuts if file.uri not in known]
    changed = [file.uri for file in plan.cuts if file.uri in known and not plan.last.known_cut(file)]
    gone = sorted(known.keys() - present)
    causes = {
        **_parts_of(plan, gone, "a file has gone"),
        **_parts_of(plan, changed, "a file has changed"),
        **_parts_of(plan, new, "new files"),
    }
    current = outcomes_of(plan.current)
    return Preview(
        new_files=new,
        changed_files=changed,
        gone_files=gone,
        bytes_to_read=sum(file.size for file in plan.to_read),
        parts_due=dict(Counter(_reason(plan, unit, causes) for unit in plan.due).most_common()),
        parts_skipped=len(current),
        pruned=_older_posts(plan, gone) if prune else None,
        faults=faults_of(current, settings.tag.max_reject_share),
    )


def _parts_of(plan: Plan, uris: list[str], cause: str) -> dict[int, str]:
    entries = (files[uri] for files in (plan.last.files, plan.manifest.files) for uri in uris if uri in files)
    return {part: cause for entry in entries for part in entry.parts}


def _reason(plan: Plan, unit: Unit, causes: dict[int, str]) -> str:
    if plan.is_read(unit):
        return "another bundle or other tagging settings"
    if unit.part in causes:
        return causes[unit.part]
    if unit.part in plan.last.parts and plan.last.complete:
        return "other reading options, or a file is back"
    return "left unfinished, or changed since the last run"


def _older_posts(plan: Plan, gone: list[str]) -> int:
    suspects = {number for number, stored in plan.last.parts.items() if stored.record.carried}
    suspects |= _parts_of(plan, gone, "").keys() | set(range(plan.last.part_count)) - plan.last.parts.keys()
    editions = {uri: plan.last.files[uri].edition for uri in plan.last.files.keys() - gone}

    def count(file: storage.File) -> int:
        with Part(file) as part:
            return int(part.older_than(editions).sum())

    files = [file for number, file in plan.results.part_files().items() if number in suspects]
    with ThreadPoolExecutor(THREADS) as pool:
        return sum(pool.map(count, files))
