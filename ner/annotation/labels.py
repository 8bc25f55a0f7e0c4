"""Handing sentences to people, and keeping what they make of them."""

import json
import sqlite3
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ner.annotation.store import Store, dump_spans, load_spans, now
from ner.errors import TroubletagError
from ner.text.split import split
from ner.training.adapting import MOST_CLASSES, class_name
from ner.training.evaluation import Score, score
from ner.training.examples import Example, Span, checked

LEASE_SECONDS = 15 * 60

# A sentence is open until enough others have dealt with it or hold it. An account's own lease comes first.
_NEXT = """
SELECT * FROM sentences
WHERE id NOT IN (SELECT value FROM json_each(:besides))
  AND NOT EXISTS (SELECT 1 FROM labels WHERE sentence = sentences.id AND account = :account AND NOT undone)
  AND wanted > (SELECT count(DISTINCT account) FROM labels WHERE sentence = sentences.id AND NOT undone)
             + (SELECT count(*) FROM leases WHERE sentence = sentences.id AND account != :account)
ORDER BY id NOT IN (SELECT sentence FROM leases WHERE account = :account), place LIMIT 1
"""
_BACK = """
WITH handled AS (SELECT sentence, min(id) AS first FROM labels WHERE account = ? AND NOT undone GROUP BY 1)
SELECT sentences.*, spans FROM handled
JOIN sentences ON sentences.id = handled.sentence JOIN standing ON standing.sentence = handled.sentence
WHERE first < coalesce((SELECT first FROM handled WHERE sentence = ?), first + 1) AND account = ?
ORDER BY first DESC LIMIT 1
"""
# Where two people differ, the later label counts.
_SETTLED = """
SELECT sentences.id, text, origin, held_out, spans, classes, account, time, max(standing.id)
FROM sentences JOIN standing ON sentence = sentences.id WHERE spans IS NOT NULL GROUP BY sentences.id
"""


class Task(NamedTuple):
    """A sentence to label. Offsets count code points in `text`."""

    id: int
    text: str
    before: str
    after: str
    title: str
    url: str
    source: str
    tokens: list[tuple[int, int]]
    spans: list[Span]  # The model's guesses, or the account's own.
    saved: bool


class Labelled(NamedTuple):
    sentence: int
    example: Example
    held_out: bool
    classes: int  # How many there were when it was labelled.
    account: str
    time: str


class Counts(NamedTuple):
    labelled: int  # To learn from.
    held_out: int  # Labelled, to score with.
    skipped: int
    waiting: int
    by_account: dict[str, int]


class Agreement(NamedTuple):
    sentences: int
    scores: dict[str, Score]


