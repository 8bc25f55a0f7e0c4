"""A full disk, a read-only database and Ctrl-C each end in one line, and lose nothing."""

import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from ner.cli import main
from ner.database import DatabaseFault, load
from ner.database.connection import Connection, connect

ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"


@pytest.fixture
def commands(results):
    """Fills a database, and gives commands that each have work to do on it."""

    def prepare(url):
        chance = random.Random(1)
        filler = [{"id": f"n{n}", "text": chance.randbytes(400).hex(" ", 4)} for n in range(300)]
        load(results.write(0, {"id": "1", "text": "old printer"}), url)
        results.write(1, *filler)
        return {
            "load": ["load", results.uri, "--db", url],
            "forget": ["forget", "--source", "forum", "--id", "1", "--db", url],
            "search": ["search", "printer", "--json", "--db", url],
        }

    return prepare


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command, and gives the one line in which it failed, or None."""

    def fault_of(arguments):
        monkeypatch.setattr(sys, "argv", ["troubletag", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        code, lines = ended.value.code, capsys.readouterr().err.splitlines()
        line = code if isinstance(code, str) else lines[-1] if code else None
        assert line is None or (line.startswith("troubletag: ") and "\n" not in line)
        return line

    return fault_of


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_under_sqlite(commands, run, dump, select, tmp_path):
    command = commands(url := str(tmp_path / "a.db"))
    before = dump(url)
    with files_of_at_most(Path(url).stat().st_size):
        assert "room there" in run(command["load"])
    assert dump(url) == before
    assert run(command["load"]) is None

    with files_of_at_most(200_000):  # Room to remove the post, but not to rewrite the file.
        assert "then run again" in run(command["forget"])
    assert run(command["forget"]) is None
    assert select(url, "SELECT count(*) FROM posts") == [(300,)]
    assert b"old printer" not in Path(url).read_bytes()


def test_a_full_disk_under_postgres(commands, run, dump, postgres):
    command = commands(postgres)
    before = dump(postgres)
    with connect(postgres, "write") as db:
        db.rows("""CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
            CREATE TRIGGER no_room BEFORE INSERT ON threads EXECUTE FUNCTION no_room()""")
    for name in ("load", "forget"):
        assert "make room" in run(command[name])
        assert dump(postgres) == before


def test_a_read_only_postgres_is_searched_but_not_changed(commands, run, dump, postgres):
    command = {
        name: [*arguments[:-1], postgres + "%20-cdefault_transaction_read_only%3Don"]
        for name, arguments in commands(postgres).items()
    }
    before = dump(postgres)
    assert run(command["search"]) is None
    for name in ("load", "forget"):
        assert "may write" in run(command[name])
    assert dump(postgres) == before


@pytest.mark.parametrize("locked", ["a.db", "."])
def test_a_read_only_file_or_folder_is_searched_but_not_changed(commands, run, tmp_path, monkeypatch, locked):
    command = commands(str(path := tmp_path / "a.db"))
    before, access = path.read_bytes(), os.access
    # No file's mode holds root back, and tests may run as root.
    monkeypatch.setattr(os, "access", lambda name, mode: name != tmp_path / locked and access(name, mode))
    assert run(command["search"]) is None
    for name in ("load", "forget"):
        assert "read-only" in run(command[name])
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (before, [path])

    with pytest.raises(DatabaseFault, match="changed while it was read"), connect(str(path)):
        writer = sqlite3.connect(path, isolation_level=None)
        writer.execute("CREATE TABLE added (n)")
        writer.close()


@pytest.mark.parametrize("name", ["load", "forget", "search"])
def test_ctrl_c_breaks_off_a_long_statement(commands, run, dump, url, monkeypatch, name):
    command, script = commands(url)[name], Connection.script
    before = dump(url)

    def stall(db, *_):
        threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
        db.rows(ENDLESS if db.engine == "sqlite" else "SELECT pg_sleep(60)")

    def stall_at_the_end(db, *steps, **numbers):
        script(db, *steps, **numbers)
        if "threads" in steps:
            stall(db)

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "script", stall_at_the_end)
        patch.setattr("ner.database.database.rank", stall)
        assert run(command) == "troubletag: interrupted"
    assert dump(url) == before
    assert run(command) is None


def test_hits_that_cannot_be_written_out(commands, tmp_path):
    listing = ["search", "", "--source", "forum", *commands(str(tmp_path / "a.db"))["search"][-2:]]
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run([sys.executable, "-m", "ner", *listing], stdout=full, stderr=subprocess.PIPE)
    assert ended.stderr.decode().splitlines() == ["troubletag: [Errno 28] No space left on device"]
