"""Putting sentences in line to be labelled, with a model's guesses."""

import json
import random
import sqlite3
from collections.abc import Sequence

from ner.annotation.pool import Pool, Sentence, post_of
from ner.annotation.selection import Selector
from ner.annotation.store import Options, Store, dump_spans
from ner.bundle import Bundle
from ner.tagger import Tagger
from ner.training.evaluation import predict
from ner.training.examples import Example

_HELD_OUT_EVERY = 2  # Chosen sentences between two held-out ones, while those last.
_UNSEEN = "NOT EXISTS (SELECT 1 FROM labels WHERE sentence = sentences.id AND NOT undone)"


def waiting(store: Store) -> int:
    """How many chosen sentences nobody has dealt with yet."""
    return store.rows(f"SELECT count(*) FROM sentences WHERE NOT held_out AND {_UNSEEN}")[0][0]


def known(store: Store) -> list[str]:
    return [text for [text] in store.rows("SELECT text FROM sentences")]


def next_batch(pool: Pool, bundle: Bundle, options: Options, known: Sequence[str]) -> list[Sentence]:
    chosen = Selector(bundle, options.measure).choose(pool.texts, options.batch, known)
    return [pool.sentence(index) for index in chosen]


def guessed(tagger: Tagger, sentences: Sequence[Sentence]) -> list[Sentence]:
    found = predict(tagger, [Example(sentence.text, []) for sentence in sentences])
    return [sentence._replace(guesses=spans) for sentence, spans in zip(sentences, found, strict=True)]


def enqueue(
    db: sqlite3.Connection, sentences: Sequence[Sentence], overlap: float = 0.0, *, held_out: bool = False
) -> int:
    """Add those whose text is new to the end of the queue, and return their number."""
    sentences = [each for each in sentences if not _is_forgotten(db, each)]
    [end] = db.execute("SELECT coalesce(max(place), 0) FROM sentences WHERE NOT held_out").fetchone()
    shared = set(random.Random(end).sample(range(len(sentences)), round(overlap * len(sentences))))
    rows = [
        sentence._asdict()
        | {
            "guesses": dump_spans(sentence.guesses),
            "held_out": held_out,
            "wanted": 2 if index in shared else 1,
            "place": (index + 1) * _HELD_OUT_EVERY + 0.5 if held_out else end + index + 1,
        }
        for index, sentence in enumerate(sentences)
    ]
    fields = [*Sentence._fields, "held_out", "wanted", "place"]
    insert = f"INSERT OR IGNORE INTO sentences ({', '.join(fields)}) VALUES (:{', :'.join(fields)})"
    return db.executemany(insert, rows).rowcount


def _is_forgotten(db: sqlite3.Connection, sentence: Sentence) -> bool:
    query = "SELECT 1 FROM forgotten WHERE source = ? AND post IN ('', ?)"
    return bool(db.execute(query, [sentence.source, post_of(sentence.origin)]).fetchone())


def still_open(store: Store) -> list[Sentence]:
    """Those that somebody may yet be handed, and all held-out ones."""
    rows = store.rows(f"SELECT text FROM sentences WHERE held_out OR wanted > 1 OR {_UNSEEN}")
    return [Sentence(text) for [text] in rows]


def update_guesses(db: sqlite3.Connection, sentences: Sequence[Sentence]) -> None:
    rows = [(dump_spans(sentence.guesses), sentence.text) for sentence in sentences]
    db.executemany("UPDATE sentences SET guesses = ? WHERE text = ?", rows)


def held_out_guesses(db: sqlite3.Connection) -> str:
    rows = db.execute("SELECT id, guesses FROM sentences WHERE held_out")
    return json.dumps({sentence: json.loads(guesses) for sentence, guesses in rows})
