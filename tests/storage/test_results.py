"""A results folder of each format version, which every later release must open, and the manual's queries."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ner
from ner import storage
from ner.errors import TroubletagError
from ner.spark.tagging.job import tag_corpus
from ner.storage import parts
from ner.storage.manifest import FORMAT, Record
from ner.storage.results import Results

# Tagged from s3://example/posts in two runs. By the second, post 3 had left january.jsonl.
FORMAT_1 = Path(__file__).with_name("format-1")
DOCS = Path(__file__).parents[2] / "docs"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_a_run_carries_on_from_format_1(spark, s3, tmp_path):
    output = shutil.copytree(FORMAT_1, tmp_path / "out")
    _, manifest = Results.open(str(output))
    assert (manifest.run, manifest.complete, manifest.totals.posts) == (2, True, 7)

    s3.create_bucket(Bucket="example")
    edited = {"id": "1", "source": "forum.example.org", "text": "Solved by a newer Firefox."}
    storage.write("s3://example/posts/january.jsonl", json.dumps(edited).encode())
    summary = tag_corpus(["s3://example/posts"], str(output))

    before, after = (pd.read_parquet(folder / "posts") for folder in (FORMAT_1, output))
    assert (summary.faults, summary.totals.posts) == ([], 7)
    assert sorted(after["id"]) == sorted(before["id"])
    assert set(after["text"]) - set(before["text"]) == {edited["text"]}
    assert set(after["model"]) == {ner.load().bundle.id}


def test_a_part_of_a_newer_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "FORMAT", FORMAT + 1)
    storage.write(f"{tmp_path}/part", parts.Draft(pa.schema([("id", pa.string())])).finish(Record("", "")))
    with pytest.raises(TroubletagError, match="upgrade troubletag"):
        parts.Part(storage.stat(f"{tmp_path}/part"))


def test_the_manuals_query_gives_each_keys_latest_row(spark):
    query = example("results.md", "sql")
    spark.read.parquet(str(FORMAT_1 / "posts")).createOrReplaceTempView("posts")
    database = duckdb.connect()
    database.sql(f"CREATE VIEW posts AS FROM '{FORMAT_1}/posts/*.parquet'")
    for rows in (
        spark.sql(query).select("id", "input").collect(),
        database.sql(query).select("id", "input").fetchall(),
    ):
        # Post 1 is newer in the earlier file, 2 is undated in both, and 4 is dated only in the earlier.
        latest = sorted((post, Path(file).stem) for post, file in rows)
        assert latest == [("1", "january"), ("2", "march"), ("3", "january"), ("4", "january")]


def test_the_manual_lists_every_column():
    table = (DOCS / "results.md").read_text().partition("## Columns")[2]
    assert all(f"`{name}`" in table for name in pq.read_table(FORMAT_1 / "posts").column_names)


def test_the_manuals_spark_example_runs(spark):
    names = {"spark": spark}
    exec(example("tagging.md", "python"), names)
    assert names["mentions"].first()["text"] == "Firefox"


@settings(max_examples=300)
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_damaged_part_is_refused_in_one_line_or_read(tmp_path_factory, share, flip):
    data = bytearray((FORMAT_1 / "posts" / "part-00000.parquet").read_bytes())
    data[int(share * len(data))] ^= flip
    (path := tmp_path_factory.getbasetemp() / "damaged.parquet").write_bytes(data)
    with suppress(TroubletagError), parts.Part(storage.stat(str(path))) as part:
        assert all(parts.EDITION in rows.column_names for rows in part.tables())
