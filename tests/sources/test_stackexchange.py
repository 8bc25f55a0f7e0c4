import gzip

import pytest

DUMP = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<!-- A licence, and an example: <row Id="0" /> -->
<posts>
  <row Id="2" PostTypeId="2" ParentId="1" CreationDate="2020-01-02T00:00:00.000" Score="3"
       Body="&lt;p&gt;Use&#x0E;this &#xD83D;&#xDD25;&lt;/p&gt;&lt;pre&gt;a&#xA;  b&lt;/pre&gt;"/>
  <row Id="1" PostTypeId="1" AcceptedAnswerId="2" Title="a > b?" Body="Why?"
       CreationDate="2020-01-01T00:00:00.000" LastEditDate="2020-03-01T00:00:00.000" />
</posts>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_every_post_is_in_its_thread(read, encoding):
    result = read(DUMP.encode(encoding), "dump.xml", base_url="https://ask.example", keep=["score"])
    fields = ("id", "thread", "parent", "accepted_id", "role", "url", "title", "score")
    assert [[post[name] for name in fields] for post in result.posts] == [
        ["2", "1", "1", None, "reply", "https://ask.example/a/2", None, "3"],
        ["1", "1", None, "2", "question", "https://ask.example/q/1", "a > b?", None],
    ]
    assert result.column("text") == ["Use this 🔥\n\na\n  b", "Why?"]
    assert result.column("source") == ["ask.example"] * 2
    assert [date.month for date in result.column("updated")] == [1, 3]
    assert not result.rejects


def test_damaged_rows_cost_only_themselves(read):
    rows = '<row Id="1" Body="cut\n<row Id="2" Body="b"/>\n<rox Id="3"/>\n<row Body="d"/>\n'
    rows += '<row Id="5" Body="e"/><row Id'
    result = read(f"<posts>{rows}</posts>", "Posts.xml")
    assert result.column("id") == ["2", "5"]
    assert len(result.rejects) == 4


def test_a_dump_that_ends_between_rows_is_noticed(read):
    result = read(DUMP.removesuffix("</posts>"), "Posts.xml")
    assert len(result.posts) == 2
    assert [reject.kind for reject in result.rejects] == ["unreadable"]


def test_no_entity_is_loaded(read, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE posts [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    result = read(doctype + '<posts><row Id="1" Body="&e;"/><row Id="2" Body="b"/></posts>', "Posts.xml")
    assert result.column("id") == ["2"]
    assert len(result.rejects) == 1
    assert "hidden" not in str(result)


@pytest.mark.shared_data
def test_a_real_dump(read, shared_data):
    data = gzip.decompress((shared_data / "formats" / "Posts.xml.gz").read_bytes())
    result = read(data, "Posts.xml", cuts=[len(data) // 2])
    assert len(result.posts) == len(set(result.column("id"))) == 1073
    assert set(result.column("thread")) <= set(result.column("id"))
    assert not result.rejects
