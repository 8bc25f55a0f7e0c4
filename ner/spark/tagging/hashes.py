"""Hashes of Arrow strings, and sharing rows out by them, with no Python object for a row."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ner.compiled import Hashes, kernel
from ner.compiled.hashing import hash_span


def hash_each(values: pa.Array | pa.ChunkedArray) -> Hashes:
    values = values.cast(pa.large_binary())
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    _, offsets, data = values.buffers()
    hashes = np.empty(len(values), np.uint64)
    _hash_each(
        np.frombuffer(data or b"", np.uint8), np.frombuffer(offsets, np.int64)[values.offset :], hashes
    )
    return hashes


def groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each distinct label, with the positions that have it."""
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts)[1:], strict=True)


@kernel
def _hash_each(data: np.ndarray, offsets: np.ndarray, hashes: Hashes) -> None:
    """Value n is `data[offsets[n]:offsets[n + 1]]`."""
    for row in range(len(hashes)):
        hashes[row] = hash_span(data, offsets[row], offsets[row + 1])
