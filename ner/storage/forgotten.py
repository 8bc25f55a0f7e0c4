"""The posts that a results folder must never hold again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ner.storage.keys import joined


class Forgotten(NamedTuple):
    """Whole `sources`, and single `posts` as pairs of source and id."""

    sources: Sequence[str] = ()
    posts: Sequence[Sequence[str]] = ()

    def adding(self, source: str, ids: Sequence[str]) -> "Forgotten":
        """With these posts too, or with no `ids` the whole source."""
        if not ids:
            return self._replace(sources=sorted({*self.sources, source}))
        return self._replace(posts=sorted({*map(tuple, self.posts), *((source, id_) for id_ in ids)}))

    def among(self, rows: pa.Table | pa.RecordBatch) -> np.ndarray:
        """For each row, whether it is forgotten."""
        found = pc.is_in(rows["source"], pa.array(self.sources, pa.string()))
        if self.posts:
            columns = (pa.chunked_array([column], pa.string()) for column in zip(*self.posts, strict=True))
            keys = pa.table(rows.select(["source", "id"])).columns
            found = pc.or_(found, pc.is_in(joined(*keys), joined(*columns)))
        return found.to_numpy(zero_copy_only=False)

    def drop(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        gone = self.among(rows)
        return rows.filter(~gone) if gone.any() else rows

    def blank(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """Leave only the key of each forgotten post, so that it still counts as a record that was read."""
        gone = self.among(rows)
        if not gone.any():
            return rows
        blanked = rows.take(pa.array(np.arange(len(rows)), mask=gone))
        columns = [(rows if name in ("source", "id") else blanked)[name] for name in rows.column_names]
        return pa.record_batch(columns, schema=rows.schema)
