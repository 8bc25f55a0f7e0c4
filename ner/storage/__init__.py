"""Disk and S3 behind one small interface.

A URI is a path, `file://`, `s3://` or `s3a://`. Every fault is a `TroubletagError`, and every write is
atomic: a reader sees the old file or the new one. Writes make the folders that they need.
"""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import BinaryIO
from urllib.parse import unquote

from ner.errors import TroubletagError
from ner.storage import disk
from ner.storage.file import Conflict, File

__all__ = [
    "Conflict",
    "File",
    "delete",
    "find",
    "is_s3",
    "join",
    "open",
    "read",
    "resolve",
    "stat",
    "upload",
    "walk",
    "write",
    "write_if",
]


def resolve(uri: str | Path) -> str:
    """The one spelling of a URI: an absolute path or `s3://bucket/key`, with no final slash."""
    match = re.fullmatch(r"([A-Za-z][\w+.-]*)://(.*)", str(uri), re.DOTALL)
    scheme, rest = (match[1].lower(), match[2]) if match else ("", str(uri))
    if scheme in ("s3", "s3a"):
        return "s3://" + rest.rstrip("/")
    if scheme not in ("", "file"):
        raise TroubletagError(f"{uri}: {scheme}:// is not supported; use a path or s3://")
    path = unquote(rest.removeprefix("localhost")) if scheme else rest
    return os.path.abspath(Path(path).expanduser())  # noqa: PTH100 (links stay as the user named them)


def is_s3(uri: str) -> bool:
    return resolve(uri).startswith("s3://")


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def find(pattern: str) -> list[File]:
    """The files that a file's name, a folder or a glob stands for, sorted. Finding none is an error.

    Below a folder and under wildcards, names that start with `_` or `.` are skipped, as Spark skips them.
    `**` stands for any number of folders.
    """
    uri = resolve(pattern)
    if file := stat(uri):
        return [file]
    files = sorted(_store(uri).walk(uri, _is_hidden)) or sorted(_glob(uri))
    if not files:
        raise TroubletagError(f"no files at {pattern}; give a file, a folder that holds files, or a glob")
    return files


def walk(folder: str) -> list[File]:
    """Every file below a folder, hidden or not, sorted. A missing folder has none."""
    return sorted(_store(folder).walk(resolve(folder), lambda names: False))


def stat(uri: str) -> File | None:
    """The file at `uri`, or None if there is none."""
    return _store(uri).stat(resolve(uri))


def open(target: str | File) -> BinaryIO:
    """A seekable stream. On S3 it fetches only the ranges that are read, all from one version."""
    file = target if isinstance(target, File) else stat(target)
    if file is None:
        raise TroubletagError(f"no file at {target}; check its name")
    return _store(file.uri).open_file(file)


def read(target: str | File) -> bytes:
    with open(target) as stream:
        return stream.read()


def read_text(target: str | File) -> str:
    try:
        return read(target).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        uri = target.uri if isinstance(target, File) else target
        raise TroubletagError(f"{uri} is not UTF-8 text; save it as that") from error


def write(uri: str, data: bytes) -> None:
    _store(uri).write(resolve(uri), data)


def write_if(uri: str, data: bytes, *, version: str | None) -> File:
    """Write only if the file still has this version (None: there is no file), else raise `Conflict`."""
    return _store(uri).write_if(resolve(uri), data, version)


def upload(path: str | Path, uri: str) -> None:
    """Copy a local file of any size to `uri`, without holding it in memory."""
    _store(uri).upload(Path(path), resolve(uri))


def delete(uri: str) -> None:
    """Delete a file, if it is there."""
    _store(uri).delete(resolve(uri))


def _store(uri: str) -> ModuleType:
    return import_module("ner.storage.s3") if is_s3(uri) else disk


def _is_hidden(names: Sequence[str]) -> bool:
    return any(name.startswith(("_", ".")) for name in names)


def _glob(uri: str) -> Iterator[File]:
    wildcard = re.search(r"[*?[]", uri)
    if not wildcard:
        return
    folder = uri[: uri.rindex("/", 0, wildcard.start()) + 1]
    pattern = uri.removeprefix(folder).split("/")

    def leads_nowhere(names: Sequence[str]) -> bool:
        return _is_hidden(names) or not _matches(names, pattern, partly=True)

    for file in _store(uri).walk(resolve(folder), leads_nowhere):
        if _matches(file.uri.removeprefix(folder).split("/"), pattern, partly=False):
            yield file


def _matches(names: Sequence[str], pattern: list[str], partly: bool) -> bool:
    """Whether the pattern names this path, a folder above it or, if `partly`, something below it."""
    if not pattern or not names:
        return partly or not pattern
    if pattern[0] == "**":
        return _matches(names, pattern[1:], partly) or _matches(names[1:], pattern, partly)
    return fnmatchcase(names[0], pattern[0]) and _matches(names[1:], pattern[1:], partly)
