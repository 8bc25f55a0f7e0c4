"""Split a corpus into sentences, with their tokens, POS tags and lemmas."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ner import storage
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.pipeline import Pipeline
from ner.settings import Settings
from ner.sources import Reader
from ner.spark.broadcast import SharedBundle
from ner.spark.inputs import Inputs, find_inputs
from ner.spark.session import check_executors, session
from ner.spark.staging import Staging
from ner.spark.tasks import Progress, run, silent
from ner.spark.training.datasets import SENTENCES
from ner.storage.units import Piece
from ner.tagger import read_bundle
from ner.text.lexicon import Lexicon


class Counts(NamedTuple):
    posts: int = 0
    excluded: int = 0
    rejects: int = 0
    sentences: int = 0


def preprocess(
    patterns: Sequence[str],
    output: str,
    settings: Settings,
    *,
    model: str | None = None,
    exclude: str | None = None,
    progress: Progress = silent,
) -> Counts:
    """`exclude` names a file with the ids of posts to leave out, one a line."""
    bundle = read_bundle(model)
    Pipeline(Bundle.from_bytes(bundle), ["pos", "lemma"])  # Refuses an unfit bundle before any work.
    excluded = storage.read_text(exclude).splitlines() if exclude else []
    folder = SENTENCES.folder(output)
    reader = Reader(settings.read, read_file=storage.read)
    inputs = Inputs(reader, Staging(reader, storage.join(folder, "_staging")), settings.tag.part_bytes)
    files = find_inputs(patterns, folder)
    inputs.check(files)

    with ExitStack() as stack:
        stack.callback(inputs.staging.clear)  # Also after a fault: the chunks hold the excluded posts too.
        spark = stack.enter_context(session(conf=settings.spark.properties))
        check_executors(spark, folder, [file.uri for file in files])
        units = inputs.plan(spark, files, progress)
        SENTENCES.clear(output)
        ids = pa.array([line.strip() for line in excluded], pa.string())
        splitter = _Splitter(inputs, SharedBundle.send(spark, bundle), ids, storage.resolve(output))
        counts = run(spark, splitter.write_part, list(enumerate(units)), step="Splitting", progress=progress)

    total = Counts(*map(sum, zip(*counts, strict=True)))
    if total.rejects > settings.tag.max_reject_share * (total.posts + total.excluded + total.rejects):
        raise TroubletagError(
            f"{total.rejects:,} records are broken; `troubletag extract` shows which and why"
        )
    SENTENCES.complete(output)
    return total


@dataclass(frozen=True)
class _Splitter:
    inputs: Inputs
    shared: SharedBundle
    excluded: pa.Array
    output: str

    def write_part(self, numbered: tuple[int, list[Piece]]) -> Counts:
        number, unit = numbered
        batches = [batch for _, batch in self.inputs.read(unit)]
        kept = [posts.filter(pc.invert(pc.is_in(posts["id"], self.excluded))) for posts, _ in batches]
        sentences = SENTENCES.write(self.output, number, _sentences(kept, self.shared.bundle()))
        read, posts = sum(len(batch.posts) for batch in batches), sum(map(len, kept))
        return Counts(posts, read - posts, sum(len(batch.rejects) for batch in batches), sentences)


def _sentences(batches: list[pa.RecordBatch], bundle: Bundle) -> Iterator[pa.RecordBatch]:
    pipeline = Pipeline(bundle, ["pos"])
    tags = pa.array(bundle.sections("pos")["pos"].meta["labels"])
    lemmas = Lexicon.from_section(bundle.sections("lexicon")["lemma"])
    for posts in batches:
        for tokens, sequences in pipeline.run(posts["text"].fill_null("").to_pylist()):
            starts, ends = tokens.starts[tokens.bounds[:-1]], tokens.ends[tokens.bounds[1:] - 1]
            owners, words = tokens.text_of(starts), tokens.words()
            of_sentence = [
                posts["source"].take(owners),
                posts["id"].take(owners),
                starts - tokens.text_starts[owners],
                tokens.slices(starts, ends),
            ]
            of_token = [
                pa.array(words, pa.string()),
                tokens.starts - np.repeat(starts, np.diff(tokens.bounds)),
                tags.take(sequences.ids_in("pos") - 1),
                pa.array(lemmas.look_up(words), pa.string()),
            ]
            lists = [pa.ListArray.from_arrays(tokens.bounds, column) for column in of_token]
            yield pa.record_batch(of_sentence + lists, schema=SENTENCES.schema)
