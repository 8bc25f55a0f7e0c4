import re
import sys
from itertools import product

import pytest

import ner
from ner.annotation import queue, retraining
from ner.errors import TroubletagError
from ner.training.examples import Example, Span


def marks(text, pattern, label):
    return [Span(*match.span(), label) for match in re.finditer(pattern, text)]


def begin(project):
    with project.store.writing() as db:
        return db.execute(
            "INSERT INTO rounds (time, last_label, state) SELECT '', max(id), 'running' FROM labels"
        ).lastrowid


def run_here(project):
    """A round without its process."""
    log = []
    retraining.run_round(project, begin(project), log.append)
    return "\n".join(log)


def test_a_low_queue_starts_a_round_while_labelling_goes_on(project):
    texts = [f"Number {number} fails with Zorblax today." for number in range(10)]
    project.import_labels([Example(text, marks(text, "Zorblax", "GADGET")) for text in texts])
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


def test_a_clearly_worse_model_is_held_back(project):
    held_out = project.store.rows("SELECT id, text FROM sentences WHERE held_out")
    project.labels.add_class("gadget")
    for sentence, text in held_out:
        project.labels.save("a", sentence, marks(text, "The|My", "GADGET"))

    def teach(label):
        texts = [
            f"{word} {thing} is {state}."
            for word, thing, state in product(
                ("The", "My"), ("box", "fan", "lid", "key", "bag"), ("gone", "hot", "loud", "new")
            )
        ]
        project.import_labels([Example(text, marks(text, "The|My", label)) for text in texts])
        return run_here(project)

    assert "Training on 40 sentences" in teach("GADGET")  # And on no held-out one.
    assert "round 1 stays in use" in teach("PLATFORM")
    history = project.rounds.history()
    assert [(point.worse, point.held_back) for point in history] == [(False, False)] * 2 + [(True, True)]
    assert history[1].scores["GADGET"].recall == 1
    assert project.model_path.read_bytes() == project.bundle() == project.bundle(1) != project.bundle(2)

    for sentence, _ in held_out[2:]:
        project.labels.skip("a", sentence)
    assert "worse than" in run_here(project)  # But two mistakes may be chance.
    assert project.rounds.in_use() == 3


def test_an_interrupted_round_is_due_again(project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    while task := project.labels.lease("a"):
        project.labels.save("a", task.id, [])
    monkeypatch.setattr(retraining, "adapt", interrupt)
    retraining.main(project.store.folder, begin(project))
    assert project.rounds.status()[1:3] == ("failed", "it was interrupted")
    monkeypatch.setattr(sys, "executable", "true")
    assert project.rounds.start_if_due()


def test_labels_from_before_a_class_existed_do_not_teach_against_it(project):
    project.import_labels([Example("My ext4 disk is full.", []), Example("My disk is full.", [])])
    project.import_labels([Example("Use ext4 there.", [Span(4, 8, "FILE_SYSTEM")])])
    log = run_here(project)
    assert "Leaving out 1 " in log and "Training on 2 " in log
