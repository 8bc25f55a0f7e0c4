import gzip
import json

import pytest
from typer.testing import CliRunner

import ner
from ner import storage
from ner.annotation import simulation
from ner.annotation.accounts import Accounts
from ner.annotation.project import Project
from ner.annotation.store import Options
from ner.cli import app
from ner.errors import TroubletagError
from ner.training.examples import Example, Span, to_json_lines

THINGS = ["screen", "sound", "printer", "cable", "mouse", "menu", "clock", "camera"]


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def labelled(tmp_path):
    examples = [
        Example(f"{name} broke {thing}.", [Span(0, len(name), "gadget")] if name != "Someone" else [])
        for name in ("Zorblax", "Quuxly", "Someone")
        for thing in THINGS
    ]
    (tmp_path / "labelled.jsonl").write_bytes(to_json_lines(examples))
    return tmp_path / "labelled.jsonl"


@pytest.fixture
def project(tmp_path, labelled):
    return Project.create(tmp_path / "project", [str(labelled)], options=Options(batch=2, held_out=0))


def test_accounts(tmp_path):
    run("account", "add", "first", "--project", tmp_path, stdin="correct horse\n")
    run("account", "password", "first", "--project", tmp_path, stdin="battery staple\r\n")
    assert run("account", "list", "--project", tmp_path) == "first\n"
    assert Accounts.at(tmp_path).check("first", "battery staple")
    run("account", "remove", "first", "--project", tmp_path)
    assert run("account", "list", "--project", tmp_path) == ""
    with pytest.raises(TroubletagError, match="holds no accounts"):
        run("account", "list", "--project", tmp_path / "mistyped")


def test_import_retrain_and_export(tmp_path, project, labelled):
    where = "--project", project.store.folder
    assert "new or changed: 24" in run("labels", "import", labelled, *where)
    assert "Training on 24 sentences" in run("labels", "retrain", *where)
    run("labels", "model", "-o", tmp_path / "new.bundle", *where)
    assert ner.load(tmp_path / "new.bundle").tag(["Quuxly broke it."])[0][0].label == "GADGET"
    run("labels", "export", "-o", tmp_path / "out.conll", *where)
    assert "Quuxly\tB-GADGET\nbroke\tO\n" in (tmp_path / "out.conll").read_text()


def test_adapt_shows_misaligned_spans(tmp_path, labelled):
    (tmp_path / "more.jsonl").write_text('{"text": "Two ThinkPads", "label": [[4, 12, "Hardware"]]}')
    output = run("adapt", labelled, tmp_path / "more.jsonl", "-o", tmp_path / "new.bundle")
    assert "1 entities start or end inside a token" in output and "'ThinkPad'" in output
    assert "classes: APPLICATION, GADGET, HARDWARE, PLATFORM, VENDOR" in output
    assert ner.load(tmp_path / "new.bundle").tag(["Quuxly broke it."])[0][0].label == "GADGET"


def test_simulate(tmp_path, labelled):
    output = run(
        "simulate",
        labelled,
        "--test",
        labelled,
        "--seeds=1",
        "--batch=6",
        "--until=14",
        "-o",
        tmp_path / "steps",
    )
    steps = list(map(json.loads, (tmp_path / "steps").read_text().splitlines()))
    assert [(step["sentences"], step["tokens"]) for step in steps] == [(6, 24), (12, 48), (14, 56)] * 8
    assert len({step["f"] for step in steps[::3]}) == 1  # All begin with the same sentences.
    assert steps[-1]["strategy"] == "ours" and steps[-1]["f"] == 1
    assert "Matches random" in output


def test_an_interrupted_simulation_keeps_its_steps(tmp_path, labelled, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(simulation, "_choose", interrupt)
    arguments = ["simulate", labelled, "--test", labelled, "--batch=6", "-o", tmp_path / "steps"]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 130
    assert json.loads((tmp_path / "steps").read_text())["sentences"] == 6


def test_select_across_units(spark, folder, tmp_path):
    texts = ["Thank you very much."] * 300 + ["Hello. 🔥 I switched from Zorblax to Firefox. Bye."] * 2
    lines = "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)).encode()
    storage.write(f"{folder}/in/a.jsonl", lines)
    storage.write(f"{folder}/in/b.jsonl.gz", gzip.compress(lines))
    (tmp_path / "settings.toml").write_text("[tag]\npart_bytes = 8192\n")
    run("select", f"{folder}/in", "-o", f"{folder}/out/chosen", "--settings", tmp_path / "settings.toml")

    assert [file.uri for file in storage.walk(f"{folder}/out")] == [f"{folder}/out/chosen"]
    chosen = list(map(json.loads, storage.read(f"{folder}/out/chosen").splitlines()))
    assert len(chosen) == len({each["text"] for each in chosen}) <= 4
    best = chosen[0]
    assert best["before"] + best["text"] + best["after"] == texts[-1]
    assert "Firefox" in [best["text"][span["start"] : span["end"]] for span in best["guesses"]]


def test_select_into_a_project(spark, tmp_path, project):
    (tmp_path / "more.jsonl").write_text('{"text": "My EXT4 disk is full. Zorblax is slow."}')
    arguments = "select", tmp_path / "more.jsonl", "--project", project.store.folder, "--matching", r"ext\d"
    assert "Queued 1 " in run(*arguments)
    assert "Queued 0 " in run(*arguments)
    assert project.labels.lease("a", besides=[1, 2]).text == "My EXT4 disk is full."
