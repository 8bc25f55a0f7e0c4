"""Texts with their attributes' values: reading them, and locating the values that have no span."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import orjson

from ner import storage
from ner.attributes.model import POST
from ner.errors import TroubletagError
from ner.sources import ReadOptions
from ner.sources.file import File, Unreadable, pieces_of
from ner.sources.rows import column_key
from ner.sources.spreadsheet import read_table
from ner.training.examples import Example, Span

_NOT_ATTRIBUTES = ("id", "category", "title", "text", "source", "url")


class Entry(NamedTuple):
    text: str
    spans: list[Span]  # Each one's label is its attribute.
    values: dict[str, dict[str, str]]  # For each attribute, the value that each of its spellings stands for.
    category: str = POST
    id: str = ""
    origin: str = ""  # The file and line.
    missing: tuple[tuple[str, str], ...] = ()  # Attributes and values that are nowhere in the text.


def read_entries(patterns: Iterable[str], encoding: str | None = None) -> list[Entry]:
    """From JSON Lines, or from a `.csv` or `.tsv` with a column for each attribute."""
    entries, encoding = [], ReadOptions.parse({"encoding": encoding}).encoding
    for stored in (file for pattern in patterns for file in storage.find(pattern)):
        path = PurePosixPath(stored.uri)
        try:
            file = File.of_pieces(path, pieces_of(io.BytesIO(storage.read(stored)))).as_utf8(encoding)
            rows = _table_rows(file) if path.suffix.lower() in (".csv", ".tsv") else _json_rows(file)
            for line, row in rows:
                entries.append(_parsed(row, f"{stored.uri}, line {line}"))
        except Unreadable as fault:
            raise TroubletagError(f"{stored.uri}: {fault}") from None
    return entries


def check_labelled(entries: Iterable[Entry]) -> None:
    if not any(entry.values for entry in entries):
        raise TroubletagError(
            "the examples hold no values; give JSON Lines with `spans` or `attributes`, "
            "or a table with a column for each attribute"
        )


def to_json_lines(examples: Iterable[Example]) -> bytes:
    """As `read_entries` reads them."""
    lines = []
    for text, spans, name in examples:
        listed = [{"attribute": label, "start": start, "end": end} for start, end, label in spans]
        lines.append(orjson.dumps({"id": name, "text": text, "spans": listed}) + b"\n")
    return b"".join(lines)


def entry_of(record: dict[str, Any], origin: str = "") -> Entry:
    """An attribute with spans is taken as they say. The values of any other are looked for in the text."""
    text = record["text"]
    if not isinstance(text, str):
        raise ValueError("`text` must be a string")
    spans = [_checked(span, text) for span in record.get("spans") or []]
    values: dict[str, dict[str, str]] = {}
    missing = []
    for attribute, given in (record.get("attributes") or {}).items():
        cells = given if isinstance(given, list) else [given]
        listed = [_as_written(str(each).strip(), text) for each in cells if each is not None]
        aliases = (record.get("aliases") or {}).get(attribute, {})
        spellings = {alias: value for value in listed for alias in aliases.get(value, []) if alias.strip()}
        spellings |= {value: value for value in listed if value}
        if not any(span.label == attribute for span in spans):
            for start, end, value in _locate(spellings, text):
                spans.append(Span(start, end, attribute))
                spellings.setdefault(text[start:end], value)
            present = {value for each, value in spellings.items() if _pattern(each).search(text)}
            missing += [(attribute, value) for value in listed if value and value not in present]
        if spellings:
            values[attribute] = spellings
    for attribute in {span.label for span in spans} - values.keys():
        values[attribute] = {
            text[start:end]: text[start:end] for start, end, label in spans if label == attribute
        }
    category = str(record.get("category") or POST).strip()
    return Entry(
        text, sorted(set(spans)), values, category, str(record.get("id", "")), origin, tuple(missing)
    )


def _parsed(row: bytes | dict[str, Any], origin: str) -> Entry:
    try:
        return entry_of(orjson.loads(row) if isinstance(row, bytes) else row, origin)
    except orjson.JSONDecodeError as error:
        raise TroubletagError(
            f"{origin}: {error.msg}; write a JSON object on each line, or save a table as .csv or .tsv"
        ) from error
    except KeyError as error:
        raise TroubletagError(f"{origin}: the field {error} is missing") from error
    except ValueError as error:
        raise TroubletagError(f"{origin}: {error}") from error
    except (AttributeError, TypeError) as error:
        raise TroubletagError(
            f"{origin}: expected an object with `text`, and a list of `spans` or an object of `attributes`"
        ) from error


def _json_rows(file: File) -> Iterator[tuple[int, bytes | dict[str, Any]]]:
    lines = file.stream.read().removeprefix(b"\xef\xbb\xbf").splitlines()
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _table_rows(file: File) -> Iterator[tuple[int, bytes | dict[str, Any]]]:
    for line, cells in read_table(file):
        record: dict[str, Any] = {"attributes": {}}
        for name, cell in cells:
            if column_key(name) in _NOT_ATTRIBUTES:
                record[column_key(name)] = cell
            elif name.strip():  # Columns of one name hold further values.
                record["attributes"].setdefault(name.strip(), []).extend(re.split(r"[|\n]", cell))
        yield line, record


def _as_written(value: str, text: str) -> str:
    """pandas writes the year 1850 as 1850.0, once a column has a gap."""
    return value if value in text else re.sub(r"^(\d+)\.0+$", r"\1", value)


def _checked(span: dict[str, Any], text: str) -> Span:
    start, end = span["start"], span["end"]
    if not isinstance(start, int) or not isinstance(end, int):
        raise ValueError(f"a span's start and end must be whole numbers, not {start!r} and {end!r}")
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise ValueError(
            f"the span {start}:{end} is empty or lies outside its text of {len(text)} characters"
        )
    covered = text[start:end]
    if span.get("text", covered) != covered:
        raise ValueError(f"the span {start}:{end} holds {covered!r}, not {span['text']!r}; count code points")
    return Span(end - len(covered.lstrip()), start + len(covered.rstrip()), str(span["attribute"]))


def _locate(spellings: dict[str, str], text: str) -> Iterator[tuple[int, int, str]]:
    """Every place where a spelling stands, and its value. Where two overlap, the longer has it."""
    taken = bytearray(len(text))
    for spelling in sorted(spellings, key=len, reverse=True):
        places = list(_pattern(spelling).finditer(text))
        for place in [each for each in places if each[0] == spelling] or places:
            start, end = place.span()
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                yield start, end, spellings[spelling]


def _pattern(spelling: str) -> re.Pattern[str]:
    """In any case and spacing, but never as a part of a Latin word or of a number."""
    latin = "[0-9A-Za-zÀ-ɏ]"
    edge = f"(?:(?<!{latin})|(?!{latin}))"
    return re.compile(edge + r"\s+".join(map(re.escape, spelling.split())) + edge, re.IGNORECASE)
