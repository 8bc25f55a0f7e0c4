"""The formats, and how a file's format is told: by a sure sign in it, else by its name, else by its looks."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from ner.sources import mail, stackexchange, web
from ner.sources.containers import is_container, is_gzipped_warc, is_packed
from ner.sources.file import File
from ner.sources.json_records import is_json_lines, read_json
from ner.sources.options import FormatName, ReadOptions
from ner.sources.pages.profile import Profile
from ner.sources.parquet import read_parquet
from ner.sources.rows import Parse
from ner.sources.spreadsheet import read_csv
from ner.sources.text import read_lines, read_text

Read = Callable[[File, ReadOptions], Iterator[Parse]]

# These readers heed a file's `start` and `end`.
_SPLITTABLE = ("json", "parquet", "lines", "stackexchange", "mbox")

_SUFFIXES: dict[FormatName, tuple[str, ...]] = {
    "json": (".jsonl", ".ndjson", ".json"),
    "csv": (".csv", ".tsv", ".tab"),
    "parquet": (".parquet", ".pq"),
    "text": (".txt", ".text", ".md"),
    "mbox": (".mbox", ".mbx"),
    "eml": (".eml",),
    "html": (".html", ".htm", ".xhtml"),
    "warc": (".warc",),
}
_PAGE_ASSETS = (".css", ".js", ".map", ".webmanifest")
_LOOKS: dict[FormatName, re.Pattern[bytes]] = {
    "eml": re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?" + mail.HEADER + rb".*\n(?:[ \t].*\n)*+[\w-]+:"),
    "json": re.compile(rb'(?:\xef\xbb\xbf)?\s*+\[?\s*+\{\s*+"'),
    "html": re.compile(rb"(?is).{0,2000}?<(?:!doctype html|html|head|body)[\s>]"),
}


def readers(profiles: Sequence[Profile]) -> dict[FormatName, Read]:
    return {
        "json": read_json,
        "csv": read_csv,
        "parquet": read_parquet,
        "text": read_text,
        "lines": read_lines,
        "stackexchange": stackexchange.read_stackexchange,
        "mbox": mail.read_mbox,
        "eml": mail.read_message,
        "html": partial(web.read_html, profiles=profiles),
        "warc": partial(web.read_warc, profiles=profiles),
    }


def splits(file: File, options: ReadOptions) -> bool:
    """Whether a record can be found from any byte of the file."""
    name = format_of(file, options)
    if name not in _SPLITTABLE or is_container(file) or is_packed(file.path.name):
        return False
    if name in ("parquet", "mbox"):
        return True
    return file.is_utf8(options.encoding) and (name != "json" or is_json_lines(file.head))


def format_of(file: File, options: ReadOptions) -> FormatName | None:
    if options.format or file.path.suffix.lower() in _PAGE_ASSETS:
        return options.format
    return _by_sure_sign(file) or _by_name(file.path) or _by_looks(file)


def _by_sure_sign(file: File) -> FormatName | None:
    if file.head.startswith(b"PAR1\x15"):
        return "parquet"
    if file.head.startswith((b"WARC/1.", b"WARC/0.")) or is_gzipped_warc(file):
        return "warc"
    if mail.SEPARATOR.match(file.head.lstrip()):
        return "eml" if _by_name(file.path) == "eml" else "mbox"
    head = file.head.decode(json.detect_encoding(file.head), errors="replace").encode()
    return "stackexchange" if head.startswith(b"<posts", stackexchange.root_offset(head)) else None


def _by_name(path: PurePosixPath) -> FormatName | None:
    if path.name.lower() == "posts.xml":
        return "stackexchange"
    return next((name for name, suffixes in _SUFFIXES.items() if path.suffix.lower() in suffixes), None)


def _by_looks(file: File) -> FormatName | None:
    """For names that say nothing: a Maildir's messages, `viewtopic.php?t=7`, `part-00000`."""
    return next((name for name, pattern in _LOOKS.items() if pattern.match(file.head)), None)
