"""Turns a big file that has no byte ranges (gzip, CSV) into chunks of finished posts that all cores can read.

Parsing costs far more than unpacking. So several tasks each stream the whole file, and each parses only its
own stripe of the chunks. Where a chunk ends depends on the file alone, never on the number of tasks.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import NamedTuple

import orjson
import pyarrow as pa
from pyspark.sql import SparkSession

from ner import storage
from ner.sources import Batch, Chunk, Reader, Reject
from ner.spark.tasks import Progress, run
from ner.storage import File
from ner.storage.forgotten import Forgotten
from ner.storage.manifest import fingerprint
from ner.storage.results import clear_staging
from ner.storage.units import Cut, Piece

# Past this, unpacking the file once more costs more than a smaller share of the parsing saves.
MOST_STRIPES = 16


class Stripe(NamedTuple):
    file: File
    span: int
    number: int
    stripes: int


@dataclass(frozen=True)
class Staging:
    reader: Reader
    folder: str
    forgotten: Forgotten = field(default_factory=Forgotten)

    def stage(self, spark: SparkSession, cuts: Mapping[File, Cut], progress: Progress) -> dict[File, Cut]:
        """Stage the files that need it, unless an earlier run has, and give their cuts with every piece."""
        cuts = {file: cut for file, cut in cuts.items() if cut.staged}
        waiting = [file for file, cut in cuts.items() if not storage.stat(self._uri(file, cut.span, "count"))]
        cores = spark.sparkContext.defaultParallelism
        total = sum(file.size for file in waiting)
        stripes: list[Stripe] = []
        for file in sorted(waiting, key=lambda file: -file.size):
            share = min(ceil(cores * file.size / total), MOST_STRIPES)
            stripes += [Stripe(file, cuts[file].span, number, share) for number in range(share)]
        counts = run(spark, self.write_stripe, stripes, step="Unpacking", progress=progress)
        for stripe, count in zip(stripes, counts, strict=True):
            if stripe.number == 0:
                storage.write(self._uri(stripe.file, stripe.span, "count"), b"%d" % count)
        return {
            file: cut._replace(pieces=int(storage.read(self._uri(file, cut.span, "count"))))
            for file, cut in cuts.items()
        }

    def read(self, piece: Piece) -> Iterator[Batch]:
        data = storage.read(self._uri(piece.file, piece.cut.span, piece.number))
        for posts, notes in pa.ipc.open_stream(data).iter_batches_with_custom_metadata():
            yield Batch(posts, [Reject(*fields) for fields in orjson.loads(notes[b"rejects"])])

    def clear(self) -> None:
        clear_staging(self.folder)

    def write_stripe(self, stripe: Stripe) -> int:
        count = 0
        with storage.open(stripe.file) as stream:
            numbered = _numbered(self.reader.chunks(stream, stripe.file.uri), stripe.span)
            for number, group in groupby(numbered, itemgetter(0)):
                count += 1
                if number % stripe.stripes == stripe.number:
                    data = self._encode(parse() for _, parse in group)
                    storage.write(self._uri(stripe.file, stripe.span, number), data)
        return count

    def _encode(self, batches: Iterable[Batch]) -> bytes:
        sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with pa.ipc.new_stream(sink, self.reader.schema, options=options) as writer:
            for posts, rejects in batches:
                notes = {"rejects": orjson.dumps([astuple(each) for each in rejects])}
                writer.write_batch(self.forgotten.blank(posts), notes)
        return sink.getvalue().to_pybytes()

    def _uri(self, file: File, span: int, name: int | str) -> str:
        return storage.join(self.folder, f"{fingerprint(file, span, self.reader.fingerprint)}-{name}")


def _numbered(chunks: Iterable[Chunk], span: int) -> Iterator[tuple[int, Chunk]]:
    """The reader's own small chunks, each with the number of the staged chunk that it falls in."""
    number = filled = 0
    for chunk in chunks:
        if filled >= span:
            number, filled = number + 1, 0
        filled += chunk.size
        yield number, chunk
