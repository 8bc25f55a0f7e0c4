import json
from datetime import UTC, datetime

import pytest

from ner.errors import TroubletagError
from ner.sources import ReadOptions


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_source_is_the_flag_the_record_the_host_or_the_folder(read):
    data = lines(
        {"text": "a", "source": "own", "url": "https://a.example/1"},
        {"text": "b", "url": "https://jo@B.example:8080/2"},
        {"text": "c", "url": "/t/3"},
        {"text": "d", "source": " "},
    )
    assert read(data).column("source") == ["own", "b.example", "site", "site"]
    assert read(data, source="flag").column("source") == ["flag"] * 4
    based = read(data, base_url="https://c.example")
    assert based.column("source") == ["own", "b.example", "c.example", "c.example"]
    assert based.column("url")[2:] == ["https://c.example/t/3", None]


def test_an_edit_keeps_a_hashed_id_if_date_and_author_are_known(read):
    post = {"thread": "7", "created": "2024-01-02", "author": "Jo", "text": "old"}
    changes = [{}, {"text": "new"}, {"author": "Al"}, {"thread": "8"}, {"created": "2024-01-03"}]
    changes += [{"author": None}, {"author": None, "text": "new"}]
    result = read(lines(*(post | change for change in changes)))
    first, *others = result.column("id")
    assert others[0] == first
    assert len(set(others)) == len(others)
    assert "Jo" not in str(result)
    assert read(lines({"text": "x"}, post), "other.jsonl").column("id")[1] == first


def test_updated_is_the_edit_else_the_fetch_else_the_creation(read):
    dates = {"created": "2021-01-01", "fetched": "2022-01-01", "updated": "2023-01-01"}
    data = lines(*({"text": "a"} | dict(list(dates.items())[:count]) for count in range(4)))
    assert read(data).column("updated") == [
        None,
        *(datetime(year, 1, 1, tzinfo=UTC) for year in (2021, 2022, 2023)),
    ]


def test_odd_text_gives_a_post(read):
    long = "x" * 5_000_000
    result = read(lines(*({"text": text} for text in ["a\0Dell", "\ud83d Dell", None, "", long])))
    assert result.column("text") == ["a Dell", "\ufffd Dell", "", "", long]


def test_no_address_is_left_anywhere(read):
    data = lines(
        {
            "id": "<1.jo@example.org>",
            "title": "jo@example.org",
            "text": "jo at example.org",
            "by": "jo@example.org",
        },
        {"id": "<2.jo@example.org>", "parent": "1.jo@example.org", "text": "b", "author": "jo@example.org"},
        {"text": "c", "created": "jo1@example.org"},
        {"text": "d", "created": "\x1b[2J1\njo@example.org"},
    )
    result = read(data + '{"text": "jo@example.org\n', keep=["by"])
    assert "example.org" not in str(result)
    assert len(result.rejects) == 3
    assert result.posts[1]["parent"] == result.posts[0]["id"] != result.posts[1]["id"]
    unmasked = read(data, mask=False)
    assert unmasked.posts[0]["text"] == "jo at example.org"
    assert unmasked.column("id") == result.column("id")


def test_masking_leaves_hashed_ids_distinct(read):
    assert len(set(read(lines({"text": "a@example.org"}, {"text": "b@example.org"})).column("id"))) == 2


def test_named_and_kept_columns(read):
    data = lines(
        {"Nr": 1, "body": "a", "Subject": "s", "score": 5, "tags": ["x"]},
        {"nr": 2.0, "BODY": "b", "score": "high", "role": "Answer"},
    )
    result = read(
        data, text_column="body", id_column="nr", columns={"title": "subject"}, keep=["score", "tags"]
    )
    picked = [
        [post[name] for name in ("id", "text", "title", "score", "tags", "role")] for post in result.posts
    ]
    assert picked == [["1", "a", "s", "5", '["x"]', None], ["2", "b", None, "high", None, "reply"]]


@pytest.mark.parametrize(
    "values",
    [
        {"keep": ["Entities"]},
        {"columns": {"subject": "x"}},
        {"base_url": "a.example"},
        {"encoding": "x"},
        {"typo": 1},
    ],
)
def test_bad_options_are_refused(values):
    with pytest.raises(TroubletagError, match=next(iter(values))):
        ReadOptions.parse(values)
