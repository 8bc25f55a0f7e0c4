"""Parquet. Only the columns that are wanted are read."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ner.sources import limits
from ner.sources.file import File, Unreadable, is_damage
from ner.sources.options import DATE_FIELDS, ReadOptions
from ner.sources.post import Reject
from ner.sources.rows import TIMESTAMP, Parse, Rows, match_columns, missing_column, strings

_MOST_ROWS = 8192


def read_parquet(file: File, options: ReadOptions) -> Iterator[Parse]:
    with file.seekable() as stream:
        try:
            parquet = pq.ParquetFile(
                stream, buffer_size=limits.MIB, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            if fault := missing_column(parquet.schema_arrow.names, options):
                yield Parse.of_reject(Reject("", fault, "unreadable"), parquet.schema_arrow.names)
                return
            columns = match_columns(parquet.schema_arrow.names, options)
            wanted = sorted({name for names in columns.values() for name in names})
            for first_row, batch in _batches(parquet, wanted, file, size=stream.seek(0, 2)):
                yield Parse(batch.nbytes, partial(_parse, first_row, batch, columns))
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            if not is_damage(error):
                raise
            raise Unreadable(f"the Parquet file is damaged: {str(error).splitlines()[0]}") from None


def _batches(
    parquet: pq.ParquetFile, columns: list[str], file: File, size: int
) -> Iterator[tuple[int, pa.RecordBatch]]:
    """A byte range owns the same share of the rows as of the bytes, so one huge row group is shared too."""
    total = parquet.metadata.num_rows
    start = file.start * total // size
    end = total if file.end is None else file.end * total // size
    first = 0
    for index in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(index)
        step = min(max(limits.CHUNK_BYTES * group.num_rows // max(group.total_byte_size, 1), 1), _MOST_ROWS)
        row, first = first, first + group.num_rows
        if first <= start or row >= end:
            continue
        for batch in parquet.iter_batches(step, [index], columns, use_threads=False):
            if len(owned := batch[max(start - row, 0) : end - row]):
                yield max(start, row), owned
            row += len(batch)
            if row >= end:
                break


def _parse(first_row: int, batch: pa.RecordBatch, names_of: dict[str, list[str]]) -> Rows:
    columns = {}
    for field, names in names_of.items():
        if field in DATE_FIELDS and pa.types.is_timestamp(batch[names[0]].type):
            columns[field] = batch[names[0]].cast(TIMESTAMP, safe=False)
        else:
            columns[field] = pc.coalesce(*(_strings(batch[name]) for name in names))
    return Rows(columns, lambda row: f"row {first_row + row + 1}", [])


def _strings(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if (
        pa.types.is_floating(column.type)
        or pa.types.is_nested(column.type)
        or isinstance(column, pa.ExtensionArray)
    ):
        return strings(column.to_pylist())
    try:
        text = column.cast(pa.string())
        text.validate(full=True)  # Parquet writers do not all check that strings are UTF-8.
    except pa.ArrowInvalid:
        return strings(column.cast(pa.binary()).to_pylist())
    return text
