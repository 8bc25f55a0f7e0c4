"""One file as a format sees it: a stream of plain bytes, whatever it was packed in."""

import codecs
import io
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from gzip import BadGzipFile
from itertools import chain
from pathlib import PurePosixPath
from typing import IO, Any, Self

from ner.sources import limits

NOT_UTF8 = "the text is not UTF-8; name its encoding, such as --encoding cp1252"


class Unreadable(Exception):
    """The file, or what is left of it, cannot be read. The message says why."""


def is_damage(error: Exception) -> bool:
    """bz2 and Arrow report bad data as a bare OSError. A failing disk or network is another matter."""
    return not isinstance(error, OSError) or (type(error) in (OSError, BadGzipFile) and error.errno is None)


@dataclass(frozen=True)
class File:
    """`stream` stands at its first byte, and `head` holds a copy of the first few.

    `path` passes through archives as if they were folders, and `member` is the part inside them.
    The records wanted are those that begin from byte `start` up to byte `end`.
    """

    path: PurePosixPath
    stream: IO[bytes]
    head: bytes
    member: str = ""
    start: int = 0
    end: int | None = None

    @classmethod
    def of_pieces(cls, path: PurePosixPath, pieces: Iterable[bytes], member: str = "") -> Self:
        pieces, head = iter(pieces), b""
        try:
            while len(head) < limits.HEAD_BYTES and (piece := next(pieces, None)) is not None:
                head += piece
        except Unreadable as damage:
            if not head:
                raise
            pieces = _raising(damage)  # What came before the damage is still read.
        return cls(path, joined(chain([head], pieces)), head[: limits.HEAD_BYTES], member)

    def pieces(self) -> Iterator[bytes]:
        return pieces_of(self.stream)

    def whole(self) -> bytes:
        """A file that is one record. One byte past the limit is enough to tell that it is too large."""
        return self.stream.read(limits.MAX_RECORD_BYTES + 1)

    def is_utf8(self, encoding: str | None) -> bool:
        return codecs.lookup(encoding or json.detect_encoding(self.head)).name in ("utf-8", "utf-8-sig")

    def as_utf8(self, encoding: str | None) -> Self:
        """Without an `encoding` it is UTF-8, 16 or 32. Code pages look too alike to be guessed safely."""
        if self.is_utf8(encoding):
            return self
        encoding = encoding or json.detect_encoding(self.head)
        return self.of_pieces(self.path, _recoded(self.pieces(), encoding), self.member)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For the formats that keep their index at the end."""
        if self.stream.seekable():
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


def pieces_of(stream: Any) -> Iterator[bytes]:
    # Unlike `read`, `read1` hands over what it has before it meets damage.
    return iter(partial(getattr(stream, "read1", stream.read), limits.HEAD_BYTES), b"")


def joined(pieces: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Joined(pieces))


def _recoded(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(pieces, encoding):
            yield text.encode()
    except UnicodeError:
        raise Unreadable(f"the text is not {encoding}; name its encoding with --encoding") from None


def _raising(error: Exception) -> Iterator[bytes]:
    yield b""
    raise error


class _Joined(io.RawIOBase):
    """Pieces of bytes, read as one stream."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        self._position += size
        return size
