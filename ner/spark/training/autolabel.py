"""Label a random sample of preprocessed sentences by dictionary."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from ner import storage
from ner.bundle import Bundle
from ner.dictionary.matching import MATCHES
from ner.errors import TroubletagError
from ner.pipeline import Pipeline
from ner.settings import Settings
from ner.spark.broadcast import SharedBundle
from ner.spark.session import check_executors, session
from ner.spark.tasks import Progress, run, silent
from ner.spark.training.datasets import AUTOLABELLED, SENTENCES, count_rows, read_batches
from ner.tagger import read_bundle
from ner.training.autolabel import autolabel


def autolabel_sentences(
    sentences: str, output: str, settings: Settings, *, model: str | None = None, progress: Progress = silent
) -> int:
    """Returns the number of sentences labelled."""
    bundle = read_bundle(model)
    if not Bundle.from_bytes(bundle).sections("dictionary"):
        raise TroubletagError(f"{model} holds no dictionaries; run `troubletag dictionary build` on it")
    parts = SENTENCES.parts(sentences)
    with session(conf=settings.spark.properties) as spark:
        check_executors(spark, AUTOLABELLED.folder(output), parts)
        quotas = _quotas(
            run(spark, count_rows, parts, step="Counting"), settings.train.autolabelled_sentences
        )
        AUTOLABELLED.clear(output)
        labeller = _Labeller(SharedBundle.send(spark, bundle), storage.resolve(output))
        tasks = [
            (number, part, quota)
            for number, (part, quota) in enumerate(zip(parts, quotas, strict=True))
            if quota
        ]
        counts = run(spark, labeller.write_part, tasks, step="Labelling", progress=progress)
    AUTOLABELLED.complete(output)
    return sum(counts)


def _quotas(sizes: list[int], wanted: int) -> list[int]:
    """Shares of `wanted` in proportion to `sizes`, which add up exactly."""
    total = sum(sizes)
    reached = [size * min(wanted, total) // max(total, 1) for size in accumulate(sizes, initial=0)]
    return np.diff(reached).tolist()


@dataclass(frozen=True)
class _Labeller:
    shared: SharedBundle
    output: str

    def write_part(self, task: tuple[int, str, int]) -> int:
        number, part, quota = task
        chosen = np.random.default_rng(number).permutation(count_rows(part)) < quota
        return AUTOLABELLED.write(self.output, number, self._label(part, chosen))

    def _label(self, part: str, chosen: np.ndarray) -> Iterator[pa.RecordBatch]:
        pipeline = Pipeline(self.shared.bundle(), MATCHES.columns)
        for batch in read_batches(part, AUTOLABELLED.schema.names[:-1]):
            sample, chosen = batch.filter(chosen[: len(batch)]), chosen[len(batch) :]
            tags = autolabel(pipeline, sample["tokens"].to_pylist())
            yield pa.record_batch([*sample.columns, tags], schema=AUTOLABELLED.schema)
