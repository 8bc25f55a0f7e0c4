"""Which format a file is in."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ner.sources.file import File
from ner.sources.json_records import read_json
from ner.sources.options import FormatName, ReadOptions
from ner.sources.parquet import read_parquet
from ner.sources.rows import Parse
from ner.sources.text import read_lines, read_text


class Format(NamedTuple):
    read: Callable[[File, ReadOptions], Iterator[Parse]]
    suffixes: tuple[str, ...] = ()
    splits: bool = False


FORMATS: dict[FormatName, Format] = {
    "json": Format(read_json, (".jsonl", ".ndjson", ".json"), splits=True),
    "parquet": Format(read_parquet, (".parquet", ".pq"), splits=True),
    "text": Format(read_text, (".txt", ".text", ".md")),
    "lines": Format(read_lines, splits=True),
}


def format_by_name(name: str, options: ReadOptions) -> Format | None:
    if options.format:
        return FORMATS[options.format]
    return next((known for known in FORMATS.values() if name.lower().endswith(known.suffixes)), None)


def format_of(file: File, options: ReadOptions) -> Format | None:
    return format_by_name(file.path.name, options)
