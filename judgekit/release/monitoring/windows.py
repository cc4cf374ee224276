"""Runs in time windows, and what was measured in each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import numpy as np
import pandas as pd

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.corrected import bounded_failure_rate
from judgekit.agreement.estimate import CONFIDENCE, Bools, Estimate, Figure, Floats
from judgekit.core.errors import InputError
from judgekit.core.remedies import Option
from judgekit.release.monitoring.rows import column, dimensions_in
from judgekit.release.success import corrected_failures

type Every = Literal["hour", "day", "week", "evaluation"]
type Accuracy = Mapping[str, tuple[Estimate, Estimate] | None]

MOST_WINDOWS = 2000
MOST_CATEGORIES = 30
"""The commonest are shown and tested by themselves. The others still count towards the whole, each against itself."""

SECONDS = {"hour": 3600, "day": 86400, "week": 7 * 86400}
_FIRST_MONDAY = 4 * 86400
_RISKS = ((1 - CONFIDENCE) / 2,) * 2


@dataclass(frozen=True)
class DimensionRate:
    """A certified dimension on the runs that were judged."""

    failure_rate: Figure
    corrected: Figure | None
    """The failure rate, corrected for the judge's errors."""
    mean_score: float | None
    unknown: int


@dataclass(frozen=True)
class Figures:
    """What was measured on some runs. Intervals are 90%, and None is not known."""

    runs: int
    judged: int
    success: Figure
    success_corrected: tuple[float, float] | None
    """Where success takes a judge's verdicts: bounds that allow for its errors."""
    ungraded: float | None
    unfinished: float | None
    """The share that an error or a cap stopped."""
    dimensions: dict[str, DimensionRate]
    steps: float | None
    cost: float | None
    """The mean of a run, as is `steps`."""
    steps_per_success: float | None
    cost_per_success: float | None
    refusal_rate: float | None
    escalation_rate: float | None
    recovery: float | None
    """Success among the runs with a failed tool call."""
    tools: dict[str, float]
    """The share of runs that call each tool."""


@dataclass(frozen=True)
class Window(Figures):
    """The figures of one window, and of each category in it."""

    name: str
    by_category: dict[str, Figures]


