"""7z archives as streams. py7zr can only push bytes, so it does that from a thread, through a short queue."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from queue import Queue
from threading import Event, Thread
from typing import IO, Any

from py7zr import PasswordRequired, SevenZipFile
from py7zr.io import NullIO, WriterFactory

from ner.errors import TroubletagError
from ner.sources.file import Unreadable, is_damage
from ner.sources.limits import MIB


def members(stream: IO[bytes]) -> Iterator[tuple[str, Iterator[bytes]]]:
    extraction = _Extraction(stream)
    try:
        for name, pieces in groupby(extraction, key=itemgetter(0)):
            yield name, map(itemgetter(1), pieces)
    finally:
        extraction.stop()


class _Extraction(WriterFactory):
    """Iterates over (member's name, piece of it)."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._queue: Queue[tuple[str, bytes] | None] = Queue(maxsize=1)
        self._stopping = Event()
        self._error: Exception | None = None
        self._ended = False
        Thread(target=self._extract, args=(stream,), daemon=True).start()

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        while item := self._next():
            yield item
        if isinstance(self._error, PasswordRequired):
            raise Unreadable("it has a password; unpack it first")
        if self._error and (isinstance(self._error, TroubletagError) or not is_damage(self._error)):
            raise self._error
        if self._error:  # py7zr lets many kinds of error out of a damaged archive.
            raise Unreadable("the 7z archive is damaged or cut off; fetch the file again")

    def stop(self) -> None:
        self._stopping.set()
        while self._next():
            pass

    def create(self, filename: str) -> Any:
        writer = NullIO()
        writer.write = lambda data: self._put(filename, data)  # type: ignore[method-assign]
        return writer

    def _next(self) -> tuple[str, bytes] | None:
        item = None if self._ended else self._queue.get()
        self._ended = item is None
        return item

    def _put(self, name: str, data: bytes | bytearray) -> int:
        for start in range(0, len(data), MIB):  # py7zr hands over up to 128 MB at once.
            if self._stopping.is_set():
                raise InterruptedError
            self._queue.put((name, bytes(data[start : start + MIB])))
        return len(data)

    def _extract(self, stream: Any) -> None:
        try:
            with SevenZipFile(stream) as archive:
                archive.extractall(factory=self)
        except Exception as error:
            self._error = error
        finally:
            self._queue.put(None)
