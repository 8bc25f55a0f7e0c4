import pytest
from pyspark.sql import functions

import ner
from ner.errors import TroubletagError

TEXT = "🔥 Firefox crashes on Ubuntu 22.04; ask jo@example.org."


def spans(entities):
    return [(each.start, each.end, each.text, each.label) for each in entities]


def test_a_column_of_entities_is_added_and_the_rest_is_left_alone(spark):
    rows = [(1, TEXT, {"a": 1}), (2, None, None), (3, "", {})]
    df = spark.createDataFrame(rows, "id int, `post.body` string, extra map<string, int>")
    tagged = ner.spark.tag(ner.spark.tag(df, "post.body"), "post.body")
    found = tagged.collect()
    assert tagged.columns == [*df.columns, "entities"]
    assert [row[:3] for row in found] == rows
    assert [spans(row.entities) for row in found] == [spans(ner.load().tag([TEXT])[0]), [], []]
    assert found[0].entities


def test_offsets_hold_in_text_that_is_not_utf8(spark):
    broken = [
        b"caf\xe9 ",
        b"\xed\xa0\xbd ",
        b"\xf0\x9f\x94 ",
        b"\xff\xc0\x80\0 ",
        b"\xed\xa0 \xed\xa0\xbd\xed\xb4\xa5 ",
    ]
    df = spark.createDataFrame([(each + TEXT.encode(),) for each in broken] + [(None,), (b"",)], "raw binary")
    rows = ner.spark.tag(df.select(functions.col("raw").cast("string").alias("text"))).collect()
    assert [bool(row.entities) for row in rows] == [True] * len(broken) + [False] * 2
    for row in rows:
        assert all(row.text[each.start : each.end] == each.text for each in row.entities)


@pytest.mark.parametrize(
    ("column", "message"), [("text", "no column 'text'; name one of id"), ("id", "bigint")]
)
def test_a_wrong_column_is_refused_at_once(spark, column, message):
    with pytest.raises(TroubletagError, match=message):
        ner.spark.tag(spark.range(1), column)
