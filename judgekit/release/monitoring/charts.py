"""Laying out a metric over the windows, for the page to draw."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from judgekit.agreement.estimate import Estimate, Figure
from judgekit.release.monitoring.alerts import Shift
from judgekit.release.monitoring.windows import Figures, Window
from judgekit.release.wording import amount, percent, stated

_MOST_TOOLS = 6

type Point = tuple[float, float, float]
"""A value, and the ends of its interval."""


class Chart(NamedTuple):
    """A line over the windows. Positions run from 0 to 100, to the right and downwards."""

    title: str
    latest: str
    top: str
    bottom: str
    lines: list[str]
    """The points of each unbroken stretch; and `bands`, of the outline of its intervals."""
    bands: list[str]
    marks: list[tuple[float, float, str]]
    """Where each shaded stretch starts, its width, and its tone."""
    readings: list[tuple[float, float, str]]
    """Where each window starts, its width, and its figures in words."""

    @property
    def alerted(self) -> bool:
        """Whether it shows an alert that lasts."""
        return any(tone == "fail" for *_, tone in self.marks)


def charts_of(windows: Sequence[Window], shifts: Sequence[Shift], category: str | None) -> list[Chart]:
    """Return the charts of all the runs, or of one category. One with nothing to show is left out."""
    own = [each if category is None else each.by_category.get(category) for each in windows]
    present, names = [each for each in own if each], [each.name for each in windows]
    always = {"success", *present[0].dimensions, *(each.metric for each in shifts if each.category == category)}

    def chart(title: str, metric: str, read: Callable[[Figures], Point | None], unit: str = "") -> Iterator[Chart]:
        points = [read(each) if each else None for each in own]
        marked = [each for each in shifts if each.metric == metric and each.category == category]
        if any(point and (point[0] or metric in always) for point in points):
            yield _chart(title, names, points, marked, unit)

    def every() -> Iterator[Chart]:
        corrected = ", corrected range" * any(each.success_corrected for each in present)
        yield from chart(f"Success{corrected}", "success", _success)
        for name in present[0].dimensions:
            yield from dimension(name)
        yield from chart("Steps of a run", "steps", lambda each: _point(each.steps), "steps")
        yield from chart("Steps per success", "", lambda each: _point(each.steps_per_success), "steps")
        yield from chart("Cost of a run", "cost", lambda each: _point(each.cost), "cost")
        yield from chart("Cost per success", "", lambda each: _point(each.cost_per_success), "cost")
        yield from chart("Refusals", "refusal_rate", lambda each: _point(each.refusal_rate))
        yield from chart("Escalations", "escalation_rate", lambda each: _point(each.escalation_rate))
        yield from chart("Recovery after a failed call", "recovery", lambda each: _point(each.recovery))
        yield from chart("Stopped by an error or a cap", "unfinished", lambda each: _point(each.unfinished))
        yield from chart("Could not be graded", "ungraded", lambda each: _point(each.ungraded))
        yield from chart("Runs", "", lambda each: _point(each.runs), "runs")
        changed = {each.metric for each in shifts}
        tools = dict.fromkeys(name for each in reversed(present) for name in each.tools)
        for name in sorted(tools, key=lambda name: f"use of {name}" not in changed)[:_MOST_TOOLS]:
            yield from tool(name)

    def tool(name: str) -> Iterator[Chart]:
        return chart(f"Runs that call {name}", f"use of {name}", lambda each: _point(each.tools.get(name, 0)))

    def dimension(name: str) -> Iterator[Chart]:
        rates = [each.dimensions[name] for each in present]
        if not any(each.failure_rate.n for each in rates):
            return chart(f"Mean score on {name}", name, lambda each: _point(each.dimensions[name].mean_score))
        if any(each.corrected for each in rates):
            return chart(f"Fails {name}, corrected", name, lambda each: _point(each.dimensions[name].corrected))
        return chart(f"Fails {name}, as judged", name, lambda each: _point(each.dimensions[name].failure_rate))

    return list(every())


def _point(figure: Figure | float | None) -> Point | None:
    if isinstance(figure, Estimate):
        return figure.value, figure.low, figure.high
    return (figure, figure, figure) if isinstance(figure, int | float) else None


def _success(figures: Figures) -> Point | None:
    point = _point(figures.success)
    return (point[0], *figures.success_corrected) if point and figures.success_corrected else point


def _round_above(value: float) -> float:
    """Return the next round number, for the top of an axis."""
    power = 10.0 ** math.floor(math.log10(value or 1))
    return next(step * power for step in (1.5, 2, 3, 4, 5, 6, 8, 10, 15) if step * power > 1.02 * value)


def _chart(title: str, names: list[str], points: list[Point | None], shifts: list[Shift], unit: str) -> Chart:
    known, width = [each for point in points if point for each in point], 100 / len(points)
    top = _round_above(max(known)) if unit else min(_round_above(max(*known, 0.04)), 1)
    bottom = 0.5 if not unit and min(known) > 0.55 else 0

    def written(value: float) -> str:
        return amount(unit, value) if unit else percent(value)

    def outline(stretch: list[tuple[int, Point]], end: int) -> list[str]:
        sides = (0.1, 0.9) if len(stretch) == 1 else (0.5,)  # a lone window would be a line of no length
        heights = ((at, 100 * (top - point[end]) / (top - bottom)) for at, point in stretch)
        return [f"{(at + side) * width:.2f},{height:.1f}" for at, height in heights for side in sides]

    def reading(name: str, point: Point) -> str:
        return f"{name}: {written(point[0])}" + f" ({written(point[1])} to {written(point[2])})" * (point[1] < point[2])

    runs = groupby(enumerate(points), lambda entry: entry[1] is not None)
    stretches = [[(at, point) for at, point in run if point] for filled, run in runs if filled]
    tones = (
        "experts" if each.metric.startswith("use of ") else "warning" if each.recovered else "fail" for each in shifts
    )
    return Chart(
        title,
        written(points[-1][0]) if points[-1] else "",
        top=amount(unit, top) if unit else stated(top),
        bottom=amount(unit, bottom) if unit else f"{bottom:.0%}",
        lines=[" ".join(outline(each, 0)) for each in stretches],
        bands=[" ".join(outline(each, 1) + outline(each, 2)[::-1]) for each in stretches],
        marks=[
            (each.windows.start * width, len(each.windows) * width, tone)
            for each, tone in zip(shifts, tones, strict=True)
        ],
        readings=[(at * width, width, reading(names[at], point)) for each in stretches for at, point in each][-120:],
    )
