"""JSON Lines and JSON arrays. Records are cut apart before parsing, so a broken one costs no other."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from pydantic_core import from_json  # Unlike orjson, it keeps every digit of a long id.

from ner.sources import limits
from ner.sources.blocks import LINE, blocks, chunked
from ner.sources.dates import evident_order
from ner.sources.file import NOT_UTF8, File, Unreadable
from ner.sources.options import DATE_FIELDS, DateOrder, ReadOptions
from ner.sources.post import Reject
from ner.sources.rows import Parse, Rows, column_key, without_surrogates

# An array, an object that is laid out over several lines, or lines that end in a bare carriage return.
_NOT_LINES = re.compile(rb"[^{\[]*+(?:\[\s*(?:[{\]]|$)|\{[ \t]*[\r\n]|[^\n]*?\}\r\{)")
_SHORT_VALUE = re.compile(r'"([^"]{1,100})"\s*:\s*"(\d[^"]{5,40})"')
_UP_TO_BRACE = re.compile(rb'(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+[{}]', re.DOTALL)
_TOO_DEEP = "the record is nested too deeply; the limit is 200 levels"  # Set by from_json.
_BETWEEN_OBJECTS = b"[], \t\r\n" + BOM_UTF8


def read_json(file: File, options: ReadOptions) -> Iterator[Parse]:
    file = file.as_utf8(options.encoding)
    order = _date_order(file.head, options)
    if is_json_lines(file.head):
        for offset, block in blocks(file, LINE):
            yield Parse(len(block), partial(_parse_lines, offset, block, options, order))
    else:
        for size, chunk in chunked(_objects(file), size=lambda item: len(item[1])):
            offsets, texts = zip(*chunk, strict=True)
            yield Parse(size, partial(_parse, offsets, texts, options, order))


def is_json_lines(head: bytes) -> bool:
    return not _NOT_LINES.match(head)


def _date_order(head: bytes, options: ReadOptions) -> DateOrder | None:
    """From the file's start, which is the same for every range."""
    keys = {column_key(options.column_of[field]) for field in DATE_FIELDS}
    pairs = _SHORT_VALUE.findall(head.decode(errors="replace"))
    return evident_order(value for key, value in pairs if column_key(key) in keys)


def _objects(file: File) -> Iterator[tuple[int, bytes]]:
    """Each outermost object, and anything else that stands between two, with its offset."""
    buffer, offset = b"", 0
    start = scanned = depth = 0
    while True:
        while match := _UP_TO_BRACE.match(buffer, scanned):
            scanned = match.end()
            opens = buffer[scanned - 1] == ord("{")
            if opens and depth == 0:
                if stray := buffer[start : scanned - 1].strip(_BETWEEN_OBJECTS):
                    yield offset + start, stray
                start = scanned - 1
            depth = depth + 1 if opens else max(depth - 1, 0)
            if depth == 0:
                yield offset + start, buffer[start:scanned]
                start = scanned
        buffer, offset, scanned, start = buffer[start:], offset + start, scanned - start, 0
        if len(buffer) > limits.MAX_RECORD_BYTES:
            raise Unreadable(f"from byte {offset}, {limits.TOO_LARGE}")
        # Doubling keeps the scans of one long record linear.
        if not (piece := file.stream.read(max(len(buffer), 8192))):
            break
        buffer += piece
    if b"{" in buffer:
        raise Unreadable(f"the JSON from byte {offset} on is cut off, or a quote or brace is unmatched")
    if stray := buffer.strip(_BETWEEN_OBJECTS):
        yield offset, stray


def _parse_lines(offset: int, block: bytes, options: ReadOptions, order: DateOrder | None) -> Rows:
    lines = block.split(b"\n")
    return _parse(list(accumulate((len(line) + 1 for line in lines), initial=offset)), lines, options, order)


def _parse(
    offsets: Sequence[int], texts: Sequence[bytes], options: ReadOptions, order: DateOrder | None
) -> Rows:
    records, kept, rejects = [], [], []
    column = options.named_columns["text"]
    textless: set[str] = set()
    for offset, text in zip(offsets, texts, strict=False):
        try:
            record = _load(text)
            if record is None:
                continue
            if column not in record and column_key(column) not in map(column_key, record):
                textless.update(record)
                raise ValueError(f"the record has no {column!r}; name its text with --text-column")
        except ValueError as fault:
            rejects.append(Reject(f"byte {offset}", str(fault)))
        else:
            records.append(record)
            kept.append(offset)
    rows = Rows.of_records(records, lambda row: f"byte {kept[row]}", rejects, options)
    return replace(rows, names=sorted(textless.union(rows.names)), date_order=order)


def _load(text: bytes) -> dict[str, Any] | None:
    """None for a blank line."""
    if len(text) > limits.MAX_RECORD_BYTES:
        raise ValueError(limits.TOO_LARGE)
    try:
        record = from_json(text)
    except ValueError:
        if not text.removeprefix(BOM_UTF8).strip():
            return None
        record = _load_leniently(text)
    if not isinstance(record, dict):
        raise ValueError("the record is not a JSON object")
    return record


def _load_leniently(text: bytes) -> Any:
    """Python's own parser takes lone surrogates and control characters, and says best what else is wrong."""
    try:
        record = json.loads(text.decode("utf-8-sig", "surrogatepass"), strict=False)
        rewritten = json.dumps(record, ensure_ascii=False)
    except UnicodeDecodeError:
        raise ValueError(NOT_UTF8) from None
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not valid JSON: {error.msg.removesuffix(' at')} at character {error.pos}"
        ) from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    try:
        return from_json(without_surrogates(rewritten))
    except ValueError:
        raise ValueError(_TOO_DEEP) from None
