"""One round, as `Rounds.start` runs it: retrain, score the pool, and queue the next batch.

What it prints is the round's log. Until its one transaction at the end, the project is as it was.
"""

import sys
import time
from collections.abc import Callable

import pyarrow.parquet as pq

from ner import storage
from ner.annotation import queue
from ner.annotation.labels import Labelled
from ner.annotation.pool import Pool
from ner.annotation.project import Project
from ner.annotation.rounds import DONE, HELD_BACK, Point, fail
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.tagger import Tagger
from ner.training.adapting import adapt
from ner.training.evaluation import ALL
from ner.training.examples import Example


def run_round(project: Project, number: int, log: Callable[[str], None]) -> None:
    store, options = project.store, project.store.options()
    labelled = [each for each in project.labels.labelled() if not each.held_out]
    examples = _up_to_date(labelled, project.labels.classes())
    if outdated := len(labelled) - len(examples):
        log(f"Leaving out {outdated:,} sentences that name something whose class was added after their label")
    log(
        f"Training on {len(examples):,} sentences with {sum(len(each.spans) for each in examples):,} entities"
    )
    try:
        model, error = adapt(project.base(), examples), ""
    except TroubletagError as fault:
        log(f"Training failed, so the last model stays in use: {fault}")
        model, error = Bundle.from_bytes(project.bundle()), str(fault)

    batch = []
    if queue.waiting(store) < options.batch:
        pool = Pool(pq.read_table(store.pool_path))
        log(f"Scoring {len(pool.texts):,} sentences")
        batch = queue.next_batch(pool, model, options, queue.known(store))
    tagger = Tagger(model)
    batch, still_open = queue.guessed(tagger, batch), queue.guessed(tagger, queue.still_open(store))
    data = model.to_bytes()

    with store.writing() as db:
        log(f"Queueing {queue.enqueue(db, batch, options.overlap):,} sentences")
        if error:
            fail(db, number, error)
            return
        queue.update_guesses(db, still_open)
        guesses = queue.held_out_guesses(db)
        state = HELD_BACK if project.rounds.is_clearly_worse(guesses) else DONE
        db.execute(
            "UPDATE rounds SET state = ?, labels = ?, held_out_guesses = ?, crf = ? WHERE number = ?",
            [state, len(examples), guesses, _last_crf(model).to_bytes(), number],
        )
        if state == DONE:
            storage.write(str(project.model_path), data)
    _log_verdict(project.rounds.history(), log)


def _log_verdict(history: list[Point], log: Callable[[str], None]) -> None:
    *earlier, new = history
    old = next(point for point in reversed(earlier) if not point.held_back)
    if new.scores:
        verdict = "worse than" if new.worse else "against"
        log(f"Held-out F {100 * new.scores[ALL].f:.1f}, {verdict} {100 * old.scores[ALL].f:.1f} before")
    if new.held_back:
        log(f"That is more than chance, so the model of round {old.number} stays in use")


def _up_to_date(labelled: list[Labelled], classes: list[str]) -> list[Example]:
    """A label made before a class existed would teach that its names are nothing."""
    names: dict[str, set[str]] = {name: set() for name in classes}
    for text, spans, _ in (each.example for each in labelled):
        for start, end, label in spans:
            names[label].add(text[start:end].lower())
    return [
        each.example
        for each in labelled
        if not any(
            name in each.example.text.lower() for later in classes[each.classes :] for name in names[later]
        )
    ]


def _last_crf(model: Bundle) -> Bundle:
    return Bundle({"made": model.meta["made"]}).with_sections(
        "crf", dict([*model.sections("crf").items()][-1:])
    )


def main(folder: str, number: int) -> None:
    project, start = Project(folder), time.monotonic()
    try:
        run_round(project, number, lambda line: print(f"{time.monotonic() - start:5.1f} s  {line}"))
    except KeyboardInterrupt:
        with project.store.writing() as db:
            fail(db, number, "it was interrupted")
            # Its labels count as new again, so it starts afresh when labelling goes on.
            db.execute("UPDATE rounds SET last_label = 0 WHERE number = ? AND state = 'failed'", [number])
    except Exception as error:
        with project.store.writing() as db:
            fail(db, number, str(error) or type(error).__name__)
        if not isinstance(error, TroubletagError):
            raise


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
