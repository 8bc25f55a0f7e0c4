import gzip
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from ner import storage
from ner.cli import app
from ner.errors import TroubletagError


def extract(*arguments):
    result = CliRunner().invoke(app, ["extract", *map(str, arguments)], catch_exceptions=False)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_a_mixed_folder(folder):
    files = {
        "a.jsonl": b'{"text": "one"}\n{oops\n',
        "b.csv.gz": gzip.compress(b"Text\ntwo"),
        "c.png": b"\x89PNG",
    }
    for name, data in files.items():
        storage.write(f"{folder}/site/{name}", data)
    result, posts = extract(f"{folder}/site", f"{folder}/site/a.*")
    assert [(post["text"], post["source"]) for post in posts] == [("one", "site"), ("two", "site")]
    assert posts[0]["input"] == f"{folder}/site/a.jsonl"
    broken, skipped, summary = result.stderr.splitlines()
    assert "a.jsonl: byte 16: not valid JSON" in broken
    assert "c.png: file: not in a known format" in skipped
    assert (summary, result.exit_code) == ("posts: 2, rejected: 1, skipped: 1", 0)


def test_the_flags_reach_the_reader(tmp_path):
    (path := tmp_path / "export").write_text("Nr;Body;Opened;Queue\n7;jo@example.org;01/02/2024;wifi\n")
    flags = "--format csv --id-column nr --text-column body --column created=opened --date-order dmy"
    _, [post] = extract(path, *flags.split(), "--keep", "Queue", "--source", "desk", "--no-mask")
    expected = {"id": "7", "source": "desk", "text": "jo@example.org", "created": "2024-02-01T00:00:00+00:00"}
    assert post.items() >= (expected | {"Queue": "wifi"}).items()


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("a.png", [], "no known format"),
        ("a.csv", [], "no column 'text'"),
        ("a.csv", ["--format", "xls"], "'xls'"),
    ],
)
def test_a_misfit_is_one_line_before_any_output(tmp_path, name, flags, message):
    (tmp_path / name).write_text("body\na\n")
    with pytest.raises(TroubletagError, match=message):
        extract(tmp_path / name, *flags)


def test_a_cut_file_fails_the_command(tmp_path):
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "a"}\n' * 9)[:-4])
    result, posts = extract(path)
    assert (len(posts), result.exit_code) == (9, 1)


def test_a_closed_pipe_ends_quietly(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "a"}\n' * 5000)
    command = [sys.executable, "-m", "ner", "extract", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["text"] == "a"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
