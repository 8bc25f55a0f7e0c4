import errno
import gzip
import io
import json
import pickle
from itertools import islice
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.errors import TroubletagError
from ner.sources import Reader, ReadOptions, limits

VALUES = st.sampled_from(
    [None, "", "a", "é\n🔥", 7, 1.5, "jo@example.org", "2024-01-02", "01/02/2024", "x" * 300]
)
RECORDS = st.lists(
    st.dictionaries(st.sampled_from(["text", "Text", "id", "created", "url"]), VALUES), max_size=8
)


def as_lines(records):
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records).encode()


def as_parquet(records):
    texts = pa.array([str(record) for record in records], pa.string())
    pq.write_table(pa.table({"text": texts}), stream := io.BytesIO(), row_group_size=3)
    return stream.getvalue()


WRITERS = {
    "a.jsonl": as_lines,
    "utf16.jsonl": lambda records: as_lines(records).decode().encode("utf-16"),
    "gzipped.jsonl": lambda records: gzip.compress(as_lines(records)),
    "a.json": lambda records: json.dumps(records).encode(),
    "a.parquet": as_parquet,
    "a.csv": lambda records: "".join(["text\n", *(f'"{record}"\n' for record in records)]).encode(),
    "Posts.xml": lambda records: "".join(
        ["<!-- <row /> --><posts>", *(f'<row Id="1" Body="{record}"/>\n' for record in records), "</posts>"]
    ).encode(),
    "a.mbox": lambda records: "".join(
        f"From a Mon Jan  1 10:00:00 2024\nSubject: a\n\nFrom {record}\n\n" for record in records
    ).encode(),
}


@given(st.sampled_from(list(WRITERS)), RECORDS, st.lists(st.floats(0, 1), max_size=4), st.integers(1, 400))
def test_cuts_and_chunk_sizes_change_nothing(read, name, records, shares, chunk_bytes):
    data = WRITERS[name](records)
    whole = read(data, name)
    with patch.object(limits, "CHUNK_BYTES", chunk_bytes):
        cut = read(data, name, cuts=sorted(int(share * len(data)) for share in shares))
    assert len(whole.posts) + len(whole.rejects) == len(records)
    assert cut.posts == whole.posts
    assert sorted(cut.rejects, key=str) == sorted(whole.rejects, key=str)


@pytest.mark.parametrize("name", ["a.jsonl", "Posts.xml", "a.mbox"])
def test_a_cut_at_every_byte(read, name):
    data = WRITERS[name]([{"text": "a"}, {"text": "b"}])
    assert read(data, name, cuts=range(1, len(data) + 1)) == read(data, name)


@pytest.mark.parametrize("name", ["a.jsonl", "Posts.xml", "a.mbox"])
@pytest.mark.parametrize("cuts", [[], [100], [150_000, 250_000]])
def test_a_record_over_the_limit_costs_only_itself(read, monkeypatch, name, cuts):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 1000)
    data = WRITERS[name]([{"text": "a"}, {"text": "x" * 300_000}, {"text": "b"}])
    result = read(data, name, cuts=cuts)
    assert len(result.posts) == 2
    assert [reject.reason for reject in result.rejects] == [limits.TOO_LARGE]


@given(st.sampled_from(list(WRITERS)), st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4))
def test_damage_never_raises(read, name, share, lost, junk):
    data = WRITERS[name]([{"text": "a", "created": "2024-01-02"}] * 4)
    at = int(share * len(data))
    result = read(data[:at] + junk + data[at + lost :], name)
    assert result.posts or result.rejects


def test_tasks_share_a_file_by_stripes(monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_BYTES", 200)
    data = gzip.compress(WRITERS["a.mbox"](range(50)))
    reader = pickle.loads(pickle.dumps(Reader()))
    stripes = [
        [
            text
            for chunk in islice(reader.chunks(io.BytesIO(data), "/a.mbox.gz"), task, None, 3)
            for text in chunk().posts["text"].to_pylist()
        ]
        for task in range(3)
    ]
    assert all(stripes)
    assert sorted(text for stripe in stripes for text in stripe) == sorted(f"From {n}" for n in range(50))


def test_what_can_be_split():
    contents = {name: io.BytesIO(write([{"text": "a"}])) for name, write in WRITERS.items()}
    splittable = [name for name, stream in contents.items() if Reader().can_split(name, stream)]
    assert splittable == ["a.jsonl", "a.parquet", "Posts.xml", "a.mbox"]
    assert Reader().can_split("s3://bucket/a.jsonl")
    assert not Reader().can_split("s3://bucket/a.jsonl.gz")


@pytest.mark.parametrize("name", ["gzipped.jsonl", "a.parquet"])
def test_a_failing_disk_is_not_a_reject(name):
    class Failing(io.BytesIO):
        reads = 0

        def read(self, size=-1):
            self.reads += 1
            if self.reads > 1:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    with pytest.raises(OSError, match="Input/output"):
        list(Reader().read(Failing(WRITERS[name]([{"text": "a"}])), name))


def test_check_names_a_missing_column(check):
    assert check('{"text": "a"}')
    with pytest.raises(TroubletagError, match=r"posts\.jsonl: no column 'text' among 'body', 'id'"):
        check('{"id": 1, "body": "a"}')
    with pytest.raises(TroubletagError, match=r"no column 'nr'.*--id-column"):
        check('{"text": "a"}', id_column="nr")


@pytest.mark.parametrize(
    ("name", "data"), [("logo.png", b"\x89PNG\r\n"), ("a.js", b"x='<html>'"), ("a", b"")]
)
def test_an_unknown_file_is_counted(read, check, name, data):
    assert not check(data, name)
    assert [reject.kind for reject in read(data, name).rejects] == ["skipped"]


def test_the_fingerprint_follows_the_options():
    prints = [
        Reader(ReadOptions(**options)).fingerprint for options in ({}, {}, {"mask": False}, {"source": "a"})
    ]
    assert prints[0] == prints[1]
    assert len(set(prints)) == 3


@pytest.mark.shared_data
def test_the_corpus(shared_data):
    count = 0
    for path in (shared_data / "corpus").iterdir():
        with path.open("rb") as stream:
            count += sum(len(batch.posts) for batch in Reader().read(stream, str(path)))
    assert count == 262_114
