"""The geometry of the plots, in percent of the plotting area, so that their text stays legible on a phone."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_MOST_MONTHS = 120  # A longer time is plotted by year.
_MOST_TICKS = 5


class Spot(NamedTuple):
    x: float
    y: float
    caption: str


class Plot(NamedTuple):
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    series: dict[str, list[Spot]]


def timeline(months: Sequence[tuple[str, int]]) -> Plot:
    """Bars from counts by `YYYY-MM`, with the empty periods between. The series is `month` or `year`."""
    numbers = [int(month[:-3]) * 12 + int(month[-2:]) - 1 for month, _ in months]
    period, length = ("month", 1) if max(numbers) - min(numbers) < _MOST_MONTHS else ("year", 12)
    counts: Counter[int] = Counter()
    for number, (_, count) in zip(numbers, months, strict=True):
        counts[number // length] += count

    periods = range(min(counts), max(counts) + 1)
    top, y_ticks = _scale(max(counts.values()))
    bars, x_ticks = [], []
    for place, each in enumerate(periods):
        name = f"{each // 12}-{each % 12 + 1:02}" if period == "month" else str(each)
        x = 100 * (place + 0.5) / len(periods)
        bars.append(Spot(x, 100 * counts[each] / top, f"{name}: {counts[each]:,}"))
        x_ticks.append((x, name))
    step = math.ceil(len(periods) / (_MOST_TICKS - 1))
    return Plot(x_ticks[step // 2 :: step], y_ticks, {period: bars})


def curves(series: Mapping[str, Sequence[tuple[int, float]]]) -> Plot:
    """Lines through points of (labels, F from 0 to 1)."""
    right, x_ticks = _scale(max(labels for points in series.values() for labels, _ in points))
    lines = {
        name: [Spot(100 * labels / right, 100 * f, f"F {100 * f:.1f} at {labels:,}") for labels, f in points]
        for name, points in series.items()
    }
    return Plot(x_ticks, _scale(100)[1], lines)


def _scale(largest: int) -> tuple[int, list[tuple[float, str]]]:
    """The end of an axis that reaches `largest`, and its ticks at round numbers."""
    steps = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
    step = next(step for step in steps if step * _MOST_TICKS >= largest)
    end = step * max(1, math.ceil(largest / step))
    return end, [(100 * tick / end, f"{tick:,}") for tick in range(0, end + 1, step)]
