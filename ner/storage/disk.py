"""Files on a local or shared disk. `ner.storage` documents the functions."""

import fcntl
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from ner.errors import TroubletagError
from ner.storage.file import Conflict, File, Skip


def stat(uri: str) -> File | None:
    with explained("read", uri):
        try:
            status = Path(uri).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
    return _file(uri, status) if S_ISREG(status.st_mode) else None


def walk(
    folder: str, skip: Skip, names: tuple[str, ...] = (), above: tuple[Path, ...] = ()
) -> Iterator[File]:
    real = Path(folder).resolve()
    if real in above:  # A link to one of its own parents.
        return
    with explained("list", folder):
        for entry in os.scandir(folder) if real.is_dir() else ():
            if skip((*names, entry.name)):
                continue
            if entry.is_dir():
                yield from walk(entry.path, skip, (*names, entry.name), (*above, real))
            elif entry.is_file():
                with suppress(FileNotFoundError):  # Renamed just now, as a draft is.
                    yield _file(entry.path, entry.stat())


def open_file(file: File) -> BinaryIO:
    with explained("read", file.uri):
        return Path(file.uri).open("rb")


def write(uri: str, data: bytes) -> None:
    with _draft(uri, BytesIO(data)) as draft:
        draft.replace(uri)


def write_if(uri: str, data: bytes, version: str | None) -> File:
    with _draft(uri, BytesIO(data)) as draft, draft.with_name("_write.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        found = stat(uri)
        if (found and found.version) != version:
            raise Conflict.at(uri)
        return _file(uri, draft.replace(uri).stat())


def upload(path: Path, uri: str) -> None:
    with path.open("rb") as content, _draft(uri, content) as draft:
        draft.replace(uri)


def delete(uri: str) -> None:
    with explained("delete", uri):
        Path(uri).unlink(missing_ok=True)


def _file(uri: str, status: os.stat_result) -> File:
    return File(uri, status.st_size, f"{status.st_size:x}-{status.st_mtime_ns:x}")


@contextmanager
def _draft(uri: str, content: BinaryIO) -> Iterator[Path]:
    """A finished copy beside `uri`, under a name that readers skip, for the caller to rename."""
    draft = Path(uri).with_name(f"_{uuid.uuid4().hex}.tmp")
    with explained("write", uri):
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                shutil.copyfileobj(content, stream)
                stream.flush()
                os.fsync(stream.fileno())
            # The kernel's own clock ticks too slowly to give two quick writes two versions.
            os.utime(draft, ns=(time.time_ns(),) * 2)
            yield draft
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def explained(action: str, uri: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TroubletagError(f"cannot {action} {uri}: {error.strerror or error}") from error
