import json

import pytest

RECORDS = [{"id": 1, "text": 'café "{" \\', "meta": {"a": [{}]}}, {"id": 2, "text": "}"}]
LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\r\n" + LINES.replace("\n", "\r\n \r\n"),
        LINES.replace("\n", "\r"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_layouts_and_encodings(read, text, encoding):
    result = read(text.encode(encoding), "posts.json")
    assert [(post["id"], post["text"]) for post in result.posts] == [("1", 'café "{" \\'), ("2", "}")]
    assert not result.rejects


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b"7", "not a JSON object"),
        (b'{"body": "a"}', "--text-column"),
        (b'{"text": "caf\xe9"}', "--encoding"),
        (b'{"text":' + b"[" * 5000 + b"]" * 5000 + b"}", "nested too deeply"),
        (b'{"text":' + b"[" * 1000 + b"]" * 1000 + b"}", "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_broken_line_costs_only_itself(read, line, reason):
    result = read(b'{"text": "a"}\n' + line + b'\n{"text": "b"}')
    assert result.column("text") == ["a", "b"]
    [reject] = result.rejects
    assert (reject.position, reject.kind) == ("byte 14", "record")
    assert reason in reject.reason


def test_a_broken_item_costs_only_itself(read):
    result = read('[{"text": "a"}, {"text": oops}, 7, {"text": "b"}, {"text": "cut', "posts.json")
    assert result.column("text") == ["a", "b"]
    assert [reject.kind for reject in result.rejects] == ["record", "record", "unreadable"]


def test_long_numbers_stay_exact(read):
    assert read('{"id": 123456789012345678901234567890, "text": "a"}').column("id") == [
        "123456789012345678901234567890"
    ]


def test_an_empty_array_is_no_fault(read):
    assert read("[]\n", "posts.json") == ([], [])


def test_one_clear_date_settles_the_others_in_every_range(read):
    data = '{"text": "a", "Created": "13/02/2024"}\n{"text": "b", "Created": "01/02/2024"}'
    assert [date.month for date in read(data, cuts=[20]).column("created")] == [2, 2]


def test_a_comment_above_an_array_is_one_reject(read):
    result = read("// exported\n" + json.dumps(RECORDS, indent=2), "posts.json")
    assert (len(result.posts), len(result.rejects)) == (2, 1)
