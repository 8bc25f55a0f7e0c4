import json

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from ner.cli import app
from ner.errors import TroubletagError

POST = 'Firefox crashes on startup. I get the error "Cannot open /tmp/a.lock".'


def troubletag(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_train_on_spark_then_evaluate_and_extract(spark, people, tmp_path):
    records = people(30)
    records[1]["attributes"] |= {"birthplace": "Atlantis", "hobby": "visited"}
    examples, bundle = write(tmp_path / "train.jsonl", records), tmp_path / "people.bundle"
    conditions = ["--condition", "crf", "--condition", "svm+ioe2", "--combine", "union"]
    training = troubletag("attributes", "train", examples, "--output", bundle, *conditions)
    assert "train.jsonl, line 2: birthplace 'Atlantis'" in training.stderr
    assert "under 10 entries have them: person hobby (1)" in training.stderr
    assert "crf or svm+ioe2" in training.stdout

    unseen = people(10, seed=1)
    del unseen[1]["attributes"]["deathplace"]  # Finding it is an error, which only the second protocol sees.
    test = write(tmp_path / "test.jsonl", unseen)
    table = troubletag("attributes", "evaluate", test, "--model", bundle).stdout.splitlines()
    [row] = [line.split()[2:] for line in table if "deathplace" in line]
    assert row == ["100.0", "100.0", "100.0", "80.0", "100.0", "88.9", "4"]
    assert (
        "lacks them: person hobby" in troubletag("attributes", "evaluate", examples, "--model", bundle).stderr
    )

    first = json.loads(troubletag("attributes", "extract", test, "--model", bundle).stdout.splitlines()[0])
    assert {each["attribute"]: each["text"] for each in first["values"]} == {
        name: str(value) for name, value in unseen[0]["attributes"].items()
    }


def test_an_unknown_category_is_named_by_file_and_line(tmp_path):
    texts = write(tmp_path / "a.jsonl", [{"text": POST}, {"text": "A fern.", "category": "plant"}])
    with pytest.raises(TroubletagError, match=r"a\.jsonl, line 2: the bundle has no category 'plant'"):
        troubletag("attributes", "extract", texts)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": "In Oslo.", "attributes": {"at": "Oslo"}}] * 9, "no attribute has values in 10 entries"),
        ([{"text": "In Oslo.", "at": "Oslo"}], "the examples hold no values"),
        ([{"text": "大阪にある。", "attributes": {"at": "大阪"}}] * 10, "give --language ja"),
        (["In Oslo."], "line 1: expected an object"),
    ],
)
def test_unfit_examples_are_refused_before_spark_starts(records, message, tmp_path):
    with pytest.raises(TroubletagError, match=message):
        troubletag("attributes", "train", write(tmp_path / "a.jsonl", records), "-o", tmp_path / "b")


def test_text_shows_values_and_keeps_its_json_array():
    assert "error_message" in troubletag("text", POST).stdout
    both = json.loads(troubletag("text", POST, "--json", "--attributes").stdout)
    assert both["entities"] == json.loads(troubletag("text", POST, "--json").stdout)
    assert "cannot open <path>" in [each["signature"] for each in both["attributes"]]


def test_the_tag_job_fills_the_column_until_it_is_turned_off(spark, tmp_path):
    posts, output = write(tmp_path / "posts.jsonl", [{"id": "1", "text": POST}]), tmp_path / "out"
    troubletag("tag", posts, "--output", output)
    [row] = pq.read_table(output / "posts").to_pylist()
    assert {"symptom", "error_message"} <= {each["attribute"] for each in row["attributes"]}
    troubletag("tag", posts, "--output", output, "--attributes", "off")
    assert pq.read_table(output / "posts").to_pylist() == [row | {"attributes": None}]
