from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.sources.dates import AmbiguousDate, evident_order, parse_date, timestamps


@pytest.mark.parametrize(
    "value",
    [
        "2024-01-31T09:30:00Z",
        " 2024-01-31 09:30 ",
        "2024-01-31T15:00:00+0530",
        "2024/01/31 09:30",
        "31/01/2024 09:30",
        "1/31/24 9:30 AM",
        "31.01.2024 09:30:00",
        "Jan 31, 2024 4:30 AM EST",
        "31-Jan-2024 09:30",
        "Wed, 31 Jan 2024 10:30:00 +0100",
        "Wed Jan 31 2024 11:30:00 GMT+0200",
        "1706693400",
        "1706693400000",
        "45322.3958333",
    ],
)
def test_spellings(value):
    assert parse_date(value) == datetime(2024, 1, 31, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "value", ["", "N/A", "0000-00-00 00:00:00", "0000-01-01", "9999-12-31", "1753-01-01"]
)
def test_placeholders_are_no_date(value):
    dates, faults = timestamps(pa.array([value]), None)
    assert (dates.to_pylist(), faults) == ([None], {})


@pytest.mark.parametrize(
    "value", ["March 3", "2024", "2024-02-30", "2024-13-01", "3 days ago", "2024-01-31 9:30 CST"]
)
def test_nothing_is_filled_in(value):
    with pytest.raises(ValueError, match="is not a date"):
        parse_date(value)


def test_day_and_month_are_not_guessed():
    with pytest.raises(AmbiguousDate, match=r"'01/02/2024'.*--date-order"):
        parse_date("01/02/2024")
    assert parse_date("01/02/2024", "dmy").month == 2
    assert parse_date("01/02/2024", "mdy").month == 1
    assert parse_date("2024/01/02", "dmy").month == 1
    assert evident_order(["01/02/2024", "13/02/2024"]) == "dmy"
    assert evident_order(["02/13/2024", "13/02/2024"]) is None


def test_a_date_against_the_stated_order_is_refused():
    with pytest.raises(ValueError, match="is not a date"):
        parse_date("02/13/2024", "dmy")


@given(
    st.from_regex(
        r"[0-2]\d{3}-[01]\d-[0-3]\d([T ][0-2]\d(:[0-6]\d(:[0-6]\d(\.\d{1,9})?)?)?(Z|[+-][01]\d:?[03]0)?)?",
        fullmatch=True,
        alphabet=st.characters(max_codepoint=127),
    )
)
def test_a_date_does_not_depend_on_its_neighbours(value):
    alone, faults = timestamps(pa.array([value]), None)
    mixed, mixed_faults = timestamps(pa.array([value, "1 May 2020"]), None)
    assert (alone[0].value, set(faults)) == (mixed[0].value, set(mixed_faults))
