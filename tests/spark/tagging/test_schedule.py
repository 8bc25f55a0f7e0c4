"""Nightly runs: pruning, dry runs, forgetting, and what each run leaves behind."""

import json

import pyarrow as pa
import pytest

from ner import storage
from ner.database.connection import connect
from ner.errors import TroubletagError
from ner.sources import Reader
from ner.spark.staging import Staging
from ner.storage import forget
from ner.storage.forget import forget_posts
from ner.storage.lock import Busy, locked

SOURCE = "in"  # The folder's name.


def crash(*_):
    raise ZeroDivisionError


def latest_run(corpus):
    return json.loads(storage.read(f"{corpus.output}/_runs/latest.json"))


@pytest.mark.parametrize("corpus", ["on_disk", "on_spark"], indirect=True)
def test_pruning_drops_the_posts_of_gone_files_and_those_that_left_a_file(corpus):
    corpus.write("a.jsonl", range(40))
    corpus.write("b.jsonl", range(40, 44))
    corpus.write("c.jsonl", range(44, 48))
    corpus.run()
    corpus.write("a.jsonl", range(39, 9, -1))
    corpus.remove("b.jsonl")
    summary = corpus.run(prune=True)
    assert corpus.ids() == [*range(10, 40), *range(44, 48)]
    assert (summary.pruned, summary.moved.posts, summary.totals.posts) == (14, -14, 34)
    assert f"{corpus.input}/b.jsonl" not in corpus.manifest()["files"]
    assert corpus.run(prune=True).parts_written == 0

    corpus.write("b.jsonl", range(40, 44))
    corpus.run()
    assert corpus.ids() == list(range(10, 48))


def test_a_run_with_a_failed_part_prunes_nothing(on_disk):
    on_disk.write("a.jsonl", range(4))
    on_disk.run()
    on_disk.remove("a.jsonl")
    on_disk.write("b.jsonl", [9], extra=b"{broken\n")
    summary = on_disk.run(prune=True)
    assert (len(summary.faults), summary.pruned, on_disk.ids()) == (1, 0, [0, 1, 2, 3, 9])
    assert latest_run(on_disk)["status"] == "incomplete"


def test_a_dry_run_says_what_the_run_then_does(on_disk):
    for number, name in enumerate("abc"):
        on_disk.write(f"{name}.jsonl", range(15 * number, 15 * number + 15))
    assert (on_disk.preview().parts_due, storage.walk(on_disk.output)) == ({"new files": 3}, [])
    on_disk.run()
    assert on_disk.preview(model=on_disk.new_bundle()[0]).parts_due == {
        "another bundle or other tagging settings": 3
    }
    assert on_disk.preview(attributes="off").parts_skipped == 0
    assert on_disk.preview({"source": "x"}).parts_due == {"other reading options, or a file is back": 3}

    on_disk.remove("a.jsonl")
    on_disk.write("b.jsonl", range(15, 30), edit="!")
    on_disk.write("d.jsonl", [99])
    before, preview = storage.walk(on_disk.output), on_disk.preview(prune=True)
    assert storage.walk(on_disk.output) == before
    assert preview[:3] == tuple([f"{on_disk.input}/{name}.jsonl"] for name in "dba")
    assert preview.parts_due == {"new files": 1, "a file has changed": 1, "a file has gone": 1}
    assert (preview.parts_skipped, preview.pruned) == (1, 15)

    summary = on_disk.run()
    assert (summary.parts_written, summary.parts_skipped) == (3, 1)
    assert (on_disk.preview().parts_due, on_disk.preview(prune=True).pruned) == ({}, 15)
    assert on_disk.run(prune=True).pruned == 15


def test_each_run_leaves_a_summary_with_the_counts_that_moved(on_disk):
    on_disk.write("a.jsonl", [0])
    first = on_disk.run()
    assert (latest_run(on_disk)["status"], latest_run(on_disk)["moved"]) == ("complete", None)
    on_disk.write("b.jsonl", [3, 6])
    on_disk.run()
    doubled = {label: 2 * count for label, count in first.totals.entities.items()}
    assert latest_run(on_disk)["moved"] == {"posts": 2, "repeated": 0, "differing": 0, "entities": doubled}

    with pytest.raises(TroubletagError):
        on_disk.run(db="mysql://jo:secret@127.0.0.1/posts")
    assert latest_run(on_disk)["status"] == "failed"
    assert "postgresql://" in latest_run(on_disk)["error"]
    assert "secret" not in str(latest_run(on_disk))
    assert len(storage.walk(f"{on_disk.output}/_runs")) == 4


