import gzip
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ner import storage
from ner.cli import app
from ner.errors import TroubletagError

EXTRACT = [sys.executable, "-m", "ner", "extract"]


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


@pytest.fixture
def command(tmp_path):
    """Prints more than a pipe holds."""
    (path := tmp_path / "a.jsonl").write_text('{"text": "a"}\n' * 5000)
    return [*EXTRACT, path]


def test_a_closed_pipe_ends_quietly(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["text"] == "a"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_ctrl_c_is_one_line(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"troubletag: interrupted\n", 130)


def test_a_full_disk_is_one_line(command):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.stderr, result.returncode) == ("troubletag: [Errno 28] No space left on device\n", 1)


def test_input_past_each_limit_is_one_line_under_a_memory_cap(tmp_path):
    def around(head, tail, megabytes=70):
        return gzip.compress(head) + gzip.compress(b"word " * 200_000) * megabytes + gzip.compress(tail)

    mail = b"From a Mon Jan  1 10:00:00 2024\nFrom: a\nSubject: s\n\n"
    nested = b"text"
    for _ in range(5):
        nested = gzip.compress(nested)
    files = {
        "a.jsonl.gz": (around(b'{"text": "', b'"}\n{"text": "kept"}'), "64 MiB"),
        "a.json.gz": (around(b'[{"text": "kept"}, {"text": "', b'"}]'), "64 MiB"),
        "a.csv.gz": (around(b'text\nkept\n"', b'"\n'), "64 MiB"),
        "a.mbox.gz": (around(mail, b"\n\n" + mail + b"kept\n"), "64 MiB"),
        "Posts.xml.gz": (
            around(
                b'<posts>\n<row Id="1" Body="', b'" />\n<row Id="2" PostTypeId="1" Body="kept" />\n</posts>'
            ),
            "64 MiB",
        ),
        "a.txt.gz": (around(b"", b""), "64 MiB"),
        "a.html.gz": (around(b"<html><p>", b""), "16 MiB"),
        "bomb.jsonl.gz": (around(b'{"text": "kept"}\n', b"", 400), "500 times"),
        "deep.jsonl": (b'{"text": ' + b"[" * 10**6 + b'\n{"text": "kept"}', "200 levels"),
        "deep.html": (b"<div>" * 10**5, "2048 levels"),
        "deep.txt.gz": (nested, "4 levels"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    result = subprocess.run(
        [*EXTRACT, tmp_path],
        capture_output=True,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},  # Each thread's stack counts.
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)),
    )
    for line, name in zip(result.stderr.splitlines()[:-1], sorted(files), strict=True):
        assert line.startswith(str(tmp_path / name)) and files[name][1] in line
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == ["kept"] * 7
