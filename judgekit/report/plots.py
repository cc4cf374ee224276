"""Lay out interval plots, for the HTML report and the terminal to draw."""

import math
from typing import NamedTuple

from judgekit.agreement.estimate import Estimate, Figure
from judgekit.calibration.checks.decision import Check, Measure, Status
from judgekit.calibration.results import JudgeResult, Results
from judgekit.calibration.scores import ScoreResult
from judgekit.core.thresholds import CheckName


class Row(NamedTuple):
    """One labelled interval of a plot. `status` decides its colour."""

    label: str
    figure: Estimate
    status: str
    note: str = ""
    tag: str = ""
    """The tag whose items it was measured on."""


class Plot(NamedTuple):
    """Intervals on a shared axis.

    Attributes:
        rows: The intervals, from top to bottom.
        good: The stretch of the axis that meets the threshold.
        ends: The lowest and highest values on the axis.
        percent: Whether values are shown as percentages.
        range_within: The wider stretch that an interval may reach, where `good` holds only its value.
    """

    rows: list[Row]
    good: tuple[float, float]
    ends: tuple[float, float]
    percent: bool = False
    range_within: tuple[float, float] | None = None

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
        for tick in (0, *(self.range_within or ()), *self.ends):
            if all(abs(self.at(tick) - self.at(other)) > 0.06 for other in ticks):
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
    found = [
        (judge, check, measure)
        for judge, by_dimension in results.judges.items()
        for check_name, check in by_dimension[dimension].checks.items()
        for measure in check.measures
        if measure.name == name and check_name is not CheckName.SLICES
    ]
    if not found:
        return Plot([], (0, 1), (0, 1))
    rows = [row for judge, check, measure in found for row in _row(judge, measure.figure, _tone(check, measure))]
    measure = found[0][2]
    limit = measure.at_most or 1
    reach = math.ceil(10 * max([2 * limit, *(max(-row.figure.low, row.figure.high) for row in rows)])) / 10
    good = (-reach if measure.at_least is None else -limit, limit)
    return Plot(rows, good, (-reach, reach), measure.percent, measure.range_within)


def _tone(check: Check, measure: Measure) -> str:
    """Return a check's status, unless it is another of its metrics that fails it."""
    return "plain" if check.status is Status.FAIL and not measure.missed else check.status


class ScorePlot(NamedTuple):
    """The axes for the bands of a judge's scores."""

    low: float
    high: float
    tallest: int
    ticks: list[float]

    def at(self, score: float) -> float:
        """Return a score's position along the axis, from 0 to 1."""
        return (score - self.low) / (self.high - self.low)


def score_plot(score: ScoreResult) -> ScorePlot | None:
    """Return the axes of the scores' plot, or None if no scored item may be shown."""
    if not score.bands:
        return None
    edges = [score.bands[0].low, *(band.high for band in score.bands)]
    return ScorePlot(edges[0], edges[-1], max(max(band.lower, band.upper) for band in score.bands), edges[::2])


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
        label = f"{measure.name} ({measure.figure.n:,})"
        rows += _row(label, measure.figure, "fail" if poor else "plain", tag=measure.name)
    return _threshold_plot(rows, threshold)


def _threshold_plot(rows: list[Row], threshold: float) -> Plot:
    lowest = max(min([0, *(row.figure.low for row in rows)]), -1)
    return Plot(rows, (threshold, 1), (math.floor(5 * lowest) / 5, 1))


def _row(label: str, figure: Figure, status: str, note: str = "", tag: str = "") -> list[Row]:
    return [Row(label, figure, status, note, tag)] if isinstance(figure, Estimate) else []