def test_the_database_follows_an_edit_a_prune_and_a_new_bundle(on_disk):
    def posts():
        with connect(db) as connection:
            return connection.rows("SELECT id, text, model FROM posts ORDER BY id")

    db = f"{on_disk.folder}/posts.db"
    on_disk.write("a.jsonl", range(5))
    assert on_disk.run(db=db).loaded.posts == 5
    on_disk.write("a.jsonl", range(3), edit=" Solved.")
    on_disk.run(db=db, prune=True, model=on_disk.new_bundle()[0])
    assert posts() == [(row["id"], row["text"], row["model"]) for row in on_disk.rows()]
    assert latest_run(on_disk)["loaded"]["posts"] == 3


def test_a_run_and_a_forget_are_refused_while_another_lives(on_disk):
    on_disk.write("a.jsonl", [0])
    on_disk.run()
    with locked(on_disk.output):
        before = storage.walk(on_disk.output)
        with pytest.raises(Busy):
            on_disk.run()
        with pytest.raises(Busy):
            forget_posts(on_disk.output, SOURCE)
        assert storage.walk(on_disk.output) == before


def test_forgotten_posts_leave_and_do_not_come_back(corpus):
    corpus.write("a.jsonl", range(40))
    corpus.run()
    parts, digests = corpus.parts(), storage.walk(f"{corpus.output}/_digests")
    storage.write(f"{corpus.output}/_staging/left-by-a-dead-run", b"")
    assert forget_posts(corpus.output, SOURCE, ["1", "2", "50"]) == 2
    assert forget_posts(corpus.output, "elsewhere", ["3"]) == 0
    assert corpus.ids() == [0, *range(3, 40)]
    assert (corpus.parts()[1:], storage.walk(f"{corpus.output}/_digests")) == (parts[1:], digests[1:])
    assert (storage.walk(f"{corpus.output}/_staging"), corpus.manifest()["complete"]) == ([], True)
    summary = corpus.run()
    assert (summary.parts_written, summary.moved.posts) == (0, -2)

    corpus.write("a.jsonl", range(40), edit="!")
    corpus.write("b.jsonl", [1, 50, 51])
    corpus.run()
    assert corpus.ids() == [0, *range(3, 40), 51]


def test_a_forgotten_source_is_never_staged_and_fails_no_part(on_disk, monkeypatch):
    on_disk.write("a.jsonl", [0], extra=b'{"id": "1", "source": "other", "text": "Stays."}\n')
    on_disk.run()
    assert forget_posts(on_disk.output, SOURCE) == 1
    on_disk.write("b.jsonl.gz", range(2, 200), extra=b"{broken\n")
    monkeypatch.setattr(Staging, "clear", lambda _: None)
    summary = on_disk.run()
    assert (summary.faults, summary.rejects, on_disk.ids()) == ([], 1, [1])
    chunks = [file for file in storage.walk(f"{on_disk.output}/_staging") if not file.uri.endswith("count")]
    staged = pa.concat_tables(pa.ipc.open_stream(storage.read(chunk)).read_all() for chunk in chunks)
    assert [name for name in Reader().schema.names if staged[name].null_count < 198] == ["id", "source"]


def test_a_forget_that_was_cut_short_is_finished_by_the_next_run(on_disk, monkeypatch):
    on_disk.write("a.jsonl", range(3))
    on_disk.run()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(forget, "_purge", crash)
        forget_posts(on_disk.output, SOURCE, ["1"])
    assert (on_disk.run().totals.posts, on_disk.ids()) == (2, [0, 2])


def test_forgetting_needs_results(tmp_path):
    with pytest.raises(TroubletagError, match="no results at"):
        forget_posts(str(tmp_path), SOURCE)
