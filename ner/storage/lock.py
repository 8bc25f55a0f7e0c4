"""One run at a time in a results folder. A dead run's lock frees itself.

The lock only saves two runs from getting in each other's way. What keeps the results right, even if a run
that seemed dead wakes up, is that every write is conditional.
"""

import fcntl
import os
import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from ner import storage
from ner.background import repeating
from ner.errors import TroubletagError
from ner.storage.disk import explained

RENEW_SECONDS = 5.0
DEAD_SECONDS = 30.0


class Busy(TroubletagError):
    """Another run, which is alive, holds the lock."""

    @classmethod
    def at(cls, uri: str, content: bytes) -> "Busy":
        holder = content.decode(errors="replace").partition("\n")[0] or "just begun"
        return cls(f"another run ({holder}) is using {uri.rpartition('/')[0]}; let it end, then run again")


def locked(folder: str) -> AbstractContextManager[None]:
    uri = storage.join(storage.resolve(folder), "_lock")
    holder = f"process {os.getpid()} on {socket.gethostname()}, since {time.strftime('%F %T %Z')}\n".encode()
    return _lease(uri, holder) if storage.is_s3(uri) else _file_lock(Path(uri), holder)


@contextmanager
def _file_lock(path: Path, holder: bytes) -> Iterator[None]:
    """The kernel frees it the moment its process dies."""
    with explained("lock", str(path.parent)):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a+b", buffering=0)
    with file:
        with explained("lock", str(path.parent)):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # A run that was just ending may have deleted the file that this one opened.
                won = os.path.samestat(os.fstat(file.fileno()), path.stat())
            except (BlockingIOError, FileNotFoundError):
                won = False
            if not won:
                file.seek(0)
                raise Busy.at(str(path), file.read())
            file.truncate(0)
            file.write(holder)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


@contextmanager
def _lease(uri: str, holder: bytes) -> Iterator[None]:
    """An object that its holder keeps rewriting. Others watch it for a change, so clocks need not agree."""
    holder += uuid.uuid4().bytes
    try:
        storage.write_if(uri, holder, version=_abandoned(uri))
    except storage.Conflict:
        raise Busy.at(uri, b"") from None

    def renew() -> None:
        with suppress(TroubletagError):  # The store may be back for the next turn.
            if file := _held(uri, holder):
                storage.write_if(uri, holder + uuid.uuid4().bytes, version=file.version)

    try:
        with repeating(renew, RENEW_SECONDS):
            yield
    finally:
        with suppress(TroubletagError):  # Then it is left to run out.
            if _held(uri, holder):
                storage.delete(uri)


def _abandoned(uri: str) -> str | None:
    """The version of a lease that has run out, or None if there is no lease."""
    first, deadline = storage.stat(uri), time.monotonic() + DEAD_SECONDS
    file = first
    while file and file == first and time.monotonic() < deadline:
        time.sleep(RENEW_SECONDS / 10)
        file = storage.stat(uri)
    if file and file != first:
        raise Busy.at(uri, storage.read(file))
    return file.version if file else None


def _held(uri: str, holder: bytes) -> storage.File | None:
    file = storage.stat(uri)
    return file if file and storage.read(file).startswith(holder) else None
