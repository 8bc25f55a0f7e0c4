"""Runs that die, and tasks that outlive them."""

import errno
import os
from itertools import count

import pytest

from ner import storage
from ner.errors import TroubletagError
from ner.spark.staging import Staging
from ner.spark.tagging import job, part
from ner.storage.results import Results


class Crash(Exception):
    pass


def crash(*_, **__):
    raise Crash


@pytest.fixture
def die_before_tagging(monkeypatch):
    """Start a run and kill it once it has planned. Gives its task function and units, to run at will."""

    def start(corpus, **tag):
        tasks = []
        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(job, "attempt", lambda update: update)
            patch.setattr(job, "run", lambda spark, update, units, **_: crash(tasks.extend([update, units])))
            corpus.run(**tag)
        return tasks

    return start


@pytest.mark.parametrize("written", [[], [0], [2], [0, 1, 2]])
def test_a_rerun_after_a_crash_has_each_post_once(on_disk, die_before_tagging, written):
    on_disk.write("a.jsonl", range(54))
    on_disk.run()
    on_disk.write("a.jsonl", range(53, -1, -1), edit="!")
    update, units = die_before_tagging(on_disk)
    assert len(units) == 3
    for index in written:
        update(units[index])
    assert set(on_disk.ids()) == set(range(54))
    assert not on_disk.manifest()["complete"]

    assert on_disk.run().parts_skipped == len(written)
    assert on_disk.ids() == list(range(54))
    assert all(row["text"].endswith("!") for row in on_disk.rows())


def test_a_post_that_moves_and_then_leaves_around_a_crash_stays_once(corpus, die_before_tagging):
    corpus.write("a.jsonl", range(54))
    corpus.run()
    corpus.write("a.jsonl", range(53, -1, -1), edit="!")
    update, units = die_before_tagging(corpus)
    update(units[0])
    corpus.write("a.jsonl", [99])
    corpus.run()
    assert corpus.ids() == [*range(54), 99]
    assert [corpus.rows()[n]["text"].endswith("!") for n in (0, 53)] == [False, True]


@pytest.mark.parametrize("step", [(job, "take_census"), (Results, "sweep"), (Staging, "clear")])
def test_a_run_is_complete_only_after_its_last_step(on_disk, monkeypatch, step):
    on_disk.write("a.jsonl", range(5))
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(*step, crash)
        on_disk.run()
    assert not on_disk.manifest()["complete"]
    summary = on_disk.run()
    assert (summary.parts_written, summary.totals.posts, on_disk.manifest()["complete"]) == (0, 5, True)


def test_a_dead_runs_straggler_cannot_overwrite_a_later_run(corpus, die_before_tagging):
    corpus.write("a.jsonl", range(5))
    corpus.run()
    update, (unit,) = die_before_tagging(corpus, model=corpus.new_bundle()[0])
    corpus.run()
    parts = corpus.parts()
    with pytest.raises(storage.Conflict):
        update(unit)
    assert corpus.parts() == parts


def test_two_attempts_at_one_task_write_once(corpus, die_before_tagging, monkeypatch):
    corpus.write("a.jsonl", range(5))
    update, (unit,) = die_before_tagging(corpus)
    finish, twins = part.Draft.finish, []

    def finish_after_a_twin(draft, record):
        monkeypatch.setattr(part.Draft, "finish", finish)
        twins.append(update(unit))
        return finish(draft, record)

    monkeypatch.setattr(part.Draft, "finish", finish_after_a_twin)
    assert update(unit).version == twins[0].version == corpus.parts()[0].version
    assert corpus.ids() == list(range(5))


@pytest.mark.parametrize("room", range(8))
def test_a_disk_that_fills_at_any_write_loses_nothing(on_disk, monkeypatch, room):
    on_disk.write("a.jsonl", range(54))
    on_disk.run()
    on_disk.write("a.jsonl", range(53, -1, -1), edit="!")
    writes = count()

    def fsync(_):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(TroubletagError, match=r"cannot write \S+: No space"):
        patch.setattr(os, "fsync", fsync)
        on_disk.run()
    assert set(on_disk.ids()) == set(range(54))
    assert not [file for file in storage.walk(on_disk.output) if file.uri.endswith(".tmp")]
    assert not on_disk.run().faults
    assert on_disk.ids() == list(range(54))
