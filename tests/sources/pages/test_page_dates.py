from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner.sources.pages.dates import is_day_first, parse_date


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("by Jo » Sun Mar 14, 2021 12:05 am", "2021-03-14 00:05"),
        ("14. März 2021 um 21:30", "2021-03-14 21:30"),
        ("le 1er août 2021 à 9h30", "2021-08-01 09:30"),
        ("03.04.21, 09:30", "2021-04-03 09:30"),
        ("2021年3月14日", "2021-03-14 00:00"),
        ("03/04/2021", None),
        ("Yesterday, 09:30 AM", None),
        ("31 February 2021", None),
    ],
)
def test_spellings(text, date):
    found = parse_date(text)
    assert (found and f"{found:%F %R}") == date


def test_the_order_of_day_and_month():
    assert is_day_first(["03/04/2021", "14/04/2021"], "en-US") is True
    assert [is_day_first(["03/04/2021"], language) for language in ("en-US", "fr", "en")] == [
        False,
        True,
        None,
    ]


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%a %b %d, %Y %I:%M %p", "%d %B %Y, %H:%M", "%d.%m.%Y %H:%M", "Posted %Y-%m-%d %H:%M"]),
)
def test_round_trip(moment, spelling):
    assert parse_date(moment.strftime(spelling)) == moment.replace(second=0, microsecond=0, tzinfo=UTC)
