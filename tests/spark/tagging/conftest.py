import dataclasses
import gzip
import json
from collections import defaultdict
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ner import storage
from ner.bundle import Bundle
from ner.settings import Settings
from ner.spark import tasks
from ner.spark.tagging import job, plan
from ner.spark.tagging.job import tag_corpus
from ner.spark.tagging.preview import preview
from ner.tagger import read_bundle

TEXTS = [
    "Firefox crashes on Ubuntu 22.04 with my Dell XPS 13.",
    "🔥 Thunderbird freezes under Windows 10 after the update.",
    "Nothing helps, and I have tried everything.",
]


class Corpus:
    """An input folder and its results. Parts are tiny, so that a few dozen posts fill several."""

    def __init__(self, folder):
        self.input, self.output = f"{folder}/in", f"{folder}/out"
        self.folder = folder

    def write(self, name, ids, edit="", extra=b""):
        posts = ({"id": str(n), "title": "Firefox again", "text": TEXTS[n % 3] + edit} for n in ids)
        data = "".join(json.dumps(post) + "\n" for post in posts).encode() + extra
        storage.write(f"{self.input}/{name}", gzip.compress(data, mtime=0) if name.endswith(".gz") else data)

    def remove(self, name):
        storage.delete(f"{self.input}/{name}")

    def run(self, read=None, *, call=tag_corpus, prune=False, db=None, **tag):
        settings = Settings.load(read=read or {}, tag={"part_bytes": 2048} | tag)
        return call([self.input], self.output, settings, prune=prune, db=db)

    def preview(self, read=None, **options):
        return self.run(read, call=preview, **options)

    def parts(self):
        return [file for file in storage.walk(f"{self.output}/posts") if file.uri.endswith(".parquet")]

    def rows(self):
        tables = (pq.read_table(pa.BufferReader(storage.read(part))) for part in self.parts())
        return sorted((row for table in tables for row in table.to_pylist()), key=lambda row: int(row["id"]))

    def ids(self):
        return [int(row["id"]) for row in self.rows()]

    def rejects(self):
        files = storage.walk(f"{self.output}/_rejects")
        return [json.loads(line) for file in files for line in storage.read(file).splitlines()]

    def manifest(self):
        return json.loads(storage.read(f"{self.output}/_manifest"))

    def new_bundle(self):
        """The URI and id of a bundle that differs from the default one."""
        bundle = Bundle.from_bytes(read_bundle(None))
        bundle = dataclasses.replace(bundle, meta={**bundle.meta, "note": "new"})
        storage.write(f"{self.folder}/new.bundle", bundle.to_bytes())
        return f"{self.folder}/new.bundle", bundle.id


class ListRDD(list):
    def map(self, function):
        return ListRDD(map(function, self))

    def flatMap(self, function):
        return ListRDD(result for item in self for result in function(item))

    def groupByKey(self, _):
        groups = defaultdict(list)
        for key, value in self:
            groups[key].append(value)
        return ListRDD(groups.items())

    def collect(self):
        return self


open_once, tagger_once = cache(Bundle.from_bytes), cache(plan.Tagger)


@pytest.fixture(autouse=True)
def each_bundle_opened_once(monkeypatch):
    monkeypatch.setattr(Bundle, "from_bytes", open_once)
    monkeypatch.setattr(plan, "Tagger", tagger_once)


@pytest.fixture
def list_for_spark(monkeypatch):
    """Hundreds of runs would take Spark minutes, so a list stands in where its part is only to map."""
    context = SimpleNamespace(
        defaultParallelism=2,
        parallelize=lambda items, _: ListRDD(items),
        broadcast=lambda data: SimpleNamespace(value=data),
    )
    monkeypatch.setattr(job, "session", lambda *_: nullcontext(SimpleNamespace(sparkContext=context)))
    monkeypatch.setattr(job, "check_executors", lambda *_: None)
    monkeypatch.setattr(tasks, "reporting", lambda *_: nullcontext())


@pytest.fixture(params=["on_disk", "on_s3"])
def corpus(request):
    """The test runs twice: on disk and on S3."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def on_disk(list_for_spark, tmp_path):
    return Corpus(str(tmp_path))


@pytest.fixture
def on_s3(list_for_spark, bucket):
    return Corpus(bucket)


@pytest.fixture
def on_spark(spark, bucket):
    """On S3 with real Spark. Each stage of the job has one such test."""
    return Corpus(bucket)
