"""What got worse on the same kind of request, which is an alert; and what merely changed, which is not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from judgekit.agreement.change import Series
from judgekit.agreement.estimate import Bools, Floats, Ints, ratio
from judgekit.release.monitoring.changes import Change, ChangeTest, Size
from judgekit.release.monitoring.rows import column, dimensions_in
from judgekit.release.monitoring.windows import main_categories
from judgekit.release.wording import amount, percent

# The least rise that is worth speaking of, and one that is never taken for the usual wobble.
_OF_A_RATE = Size(by=0.02, times=1.5), Size(by=0.2)
_OF_AN_AMOUNT = Size(times=1.1), Size(times=2)
_OF_A_MIX = Size(by=0.05), Size()

_MOST_TOOLS = 12
_MOST_CELLS = 2_000_000


class Metric(NamedTuple):
    """Something that can get worse. `value` is each run's, with higher as worse and NaN where there is none."""

    name: str
    title: str
    value: Floats
    is_amount: bool = False
    good: bool = False
    """It is shown the other way up, as 1 less the value."""


@dataclass(frozen=True)
class Shift:
    """A significant change. `before` and `after` are both under the later mix of requests."""

    metric: str
    category: str | None
    """None for all the runs together."""
    since: str
    seen: str | None
    """The window at which it became clear. None if it is only suspected."""
    recovered: str | None
    """The first window that is back to normal, or None while it lasts."""
    before: float
    after: float
    summary: str
    windows: range = field(repr=False)


