"""The Parquet folders that training jobs hand to each other. Each run writes its folder afresh."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from ner import storage
from ner.errors import TroubletagError

FORMAT_VERSION = 1
_STRINGS = pa.list_(pa.string())
_OFFSETS = pa.list_(pa.int32())
_WHERE = [("source", pa.string()), ("id", pa.string()), ("start", pa.int32()), ("text", pa.string())]


@dataclass(frozen=True)
class Dataset:
    """`URI/<name>/<name>-*.parquet`, and `URI/<name>/_complete`, which holds the format version."""

    name: str
    job: str
    schema: pa.Schema

    def folder(self, uri: str) -> str:
        return storage.join(storage.resolve(uri), self.name)

    def clear(self, uri: str) -> None:
        """Delete an earlier run's files, its mark first, and nothing else."""
        storage.delete(self._mark(uri))
        for part in self._parts(uri):
            storage.delete(part)

    def write(self, uri: str, number: int, batches: Iterable[pa.RecordBatch]) -> int:
        """Write one part, and return its number of rows."""
        sink, rows = pa.BufferOutputStream(), 0
        with pq.ParquetWriter(sink, self.schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch)
                rows += len(batch)
        storage.write(
            storage.join(self.folder(uri), f"{self.name}-{number:05}.parquet"), sink.getvalue().to_pybytes()
        )
        return rows

    def complete(self, uri: str) -> None:
        storage.write(self._mark(uri), b"%d" % FORMAT_VERSION)

    def parts(self, uri: str) -> list[str]:
        """The parts of a complete run."""
        if not storage.stat(self._mark(uri)):
            raise TroubletagError(
                f"{uri} holds no complete output of `troubletag {self.job}`; run that first"
            )
        if storage.read(self._mark(uri)) != b"%d" % FORMAT_VERSION:
            raise TroubletagError(f"{uri} was written by a newer release; upgrade troubletag")
        return self._parts(uri)

    def _parts(self, uri: str) -> list[str]:
        part = re.compile(re.escape(f"{self.folder(uri)}/{self.name}") + r"-\d{5,}\.parquet")
        return [file.uri for file in storage.walk(self.folder(uri)) if part.fullmatch(file.uri)]

    def _mark(self, uri: str) -> str:
        return storage.join(self.folder(uri), "_complete")


def read_batches(part: str, columns: Sequence[str]) -> Iterable[pa.RecordBatch]:
    return pq.ParquetFile(pa.BufferReader(storage.read(part))).iter_batches(10_000, columns=list(columns))


def count_rows(part: str) -> int:
    with storage.open(part) as stream:
        return pq.read_metadata(stream).num_rows


SENTENCES = Dataset(
    "sentences",
    "preprocess",
    pa.schema(
        [*_WHERE, ("tokens", _STRINGS), ("offsets", _OFFSETS), ("pos", _STRINGS), ("lemmas", _STRINGS)]
    ),
)
AUTOLABELLED = Dataset(
    "autolabelled", "autolabel", pa.schema([*_WHERE, ("tokens", _STRINGS), ("tags", _STRINGS)])
)
