"""Later runs, as the input, the options and the bundle change."""

import gzip

import pytest

from ner import storage
from ner.errors import TroubletagError
from ner.storage.results import Results


def test_only_an_added_file_is_tagged(corpus):
    corpus.write("b.jsonl", range(40))
    first, parts = corpus.run(), corpus.parts()
    again = corpus.run()
    assert (again.parts_written, again.parts_skipped, again.totals) == (0, len(parts), first.totals)
    assert corpus.parts() == parts

    corpus.write("a.jsonl", range(40, 45))
    assert corpus.run().parts_written == 1
    assert (corpus.parts()[:-1], corpus.ids()) == (parts, list(range(45)))


def test_a_small_file_grows_big(corpus):
    corpus.write("a.jsonl", range(4))
    corpus.write("b.jsonl", range(4, 8))
    assert corpus.run().parts_written == 1
    corpus.write("b.jsonl", range(70, 3, -1))
    assert corpus.run().totals.repeated == 0
    assert corpus.ids() == list(range(71))


@pytest.mark.parametrize("corpus", ["on_disk", "on_spark"], indirect=True)
def test_posts_move_between_ranges_and_those_that_leave_stay(corpus):
    corpus.write("a.jsonl", range(60))
    corpus.run()
    corpus.write("a.jsonl", range(59, 24, -1), edit=" Solved.")
    assert corpus.run().totals.posts == 60
    assert corpus.ids() == list(range(60))
    assert [row["text"].endswith("Solved.") for row in corpus.rows()] == [False] * 25 + [True] * 35

    corpus.write("a.jsonl", range(60), edit=" Back.")
    corpus.run()
    assert [row["text"].endswith("Back.") for row in corpus.rows()] == [True] * 60


def test_posts_of_a_removed_file_stay_and_are_tagged_by_a_new_bundle(corpus):
    corpus.write("a.jsonl", range(4))
    corpus.write("b.jsonl", range(4, 8))
    corpus.write("c.jsonl", range(8, 45))
    corpus.run()
    before = corpus.rows()
    corpus.remove("b.jsonl")
    corpus.remove("c.jsonl")
    corpus.run()
    assert corpus.rows() == before

    uri, model = corpus.new_bundle()
    assert corpus.run(model=uri).parts_written == len(corpus.parts())
    assert corpus.rows() == [row | {"model": model} for row in before]
    assert corpus.run(model=uri).parts_written == 0


def test_a_new_threshold_reaches_posts_that_have_just_left_the_input(on_disk):
    on_disk.write("a.jsonl", range(6))
    on_disk.run()
    before = [row["entities"] for row in on_disk.rows()]
    on_disk.write("a.jsonl", [5])
    on_disk.run(min_confidence=1)
    after = [row["entities"] for row in on_disk.rows()]
    assert after == [[each for each in entities if each["confidence"] >= 1] for entities in before] != before


def test_other_options_replace_the_posts_of_an_unchanged_file(on_disk):
    on_disk.write("a.jsonl", range(40))
    on_disk.run()
    on_disk.run({"source": "helpdesk"})
    assert [row["source"] for row in on_disk.rows()] == ["helpdesk"] * 40


def test_a_post_that_other_options_reject_is_not_lost(on_disk):
    on_disk.write("a.jsonl", [0, 1], extra=b'{"id": "2", "text": "No title."}\n')
    on_disk.run()
    assert on_disk.run({"text_column": "title"}, max_reject_share=1).rejects == 1
    assert [row["text"] for row in on_disk.rows()] == ["Firefox again", "Firefox again", "No title."]


def test_a_page_that_other_options_find_empty_is_not_lost(on_disk):
    on_disk.write("a.html", [], extra=b"<html><script>start()</script></html>")
    assert on_disk.run({"format": "text"}).totals.posts == 1
    summary = on_disk.run()
    assert (summary.without_posts, summary.totals.posts) == (1, 1)


def test_an_encoding_that_rules_out_ranges_has_the_file_staged(on_disk):
    on_disk.write("a.jsonl", range(60), extra=b'{"id": "60", "text": "caf\xe9"}\n')
    on_disk.run()
    on_disk.run({"encoding": "cp1252"})
    assert on_disk.ids() == list(range(61))
    assert on_disk.rows()[60]["text"] == "café"
    assert Results.open(on_disk.output)[1].files[f"{on_disk.input}/a.jsonl"].cut.staged


def test_masking_and_kept_columns_reach_posts_that_have_left_the_input(on_disk):
    on_disk.write("a.jsonl", [0], edit=" Ask jo@example.org about Firefox.")
    on_disk.run({"mask": False})
    on_disk.remove("a.jsonl")
    on_disk.write("b.jsonl", [], extra=b'{"id": "1", "text": "Hi.", "team": "desk"}\n')
    on_disk.run({"keep": ["team"]})
    old, new = on_disk.rows()
    assert "jo@" not in old["text"]
    assert all(old["text"][each["start"] : each["end"]] == each["text"] for each in old["entities"])
    assert (old["team"], new["team"]) == (None, "desk")


def test_a_faulty_reading_leaves_the_old_part_as_it_was(corpus):
    corpus.write("a.jsonl", range(5))
    corpus.run()
    parts = corpus.parts()
    corpus.write("a.jsonl", [0, 9], edit=" Solved.", extra=b"{broken\n")
    summary = corpus.run()
    assert (len(summary.faults), summary.rejects, len(corpus.rejects())) == (1, 1, 1)
    assert (corpus.parts(), corpus.manifest()["complete"]) == (parts, False)


def test_a_file_that_is_cut_off_fails_the_run(on_disk):
    on_disk.write("a.jsonl.gz", range(500))
    on_disk.run(part_bytes=1 << 20)
    parts, whole = on_disk.parts(), storage.read(f"{on_disk.input}/a.jsonl.gz")
    storage.write(f"{on_disk.input}/a.jsonl.gz", gzip.compress(gzip.decompress(whole), 0)[:-9000])
    (fault,) = on_disk.run(part_bytes=1 << 20, max_reject_share=1).faults
    assert "cannot read all of" in fault
    assert on_disk.parts() == parts


def test_a_damaged_part_is_named_and_is_made_again_once_deleted(on_disk):
    on_disk.write("a.jsonl", range(5))
    on_disk.run()
    (part,) = on_disk.parts()
    storage.write(part.uri, storage.read(part)[:100])
    with pytest.raises(TroubletagError, match=r"^\S+part-00000.parquet is damaged"):
        on_disk.run()
    storage.delete(part.uri)
    assert on_disk.run().totals.posts == 5
