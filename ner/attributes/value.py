"""An attribute's value, as a Python record and as an Arrow type."""

from typing import NamedTuple

import pyarrow as pa


class Value(NamedTuple):
    """`start` and `end` count code points, so `post[start:end] == text`. Values may overlap.

    Only an `error_message` has a `signature`.
    """

    start: int
    end: int
    text: str
    attribute: str
    confidence: float
    signature: str | None = None


VALUE = pa.struct(
    [
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        ("attribute", pa.string()),
        ("confidence", pa.float32()),
        ("signature", pa.string()),
    ]
)
VALUES = pa.list_(VALUE)
