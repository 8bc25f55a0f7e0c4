"""One reading of a unit's input: its posts, its rejects, and which stored posts it replaces."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from tempfile import NamedTemporaryFile

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from ner import storage
from ner.sources import Reject
from ner.spark.inputs import Inputs
from ner.storage.keys import keys
from ner.storage.manifest import Record, Unit
from ner.storage.parts import EDITION, Part, value_counts

ROW_GROUP_BYTES = 8 << 20


class Reading:
    """Use up `posts` first: the other methods tell what it found."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._keys: list[pa.Array] = []
        self._posts: Counter[str] = Counter()
        self._with_rejects: set[str] = set()
        self._read = self._rejects = self._skipped = 0
        self._unreadable: str | None = None

    def posts(self, inputs: Inputs, rejects_uri: str) -> Iterator[pa.Table]:
        for rows in _row_groups(self._batches(inputs, rejects_uri)):
            self._keys.append(keys(rows))
            yield rows

    def not_replaced(self, old: Part) -> Iterator[pa.Table]:
        """The stored posts that stay."""
        stored = old.identities()
        replaced = pc.is_in(stored["key"], pa.chunked_array(self._keys, pa.large_binary()))
        read_anew = self._read_anew(stored["input"], same=~old.older_than(self._unit.editions))
        return old.select(~(replaced.to_numpy() | read_anew))

    def record(self, tagging: str, carried: int) -> Record:
        counts = self._read, self._rejects, self._skipped
        return Record(self._unit.reading, tagging, *counts, self._unreadable, carried)

    def _read_anew(self, inputs: pa.ChunkedArray, same: np.ndarray) -> np.ndarray:
        """Which stored posts came from the very bytes that have just been read again.

        They go even if their keys are gone: other options give the same posts other keys. But where rejects
        have left a file with fewer posts than it had, those may be the missing ones.
        """
        had = value_counts(inputs.filter(same))
        whole = [uri for uri in had if uri not in self._with_rejects or self._posts[uri] >= had[uri]]
        return same & pc.is_in(inputs, pa.array(whole, pa.string())).to_numpy()

    def _batches(self, inputs: Inputs, rejects_uri: str) -> Iterator[pa.RecordBatch]:
        with NamedTemporaryFile() as log:
            for uri, (posts, rejects) in inputs.read(self._unit.pieces):
                for reject in rejects:
                    self._count(uri, reject)
                    log.write(orjson.dumps({"input": uri, **asdict(reject)}) + b"\n")
                self._read += len(posts)
                posts = inputs.staging.forgotten.drop(posts)
                self._posts[uri] += len(posts)
                posts = posts.append_column("input", pa.repeat(uri, len(posts)))
                yield posts.append_column(EDITION, pa.repeat(self._unit.editions[uri], len(posts)))
            if log.tell():
                log.flush()
                storage.upload(log.name, rejects_uri)

    def _count(self, uri: str, reject: Reject) -> None:
        self._with_rejects.add(uri)
        if reject.kind == "skipped":
            self._skipped += 1
        else:
            self._rejects += 1
        if reject.kind == "unreadable" and not self._unreadable:
            self._unreadable = f"cannot read all of {uri}: {reject.reason}"


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    group, size = [], 0
    for batch in filter(len, batches):
        group.append(batch)
        size += batch.nbytes
        if size >= ROW_GROUP_BYTES:
            yield pa.Table.from_batches(group).combine_chunks()
            group, size = [], 0
    if group:
        yield pa.Table.from_batches(group).combine_chunks()
