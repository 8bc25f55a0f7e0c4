"""Starting a round of retraining in another process, and how the rounds so far have gone."""

import fcntl
import json
import sqlite3
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from ner.annotation import queue
from ner.annotation.labels import Labelled, Labels
from ner.annotation.store import Store, now
from ner.training.evaluation import ALL, Score, score
from ner.training.examples import Span

LOW = 0.3  # The share of a batch that is left when the next round starts.


class Status(NamedTuple):
    number: int
    state: str  # running, done or failed.
    error: str
    log: str


class Point(NamedTuple):
    number: int
    labels: int
    scores: dict[str, Score]
    worse: bool  # Than the model before it.


class Rounds:
    """A round's process holds a lock on its log. So any process can tell whether it is still alive."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def start_if_due(self) -> bool:
        """Each round needs new labels, so one that fails is not tried over and over."""
        batch, waiting = self._store.options().batch, queue.waiting(self._store)
        [[new]] = self._store.rows(
            """SELECT count(*) FROM labels JOIN sentences ON sentence = sentences.id
               WHERE NOT held_out AND labels.id > (SELECT max(last_label) FROM rounds)"""
        )
        return waiting <= LOW * batch and new > (LOW * batch if waiting else 0) and self.start()

    def start(self) -> bool:
        """False if one is running already."""
        with self._store.writing() as db:
            latest = self._latest(db)
            if latest["state"] == "running":
                return False
            number = latest["number"] + 1
            log = self._log(number).open("wb")
            fcntl.flock(log, fcntl.LOCK_EX)
            db.execute(
                """INSERT INTO rounds (number, time, last_label, state)
                   VALUES (?, ?, (SELECT coalesce(max(id), 0) FROM labels), 'running')""",
                [number, now()],
            )
        command = [sys.executable, "-uPm", "ner.annotation.retraining", str(self._store.folder), str(number)]
        with log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        Thread(target=process.wait, daemon=True).start()
        return True

    def status(self) -> Status:
        with self._store.writing() as db:
            latest = self._latest(db)
        path = self._log(latest["number"])
        log = path.read_text(errors="replace") if path.exists() else ""
        return Status(latest["number"], latest["state"], latest["error"], log)

    def wait(self) -> Status:
        while (status := self.status()).state == "running":
            with self._log(status.number).open("ab") as log:
                fcntl.flock(log, fcntl.LOCK_SH)
        return status

    def history(self) -> list[Point]:
        """Every model is scored on the same sentences: the held-out ones that are labelled by now."""
        labels = Labels(self._store)
        held_out, classes = [each for each in labels.labelled() if each.held_out], labels.classes()
        rows = self._store.rows("SELECT number, labels, held_out_guesses FROM rounds WHERE state = 'done'")
        points = [
            Point(number, count, _scores(held_out, json.loads(guesses), classes), worse=False)
            for number, count, guesses in rows
        ]
        return points[:1] + [
            new._replace(worse=bool(held_out) and new.scores[ALL].f < old.scores[ALL].f)
            for old, new in pairwise(points)
        ]

    def _latest(self, db: sqlite3.Connection) -> sqlite3.Row:
        query = "SELECT number, state, error FROM rounds ORDER BY number DESC"
        latest = db.execute(query).fetchone()
        if latest["state"] == "running":
            with self._log(latest["number"]).open("ab") as log, suppress(BlockingIOError):
                fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
                fail(db, latest["number"], "the training process ended early; see its log, and retrain")
        return db.execute(query).fetchone()

    def _log(self, number: int) -> Path:
        return self._store.folder / f"round-{number:04}.log"


def fail(db: sqlite3.Connection, number: int, error: str) -> None:
    db.execute(
        "UPDATE rounds SET state = 'failed', error = ? WHERE number = ? AND state = 'running'",
        [error, number],
    )


def _scores(held_out: list[Labelled], guesses: dict[str, list], classes: list[str]) -> dict[str, Score]:
    """A guess does not count against a label that was made before its class existed."""
    found = [
        [
            span
            for span in map(Span._make, guesses[str(each.sentence)])
            if span.label in classes[: each.classes]
        ]
        for each in held_out
    ]
    return score([each.example.spans for each in held_out], found) if held_out else {}
