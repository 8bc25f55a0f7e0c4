"""The bundle on its way to the executors: broadcast once, and opened once by each Python worker."""

import gc
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from functools import lru_cache
from io import StringIO
from typing import Self

from pyspark import Broadcast
from pyspark.sql import SparkSession

from ner.bundle import Bundle
from ner.tagger import Tagger


@dataclass(frozen=True)
class SharedBundle:
    """Small enough to go with every task. A worker's cache knows its copies by `id`."""

    id: str
    data: Broadcast[bytes] = field(compare=False)

    @classmethod
    def send(cls, spark: SparkSession, data: bytes) -> Self:
        with redirect_stderr(StringIO()):  # On a full disk, PySpark prints the trace of what it then raises.
            return cls(Bundle.from_bytes(data).id, spark.sparkContext.broadcast(data))

    def bundle(self) -> Bundle:
        return _bundle(self)

    def tagger(self, min_confidence: float = 0.0) -> Tagger:
        return _tagger(self, min_confidence)


@lru_cache(maxsize=2)
def _bundle(shared: SharedBundle) -> Bundle:
    return Bundle.from_bytes(shared.data.value)


@lru_cache(maxsize=2)
def _tagger(shared: SharedBundle, min_confidence: float) -> Tagger:
    tagger = Tagger(shared.bundle(), min_confidence=min_confidence)
    # Spark collects garbage after every task, and would walk the libraries and the model each time.
    gc.freeze()
    return tagger
