"""How a run went."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ner.errors import TroubletagError
from ner.spark.tagging.part import Outcome
from ner.storage.manifest import Totals


@dataclass(frozen=True)
class Summary:
    """The counts are for the whole results folder, whichever run wrote each part.

    `without_posts` counts pages and files that held none. With any `faults`, the run is not complete.
    """

    totals: Totals
    parts_written: int
    parts_skipped: int
    rejects: int
    without_posts: int
    faults: list[str]
    seconds: float

    @classmethod
    def of(
        cls,
        totals: Totals,
        outcomes: Mapping[int, Outcome | TroubletagError],
        max_reject_share: float,
        seconds: float,
    ) -> Self:
        finished = [outcome for outcome in outcomes.values() if isinstance(outcome, Outcome)]
        faults = {
            number: str(outcome) if isinstance(outcome, Exception) else outcome.record.fault(max_reject_share)
            for number, outcome in sorted(outcomes.items())
        }
        return cls(
            totals=totals,
            parts_written=sum(outcome.written for outcome in finished),
            parts_skipped=sum(bool(outcome.version) and not outcome.written for outcome in finished),
            rejects=sum(outcome.record.rejects for outcome in finished),
            without_posts=sum(outcome.record.skipped for outcome in finished),
            faults=[f"part {number}: {fault}" for number, fault in faults.items() if fault],
            seconds=seconds,
        )
