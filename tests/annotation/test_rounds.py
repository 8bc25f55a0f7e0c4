import re
import sys

import pytest

import ner
from ner.annotation import queue
from ner.annotation.retraining import run_round
from ner.errors import TroubletagError
from ner.training.examples import Example, Span


def marks(text, pattern, label):
    return [Span(*match.span(), label) for match in re.finditer(pattern, text)]


def run_here(project):
    """A round without its process."""
    with project.store.writing() as db:
        [number] = db.execute(
            "INSERT INTO rounds (time, last_label, state) VALUES ('', 0, 'running') RETURNING number"
        ).fetchone()
    log = []
    run_round(project, number, log.append)
    return "\n".join(log)


def test_a_low_queue_starts_a_round_while_labelling_goes_on(project):
    project.labels.add_class("gadget")
    project.import_labels([Example("It fails with Zorblax today.", [Span(14, 21, "GADGET")])])
    while project.rounds.status().number == 0:
        task = project.next("a")
        project.labels.save("a", task.id, marks(task.text, "Zorblax", "GADGET") or task.spans)
    assert not project.rounds.start()
    assert project.next("a")

    status = project.rounds.wait()
    assert status[:3] == (1, "done", "") and "Queueing 10 sentences" in status.log
    assert queue.waiting(project.store) >= 10
    assert [point.number for point in project.rounds.history()] == [0, 1]
    assert project.bundle() == project.model_path.read_bytes() != project.bundle(0)
    [found] = ner.load(project.model_path).tag(["Firefox fails with Zorblax today."])
    assert [entity.label for entity in found] == ["APPLICATION", "GADGET"]


def test_a_failed_training_keeps_the_last_model_and_the_queue_going(project):
    before = project.bundle()
    while task := project.labels.lease("a"):
        project.labels.skip("a", task.id)
    run_here(project)
    status = project.rounds.status()
    assert status.state == "failed" and "no sentence is labelled" in status.error
    assert project.bundle() == project.model_path.read_bytes() == before
    assert queue.waiting(project.store) == 10
    with pytest.raises(TroubletagError, match="round 1 made no model"):
        project.bundle(1)


def test_a_killed_round_shows_as_failed_and_is_not_retried_at_once(project, tmp_path, monkeypatch):
    dying = tmp_path / "python"
    dying.write_text("#!/bin/sh\necho Training\nkill -9 $$\n")
    dying.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(dying))
    while task := project.labels.lease("a"):
        project.labels.save("a", task.id, [])
    assert project.rounds.start_if_due()
    status = project.rounds.wait()
    assert (status.state, status.log) == ("failed", "Training\n") and "ended early" in status.error
    assert project.bundle() == project.bundle(0)
    assert not project.rounds.start_if_due()
    assert project.rounds.start() and project.rounds.wait().number == 2


def test_a_worse_model_is_called_so(project):
    rows = project.store.rows("SELECT id, text FROM sentences WHERE held_out")
    for sentence, text in rows:
        project.labels.save("a", sentence, marks(text, "The|My", "VENDOR"))

    def teach(label):
        texts = [f"{word} {thing} is gone." for word in ("The", "My") for thing in ("disk", "fan", "lid")]
        project.import_labels([Example(text, marks(text, "The|My", label)) for text in texts])
        return run_here(project)

    assert "Training on 6 sentences" in teach("VENDOR")  # And on no held-out one.
    assert "worse than" in teach("PLATFORM")
    history = project.rounds.history()
    assert [(point.labels, point.worse) for point in history] == [(0, False), (6, False), (6, True)]
    assert history[1].scores["VENDOR"].recall == 1


def test_labels_from_before_a_class_existed_do_not_teach_against_it(project):
    project.import_labels([Example("My ext4 disk is full.", []), Example("My disk is full.", [])])
    project.import_labels([Example("Use ext4 there.", [Span(4, 8, "FILE_SYSTEM")])])
    log = run_here(project)
    assert "Leaving out 1 " in log and "Training on 2 " in log
