"""The JSON summary that each run leaves in `_runs/`, whether it ends well or not."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import orjson

from ner import storage
from ner.database.connection import shown
from ner.errors import TroubletagError
from ner.spark.tagging.summary import Summary
from ner.storage.results import Results

FORMAT = 1


@dataclass
class Report:
    """`summary` is there once tagging has ended, even if loading then fails."""

    summary: Summary | None = None
    seconds: float = 0.0


@contextmanager
def reporting(results: Results, patterns: Sequence[str], db: str | None) -> Iterator[Report]:
    report, started, clock = Report(), datetime.now(UTC), time.monotonic()

    def save(status: str, error: str | None = None) -> None:
        report.seconds = time.monotonic() - clock
        content = {
            "format": FORMAT,
            "status": status,
            "error": error,
            "started": started,
            "inputs": list(patterns),
            "db": db and shown(db),
            **(vars(report.summary) if report.summary else {}),
            "seconds": round(report.seconds, 1),
        }
        data = orjson.dumps(content, default=lambda record: record._asdict(), option=orjson.OPT_INDENT_2)
        for name in (f"{started:%Y%m%dT%H%M%S.%fZ}", "latest"):
            storage.write(storage.join(results.uri, "_runs", f"{name}.json"), data + b"\n")

    try:
        yield report
    except (Exception, KeyboardInterrupt) as error:
        # The store itself may be the fault. A folder with no manifest may be someone else's.
        with suppress(TroubletagError, orjson.JSONEncodeError):
            if storage.stat(results.manifest):
                save("failed" if isinstance(error, Exception) else "interrupted", _cause(error))
        raise
    save("incomplete" if report.summary and report.summary.faults else "complete")


def _cause(error: BaseException) -> str:
    """Only our own messages are known to hold no password and no post."""
    return str(error) if isinstance(error, TroubletagError) else type(error).__name__
