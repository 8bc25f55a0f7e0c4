"""What every reader yields: posts as their records give them, and rejects."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import pyarrow as pa


@dataclass(slots=True, kw_only=True)
class Post:
    """What one record says of itself. Identity, defaults and masking are settled later, for all formats."""

    text: str
    id: str | None = None
    source: str | None = None
    thread: str | None = None
    parent: str | None = None
    accepted_id: str | None = None
    role: Literal["question", "reply"] | None = None
    url: str | None = None
    title: str | None = None
    created: datetime | None = None
    edited: datetime | None = None
    fetched: datetime | None = None
    author: str | None = None  # Only ever hashed into a missing id.


@dataclass(slots=True, frozen=True)
class Reject:
    """Input that gave no post. `position` says where it is in its file, such as `byte 1024`.

    It is one broken `record`, a `skipped` file of no known format, or an `unreadable` file or end of a
    file, which may hide any number of posts.
    """

    position: str
    reason: str
    kind: Literal["record", "skipped", "unreadable"] = "record"


POST_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.string()),
        ("thread", pa.string()),
        ("parent", pa.string()),
        ("accepted_id", pa.string()),
        ("role", pa.string()),
        ("url", pa.string()),
        ("title", pa.string()),
        ("created", pa.timestamp("us", "UTC")),
        ("updated", pa.timestamp("us", "UTC")),
        ("text", pa.string()),
    ]
)
