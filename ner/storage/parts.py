"""One Parquet part of the results.

Each row remembers which edition of its input file it was read from. One rule then keeps every post once: of
the rows with the same input and key, only those of the newest edition stay. The editions are stored in the
footer, so that they are written atomically with the rows and users see no such column.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from typing import Self

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ner import storage
from ner.errors import TroubletagError
from ner.storage.keys import keys
from ner.storage.manifest import FORMAT, Record, check_format

EDITION = "troubletag.edition"
FOOTER_KEY = b"troubletag"
_IDENTITY = pa.schema([("input", pa.string()), ("key", pa.large_binary()), (EDITION, pa.int64())])


class Part:
    """A part as it is stored now."""

    def __init__(self, file: storage.File) -> None:
        self.file = file
        self._stream = storage.open(file)
        with self._intact():
            self._parquet = pq.ParquetFile(self._stream, pre_buffer=False, page_checksum_verification=True)
            footer = orjson.loads((self._parquet.metadata.metadata or {})[FOOTER_KEY])
            check_format(footer["format"], file.uri)
            self.record = Record(**footer["record"])
            self._editions = footer["editions"]
            self.schema = self._parquet.schema_arrow.remove_metadata()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def tables(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows, a row group at a time, each with its `EDITION`."""
        with self._intact():
            for group, (editions, lengths) in enumerate(self._editions):
                rows = self._parquet.read_row_group(group, columns, use_threads=False)
                yield rows.append_column(EDITION, pa.array(np.repeat(editions, lengths), pa.int64()))

    def identities(self) -> pa.Table:
        """For each row, its `input`, its `key` within that input, and its `EDITION`."""
        groups = (
            pa.record_batch(
                [rows["input"].combine_chunks(), keys(rows), rows[EDITION].chunk(0)], schema=_IDENTITY
            )
            for rows in self.tables(["input", "source", "id"])
        )
        return pa.Table.from_batches(groups, _IDENTITY)

    def older_than(self, editions: Mapping[str, int]) -> np.ndarray:
        """For each row, whether it comes from anything but one of these editions of these files."""
        older = [np.empty(0, bool)]
        for rows in self.tables(["input"]):
            inputs = rows["input"].combine_chunks().dictionary_encode()
            wanted = np.array([editions.get(uri, -1) for uri in inputs.dictionary.to_pylist()])
            older.append(rows[EDITION].to_numpy() != wanted[inputs.indices.to_numpy()])
        return np.concatenate(older)

    def select(self, wanted: np.ndarray) -> Iterator[pa.Table]:
        """As `tables`, but only the rows where `wanted` is true."""
        for rows in self.tables() if wanted.any() else ():
            own, wanted = wanted[: len(rows)], wanted[len(rows) :]
            if own.any():
                yield rows.filter(own)

    def without(self, gone: np.ndarray, record: Record) -> bytes:
        """The bytes of this part, less the rows where `gone` is true."""
        draft = Draft(self.schema)
        for rows in self.select(~gone):
            draft.add(rows)
        return draft.finish(record)

    @contextmanager
    def _intact(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            advice = "restore it, or delete it to have it made again from the input"
            raise TroubletagError(f"{self.file.uri} is damaged; {advice}") from error


class Draft:
    """A part being written. Only its compressed bytes are held."""

    def __init__(self, schema: pa.Schema) -> None:
        self._bytes = BytesIO()
        self._editions: list[tuple[list[int], list[int]]] = []
        # Nobody filters on the smallest text, and two whole posts for each row group would swell the footer.
        statistics = [name for name in schema.names if name != "text"]
        self._writer = pq.ParquetWriter(
            self._bytes, schema, compression="zstd", write_statistics=statistics, write_page_checksum=True
        )

    def add(self, rows: pa.Table) -> None:
        """Add one row group. `rows` has the schema's columns and `EDITION`."""
        if len(rows):
            runs = pc.run_end_encode(rows[EDITION].combine_chunks())
            self._editions.append((runs.values.to_pylist(), np.diff(runs.run_ends, prepend=0).tolist()))
            schema = self._writer.schema
            self._writer.write_table(rows.select(schema.names).cast(schema), row_group_size=len(rows))

    def finish(self, record: Record) -> bytes:
        footer = {"format": FORMAT, "record": record._asdict(), "editions": self._editions}
        self._writer.add_key_value_metadata({FOOTER_KEY: orjson.dumps(footer)})
        self._writer.close()
        return self._bytes.getvalue()


def value_counts(column: pa.ChunkedArray) -> dict[str, int]:
    return {each["values"]: each["counts"] for each in pc.value_counts(column).to_pylist()}


def weigh(rows: pa.Table) -> int:
    """About the bytes that these posts took up in the input."""
    return (pc.sum(pc.binary_length(rows["text"])).as_py() or 0) + 64 * len(rows)
