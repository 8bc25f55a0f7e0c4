"""Dates as people and programs spell them. Nothing is guessed, and nothing comes from the machine's clock."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from ner.sources.options import DateOrder
from ner.sources.rows import TIMESTAMP

_NO_DATE = re.compile(r"[^1-9]*|(?:000[01]|9999)-.*")  # Blank, N/A, and what databases write for no date.
_NUMBER = re.compile(r"\d+(\.\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_EARLIEST, _LATEST = (pa.scalar(datetime(year, 1, 2, tzinfo=UTC), TIMESTAMP) for year in (1900, 2200))
_LONGEST = 80


class AmbiguousDate(ValueError):
    pass


def timestamps(column: pa.Array, order: DateOrder | None) -> tuple[pa.Array, dict[int, ValueError]]:
    """The column as timestamps, and the fault of each row that holds something else than a date."""
    if column.null_count == len(column):
        return pa.nulls(len(column), TIMESTAMP), {}
    dates, faults = (column, {}) if column.type == TIMESTAMP else _parsed(column, order)
    # Spark refuses to read older dates, pandas later ones. Neither can be a post's.
    plausible = pc.and_(pc.greater_equal(dates, _EARLIEST), pc.less(dates, _LATEST))
    return pc.if_else(plausible, dates, pa.scalar(None, TIMESTAMP)), faults


def _parsed(column: pa.Array, order: DateOrder | None) -> tuple[pa.Array, dict[int, ValueError]]:
    # Arrow reads ISO 8601, with a zone or without. It is slow to fail, so one value goes first.
    for kind in (pa.timestamp("us"), TIMESTAMP):
        with suppress(pa.ArrowInvalid):
            column.drop_null()[:1].cast(kind)
            return column.cast(kind).cast(TIMESTAMP), {}

    distinct = column.dictionary_encode()
    dates: list[datetime | None] = []
    faults = {}
    for index, value in enumerate(distinct.dictionary.to_pylist()):
        try:
            dates.append(parse_date(value, order))
        except ValueError as fault:
            dates.append(None)
            faults[index] = fault
    indices = distinct.indices.to_pylist() if faults else []
    by_row = {row: faults[index] for row, index in enumerate(indices) if index in faults}
    return pc.take(pa.array(dates, TIMESTAMP), distinct.indices), by_row


def parse_date(value: str, order: DateOrder | None = None) -> datetime | None:
    """A time without a zone is taken as UTC."""
    value = value.strip()
    if _NO_DATE.fullmatch(value):
        return None
    try:
        date = _parse(value, order)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except AmbiguousDate:
        raise
    except (ValueError, ArithmeticError):
        shown = repr(value) if len(value) <= _LONGEST else "a long text"
        kind = f"a date in {order} order" if order else "a date"
        raise ValueError(f"{shown} is not {kind}; write it as 2024-01-31 or 2024-01-31T09:30:00Z") from None


def evident_order(values: Iterable[str]) -> DateOrder | None:
    """The order of day and month, if some of the dates show it and none contradicts them."""
    orders = {_own_order(match) for match in map(_YEAR_LAST.search, values) if match} - {None}
    return orders.pop() if len(orders) == 1 else None


def _own_order(match: re.Match[str]) -> DateOrder | None:
    return "dmy" if int(match[1]) > 12 else "mdy" if int(match[3]) > 12 else None


def _parse(value: str, order: DateOrder | None) -> datetime:
    if len(value) > _LONGEST:
        raise ValueError
    if len(value) != len("20240131") and _NUMBER.fullmatch(value):
        return _from_number(float(value))
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    if _NUMBER.fullmatch(value):
        return _from_number(float(value))

    day_first = False
    if match := _YEAR_LAST.search(value):
        if order and _own_order(match) not in (order, None):
            raise ValueError
        order = order or _own_order(match) or ("dmy" if match[2] == "." else None)
        if order is None and int(match[1]) != int(match[3]):
            raise AmbiguousDate(
                f"{value!r} may have the day or the month first; say which with --date-order dmy or mdy"
            )
        day_first = order == "dmy"
    # dateutil reads GMT+2 the POSIX way, as two hours west, and fills in what a date leaves out.
    value = _NAMED_OFFSET.sub("", value)
    one, other = (
        parser.parse(value, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError
    return one


def _from_number(number: float) -> datetime:
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return _EPOCH + timedelta(seconds=number / per_second)
    raise ValueError


def _zone(name: str | None, offset: int | None) -> int | None:
    if name is None or offset is not None:
        return offset
    if name not in _ZONE_HOURS:  # Such as CST, BST and IST, which each name several zones.
        raise ValueError
    return _ZONE_HOURS[name] * 3600
