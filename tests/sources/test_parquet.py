import io
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ner.errors import TroubletagError


def parquet(**columns):
    pq.write_table(pa.table(columns), stream := io.BytesIO())
    return stream.getvalue()


def test_any_column_types(read):
    data = parquet(
        ID=[1.0, 1e15],
        text=pa.array([b"caf\xc3\xa9", b"\xff"]),
        title=pa.array(["a", None]).dictionary_encode(),
        thread=pa.array([7, None], pa.int16()),
        created=[date(2024, 1, 2), None],
        updated=pa.array([1_704_153_600_000_000_001, None], pa.timestamp("ns", "Asia/Tokyo")),
        tags=[["x"], None],
    )
    first, second = read(data, "posts.parquet", keep=["tags"]).posts
    assert [first[name] for name in ("id", "text", "title", "thread", "tags")] == [
        "1",
        "café",
        "a",
        "7",
        '["x"]',
    ]
    assert first["created"] == first["updated"] == datetime(2024, 1, 2, tzinfo=UTC)
    assert (second["id"], second["text"]) == ("1000000000000000", "\ufffd")


def test_a_missing_column_is_named(read, check):
    with pytest.raises(TroubletagError, match=r"no column 'text' among 'body'.*--text-column"):
        check(parquet(body=["a"]), "posts.parquet")
    assert [reject.kind for reject in read(parquet(body=["a"]), "posts.parquet").rejects] == ["unreadable"]


def test_a_cut_file_is_unreadable(read):
    [reject] = read(parquet(text=["a"])[:-9], "posts.parquet").rejects
    assert reject.kind == "unreadable"
