import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from ner.annotation.forgetting import forget, link
from ner.annotation.pool import Sentence, post_of
from ner.annotation.project import Project
from ner.cli import app
from ner.errors import TroubletagError

SECRET = Sentence("My password is swordfish.", "a@b@4", "forum.example", before="Hi! ")


def run_forget(*arguments):
    return CliRunner().invoke(app, ["forget", *map(str, arguments)], catch_exceptions=False).output


def test_a_forgotten_post_leaves_no_bytes_and_does_not_come_back(project):
    namesake = SECRET._replace(text="Another forum has this id too.", source="other.example")
    project.enqueue([namesake, SECRET])
    project.labels.save("a", 17, [])
    project.labels.save("a", 18, [])

    assert forget(project.store, "forum.example", ["a@b"]) == 1
    assert all(b"swordfish" not in file.read_bytes() for file in project.store.folder.iterdir())
    assert [each.example.text for each in project.labels.labelled()] == [namesake.text]

    assert project.enqueue([SECRET, Sentence("A later one.")]) == 1
    with pytest.raises(TroubletagError, match="no sentence 18"):  # As from a page that still shows it.
        project.labels.save("a", 18, [])
    assert project.labels.undo("a").text == namesake.text


def test_the_pool_and_the_held_out_set_forget_too(project):
    [[origin]] = project.store.rows("SELECT origin FROM sentences WHERE id = 1 AND held_out")
    project.labels.save("a", 1, [])
    output = run_forget("--source=forum.example", "--id", post_of(origin), "--project", project.store.folder)
    left = pq.read_table(project.store.pool_path)["id"].to_pylist()
    assert "Removed 1 " in output and len(left) == 149 and post_of(origin) not in left
    assert project.rounds.history()[0].scores == {}

    assert forget(project.store, "forum.example") == 149
    assert project.next("a") is None and project.enqueue([SECRET]) == 0


def test_forgetting_in_results_reaches_their_projects(tmp_path):
    results = shutil.copytree(Path(__file__).parents[1] / "storage" / "format-1", tmp_path / "results")
    project = Project.create(tmp_path / "project", [str(results)])
    link(project.store, [str(results / "posts")])
    arguments = "--source", project.next("a").source, "--all", "--output", results

    assert f"from {project.store.folder}" in run_forget(*arguments)
    assert arguments[1] not in pq.read_table(project.store.pool_path)["source"].to_pylist()
    assert not project.store.rows("SELECT * FROM sentences WHERE source = ?", arguments[1])

    project.store.folder.rename(tmp_path / "moved")
    assert "if it moved, give it as --project" in run_forget(*arguments)
