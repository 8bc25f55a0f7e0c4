"""Cuts a file into blocks of whole records, without parsing any.

A `boundary` is a pattern that matches where a record begins. It may look one byte behind that place and
`_REACH` bytes ahead. A byte range owns the records that begin in it, so ranges that tile a file share
its records out exactly.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from ner.sources import limits
from ner.sources.file import File, Unreadable

LINE = re.compile(rb"^", re.MULTILINE)
_REACH = 1024
T = TypeVar("T")


def blocks(file: File, boundary: re.Pattern[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each block with its offset. A record over the size limit is cut short, yet still over the limit."""
    end = sys.maxsize if file.end is None else file.end
    if file.start:
        file.stream.seek(file.start - 1)
    cursor = _Cursor(file, boundary, max(file.start - 1, 0))
    if file.start:
        cursor.advance(file.start, give_up=end)
    while (offset := cursor.offset) < end:
        block = cursor.advance(min(offset + limits.CHUNK_BYTES, end))
        if not block:
            break
        yield offset, block
    if cursor.damage:
        raise cursor.damage


def records(offset: int, block: bytes, boundary: re.Pattern[bytes]) -> Iterator[tuple[str, bytes]]:
    """A block's records, each with its position."""
    starts = [match.start() for match in boundary.finditer(block)]
    for start, end in pairwise([0, *starts, len(block)]):
        if start < end:
            yield f"byte {offset + start}", block[start:end]


def chunked(items: Iterable[T], size: Callable[[T], int]) -> Iterator[tuple[int, list[T]]]:
    """For formats whose records can only be found in order: lists of about a block's size, and that size."""
    chunk, total = [], 0
    try:
        for item in items:
            chunk.append(item)
            total += size(item)
            if total >= limits.CHUNK_BYTES:
                yield total, chunk
                chunk, total = [], 0
    except Unreadable:
        if chunk:
            yield total, chunk
        raise
    if chunk:
        yield total, chunk


class _Cursor:
    def __init__(self, file: File, boundary: re.Pattern[bytes], offset: int) -> None:
        self.offset = offset  # Of the buffer's first byte.
        self.damage: Unreadable | None = None
        self._buffer = bytearray()
        self._pieces = file.pieces()
        self._boundary = boundary

    def advance(self, target: int, give_up: int = sys.maxsize) -> bytes:
        """Move to the first boundary at or after `target`, and return the bytes passed."""
        search_from = target - self.offset
        longest = search_from + limits.MAX_RECORD_BYTES + 2
        while not (match := self._boundary.search(self._buffer, search_from)) or (
            search_from > len(self._buffer)
        ):
            search_from = max(search_from, len(self._buffer) - _REACH)
            if (excess := search_from - longest - 1) > 0:
                del self._buffer[longest : longest + excess]
                self.offset += excess
                search_from -= excess
            if self.offset + search_from > give_up + _REACH or not self._fill():
                return self._take(self._whole_records() if self.damage else len(self._buffer))
        return self._take(match.start())

    def _fill(self) -> bool:
        try:
            piece = next(self._pieces, b"")
        except Unreadable as damage:
            self.damage, piece = damage, b""
        self._buffer += piece
        return bool(piece)

    def _whole_records(self) -> int:
        return max((match.start() for match in self._boundary.finditer(self._buffer)), default=0)

    def _take(self, size: int) -> bytes:
        taken = bytes(memoryview(self._buffer)[:size])
        del self._buffer[:size]
        self.offset += size
        return taken
