"""Bytes to posts. `Reader` is the way in; each format has a module of its own."""

from ner.sources.containers import is_packed
from ner.sources.masking import mask_column
from ner.sources.options import ReadOptions
from ner.sources.post import POST_SCHEMA, Post, Reject
from ner.sources.reader import Batch, Chunk, Reader

__all__ = [
    "POST_SCHEMA",
    "Batch",
    "Chunk",
    "Post",
    "ReadOptions",
    "Reader",
    "Reject",
    "is_packed",
    "mask_column",
]
