import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from ner.annotation.pool import Sentence, sample_posts
from ner.annotation.project import Project
from ner.annotation.store import Options
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.sources import Reader
from ner.training.examples import Example, Span

FORMAT_1 = Path(__file__).with_name("format-1")


def test_a_project_on_tagged_results(tmp_path):
    results = Path(__file__).parents[1] / "storage" / "format-1"
    project = Project.create(tmp_path, [str(results)])
    task, posts = project.next("a"), pq.read_table(results / "posts").to_pylist()
    assert (task.source, task.before + task.text + task.after) in {(p["source"], p["text"]) for p in posts}
    with pytest.raises(TroubletagError, match="holds a project already"):
        Project.create(tmp_path, [str(results)])


def test_the_pool_is_a_bounded_sample_of_the_whole_corpus(corpus):
    ids = sorted(map(int, sample_posts([corpus], Reader(), sentences=30, seed=0)["id"].to_pylist()))
    assert 25 < len(ids) < 40 and ids[0] < 30 and ids[-1] > 120


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('{"body": "Hello"}', Options(), "text"),
        ("", Options(), "holds no posts"),
        ('{"text": "Hello"}', Options(overlap=2), "overlap cannot be 2"),
        ('{"text": "Hello"}', Options(batch=0), "batch cannot be 0"),
    ],
)
def test_a_refused_start_leaves_no_project(tmp_path, content, options, message):
    (tmp_path / "posts.jsonl").write_text(content)
    with pytest.raises(TroubletagError, match=message):
        Project.create(tmp_path / "project", [str(tmp_path / "posts.jsonl")], options=options)
    assert not Project.exists(tmp_path / "project")


def test_a_bundle_in_the_folder_is_not_overwritten(tmp_path, corpus):
    (tmp_path / "model.bundle").write_text("mine")
    with pytest.raises(TroubletagError, match=r"another model\.bundle"):
        Project.create(tmp_path, [corpus])
    assert (tmp_path / "model.bundle").read_text() == "mine"


def test_import_and_export(project):
    examples = [Example("Dell and ext4", [Span(0, 4, "Vendor"), Span(9, 13, "file system")], "7@0")]
    assert [project.import_labels(examples) for _ in range(2)] == [1, 0]
    assert project.labels.classes()[4:] == ["FILE_SYSTEM"]
    project.labels.save("a", 1, [])

    held_out, imported = map(json.loads, project.export().splitlines())
    assert (held_out["account"], held_out["held_out"], held_out["time"][:2]) == ("a", True, "20")
    assert (imported["id"], imported["entities"][0]) == ("7@0", {"start": 0, "end": 4, "label": "VENDOR"})
    assert project.export("conll", "train") == b"Dell\tB-VENDOR\nand\tO\next4\tB-FILE_SYSTEM\n\n"


def test_held_out_sentences_stay_spread_after_an_import(project):
    project.import_labels([Example(f"Imported {number}", []) for number in range(50)])
    project.enqueue([Sentence("Chosen later")])
    *_, later, last = project.store.rows("SELECT text, held_out FROM sentences ORDER BY place")
    assert later["text"] == "Chosen later" and last["held_out"]


def test_a_refused_import_adds_nothing(project):
    with pytest.raises(TroubletagError, match="limit is 30"):
        project.import_labels([Example(f"a{n}", [Span(0, 1, f"C{n}")]) for n in range(40)])
    assert project.labels.labelled() == [] and len(project.labels.classes()) == 4


def test_format_1_opens_and_a_newer_one_is_refused(tmp_path):
    project = Project(shutil.copytree(FORMAT_1, tmp_path / "project"))
    assert project.accounts.check("first", "correct horse")
    assert b"Zorblax\tB-GADGET" in project.export("conll")
    assert [point.labels for point in project.rounds.history()] == [0, 1]
    assert project.labels.lease("first").text
    assert list(Bundle.from_bytes(project.bundle(1)).sections("crf")) == ["final", "adapted1"]

    with closing(sqlite3.connect(project.store.path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(TroubletagError, match="newer release"):
        Project(project.store.folder)


def test_a_damaged_store(tmp_path):
    (tmp_path / "labels.sqlite").write_text("not a database, but long enough to be looked at " * 10)
    with pytest.raises(TroubletagError, match="cannot use"):
        Project(tmp_path)
