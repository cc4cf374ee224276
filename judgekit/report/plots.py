"""Intervals placed on an axis, as shares of its width, for the page and the terminal to draw."""

import math
from typing import NamedTuple

from judgekit.agreement.estimate import Estimate, Figure
from judgekit.calibration.checks.decision import Measure
from judgekit.calibration.results import JudgeResult, Results
from judgekit.core.thresholds import CheckName


class Row(NamedTuple):
    label: str
    figure: Estimate
    status: str
    note: str = ""


class Plot(NamedTuple):
    """`good` is the stretch of the axis that clears the bar."""

    rows: list[Row]
    good: tuple[float, float]
    ends: tuple[float, float]
    percent: bool = False

    def at(self, value: float) -> float:
        return min(max((value - self.ends[0]) / (self.ends[1] - self.ends[0]), 0), 1)

    @property
    def bars(self) -> list[float]:
        return [bar for bar in self.good if self.ends[0] < bar < self.ends[1]]

    @property
    def ticks(self) -> list[float]:
        """The bars, and of zero and the ends those that leave room for their labels."""
        ticks = self.bars
        for tick in (0, *self.ends):
            if all(abs(self.at(tick) - self.at(other)) > 0.1 for other in ticks):
                ticks.append(tick)
        return ticks


def agreement_plot(results: Results, dimension: str) -> Plot:
    rows = []
    for rank in results.ranking[dimension]:
        status = results.judges[rank.judge][dimension].checks[CheckName.AGREEMENT].status
        rows += _row(rank.judge, rank.agreement, status, str(rank.against_the_best) if rank.against_the_best.n else "")
    rows += _row("Experts with each other (alpha)", results.humans[dimension].alpha, "experts")
    return _against_a_floor(rows, results.dimensions[dimension].bars.min_agreement)


def effect_plot(results: Results, dimension: str, name: str) -> Plot:
    """The measure of this name for each judge that has it, against its limits."""
    rows: list[Row] = []
    measure = Measure("", results.humans[dimension].alpha, at_most=1)
    for judge, by_dimension in results.judges.items():
        for check in by_dimension[dimension].checks.values():
            for measure in (each for each in check.measures if each.name == name):
                rows += _row(judge, measure.figure, check.status)
    limit = measure.at_most or 1
    reach = math.ceil(10 * max([2 * limit, *(max(-row.figure.low, row.figure.high) for row in rows)])) / 10
    return Plot(rows, (-reach if measure.at_least is None else -limit, limit), (-reach, reach), measure.percent)


def history_plot(results: Results, judge: str, dimension: str) -> Plot:
    points = results.history.get(judge, {}).get(dimension, [])
    rows = [Row(occasion, figure, "experts") for occasion, figure in points] if len(points) > 1 else []
    least = math.floor(10 * min([0, *(row.figure.low for row in rows)])) / 10
    return Plot(rows, (results.dimensions[dimension].bars.min_agreement, 1), (least, 1))


def slice_plot(result: JudgeResult) -> Plot:
    measures = sorted(result.checks[CheckName.SLICES].measures, key=lambda measure: measure.figure.value or 0)[:20]
    bar = next((measure.at_least for measure in measures), None) or 0
    rows = []
    for measure in measures:
        poor = measure.figure.high is not None and measure.figure.high < bar
        rows += _row(f"{measure.name} ({measure.figure.n:,})", measure.figure, "fail" if poor else "plain")
    return _against_a_floor(rows, bar)


def _against_a_floor(rows: list[Row], bar: float) -> Plot:
    lowest = max(min([0, *(row.figure.low for row in rows)]), -1)
    return Plot(rows, (bar, 1), (math.floor(5 * lowest) / 5, 1))


def _row(label: str, figure: Figure, status: str, note: str = "") -> list[Row]:
    return [Row(label, figure, status, note)] if isinstance(figure, Estimate) else []