def in_windows(frame: pd.DataFrame, every: Every, parts: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """Return the table with each run's `window` from 0, and the names of the windows. Empty ones are left out.

    Args:
        parts: The evaluation or file of each part, for `every` evaluation.
    """
    if every == "evaluation":
        source, names = pd.factorize(np.array(parts, object))
        own = source[frame["part"]]
        order = frame["time"].groupby(own).min().sort_values(kind="stable").index
        window, shown = order.get_indexer(pd.Index(own)), names[order].tolist()
    else:
        starts, window = np.unique((frame["time"] - _FIRST_MONDAY) // SECONDS[every], return_inverse=True)
        style = "%Y-%m-%d %H:00" if every == "hour" else "%Y-%m-%d"
        shown = [f"{datetime.fromtimestamp(start * SECONDS[every] + _FIRST_MONDAY, UTC):{style}}" for start in starts]
    if len(shown) > MOST_WINDOWS:
        raise InputError(
            f"The runs fill {len(shown):,} windows, and the limit is {MOST_WINDOWS:,}.",
            t"Take longer ones with {Option('every', '')}, or fewer with {Option('since', 'DATE')}.",
        )
    return frame.assign(window=window), shown


def main_categories(frame: pd.DataFrame) -> list[str]:
    """Return the commonest categories in alphabetical order, or none if the runs are all of one."""
    counts = frame["category"].value_counts()
    return sorted(str(name) for name in counts.index[:MOST_CATEGORIES] if name) if len(counts) > 1 else []


def windows_of(frame: pd.DataFrame, names: Sequence[str], accuracy: Accuracy, required: set[str]) -> list[Window]:
    """Return the figures of each window. `required` names the judged dimensions that success takes."""
    categories, dimensions, found = main_categories(frame), dimensions_in(frame), []
    for name, (_, rows) in zip(names, frame.groupby("window"), strict=True):
        cells = {str(title): cell.to_numpy() for title, cell in rows.items()}
        # Each category has its own sample, so a judged run stands for more runs in a common one.
        cells["stands_for"] = 1 / rows["judged"].groupby(rows["category"]).transform("mean").clip(1e-9).to_numpy()
        own = {each: _Runs(cells, cells["category"] == each) for each in categories}
        by_category = {each: runs.figures(dimensions, accuracy, required) for each, runs in own.items() if runs.count}
        whole = _Runs(cells, np.ones(len(rows), bool)).figures(dimensions, accuracy, required)
        found.append(Window(**vars(whole), name=name, by_category=by_category))
    return found


class _Runs:
    """Some of a window's runs. As in `eval`, the trials of a case count as one run."""

    def __init__(self, cells: Mapping[str, Floats], keep: Bools) -> None:
        self._cells, self.count = {name: cell[keep] for name, cell in cells.items()}, int(keep.sum())
        _, self._case, trials = np.unique(self._cells["case"], return_inverse=True, return_counts=True)
        self._each = 1 / trials[self._case]
        self._sampled = self._each * self._cells["stands_for"] * self._cells["judged"]

    def figures(self, dimensions: list[str], accuracy: Accuracy, required: set[str]) -> Figures:
        cells, weight = self._cells, self._sampled if required else self._each
        decided = ~np.isnan(cells["success"])
        success = Bootstrap.over(self._case[decided], weight[decided]).share(cells["success"][decided] == 1)

        def per_success(name: str) -> float | None:
            mean = _mean(cells[name], self._each)
            return mean / success.value if mean is not None and success.value else None

        sets = Counter(cells["tools"].tolist())
        tools = Counter[str]()
        for names, count in sets.items():
            tools.update(dict.fromkeys(str(names).splitlines(), count))
        return Figures(
            runs=self.count,
            judged=int(cells["judged"].sum()) if dimensions else 0,
            success=success,
            success_corrected=self._corrected_success(required, accuracy) if required and decided.any() else None,
            ungraded=_mean(cells["ungraded"], weight),
            unfinished=_mean(cells["unfinished"], self._each),
            dimensions={name: self._rate(name, accuracy.get(name)) for name in dimensions},
            steps=_mean(cells["steps"], self._each),
            cost=_mean(cells["cost"], self._each),
            steps_per_success=per_success("steps"),
            cost_per_success=per_success("cost"),
            refusal_rate=_mean(cells["refused"], self._each),
            escalation_rate=_mean(cells["escalated"], self._each),
            recovery=_mean(cells["success"], weight * cells["failed_call"]),
            tools={name: count / self.count for name, count in tools.most_common(MOST_CATEGORIES)},
        )

    def _counts(self, dimension: str, weight: Floats) -> Floats:
        """Return a row for each case, with its weighted failed, passed and unknown verdicts."""
        columns = (np.nan_to_num(self._cells[column(dimension, what)]) for what in ("failed", "passed", "unknown"))
        counts = np.column_stack([np.bincount(self._case, each * weight) for each in columns])
        result: Floats = counts[counts.any(1)]
        return result

    def _rate(self, dimension: str, accuracy: tuple[Estimate, Estimate] | None) -> DimensionRate:
        weight = self._sampled / (_mean(self._sampled, self._cells["judged"]) or 1)
        counts = self._counts(dimension, weight)
        case, outcome = np.nonzero(counts[:, :2])
        return DimensionRate(
            Bootstrap.over(case, counts[case, outcome]).share(outcome == 0),
            bounded_failure_rate(counts, *accuracy, _RISKS) if accuracy else None,
            _mean(self._cells[column(dimension, "score")], weight),
            int(np.nansum(self._cells[column(dimension, "unknown")])),
        )

    def _corrected_success(self, required: set[str], accuracy: Accuracy) -> tuple[float, float]:
        weight, by_code = self._sampled / self._sampled.sum(), self._cells["by_code"]
        judged = []
        for name in required:
            verdicts = sum(np.nan_to_num(self._cells[column(name, what)]) for what in ("failed", "passed", "unknown"))
            judged.append((self._counts(name, weight * (by_code == 1)), int(np.max(verdicts)), accuracy[name]))
        low, high = corrected_failures(weight @ (by_code == 0), weight @ np.isnan(by_code), judged, _RISKS)
        return float(1 - high), float(1 - low)


def _mean(values: Floats, weight: Floats) -> float | None:
    known = ~np.isnan(values)
    total = weight[known].sum()
    return float(values[known].astype(float) @ weight[known] / total) if total else None
