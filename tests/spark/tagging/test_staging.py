import pyarrow as pa
import pytest

from ner import storage
from ner.sources import Reader, limits
from ner.spark.inputs import Inputs
from ner.spark.staging import Staging, Stripe

PADDING = " " * 20_000


@pytest.mark.parametrize("corpus", ["on_disk", "on_spark"], indirect=True)
def test_a_big_gzip_is_staged_tagged_and_cleared(corpus):
    corpus.write("a.jsonl.gz", range(250), edit=PADDING)
    assert corpus.run().parts_written > 1
    assert corpus.ids() == list(range(250))
    assert storage.walk(f"{corpus.output}/_staging") == []
    assert corpus.run().parts_written == 0

    corpus.write("a.jsonl.gz", range(260, 100, -1), edit=PADDING)
    corpus.run()
    assert corpus.ids() == list(range(261))


def test_chunks_are_masked_and_the_same_for_any_number_of_stripes(on_disk, monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_BYTES", 50_000)
    on_disk.write("a.jsonl.gz", range(40), edit=" Ask jo@example.org" + PADDING, extra=b"{broken\n")
    (file,) = storage.find(on_disk.input)
    staged = []
    for stripes in (1, 3):
        staging = Staging(Reader(), f"{on_disk.output}/{stripes}")
        for number in range(stripes):
            staging.write_stripe(Stripe(file, 100_000, number, stripes))
        staged.append([storage.read(chunk) for chunk in storage.walk(staging.folder)])
    assert staged[0] == staged[1]
    assert len(staged[0]) > 3
    texts = [text for chunk in staged[0] for text in pa.ipc.open_stream(chunk).read_all()["text"].to_pylist()]
    assert len(texts) == 40
    assert not any("jo@" in text for text in texts)


def test_a_plan_for_another_job_reads_every_post_and_reject_once(spark, on_spark):
    on_spark.write("a.jsonl.gz", range(250), edit=PADDING, extra=b"{broken\n")
    on_spark.write("b.jsonl", range(250, 300))
    on_spark.write("c.jsonl", [300])
    inputs = Inputs(Reader(), Staging(Reader(), on_spark.output), unit_bytes=2048)
    batches = [
        batch for unit in inputs.plan(spark, storage.find(on_spark.input)) for _, batch in inputs.read(unit)
    ]
    assert [int(each) for batch in batches for each in batch.posts["id"].to_pylist()] == list(range(301))
    assert sum(len(batch.rejects) for batch in batches) == 1