class Labels:
    def __init__(self, store: Store) -> None:
        self._store = store

    def lease(self, account: str, besides: Collection[int] = ()) -> Task | None:
        """The first sentence that is open to the account. It is kept from others for `LEASE_SECONDS`."""
        with self._store.writing() as db:
            db.execute("DELETE FROM leases WHERE until < ?", [time.time()])
            row = db.execute(_NEXT, {"account": account, "besides": json.dumps([*besides])}).fetchone()
            if row:
                _hold(db, row["id"], account)
        return row and _task(row, None, saved=False)

    def save(self, account: str, sentence: int, spans: Sequence[Span]) -> None:
        """The label is on disk when this returns. It replaces the account's earlier one."""
        if unknown := {span.label for span in spans}.difference(self.classes()):
            raise TroubletagError(f"there is no class {min(unknown)!r}; add it first")
        try:
            example = checked(Example(self._text_of(sentence), sorted(spans)))
        except ValueError as error:
            raise TroubletagError(str(error)) from error
        with self._store.writing() as db:
            record(db, account, sentence, example.spans)

    def skip(self, account: str, sentence: int) -> None:
        """Nothing is learned from the sentence, and it does not come again."""
        self._text_of(sentence)
        with self._store.writing() as db:
            record(db, account, sentence, None)

    def undo(self, account: str) -> Task | None:
        """Withdraw the account's last save or skip, and give its sentence as it then stands."""
        with self._store.writing() as db:
            last = db.execute(
                "SELECT * FROM labels WHERE account = ? AND NOT undone ORDER BY id DESC", [account]
            ).fetchone()
            if not last:
                return None
            db.execute("UPDATE labels SET undone = 1 WHERE id = ?", [last["id"]])
            key = last["sentence"], account
            earlier = db.execute("SELECT * FROM standing WHERE sentence = ? AND account = ?", key).fetchone()
            if not earlier:
                _hold(db, *key)
            row = db.execute("SELECT * FROM sentences WHERE id = ?", key[:1]).fetchone()
        return _task(row, (earlier or last)["spans"], saved=bool(earlier and earlier["spans"]))

    def back(self, account: str, before: int | None = None) -> Task | None:
        """The sentence that the account dealt with before this one, or else its latest."""
        rows = self._store.rows(_BACK, account, before, account)
        return _task(rows[0], rows[0]["spans"], saved=rows[0]["spans"] is not None) if rows else None

    def classes(self) -> list[str]:
        return [name for [name] in self._store.rows("SELECT name FROM classes ORDER BY id")]

    def add_class(self, name: str) -> str:
        """Returns the name as it is stored."""
        with self._store.writing() as db:
            return add_class(db, class_name(name))

    def labelled(self) -> list[Labelled]:
        """One label for each sentence that has any."""
        return [
            Labelled(sentence, Example(text, load_spans(spans), origin), bool(held_out), classes, who, when)
            for sentence, text, origin, held_out, spans, classes, who, when, _ in self._store.rows(_SETTLED)
        ]

    def counts(self) -> Counts:
        [[labelled, held_out, skipped, waiting]] = self._store.rows(
            """SELECT total(saves AND NOT held_out), total(saves AND held_out), total(seen AND NOT saves),
                      total(NOT seen)
               FROM (SELECT held_out, count(spans) AS saves, count(account) AS seen
                     FROM sentences LEFT JOIN standing ON sentence = sentences.id GROUP BY sentences.id)"""
        )
        by_account = self._store.rows("SELECT account, count(spans) FROM standing GROUP BY 1")
        return Counts(int(labelled), int(held_out), int(skipped), int(waiting), dict(map(tuple, by_account)))

    def agreement(self) -> Agreement:
        """One person's labels scored against another's, over the sentences that both saved."""
        pairs = self._store.rows(
            """SELECT one.spans, other.spans, one.sentence FROM standing AS one JOIN standing AS other
               ON one.sentence = other.sentence AND one.id < other.id
               WHERE one.spans IS NOT NULL AND other.spans IS NOT NULL"""
        )
        firsts, seconds = ([load_spans(pair[side]) for pair in pairs] for side in (0, 1))
        return Agreement(len({pair[2] for pair in pairs}), score(firsts, seconds))

    def _text_of(self, sentence: int) -> str:
        rows = 0 < sentence < 2**63 and self._store.rows("SELECT text FROM sentences WHERE id = ?", sentence)
        if not rows:
            raise TroubletagError(f"there is no sentence {sentence}; ask for the next one")
        return rows[0][0]


def add_class(db: sqlite3.Connection, name: str) -> str:
    db.execute("INSERT OR IGNORE INTO classes (name) VALUES (?)", [name])
    if db.execute("SELECT count(*) FROM classes").fetchone()[0] > MOST_CLASSES:
        raise TroubletagError(f"the class {name} is one too many; a project holds up to {MOST_CLASSES}")
    return name


def record(db: sqlite3.Connection, account: str, sentence: int, spans: Sequence[Span] | None) -> None:
    db.execute(
        """INSERT INTO labels (sentence, account, time, spans, classes)
           VALUES (?, ?, ?, ?, (SELECT count(*) FROM classes))""",
        [sentence, account, now(), None if spans is None else dump_spans(spans)],
    )
    db.execute("DELETE FROM leases WHERE sentence = ? AND account = ?", [sentence, account])


def _hold(db: sqlite3.Connection, sentence: int, account: str) -> None:
    db.execute("REPLACE INTO leases VALUES (?, ?, ?)", [sentence, account, time.time() + LEASE_SECONDS])


def _task(row: sqlite3.Row, own: str | None, *, saved: bool) -> Task:
    tokens = split([row["text"]])
    starts, ends = ((offsets - tokens.text_starts[0]).tolist() for offsets in (tokens.starts, tokens.ends))
    shown = [row[field] for field in ("id", "text", "before", "after", "title", "url", "source")]
    return Task._make(
        [*shown, list(zip(starts, ends, strict=True)), load_spans(own or row["guesses"]), saved]
    )