class Watcher:
    """Tests the table of some runs for changes.

    Args:
        drifts: Allow for the windows varying more than sampling explains, as live traffic does. Between evaluations
            that would hide what was changed on purpose.
    """

    def __init__(self, frame: pd.DataFrame, names: Sequence[str], *, drifts: bool) -> None:
        self.frame, self.names, self._drifts = frame, names, drifts
        self._window = frame["window"].to_numpy(np.int64)
        self._category, categories = pd.factorize(frame["category"])
        self._categories = {name: categories.get_loc(name) for name in main_categories(frame)}
        self._stratum, self._weight = _strata(frame, self._category, len(names))

    @cached_property
    def metrics(self) -> list[Metric]:
        """Those that the runs have some value of."""

        def cells(name: str) -> Floats:
            return self.frame[name].to_numpy(float)

        def judged(name: str) -> Metric:
            failed, passed = cells(column(name, "failed")), cells(column(name, "passed"))
            if np.nansum(failed + passed):
                return Metric(name, f"The failure rate on {name}", ratio(failed, failed + passed))
            return Metric(name, f"The mean score on {name}", 1 - cells(column(name, "score")), good=True)

        failure = 1 - cells("success")
        after_a_fault = np.where(self.frame["failed_call"], failure, np.nan)
        every = [
            Metric("success", "Success", failure, good=True),
            *map(judged, dimensions_in(self.frame)),
            Metric("ungraded", "The share of runs that could not be graded", cells("ungraded")),
            Metric("unfinished", "The share of runs that an error or a cap stopped", cells("unfinished")),
            Metric("steps", "The number of steps in a run", cells("steps"), is_amount=True),
            Metric("cost", "The cost of a run", cells("cost"), is_amount=True),
            Metric("refusal_rate", "The share of refusals", cells("refused")),
            Metric("escalation_rate", "The share of escalations", cells("escalated")),
            Metric("recovery", "Recovery after a failed call", after_a_fault, good=True),
        ]
        return [each for each in every if not np.isnan(each.value).all()]

    def alerts(self) -> list[Shift]:
        """Return each significant worsening, those that last first."""
        return sorted((each for each in self._worsenings if each.seen), key=lambda each: each.recovered is not None)

    def suspicions(self) -> list[Shift]:
        """Return what looks worse in the latest windows, on too little evidence for an alert."""
        return [each for each in self._worsenings if not each.seen]

    @cached_property
    def _worsenings(self) -> list[Shift]:
        """One of all the runs is left out where it is only that of some category."""
        varied = [each for each in self.metrics if np.nanmin(each.value) < np.nanmax(each.value)]
        tests = len(varied) * (len(self._categories) + 1)
        found: list[Shift] = []
        for metric in varied:
            own = [each for name in self._categories for each in self._shifts(metric, name, tests)]
            for whole in self._shifts(metric, None, tests):
                as_sure = (each for each in own if each.seen or not whole.seen)
                found += [whole] * all(whole.windows[-1] not in each.windows for each in as_sure)
            found += own
        return found

    def changes_of_mix(self) -> list[Shift]:
        """Return each category whose share of the requests rose, and each tool that is called more or less."""
        sets, kinds = pd.factorize(self.frame["tools"])
        calls = Counter[str]()
        for names, count in zip(kinds, np.bincount(sets).tolist(), strict=True):
            calls.update(dict.fromkeys(names.splitlines(), count))
        tools, found = [name for name, _ in calls.most_common(_MOST_TOOLS)], list[Shift]()
        tests = len(self._categories) + 2 * len(tools)
        for name, code in self._categories.items():
            share = Metric(f"share of {name}", f"The share of requests in {name}", 1.0 * (self._category == code))
            found += self._shifts(share, None, tests, mix=True, strata=False)
        for name in tools:
            used = np.array([name in each.splitlines() for each in kinds], float)[sets]
            for good, value in ((False, used), (True, 1 - used)):
                metric = Metric(f"use of {name}", f"The share of runs that call {name}", value, good=good)
                found += self._shifts(metric, None, tests, mix=True)
        return [each for each in found if each.seen]

    def compared(self, metric: Metric) -> float:
        """Return how many runs the latest window's best comparison has on its smaller side."""
        series, end = self._series(metric.value, ~np.isnan(metric.value)), len(self.names)
        first = np.arange(max(end - 7, 0), end)
        before, after = (np.maximum(first - 28, 0), first), (first, end)
        sides = np.minimum(series.size(before, after), series.size(after, before))
        return float(sides.max() * (series.size((end - 1, end)) > 0))

    def share_unlike(self) -> float:
        """Return the share of the latest window that has no runs of its kind in the 28 before, to be compared with."""
        series, last = self._series(self._weight, self._among(None)), len(self.names) - 1
        latest = last, last + 1
        return float(1 - series.size(latest, (max(last - 28, 0), last)) / series.size(latest))

    def worst(self, alert: Shift, count: int) -> pd.DataFrame:
        """Return the rows of the runs behind an alert, the worst and newest first. None is of the holdout."""
        value = next(each.value for each in self.metrics if each.name == alert.metric)
        keep = self._among(alert.category) & (value > 0) & np.isin(self._window, alert.windows) & ~self.frame["hidden"]
        rows: pd.DataFrame = self.frame[keep]
        return rows.assign(value=value[keep]).nlargest(count, ["value", "time"])

    def _among(self, category: str | None) -> Bools:
        return np.ones(len(self._window), bool) if category is None else self._category == self._categories[category]

    def _series(self, value: Floats, keep: Bools, *, strata: bool = True) -> Series:
        stratum = self._stratum[keep] * strata
        return Series(self._window[keep], stratum, value[keep], self._weight[keep], len(self.names))

    def _shifts(
        self, metric: Metric, category: str | None, tests: int, *, mix: bool = False, strata: bool = True
    ) -> Iterator[Shift]:
        series = self._series(metric.value, self._among(category) & ~np.isnan(metric.value), strata=strata)
        sizes = _OF_A_MIX if mix else _OF_AN_AMOUNT if metric.is_amount else _OF_A_RATE
        for change in ChangeTest(tests, *sizes, drifts=self._drifts, skewed=metric.is_amount).rises(series):
            yield self._worded(metric, category, change)

    def _worded(self, metric: Metric, category: str | None, change: Change) -> Shift:
        end, means = change.ended or len(self.names), (change.before, change.after)
        before, after = (1 - each if metric.good else each for each in means)
        old, new = (amount(metric.name, each) if metric.is_amount else percent(each) for each in (before, after))
        since, recovered = self.names[change.since], None if change.ended is None else self.names[change.ended]
        summary = f"{metric.title} {'fell' if metric.good else 'rose'} from {old} to {new}"
        summary += f" in {category}" * (category is not None)
        summary += f", since {since}." if recovered is None else f", from {since}. It was back by {recovered}."
        seen = None if change.seen is None else self.names[change.seen]
        return Shift(metric.name, category, since, seen, recovered, before, after, summary, range(change.since, end))


def _strata(frame: pd.DataFrame, category: Ints, windows: int) -> tuple[Ints, Floats]:
    """Return each run's stratum and weight.

    A case that is run in several windows is compared with itself. Any other run is compared with its category, and
    the runs of one conversation or case share one run's weight, since they may all fail together.
    """
    case = pd.factorize(frame["case"])[0]
    pairs, pair, size = np.unique(case * windows + frame["window"], return_inverse=True, return_counts=True)
    repeated = (np.bincount(pairs // windows)[case] > 1) & frame["names_its_case"].to_numpy()
    repeated &= len(np.unique(case[repeated])) * windows <= _MOST_CELLS
    return np.where(repeated, category.max() + 1 + case, category), np.where(repeated, 1, 1 / size[pair])
