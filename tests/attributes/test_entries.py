import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.errors import TroubletagError
from ner.training.attributes.entries import entry_of, read_entries
from ner.training.attributes.scoring import compare


def located(text, **values):
    return [text[start:end] for start, end, _ in entry_of({"text": text, "attributes": values}).spans]


def test_values_are_located_as_whole_words_and_the_longer_wins():
    assert located("New York, York and Yorkshire", at=["York", "New York"]) == ["New York", "York"]
    assert located("🔥 born in NEW\n york", at="New York") == ["NEW\n york"]
    assert located("In May he may go in 1999, not 19990", month="May", year=1999) == ["May", "1999"]
    assert located("Version 2.0 of 1850", version="2.0", year=1850.0) == ["2.0", "1850"]
    assert located("彼は東京都の出身", at="東京") == ["東京"]


def test_a_value_that_is_not_in_its_text_is_reported_unless_an_alias_is():
    values, aliases = {"at": ["Oslo", "United States"]}, {"at": {"United States": ["U.S."]}}
    entry = entry_of({"text": "From the U.S.", "attributes": values, "aliases": aliases})
    assert (entry.missing, entry.spans) == ((("at", "Oslo"),), [(9, 13, "at")])


@given(st.lists(st.text("ab東é.(*\\", min_size=1), min_size=1, max_size=6))
def test_any_word_of_a_text_is_located(words):
    assert words[-1] in located(" ".join(words), last=words[-1])


@pytest.mark.parametrize(
    "data",
    [
        b"category,text,at\nperson,Oslo or Graz,Oslo|Graz\n",
        b"category,text,at,at\nperson,Oslo or Graz,Oslo,Graz\n",
        'People\r\n\r\nCategory;Text;at\r\nperson;Oslo or Graz;"Oslo\nGraz"\r\n;;\r\n'.encode("utf-8-sig"),
        "TEXT\tat\tcategory\nOslo or Graz\tOslo | Graz\tperson\n".encode("utf-16"),
    ],
)
def test_a_table_is_read_however_it_was_saved(tmp_path, data):
    (tmp_path / "people.CSV").write_bytes(data)
    [entry] = read_entries([str(tmp_path / "people.CSV")])
    assert (entry.category, entry.spans) == ("person", [(0, 4, "at"), (8, 12, "at")])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            {"text": "abc", "spans": [{"attribute": "a", "start": 1, "end": 9}]},
            "1:9 is empty or lies outside",
        ),
        (
            {"text": "abc", "spans": [{"attribute": "a", "start": 0, "end": 1, "text": "b"}]},
            "holds 'a', not 'b'",
        ),
        ({"text": "abc", "spans": [{"attribute": "a", "start": "0", "end": 1}]}, "whole numbers"),
        ({"body": "abc"}, "'text' is missing"),
        ({"text": None}, "must be a string"),
        (["abc"], "expected an object"),
    ],
)
def test_a_bad_record_is_named_by_file_and_line(tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text(f'{{"text": "fine"}}\n\n{json.dumps(line)}\n')
    with pytest.raises(TroubletagError, match=rf"a\.jsonl, line 3: .*{message}"):
        read_entries([str(tmp_path / "a.jsonl")])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"body,at\na,b\n", "no column `text`"),
        (b"text,at\na,b\na,b,c\n", "line 3"),
        (b"text\ncaf\xe9\n", "--encoding"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, data, message):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(TroubletagError, match=message):
        read_entries([str(tmp_path / "a.csv")])


def test_exact_scoring_counts_each_value_once_under_any_alias():
    values, aliases = {"at": ["USA", "Oslo"]}, {"at": {"USA": ["US"]}}
    entry = entry_of({"text": "USA US Graz Graz Oslo", "attributes": values, "aliases": aliases})
    assert compare(entry, "at", [(0, 3), (4, 6), (7, 11), (12, 16)], "exact") == (1, 2, 2)


def test_overlap_scoring_needs_half_of_the_union_and_pairs_each_span_once():
    entry = entry_of({"text": "x" * 30, "spans": [{"attribute": "a", "start": 0, "end": 10}]})
    assert compare(entry, "a", [(0, 5), (5, 10)], "overlap") == (1, 2, 1)
    assert compare(entry, "a", [(0, 21), (6, 10)], "overlap") == (0, 2, 1)
