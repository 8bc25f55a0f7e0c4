"""How a run went."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ner.database.loading import Loaded
from ner.errors import TroubletagError
from ner.spark.tagging.part import Outcome
from ner.spark.tagging.plan import Plan
from ner.storage.manifest import Stored, Totals

Outcomes = Mapping[int, Outcome | TroubletagError]


@dataclass(frozen=True)
class Summary:
    """The counts are for the whole results folder, whichever run wrote each part.

    `moved` is `totals` less the last run's, if there was one. `without_posts` counts pages and files that
    held none, and `pruned` the rows that this run dropped. With any `faults`, the run is not complete.
    """

    model: str
    totals: Totals
    moved: Totals | None
    parts_written: int
    parts_skipped: int
    rejects: int
    without_posts: int
    faults: list[str]
    pruned: int = 0
    loaded: Loaded | None = None
    seconds: float = 0.0

    @classmethod
    def of(cls, plan: Plan, totals: Totals, outcomes: Outcomes, max_reject_share: float) -> Self:
        finished = [outcome for outcome in outcomes.values() if isinstance(outcome, Outcome)]
        return cls(
            model=plan.model,
            totals=totals,
            moved=_less(totals, plan.last.totals) if plan.last.totals else None,
            parts_written=sum(outcome.written for outcome in finished),
            parts_skipped=sum(bool(outcome.version) and not outcome.written for outcome in finished),
            rejects=sum(outcome.record.rejects for outcome in finished),
            without_posts=sum(outcome.record.skipped for outcome in finished),
            faults=faults_of(outcomes, max_reject_share),
        )


def outcomes_of(
    parts: Mapping[int, Stored], *, written: bool = False
) -> dict[int, Outcome | TroubletagError]:
    return {number: Outcome(stored.record, stored.version, written) for number, stored in parts.items()}


def faults_of(outcomes: Outcomes, max_reject_share: float) -> list[str]:
    faults = {
        number: str(outcome) if isinstance(outcome, Exception) else outcome.record.fault(max_reject_share)
        for number, outcome in sorted(outcomes.items())
    }
    return [f"part {number}: {fault}" for number, fault in faults.items() if fault]


def _less(now: Totals, then: Totals) -> Totals:
    labels = now.entities | then.entities
    return Totals(
        posts=now.posts - then.posts,
        repeated=now.repeated - then.repeated,
        differing=now.differing - then.differing,
        entities={label: now.entities.get(label, 0) - then.entities.get(label, 0) for label in labels},
    )
