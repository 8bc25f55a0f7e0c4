"""What the tagger finds, as a Python record and as an Arrow type."""

from typing import NamedTuple

import pyarrow as pa

LABELS = ("APPLICATION", "PLATFORM", "HARDWARE", "VENDOR")


class Entity(NamedTuple):
    """One mention. `start` and `end` count code points, so `post[start:end] == text`."""

    start: int
    end: int
    text: str
    label: str
    confidence: float
    name: str
    version: str | None


ENTITY = pa.struct(
    [
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        ("label", pa.string()),
        ("confidence", pa.float32()),
        ("name", pa.string()),
        ("version", pa.string()),
    ]
)
ENTITIES = pa.list_(ENTITY)
