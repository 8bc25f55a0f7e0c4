"""The examples in the manual's pages on the database and on search, run as they are written."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ner.cli import main

PROJECT = Path(__file__).parents[2]
MANUAL = "".join((PROJECT / "docs" / f"{page}.md").read_text() for page in ("database", "search"))
COMMANDS = re.findall(r"(?m)^    (?:.*\| )?((?:troubletag|spark-submit) .*)", MANUAL)


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", MANUAL)


@pytest.fixture
def run(spark, bucket, postgres, tmp_path, monkeypatch, capsys):
    """Runs a line of the manual, in a folder whose `corpus` is the examples, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    shutil.copy(PROJECT / "examples" / "posts.jsonl", "corpus")
    Path("log").write_text("E: Could not get lock /var/cache/apt/archives/lock. It is held by process 77")

    def printed(line):
        line = line.replace("s3://bucket", bucket).replace("postgresql://me@host/posts", postgres)
        program, *arguments = shlex.split(line, comments=True)
        with Path("log").open() as log, pytest.raises(SystemExit) as ended:
            monkeypatch.setattr(sys, "stdin", log)
            monkeypatch.setattr(
                sys, "argv", arguments if program == "spark-submit" else [program, *arguments]
            )
            runpy.run_path(
                PROJECT / arguments[0], run_name="__main__"
            ) if program == "spark-submit" else main()
        assert ended.value.code == 0, line
        return capsys.readouterr().out

    return printed


def test_every_example_runs_and_finds_something(run, postgres, select, capsys):
    for output in ("out", "s3://bucket/out"):
        run(f"troubletag tag corpus --output {output}")
    forgetting = [line for line in COMMANDS if " forget " in line]
    printed = [run(line) for line in COMMANDS if line not in forgetting]
    assert all("posts in 12 threads" in text or text.startswith("1. ") for text in printed), printed
    assert {"1. Wifi drops", "1. apt says t", "1. Firefox cr"} <= {text[:13] for text in printed}

    for query in blocks("sql"):
        assert sorted(select("posts.db", query)) == sorted(select(postgres, query)) != []
    for program in blocks("python"):
        exec(program)
        assert "Thunderbird cannot send mail" in capsys.readouterr().out

    assert all("Removed 0" not in run(line) for line in forgetting)
    assert select("posts.db", "SELECT * FROM posts") == []
