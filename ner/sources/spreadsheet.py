"""CSV and TSV, as spreadsheets and databases save them."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import NamedTuple

import pyarrow.compute as pc

from ner.sources import limits
from ner.sources.blocks import chunked
from ner.sources.dates import evident_order
from ner.sources.file import NOT_UTF8, File, Unreadable, joined
from ner.sources.options import DATE_FIELDS, ID_FIELDS, DateOrder, ReadOptions
from ner.sources.post import Reject
from ner.sources.rows import Parse, Rows, match_columns, missing_column, strings

_HEADER_WITHIN = 50  # Rows.
_UNDECODED = re.compile("[\udc80-\udcff]")

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))


class Layout(NamedTuple):
    delimiter: str
    padded: bool  # A space follows each delimiter.
    header: list[str]
    header_line: int


class Row(NamedTuple):
    line: int
    size: int
    cells: list[str]
    fault: str | None = None


def read_csv(file: File, options: ReadOptions) -> Iterator[Parse]:
    file = file.as_utf8(options.encoding)
    if not file.head.removeprefix(BOM_UTF8).strip():
        return
    layout = _layout(file, options)
    if fault := missing_column(layout.header, options):
        yield Parse.of_reject(Reject("", fault, "unreadable"), layout.header)
        return
    index_of = {
        field: layout.header.index(names[0]) for field, names in match_columns(layout.header, options).items()
    }
    dates = [index_of[field] for field in DATE_FIELDS if field in index_of]
    for number, (size, chunk) in enumerate(chunked(_rows(file, layout), size=lambda row: row.size)):
        if number == 0:
            order = evident_order(row.cells[at] for row in chunk for at in dates if at < len(row.cells))
        yield Parse(size, partial(_parse, chunk, layout.header, index_of, order))


def read_table(file: File) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each row's line and its (header, cell) pairs, from a UTF-8 table with a text column and no bad row."""
    layout = _layout(file, ReadOptions())
    if "text" not in match_columns(layout.header, ReadOptions()):
        raise Unreadable("the table has no column `text`")
    for row in _rows(file, layout):
        parsed = _parse([row], layout.header, {"text": 0}, None)
        if parsed.rejects:
            raise Unreadable(f"line {row.line}: {parsed.rejects[0].reason}")
        if len(parsed.columns["text"]):
            yield row.line, list(zip(layout.header, row.cells, strict=False))


def _layout(file: File, options: ReadOptions) -> Layout:
    """The header is the row, and the delimiter the one, that shows the most of the columns we look for."""
    head = file.head.decode("utf-8-sig", errors="replace")
    delimiters = "\t,;|" if file.path.suffix.lower() in (".tsv", ".tab") else ",;\t|"
    layouts = [Layout(",", False, [], 0)]
    for delimiter, padded in product(delimiters, (False, True)):
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=padded)
        with suppress(csv.Error):
            layouts.extend(
                Layout(delimiter, padded, row, rows.line_num) for row in islice(rows, _HEADER_WITHIN)
            )

    def merit(layout: Layout) -> tuple[int, ...]:
        found = match_columns(layout.header, options)
        tidy = sum(name == name.strip(' "') != "" for name in layout.header)
        return "text" in found, len(found), min(tidy, 2), -layout.header_line, tidy

    return max(layouts, key=merit)


def _rows(file: File, layout: Layout) -> Iterator[Row]:
    lines = _Lines(file)
    deque(islice(lines, layout.header_line), maxlen=0)
    rows = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=layout.padded, strict=True)
    while True:
        number = lines.begin_row()
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error:
            line = lines.keep_first_line()
            cells = line.rstrip("\r\n").split(layout.delimiter)
            # Databases write TSV without quoting, and there a quote is just a quote.
            if layout.delimiter != "\t" or len(cells) != len(layout.header):
                yield Row(number, len(line), [], 'a quote is unmatched; inside a cell, write each " as ""')
                continue
        yield Row(number, lines.size, cells)


def _parse(chunk: list[Row], header: list[str], index_of: dict[str, int], order: DateOrder | None) -> Rows:
    kept, rejects, width = [], [], len(header)
    for row in chunk:
        whole = "".join(row.cells)
        fault = row.fault
        if not fault and (not whole.strip() or row.cells == header):
            continue
        if not whole.isascii() and _UNDECODED.search(whole):
            fault = NOT_UTF8
        elif not fault and (len(row.cells) <= index_of["text"] or "".join(row.cells[width:]).strip()):
            fault = f"the row has {len(row.cells)} cells and the header {width}; check its quotes"
        if fault:
            rejects.append(Reject(f"line {row.line}", fault))
        else:
            kept.append(row)
    columns = {
        field: strings([row.cells[at] or None if at < len(row.cells) else None for row in kept])
        for field, at in index_of.items()
    }
    for field in columns.keys() & ID_FIELDS:  # pandas writes 7 as 7.0, once a column has a gap.
        columns[field] = pc.replace_substring_regex(columns[field], r"^(\d+)\.0+$", r"\1")
    return Rows(columns, lambda index: f"line {kept[index].line}", rejects, date_order=order)


class _Lines:
    """Feeds the CSV parser, and can take back the lines that an unmatched quote has swallowed."""

    def __init__(self, file: File) -> None:
        self._text = io.TextIOWrapper(
            joined(file.pieces()), encoding="utf-8-sig", errors="surrogateescape", newline=None
        )
        self._row: list[str] = []
        self._again: deque[str] = deque()
        self._number = self._taken_back = 0
        self.size = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else self._text.readline(limits.MAX_RECORD_BYTES + 1)
        if not line:
            raise StopIteration
        if len(line) > limits.MAX_RECORD_BYTES:
            raise Unreadable(f"at line {self._number + 1}, {limits.TOO_LARGE}")
        self._number += 1
        self._row.append(line)
        self.size += len(line)
        if self.size > limits.MAX_RECORD_BYTES:
            raise csv.Error
        return line

    def begin_row(self) -> int:
        self._row, self.size = [], 0
        return self._number + 1

    def keep_first_line(self) -> str:
        first, *swallowed = self._row
        self._taken_back += self.size - len(first)
        if self._taken_back > 2 * limits.MAX_RECORD_BYTES:  # Or the time could grow with the square.
            raise Unreadable(f"too many quotes are unmatched by line {self._number}; save the table again")
        self._again.extendleft(reversed(swallowed))
        self._number -= len(swallowed)
        self.size = len(first)
        return first
