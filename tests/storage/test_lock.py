import subprocess
import sys
import time

import pytest

from ner import storage
from ner.errors import TroubletagError
from ner.storage import lock, s3
from ner.storage.lock import Busy, locked


@pytest.fixture(autouse=True)
def quick_leases(monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.05)


def test_a_lock_is_refused_while_it_is_held_and_leaves_nothing(folder):
    for _ in range(2):
        with locked(folder), pytest.raises(Busy, match=r"another run \(process \d+ on"), locked(folder):
            pass
    assert storage.walk(folder) == []


def test_a_killed_runs_lock_frees_itself(folder, monkeypatch):
    monkeypatch.setattr(lock, "DEAD_SECONDS", 0.2)
    holder = f"from ner.storage.lock import locked\nwith locked({folder!r}): print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.kill()
    assert storage.stat(f"{folder}/_lock")
    with locked(folder):
        pass
    assert storage.walk(folder) == []


def test_a_lease_outlives_an_outage(bucket, monkeypatch):
    refused = []

    def down(uri, *_):
        refused.append(uri)
        raise TroubletagError("the store is down")

    with locked(bucket):
        with monkeypatch.context() as patch:
            patch.setattr(s3, "write_if", down)
            while len(refused) < 2:
                time.sleep(0.01)
        with pytest.raises(Busy), locked(bucket):
            pass


def test_a_run_that_was_taken_for_dead_leaves_its_successors_lease_alone(bucket):
    with locked(bucket):
        storage.write(f"{bucket}/_lock", b"the next run")
        time.sleep(0.2)
    assert storage.read(f"{bucket}/_lock") == b"the next run"
