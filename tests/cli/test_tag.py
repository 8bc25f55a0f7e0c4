"""The command, and its script under spark-submit, each in a process of its own where that matters."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from typer.testing import CliRunner

from ner import storage
from ner.cli import app
from ner.storage.lock import locked

SCRIPT = Path(__file__).parents[2] / "jobs" / "tag.py"
TROUBLETAG = [sys.executable, "-m", "ner", "tag"]
POSTS = 400


@pytest.fixture
def arguments(tmp_path):
    """A corpus of a dozen parts, and the settings that make it so."""
    posts = [{"id": n, "text": f"Firefox {n} crashes on Ubuntu 22.04 with a Dell XPS."} for n in range(POSTS)]
    storage.write(f"{tmp_path}/in/posts.jsonl", "\n".join(map(json.dumps, posts)).encode())
    storage.write(f"{tmp_path}/in/note.txt", b"Thunderbird hangs on Windows 10.")
    storage.write(f"{tmp_path}/settings.toml", b"[tag]\npart_bytes = 2500")
    return [f"{tmp_path}/in", "--settings", f"{tmp_path}/settings.toml"]


def invoke(*arguments):
    return CliRunner().invoke(app, ["tag", *arguments])


def rows(output):
    """Part by part, without `input`."""
    parts = (pq.read_table(pa.BufferReader(storage.read(file))) for file in storage.find(f"{output}/posts"))
    return [part.drop_columns("input").to_pylist() for part in parts]


def test_the_rows_are_the_same_wherever_the_job_runs(spark, bucket, arguments, tmp_path):
    assert invoke(*arguments, "-o", f"{tmp_path}/two").exit_code == 0
    expected = rows(f"{tmp_path}/two")
    assert sum(map(len, expected)) == POSTS + 1

    for file in storage.find(arguments[0]):
        storage.upload(file.uri, f"{bucket}/in/{Path(file.uri).name}")
    assert invoke(f"{bucket.replace('s3:', 's3a:')}/in", *arguments[1:], "-o", f"{bucket}/out").exit_code == 0
    assert rows(f"{bucket}/out") == expected

    spark_home = tmp_path / "spark"  # Workers keep their logs in it, so it is not the installed one.
    spark_home.mkdir()
    for name in ("bin", "jars", "python"):
        (spark_home / name).symlink_to(Path(pyspark.__file__).with_name(name))
    submit = [spark_home / "bin" / "spark-submit", "--master", "local-cluster[2,1,2048]", SCRIPT]
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_HOME": str(spark_home)}
    subprocess.run([*submit, *arguments, "-o", tmp_path / "cluster"], check=True, env=environment)
    assert rows(f"{tmp_path}/cluster") == expected


def test_runs_that_were_interrupted_and_killed_are_finished_by_the_next(spark, arguments, tmp_path):
    arguments += ["-o", f"{tmp_path}/out"]

    def stopped_by(number):
        """The signal goes to the whole process group, as a terminal's does, once a new part is there."""
        before = set(tmp_path.glob("out/posts/*.parquet"))
        command = [*TROUBLETAG, *arguments, "--master", "local[1]"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as driver:
            while driver.poll() is None and set(tmp_path.glob("out/posts/*.parquet")) == before:
                time.sleep(0.005)
            os.killpg(driver.pid, number)
            return driver.stderr.read(), driver.wait()

    said, code = stopped_by(signal.SIGINT)
    assert (code, said.splitlines()[-1], "Traceback" in said) == (130, "troubletag: interrupted", False)
    assert json.loads((tmp_path / "out" / "_runs" / "latest.json").read_text())["status"] == "interrupted"
    stopped_by(signal.SIGKILL)
    assert not json.loads((tmp_path / "out" / "_manifest").read_text())["complete"]

    result = invoke(*arguments)
    assert result.exit_code == 0
    assert re.search(r"Parts skipped +[1-9]", result.stdout)
    ids = [row["id"] for part in rows(f"{tmp_path}/out") for row in part]
    assert len(ids) == len(set(ids)) == POSTS + 1
    assert invoke(*arguments[:-1], f"{tmp_path}/clean").exit_code == 0
    assert rows(f"{tmp_path}/out") == rows(f"{tmp_path}/clean")


def test_the_summary_and_the_exit_code_tell_of_rejects(spark, tmp_path):
    lines = ['{"n": 1, "body": "Firefox hangs."}', '{"n": 1, "body": "Solved."}', "{broken"]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    arguments = [f"{tmp_path}/a.jsonl", "-o", f"{tmp_path}/out", "--text-column", "body", "--id-column", "n"]
    result = invoke(*arguments)
    assert result.exit_code == 3
    for line in [
        "Posts +2",
        "Repeated keys +1  1 with different",
        "APPLICATION +1",
        "Rejects +1  see",
        "Seconds",
    ]:
        assert re.search(line, result.stdout)
    assert "Tagging: 1 of 1" in result.stderr
    assert "1 of 3 records were rejected" in result.stderr
    assert invoke(*arguments, "--max-reject-share", "0.5").exit_code == 0


def test_a_fault_is_one_line_and_exit_code_1(arguments):
    result = subprocess.run(
        [*TROUBLETAG, *arguments, "-o", "hdfs://namenode/out"], capture_output=True, text=True
    )
    message = "troubletag: hdfs://namenode/out: hdfs:// is not supported; use a path or s3://\n"
    assert (result.returncode, result.stderr) == (1, message)


def test_a_night_of_a_schedule(spark, tmp_path):
    for name in "ab":
        storage.write(f"{tmp_path}/in/{name}.txt", b"Firefox hangs.")
    arguments = [f"{tmp_path}/in", "-o", f"{tmp_path}/out", "--db", f"{tmp_path}/db", "--attributes", "off"]
    assert invoke(*arguments).exit_code == 0
    assert rows(f"{tmp_path}/out")[0][0]["attributes"] is None
    storage.delete(f"{tmp_path}/in/b.txt")
    assert re.search(
        r"(?s)b\.txt.*1  a file has gone.*prune +1", invoke(*arguments, "--prune", "--dry-run").stdout
    )
    with locked(f"{tmp_path}/out"):
        assert invoke(*arguments).exit_code == 4
    assert re.search(
        r"(?s)APPLICATION +1  -1 \(-50.0%.*Pruned +1.*Database +1", invoke(*arguments, "--prune").stdout
    )
