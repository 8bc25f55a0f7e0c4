"""Dates as forums print them. A date that depends on when it is read ("2 days ago") counts as none."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

# How each month's name starts in English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
_MONTH_STARTS = (
    "jan|jän|ene|gen|янв",
    "feb|fév|fev|фев",
    "mar|mär|mrz|maa|mrt|мар",
    "apr|avr|abr|апр",
    "may|mai|mag|mei|мая|май",
    "jun|juin|giu|июн",
    "jul|juil|lug|июл",
    "aug|aoû|ago|авг",
    "sep|set|сен",
    "oct|okt|ott|out|окт",
    "nov|ноя",
    "dec|dez|déc|dic|дек",
)
_MONTHS = {start: number for number, starts in enumerate(_MONTH_STARTS, 1) for start in starts.split("|")}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[^\W\d]{{0,7}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d|'\d\d)(?!\d)"
_NUMERIC = re.compile(r"\b(?P<a>\d\d?)(?P<mark>[-./])(?P<b>\d\d?)(?P=mark)(?P<year>(?:19|20)?\d\d)(?!\d)")
_SPELLINGS = [
    re.compile(r"\b(?P<year>(?:19|20)\d\d)[-./年] ?(?P<month>\d\d?)[-./月] ?(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"(?<![\w:]){_DAY}[- ](?:de |of )?{_MONTH},?[- ](?:de )?{_YEAR}", re.I),
    re.compile(rf"\b{_MONTH}[- ]{{1,2}}{_DAY},?[- ](?:[\d:]{{8}} (?:\w+ )?)?{_YEAR}", re.I),
    re.compile(rf"\b{_DAY}-{_MONTH}-(?P<year>\d\d)\b", re.I),
    _NUMERIC,
]
_TIME = re.compile(r"(?<![\d:+])(\d\d?)[:h](\d\d)(?::(\d\d))?(?: ?([ap])\.?m\b)?", re.I)
_MAX_CHARS = 200

# Anything that reads as a moment, relative ones too: a sign that a post's header is near.
MOMENT = re.compile(
    rf"\d(?::\d\d|[-./]\d\d?[-./]\d\d|年)|\b(?=\w{{3,10}}\.?[- ]\d)(?:{'|'.join(_MONTHS)}|vor |hace )"
    r"|\b(?:ago\W*$|yesterday|il y a \d)",
    re.I,
)


def parse_date(text: str, day_first: bool | None = None) -> datetime | None:
    """The date in `text`, in UTC unless it names its offset. `day_first` settles 03/04/2020."""
    if not text:
        return None
    text = " ".join(text[:_MAX_CHARS].split())
    try:
        if text.isdecimal():
            return datetime.fromtimestamp(int(text[:10]), UTC) if len(text) in (9, 10, 13) else None
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        pass
    for spelling in _SPELLINGS:
        if match := spelling.search(text):
            try:
                return datetime(*_day(match, day_first), *_time(text), tzinfo=UTC)
            except ValueError:
                return None
    return None


def is_day_first(dates: Iterable[str], language: str) -> bool | None:
    """Which way round a page writes numeric dates: by any that can be read only one way, else by language."""
    for match in filter(None, map(_NUMERIC.search, dates)):
        if max(int(match["a"]), int(match["b"])) > 12:
            return int(match["a"]) > 12
    return {"": None, "en": None, "en-us": False}.get(language.lower(), True)


def _day(match: re.Match[str], day_first: bool | None) -> tuple[int, int, int]:
    year = int(match["year"].lstrip("'"))
    if year < 100:
        year += 2000 if year < 80 else 1900
    if match.re is not _NUMERIC:
        return year, _MONTHS.get(match["month"].lower()) or int(match["month"]), int(match["day"])
    a, b = int(match["a"]), int(match["b"])
    if max(a, b) > 12 or a == b:
        return year, min(a, b), max(a, b)
    if day_first or match["mark"] == ".":
        return year, b, a
    if day_first is None:
        raise ValueError("day and month could be either way round")
    return year, a, b


def _time(text: str) -> tuple[int, int, int]:
    if not (match := _TIME.search(text)):
        return 0, 0, 0
    hour = int(match[1])
    if match[4]:
        hour = hour % 12 + 12 * (match[4] in "pP")
    return hour, int(match[2]), int(match[3] or 0)
