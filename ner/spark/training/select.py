"""Choose sentences to label from a corpus of any size."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import pyarrow as pa

from ner import storage
from ner.annotation.pool import SCHEMA, Pool, Sentence
from ner.annotation.queue import guessed
from ner.annotation.selection import OURS, Selector
from ner.bundle import Bundle
from ner.errors import TroubletagError
from ner.settings import Settings
from ner.sources import Reader
from ner.spark.broadcast import SharedBundle
from ner.spark.inputs import Inputs, find_inputs
from ner.spark.session import check_executors, session
from ner.spark.staging import Staging
from ner.spark.tasks import Progress, reporting, silent, spread
from ner.storage.units import Piece
from ner.tagger import Tagger

MOST_SELECTED = 10_000
_SHORTLIST = 10  # Times as many as are wanted reach the driver.


def select_sentences(
    patterns: Sequence[str],
    bundle: bytes,
    settings: Settings,
    *,
    scratch: str,
    count: int = 100,
    measure: str = OURS,
    matching: str = "",
    known: Sequence[str] = (),
    progress: Progress = silent,
) -> list[Sentence]:
    """Each task chooses a batch from its own unit, and the driver chooses again among the best of those.

    `scratch` is a folder for staged chunks, which is emptied. `matching` is a regular expression.
    """
    tagger = Tagger(Bundle.from_bytes(bundle))
    selector = Selector(tagger.bundle, measure)
    if not 0 < count <= MOST_SELECTED:
        raise TroubletagError(f"the count cannot be {count:,}; give 1 to {MOST_SELECTED:,}")
    try:
        wanted = re.compile(matching, re.IGNORECASE)
    except re.error as error:
        raise TroubletagError(f"{matching!r} is no regular expression: {error}") from error
    reader = Reader(settings.read, read_file=storage.read)
    inputs = Inputs(reader, Staging(reader, storage.resolve(scratch)), settings.tag.part_bytes)
    files = find_inputs(patterns, scratch)
    inputs.check(files)

    with ExitStack() as stack:
        stack.callback(inputs.staging.clear)  # Also after a fault, since the chunks are copies of posts.
        spark = stack.enter_context(session(conf=settings.spark.properties))
        check_executors(spark, storage.resolve(scratch), [file.uri for file in files])
        units = inputs.plan(spark, files, progress)
        chooser = _Chooser(inputs, SharedBundle.send(spark, bundle), measure, count, wanted, known)
        with reporting(spark, "Scoring", len(units), progress):
            shortlist = spread(spark, units).flatMap(chooser.choose).top(_SHORTLIST * count)

    chosen = selector.choose([sentence.text for _, sentence in shortlist], count)
    return guessed(tagger, [shortlist[index][1] for index in chosen])


@dataclass(frozen=True)
class _Chooser:
    inputs: Inputs
    shared: SharedBundle
    measure: str
    count: int
    wanted: re.Pattern[str]
    known: Sequence[str]

    def choose(self, unit: list[Piece]) -> list[tuple[float, Sentence]]:
        batches = [batch.posts.select(SCHEMA.names) for _, batch in self.inputs.read(unit)]
        pool = Pool(pa.Table.from_batches(batches, SCHEMA))
        indexes = [index for index, text in enumerate(pool.texts) if self.wanted.search(text)]
        selector = Selector(self.shared.bundle(), self.measure)
        chosen = selector.choose([pool.texts[index] for index in indexes], self.count, self.known)
        return [(priority, pool.sentence(indexes[place])) for place, priority in chosen.items()]
