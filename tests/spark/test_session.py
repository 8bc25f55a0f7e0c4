import venv
from pathlib import Path

import pytest

from ner import storage
from ner.errors import TroubletagError
from ner.spark.session import check_executors, check_java, session, start
from ner.spark.tasks import attempt, run


def test_no_java_gets_one_sentence(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TroubletagError, match="none in the PATH: install Java 17"):
        check_java()


@pytest.mark.parametrize(
    ("spark_version", "banner", "message"),
    [
        ("4.0.1", 'java version "1.8.0_402"', "not run on Java 8"),
        ("3.5.6", 'openjdk version "25" 2025-09-16', "not run on Java 25"),
        ("4.0.1", "Unable to locate a Java Runtime.", "does not run"),
    ],
)
def test_an_unsuitable_java_gets_one_sentence(tmp_path, monkeypatch, spark_version, banner, message):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\necho '{banner}' >&2\n")
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr("pyspark.__version__", spark_version)
    with pytest.raises(TroubletagError, match=f"{message}: install Java 17"):
        check_java()


def test_a_master_that_is_none_is_refused():
    with pytest.raises(TroubletagError, match="master cannot be '4'"):
        start("4")


def test_local_mode_listens_on_loopback_only(spark):
    assert spark.conf.get("spark.driver.bindAddress") == "127.0.0.1"
    assert spark.sparkContext.uiWebUrl is None


def test_packages_that_executors_lack_are_named(spark, tmp_path, monkeypatch):
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.setattr(spark.sparkContext, "pythonExec", str(tmp_path / "bare" / "bin" / "python"))
    with pytest.raises(TroubletagError, match=r"cannot import .*numba.*; install troubletag"):
        check_executors(spark, str(tmp_path / "out"))
    assert storage.walk(str(tmp_path / "out")) == []


def test_a_folder_that_only_the_driver_sees_is_refused(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "write", lambda uri, data: None)  # As if onto the driver's own disk.
    with pytest.raises(TroubletagError, match=f"an executor cannot see {tmp_path};"):
        check_executors(spark, str(tmp_path))


def test_an_executors_fault_reaches_the_user_as_its_one_line(spark):
    with pytest.raises(TroubletagError) as fault, session() as running:
        run(running, storage.read, ["/absent"])
    assert str(fault.value) == "no file at /absent; check its name"


def test_tasks_report_progress_and_can_return_their_faults(spark, tmp_path):
    (tmp_path / "a").write_text("a")
    seen = []
    uris = [str(tmp_path / "absent"), str(tmp_path / "a")]
    fault, data = run(
        spark, attempt(storage.read), uris, step="Reading", progress=lambda *at: seen.append(at)
    )
    assert (type(fault), data) == (TroubletagError, b"a")
    assert (seen[0], seen[-1]) == (("Reading", 0, 2), ("Reading", 2, 2))


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (lambda _: Path("/dev/full").write_text("a"), "disk for temporary files is full"),
        (lambda _: bytes(1 << 60), "ran out of memory"),
    ],
)
def test_a_shortage_on_an_executor_is_one_line(spark, task, message):
    with pytest.raises(TroubletagError, match=f"^[^\n]*{message}[^\n]*$"), session() as running:
        run(running, task, [0])
