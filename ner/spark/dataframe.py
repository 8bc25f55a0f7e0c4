"""Tagging as one stage of your own Spark pipeline."""

import re
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StringType, StructField, StructType

from ner.entity import ENTITIES
from ner.errors import TroubletagError
from ner.spark.broadcast import SharedBundle
from ner.tagger import read_bundle

# Java shows an encoded surrogate as one replacement character, where Python would show one for each byte.
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]?")


def tag(
    df: DataFrame,
    column: str = "text",
    *,
    model: str | None = None,
    output_column: str = "entities",
    min_confidence: float = 0.0,
) -> DataFrame:
    """Add a column with the entities in `column`, in place of any that has its name. No text is altered.

    `model` is a bundle's path or `s3://` URI. A null text has no entities.
    """
    return tag_with(read_bundle(model), df, column, output_column, min_confidence)


def tag_with(
    bundle: bytes, df: DataFrame, column: str, output_column: str, min_confidence: float
) -> DataFrame:
    if column not in df.columns:
        raise TroubletagError(f"there is no column {column!r}; name one of {', '.join(df.columns)}")
    if not isinstance(kind := df.schema[column].dataType, StringType):
        raise TroubletagError(f"the column {column!r} holds {kind.simpleString()}; cast it to string")
    shared = SharedBundle.send(df.sparkSession, bundle)
    position = df.columns.index(column)
    kept = [index for index, name in enumerate(df.columns) if name.lower() != output_column.lower()]
    fields = [*(df.schema[index] for index in kept), StructField(output_column, from_arrow_type(ENTITIES))]
    names = [field.name for field in fields]

    def add_entities(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            entities = shared.tagger(min_confidence).tag_arrow(_as_collected(batch[position]))
            yield pa.record_batch([*batch.select(kept).columns, entities], names=names)

    # mapInArrow looks its input up by name, and trips over names that repeat or hold a dot.
    numbered = df.toDF(*(f"column{index}" for index in range(len(df.columns))))
    return numbered.mapInArrow(add_entities, StructType(fields))


def _as_collected(texts: pa.Array) -> pa.Array:
    """Spark lets a string hold broken UTF-8. Offsets must fit the text as its users will see it."""
    try:
        texts.validate(full=True)
    except pa.ArrowInvalid:
        raw = texts.cast(pa.large_binary()).to_pylist()
        mended = (_SURROGATE.sub(b"\xff", text or b"").decode(errors="replace") for text in raw)
        return pa.array(mended, pa.string())
    return texts
