"""`load`, `search` and `forget`, and the load on Spark."""

import json
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from ner.bundle import Bundle
from ner.cli import app
from ner.database import load
from ner.database.connection import connect
from ner.database.rows import batches
from ner.errors import TroubletagError
from ner.settings import Settings
from ner.spark.loading import loader
from ner.tagger import read_bundle

EXAMPLES = Path(__file__).parents[2] / "examples" / "posts.jsonl"
STAGING = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename LIKE '%staging%'"


def run(*arguments, **options):
    return CliRunner().invoke(app, arguments, catch_exceptions=False, **options)


@pytest.fixture
def db(results, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))  # No Java there.
    question = {
        "id": "1",
        "title": "Firefox\x1b[2J\ncrashes",
        "url": "https://example.org/1",
        "created": "2024-02-29",
    }
    answer = {"id": "2", "parent": "1", "text": "Just clear the cache.", "values": {"fix": "clear the cache"}}
    path = str(tmp_path / "new folder" / "a #1?.db")
    assert "2  posts in 1 threads" in run("load", results.write(0, question, answer), "--db", path).stdout
    return path


def test_a_hit_on_the_screen_and_as_json(db):
    shown = run("search", "firefox", "--db", db, color=True).stdout
    assert "\x1b[2J" not in shown
    assert all(part in shown for part in ("crashes", "clear the cache", "https://example.org/1", "2 posts"))
    hit = json.loads(run("search", "-", "--json", input="cache", env={"TROUBLETAG_DB": db}).stdout)
    assert (hit["id"], hit["thread"], hit["fix"]) == ("2", "1", "clear the cache")


@pytest.mark.parametrize("query", ["", "'", "NOT", "zebra"])
def test_no_hits_are_no_lines(db, query):
    result = run("search", query, "--db", db, "--json")
    assert (result.exit_code, result.stdout) == (0, "")


def test_a_month_or_a_year_stands_for_all_its_days(db):
    assert run("search", "", "--db", db, "--json", "--since", "2024", "--until", "2024-02").stdout
    assert not run("search", "", "--db", db, "--json", "--until", "2024-02-28").stdout
    with pytest.raises(TroubletagError, match="is not a date"):
        run("search", "x", "--db", db, "--since", "03-04-24")


def test_forget_reaches_the_results_that_were_loaded(db, results, select):
    with pytest.raises(TroubletagError, match="--all"):
        run("forget", "--source", "forum", "--db", db)
    assert run("forget", "--source", "forum", "--id", "2", "--db", db).stdout.count("Removed 1 ") == 2
    assert pq.read_table(f"{results.uri}/posts")["id"].to_pylist() == ["1"]
    run("load", results.uri, "--db", db)
    assert select(db, "SELECT posts, has_fix FROM threads") == [(1, False)]


def test_after_an_edit_a_new_bundle_and_a_prune_both_engines_equal_a_fresh_load(
    spark, new_postgres, dump, tmp_path
):
    (corpus := tmp_path / "corpus").mkdir()
    lines = EXAMPLES.read_text().splitlines(keepends=True)
    (corpus / "a.jsonl").write_text("".join(lines[:9]))
    (corpus / "b.jsonl").write_text("".join(lines[7:]))  # Two posts are in both, and a thread spans them.
    out, sqlite, postgres = str(tmp_path / "out"), str(tmp_path / "a.db"), new_postgres()

    def posts_after(*options):
        run("tag", str(corpus), "--output", out, "--db", sqlite, *options)
        run("load", out, "--db", postgres)
        for kept, fresh in ((sqlite, str(tmp_path / f"{uuid4()}.db")), (postgres, new_postgres())):
            load(out, fresh)
            assert dump(kept) == dump(fresh)
        with connect(postgres) as db:
            return {id_: rest for id_, *rest in db.rows("SELECT id, text, model FROM posts")}

    posts_after()
    (corpus / "a.jsonl").write_text("".join(lines[:9]).replace("Ubuntu 22.04", "Debian 12"))
    assert "Debian 12" in posts_after()["1"][0]

    bundle = Bundle.from_bytes(read_bundle(None))
    bundle = replace(bundle, meta={**bundle.meta, "note": "new"})
    (model := tmp_path / "new.bundle").write_bytes(bundle.to_bytes())
    assert {tagged_by for _, tagged_by in posts_after("--model", str(model)).values()} == {bundle.id}

    (corpus / "b.jsonl").unlink()
    assert len(posts_after("--model", str(model), "--prune")) == 9


def test_executors_load_what_one_process_would(spark, results, new_postgres, dump, select):
    for number in range(3):
        results.write(
            number, {"id": "1", "text": f"Firefox {number}"}, {"id": f"own {number}", "parent": "1"}
        )
    with loader(url := new_postgres(), Settings(), "local[2]") as load_folder:
        load_folder(results.uri)
        for number in (0, 1):
            load_folder(results.drop(number))
    load(results.uri, fresh := new_postgres())
    assert dump(url) == dump(fresh)
    assert select(url, STAGING) == []


def test_a_failed_or_repeated_copy_adds_nothing(results, postgres, select):
    with connect(postgres, "write") as killed:
        killed.rows("CREATE TABLE troubletag_staging_old_posts (n integer)")

    def breaking(part):
        yield from batches(part)
        raise MemoryError

    def stage(db, parts):
        with connect(postgres, "write") as executor:
            executor.staging = db.staging
            for part in parts:
                with pytest.raises(MemoryError):
                    executor.stage(part.id, breaking(part))
                executor.stage(part.id, batches(part))
                executor.stage(part.id, batches(part))

    load(results.write(0, {"id": "1", "text": "Dell"}), postgres, stage=stage)
    assert select(postgres, "SELECT count(*) FROM mentions") == [(1,)]
    assert select(postgres, STAGING) == []
