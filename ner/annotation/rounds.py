"""Starting a round of retraining in another process, and how the rounds so far have gone."""

import fcntl
import json
import math
import sqlite3
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from ner.annotation import queue
from ner.annotation.labels import Labels
from ner.annotation.store import Store, now
from ner.storage.disk import explained
from ner.training.evaluation import ALL, Score, score
from ner.training.examples import Span

LOW = 0.3  # The share of a batch that is left when the next round starts.
DONE, HELD_BACK = "done", "held back"  # A round that made a model put it to use, or did not.
_BEYOND_CHANCE = 2  # Standard deviations.


class Status(NamedTuple):
    number: int
    state: str  # running, done, held back or failed.
    error: str
    log: str


class Point(NamedTuple):
    number: int
    labels: int
    scores: dict[str, Score]
    worse: bool  # Than the model that was in use before it.
    held_back: bool = False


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
            with explained("write", str(self._log(number))):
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
        held_out, points, f_in_use = _HeldOut(Labels(self._store)), [], 0.0
        query = "SELECT number, labels, state, held_out_guesses FROM rounds WHERE labels IS NOT NULL"
        for number, count, state, guesses in self._store.rows(query):
            scores = held_out.scores(guesses)
            f = scores[ALL].f if scores else 0.0
            points.append(Point(number, count, scores, worse=f < f_in_use, held_back=state == HELD_BACK))
            if state == DONE:
                f_in_use = f
        return points

    def in_use(self) -> int:
        """The round whose model is `model.bundle`."""
        return self._store.rows("SELECT max(number) FROM rounds WHERE state = ?", DONE)[0][0]

    def is_clearly_worse(self, guesses: str) -> bool:
        """Than the model in use, by a sign test on the mistakes that only one of the two makes.

        A small held-out set is noisy, so a lower F alone would hold back many a better model.
        """
        [[before]] = self._store.rows("SELECT held_out_guesses FROM rounds WHERE number = ?", self.in_use())
        held_out = _HeldOut(Labels(self._store))
        old, new = held_out.mistakes(before), held_out.mistakes(guesses)
        beyond_chance = len(new) - len(old) > _BEYOND_CHANCE * math.sqrt(len(new ^ old))
        return beyond_chance and held_out.scores(guesses)[ALL].f < held_out.scores(before)[ALL].f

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


class _HeldOut:
    """The held-out sentences that are labelled by now. A model's `guesses` are JSON: spans by sentence."""

    def __init__(self, labels: Labels) -> None:
        self._labelled = [each for each in labels.labelled() if each.held_out]
        self._expected = [each.example.spans for each in self._labelled]
        self._classes = labels.classes()

    def scores(self, guesses: str) -> dict[str, Score]:
        return score(self._expected, self._found(guesses)) if self._labelled else {}

    def mistakes(self, guesses: str) -> set[tuple[int, int]]:
        """Where each missed or wrong entity starts, by sentence. A wrong class is thus one mistake."""
        pairs = enumerate(zip(self._expected, self._found(guesses), strict=True))
        return {(index, span.start) for index, (expected, found) in pairs for span in {*expected} ^ {*found}}

    def _found(self, guesses: str) -> list[list[Span]]:
        """A guess does not count against a label that was made before its class existed."""
        by_sentence = json.loads(guesses)
        return [
            [
                span
                for span in map(Span._make, by_sentence[str(each.sentence)])
                if span.label in self._classes[: each.classes]
            ]
            for each in self._labelled
        ]
