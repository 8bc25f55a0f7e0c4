from hypothesis import given
from hypothesis import strategies as st

from ner.web.plots import curves, timeline


def test_months_without_mentions_keep_their_place():
    plot = timeline([("2023-11", 4), ("2024-02", 2)])

    assert [(bar.caption, bar.y) for bar in plot.series["month"]] == [
        ("2023-11: 4", 100),
        ("2023-12: 0", 0),
        ("2024-01: 0", 0),
        ("2024-02: 2", 50),
    ]


def test_a_long_time_is_plotted_by_year():
    bars = timeline([("2005-01", 1), ("2005-12", 2), ("2024-06", 5)]).series["year"]

    assert (len(bars), bars[0].caption, bars[-1].caption) == (20, "2005: 3", "2024: 5")


months = st.dates().map(lambda day: day.isoformat()[:7])


@given(st.dictionaries(months, st.integers(1, 10**7), min_size=1, max_size=5))
def test_bars_and_a_few_ticks_stay_inside_the_plot(counts):
    plot = timeline(sorted(counts.items()))

    [bars] = plot.series.values()
    assert all(0 < bar.x < 100 and 0 <= bar.y <= 100 for bar in bars)
    assert 1 <= len(plot.x_ticks) <= 4
    assert 2 <= len(plot.y_ticks) <= 6


def test_curves_share_their_axes():
    plot = curves({"VENDOR": [(0, 0.5), (100, 0.75)], "FILE_SYSTEM": [(200, 0.25)]})

    assert {name: [spot[:2] for spot in spots] for name, spots in plot.series.items()} == {
        "VENDOR": [(0, 50), (50, 75)],
        "FILE_SYSTEM": [(100, 25)],
    }
    assert curves({"all": [(0, 1.0)]}).series["all"][0][:2] == (0, 100)
