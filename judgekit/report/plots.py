"""Lay out interval plots, for the HTML report and the terminal to draw."""

import math
from typing import NamedTuple

from judgekit.agreement.estimate import Estimate, Figure
from judgekit.calibration.checks.decision import Measure
from judgekit.calibration.results import JudgeResult, Results
from judgekit.core.thresholds import CheckName


class Row(NamedTuple):
    """One labelled interval of a plot. `status` decides its colour."""

    label: str
    figure: Estimate
    status: str
    note: str = ""


class Plot(NamedTuple):
    """Intervals on a shared axis.

    Attributes:
        rows: The intervals, from top to bottom.
        good: The stretch of the axis that meets the threshold.
        ends: The lowest and highest values on the axis.
        percent: Whether values are shown as percentages.
    """

    rows: list[Row]
    good: tuple[float, float]
    ends: tuple[float, float]
    percent: bool = False

    def at(self, value: float) -> float:
        """Return a value's position along the axis, clipped to between 0 and 1."""
        return min(max((value - self.ends[0]) / (self.ends[1] - self.ends[0]), 0), 1)

    @property
    def bars(self) -> list[float]:
        """The thresholds that lie inside the axis."""
        return [threshold for threshold in self.good if self.ends[0] < threshold < self.ends[1]]

    @property
    def ticks(self) -> list[float]:
        """The values to label: the thresholds, then zero and the ends where there is room."""
        ticks = self.bars
        for tick in (0, *self.ends):
            if all(abs(self.at(tick) - self.at(other)) > 0.1 for other in ticks):
                ticks.append(tick)
        return ticks


def agreement_plot(results: Results, dimension: str) -> Plot:
    """Return the plot of each judge's agreement on a dimension, and of the experts' with each other."""
    rows = []
    for rank in results.ranking[dimension]:
        status = results.judges[rank.judge][dimension].checks[CheckName.AGREEMENT].status
        rows += _row(rank.judge, rank.agreement, status, str(rank.against_the_best) if rank.against_the_best.n else "")
    rows += _row("Experts with each other (alpha)", results.humans[dimension].alpha, "experts")
    return _threshold_plot(rows, results.dimensions[dimension].bars.min_agreement)


def effect_plot(results: Results, dimension: str, name: str) -> Plot:
    """Return the plot of the named bias metric against its limits, for each judge that has it."""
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
    """Return the plot of a judge's agreement over time. It has no rows until there are two measurements."""
    points = results.history.get(judge, {}).get(dimension, [])
    rows = [Row(occasion, figure, "experts") for occasion, figure in points] if len(points) > 1 else []
    least = math.floor(10 * min([0, *(row.figure.low for row in rows)])) / 10
    return Plot(rows, (results.dimensions[dimension].bars.min_agreement, 1), (least, 1))


def slice_plot(result: JudgeResult) -> Plot:
    """Return the plot of a judge's agreement on its 20 weakest slices."""
    measures = sorted(result.checks[CheckName.SLICES].measures, key=lambda measure: measure.figure.value or 0)[:20]
    threshold = next((measure.at_least for measure in measures), None) or 0
    rows = []
    for measure in measures:
        poor = measure.figure.high is not None and measure.figure.high < threshold
        rows += _row(f"{measure.name} ({measure.figure.n:,})", measure.figure, "fail" if poor else "plain")
    return _threshold_plot(rows, threshold)


def _threshold_plot(rows: list[Row], threshold: float) -> Plot:
    lowest = max(min([0, *(row.figure.low for row in rows)]), -1)
    return Plot(rows, (threshold, 1), (math.floor(5 * lowest) / 5, 1))


def _row(label: str, figure: Figure, status: str, note: str = "") -> list[Row]:
    return [Row(label, figure, status, note)] if isinstance(figure, Estimate) else []
