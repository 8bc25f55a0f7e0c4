"""Random histories of edits, with a crash before any one write."""

import gzip
import json
from collections import defaultdict
from contextlib import suppress
from itertools import count

import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ner.settings import Settings
from ner.sources import limits
from ner.spark.tagging import job
from ner.storage import disk

NAMES = ["a.jsonl", "b.jsonl", "c.jsonl.gz"]
SETTINGS = Settings.load(tag={"part_bytes": 1024})


class Crash(Exception):
    pass


def run(folder, crash_at=None):
    writes = count()

    def mortal(write):
        def write_or_crash(*arguments):
            if next(writes) == crash_at:
                raise Crash
            return write(*arguments)

        return write_or_crash

    with pytest.MonkeyPatch.context() as patch, suppress(Crash):
        patch.setattr(limits, "CHUNK_BYTES", 500)
        for name in ("write", "write_if", "upload", "delete"):
            patch.setattr(disk, name, mortal(getattr(disk, name)))
        assert not job.tag_corpus([f"{folder}/in"], f"{folder}/out", SETTINGS).faults


def write(path, ids, night):
    padding = "".join(f" {hash((n, night)):x}" for n in range(8))  # So that a gzip, too, grows big.
    lines = "".join(
        json.dumps({"id": n, "text": f"{night} {hash((n,)):x}{padding}"}) + "\n" for n in ids
    ).encode()
    path.write_bytes(gzip.compress(lines) if path.suffix == ".gz" else lines)


def stored(folder):
    """For each file and id, the nights on which its rows were written."""
    nights = defaultdict(list)
    for part in folder.glob("out/posts/*.parquet"):
        for row in pq.read_table(part, columns=["input", "id", "text"]).to_pylist():
            nights[row["input"].rpartition("/")[2], int(row["id"])].append(int(row["text"].split()[0]))
    return nights


some_ids = st.tuples(st.permutations(range(24)), st.integers(0, 24)).map(lambda drawn: drawn[0][: drawn[1]])
edits = st.dictionaries(st.sampled_from(NAMES), some_ids | some_ids | st.none(), min_size=1)


@pytest.mark.usefixtures("list_for_spark")
@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(edits, st.none() | st.integers(0, 16)), min_size=3, max_size=5))
def test_no_post_is_lost_or_doubled(tmp_path_factory, history):
    folder = tmp_path_factory.mktemp("history")
    (folder / "in").mkdir()
    write(folder / "in" / "always.jsonl", [], 0)
    present, newest = {}, {}
    for night, (changes, crash_at) in enumerate([*history, ({}, None)]):
        for name, ids in changes.items():
            present[name] = {(name, n): night for n in ids or ()}
            if ids is None:
                (folder / "in" / name).unlink(missing_ok=True)
            else:
                write(folder / "in" / name, ids, night)
        run(folder, crash_at)

        rows = stored(folder)
        assert all(max(rows[key], default=-1) >= seen for key, seen in newest.items())
        if crash_at is None:
            expected = newest | {key: since for posts in present.values() for key, since in posts.items()}
            assert rows == {key: [since] for key, since in expected.items()}
        newest = {key: max(nights) for key, nights in rows.items()}
