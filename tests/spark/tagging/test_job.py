"""A first run: what it writes, and what it refuses."""

import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ner
from ner import storage
from ner.errors import TroubletagError
from ner.settings import Settings
from ner.spark.tagging.job import tag_corpus

COLUMNS = [
    *("id", "source", "thread", "parent", "accepted_id", "role", "url", "title", "created", "updated"),
    *("text", "entities", "title_entities", "attributes", "input", "model"),
]


@pytest.mark.parametrize("corpus", ["on_disk", "on_spark"], indirect=True)
def test_each_post_comes_out_once_with_the_librarys_entities(corpus):
    corpus.write("big.jsonl", range(50))
    corpus.write("small a+b.jsonl", range(50, 55))
    corpus.write("small.jsonl.gz", range(55, 60))
    summary = corpus.run()

    rows, tagger = corpus.rows(), ner.load()
    assert corpus.ids() == list(range(60))
    assert list(rows[0]) == COLUMNS
    for column, entities in [("text", "entities"), ("title", "title_entities")]:
        expected = tagger.tag_arrow(pa.array(row[column] for row in rows))
        assert [row[entities] for row in rows] == expected.to_pylist()
    assert (rows[50]["input"], rows[50]["model"]) == (f"{corpus.input}/small a+b.jsonl", tagger.bundle.id)
    assert summary.totals.entities == Counter(each["label"] for row in rows for each in row["entities"]) != {}
    assert (summary.totals.posts, summary.parts_written) == (60, len(corpus.parts()))
    assert len(corpus.parts()) > 2
    assert corpus.manifest()["complete"]


def test_parquet_is_cut_into_ranges_and_its_columns_can_be_named(on_disk, tmp_path):
    posts = pa.table({"n": range(300), "body": ["Firefox hangs."] * 300, "team": ["desk"] * 300})
    (tmp_path / "in").mkdir()
    pq.write_table(posts, tmp_path / "in" / "posts.parquet")
    summary = on_disk.run({"text_column": "body", "id_column": "n", "keep": ["team"]})
    assert summary.parts_written > 1
    assert on_disk.ids() == list(range(300))
    assert list(on_disk.rows()[0].items())[-1] == ("team", "desk")


def test_repeated_keys_are_kept_and_counted(corpus, monkeypatch):
    monkeypatch.setattr("ner.spark.tagging.census.BUCKET_BYTES", 15_000)
    corpus.write("a.jsonl", range(40))
    corpus.write("b.jsonl", [1, 1, 2, 3])
    corpus.write("c.jsonl", [3, 39], edit=" Solved.")
    totals = corpus.run().totals
    assert (totals.posts, totals.repeated, totals.differing) == (46, 4, 2)
    assert sum(totals.entities.values()) == sum(len(row["entities"]) for row in corpus.rows())


def test_a_broken_record_is_a_reject_until_it_is_mended(corpus):
    corpus.write("a.jsonl", range(12), extra=b'{"id": "12", "text": "ask jo@example.org\n')
    summary = corpus.run()
    (reject,) = corpus.rejects()
    assert (summary.rejects, summary.faults, corpus.ids()) == (1, [], list(range(12)))
    assert reject["input"] == f"{corpus.input}/a.jsonl"
    assert reject["position"] and reject["reason"]
    assert "jo@" not in json.dumps(reject)
    assert corpus.run().rejects == 1

    corpus.write("a.jsonl", range(13))
    assert (corpus.run().rejects, corpus.rejects()) == (0, [])


def test_too_many_rejects_fail_every_run_until_the_limit_is_raised(on_disk):
    on_disk.write("a.jsonl", range(3), extra=b"{broken\n")
    for _ in range(2):
        assert on_disk.run().faults == ["part 0: 1 of 4 records were rejected (limit: 0.1)"]
        assert (on_disk.manifest()["complete"], on_disk.ids()) == (False, [0, 1, 2])
    summary = on_disk.run(max_reject_share=0.5)
    assert (summary.faults, summary.parts_written, on_disk.manifest()["complete"]) == ([], 0, True)


def test_a_file_of_no_known_format_is_counted_and_fails_nothing(on_disk):
    on_disk.write("a.jsonl", range(2))
    storage.write(f"{on_disk.input}/logo.png", b"\x89PNG\r\n\x1a\n\0\0\0")
    summary = on_disk.run()
    assert (summary.without_posts, summary.rejects, summary.faults) == (1, 0, [])


def test_awkward_text_is_stored_with_offsets_that_hold(on_disk):
    texts = ["a\0b Firefox", "\ud83d Firefox", "hi\r\nİ Firefox", "x" * 1_000_000 + " Firefox"]
    posts = "".join(json.dumps({"id": n, "text": f"{text} crashes."}) + "\n" for n, text in enumerate(texts))
    storage.write(f"{on_disk.input}/a.jsonl", posts.encode())
    on_disk.run(part_bytes=1 << 24)
    assert on_disk.ids() == [0, 1, 2, 3]
    found = [
        (row["text"][each["start"] : each["end"]], each["text"])
        for row in on_disk.rows()
        for each in row["entities"]
    ]
    assert found
    assert all(cut == text for cut, text in found)


def test_output_inside_the_input_is_not_read(spark, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.jsonl").write_text('{"id": 1, "text": "Firefox hangs."}\n')
    (tmp_path / "link").symlink_to(tmp_path / "in")
    for _ in range(2):
        assert tag_corpus([f"{tmp_path}/in"], f"{tmp_path}/link/out").totals.posts == 1


@pytest.mark.parametrize(
    ("files", "tag", "message"),
    [
        ({}, {}, "no files at"),
        ({"in/a.jsonl": b'{"body": "x"}\n'}, {}, "'text'"),
        ({"in/a.png": b"\x89PNG\0\0"}, {}, "no known format"),
        ({"in/a.txt": b"x"}, {"model": "absent.bundle"}, "no file at absent.bundle"),
        ({"in/a.txt": b"x"}, {"model": "in/a.txt"}, "not a bundle"),
        ({"in/a.txt": b"x", "out": b"x"}, {}, "out is a file"),
        ({"in/a.txt": b"x", "out/posts/theirs.parquet": b"x"}, {}, "no _manifest"),
        ({"in/a.txt": b"x", "out/_manifest": b'{"format": 1, "ru'}, {}, "_manifest is damaged"),
        ({"in/a.txt": b"x", "out/_manifest": b'{"format": 2}'}, {}, "upgrade troubletag"),
    ],
)
def test_a_fault_gets_one_line_and_nothing_is_written(spark, tmp_path, monkeypatch, files, tag, message):
    monkeypatch.chdir(tmp_path)
    for name, data in files.items():
        storage.write(name, data)
    before = storage.walk(".")
    with pytest.raises(TroubletagError, match=message) as fault:
        tag_corpus(["in"], "out", Settings.load(tag=tag))
    assert "\n" not in str(fault.value)
    assert [file for file in storage.walk(".") if "/_runs/" not in file.uri] == before


@pytest.mark.shared_data
def test_a_real_corpus_comes_out_once_with_offsets_that_hold(spark, shared_data, tmp_path):
    summary = tag_corpus([str(shared_data / "corpus")], str(tmp_path))
    posts = pq.read_table(tmp_path / "posts")
    assert (
        len(posts) == len(posts.group_by(["source", "id"]).aggregate([])) == summary.totals.posts == 262_114
    )
    for column, entities in [("text", "entities"), ("title", "title_entities")]:
        for text, found in zip(posts[column].to_pylist(), posts[entities].to_pylist(), strict=True):
            assert all(text[each["start"] : each["end"]] == each["text"] for each in found)
