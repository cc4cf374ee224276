"""New runs against a baseline's, paired by case."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import Enum, auto
from statistics import fmean, median_low
from typing import NamedTuple

import numpy as np

from judgekit.agreement.estimate import Floats
from judgekit.agreement.paired import chance_of_rises
from judgekit.release.checks import FAIL, PASS
from judgekit.release.grading import Result
from judgekit.release.metrics import all_of, trials_of
from judgekit.release.wording import percent


class Compared(Enum):
    """The kinds of metric that are compared with the baseline's."""

    SUCCESS = auto()
    PASS_HAT_K = auto()
    PASS_RATE = auto()
    MEAN = auto()


class Change(NamedTuple):
    """A metric in the baseline and now, as means over the cases that both have."""

    name: str
    metric: Compared
    scope: str
    """The category or the dimension. Empty for all cases."""
    old: float
    new: float
    cases: int
    chance: float
    """The p-value: the chance of a change this clearly for the worse, if there were none."""
    partial: bool = False
    """Some cases are on one side only, so these means differ from those of the whole sides."""

    def shown(self, value: float) -> str:
        """Return one of its values as the report writes it."""
        return f"{value:.3f}" if self.metric is Compared.MEAN else percent(value)


class _Metric(NamedTuple):
    name: str
    kind: Compared
    scope: str = ""


_ByCase = dict[str, float]
_Measure = Callable[[Sequence[Result]], dict[_Metric, _ByCase]]


def drops(
    old: Sequence[Result], new: Sequence[Result], dimensions: Collection[str], *, or_rises: bool = False
) -> list[Change]:
    """Return the changes in success, pass^k and the judged dimensions, with p-values corrected for testing them all.

    Args:
        old: The baseline's results. They may be of several evaluations.
        or_rises: Test for a change either way.
    """
    after, before = trials_of(new), [trials_of(part) for part in evaluations(old)]
    shared = (min(n, max(part.get(case, (0, 0))[1] for part in before)) for case, (_, n) in after.items())
    k = median_low([trials for trials in shared if trials] or [0])
    categories = {each.run.case_id: each.run.category for each in new if any(each.run.case_id in b for b in before)}

    def measure(results: Sequence[Result]) -> dict[_Metric, _ByCase]:
        return dict([*_success(results, k, categories), *_judged(results, dimensions)])

    return _changes(measure, old, new, (1, -1) if or_rises else (1,))


def rise(what: str, old: Sequence[Result], new: Sequence[Result]) -> Change | None:
    """Return the change in the mean steps, cost or seconds of a run, or None if no case has both."""

    def measure(results: Sequence[Result]) -> dict[_Metric, _ByCase]:
        return {_Metric(what, Compared.MEAN): _means((each.run.case_id, getattr(each.run, what)) for each in results)}

    return next(iter(_changes(measure, old, new, (-1,))), None)


def evaluations(results: Iterable[Result]) -> list[list[Result]]:
    """Return the results of each evaluation that a baseline is made of."""
    parts: dict[int, list[Result]] = {}
    for result in results:
        parts.setdefault(result.run.evaluation, []).append(result)
    return list(parts.values())


def _changes(measure: _Measure, old: Sequence[Result], new: Sequence[Result], signs: Sequence[int]) -> list[Change]:
    """Return the change in each metric that some case has on both sides. A sign of 1 tests for a fall."""
    after, pooled, parts = measure(new), measure(old), evaluations(old)
    before = list(map(measure, parts)) if len(parts) > 1 else [pooled]
    shared = {metric: both for metric, own in after.items() if (both := sorted(own.keys() & pooled[metric].keys()))}
    if not shared:
        return []
    cases = sorted({case for both in shared.values() for case in both})
    values = [[list(map(side[metric].get, cases)) for metric in shared] for side in (after, *before)]  # None is NaN
    falls = _falls(np.array(values, float))
    tests = np.concatenate([sign * falls for sign in signs], 1)
    chances = chance_of_rises(tests[0], tests[1:]).reshape(len(signs), -1).min(0)
    return [
        Change(
            *metric,
            old=fmean(pooled[metric][case] for case in both),
            new=fmean(after[metric][case] for case in both),
            cases=len(both),
            chance=float(chance),
            partial=len(both) < max(len(after[metric]), len(pooled[metric])),
        )
        for (metric, both), chance in zip(shared.items(), chances, strict=True)
    ]


def _falls(values: Floats) -> Floats:
    """Return how far each value (evaluations × metrics × cases) is under the mean of the other evaluations'.

    The evaluations that lack a case are moved to its end, as NaN. The new one stays first.
    """
    known = np.isfinite(values)
    others = known.sum(0) - 1
    means = (np.nansum(values, 0) - values) / np.maximum(others, 1)
    falls = np.where(known & (others > 0), means - values, 0).round(12)  # scores in another order are no difference
    absent = ~known.any(1, keepdims=True)
    return np.take_along_axis(np.where(absent, np.nan, falls), absent.argsort(0, stable=True), 0)


def _success(results: Sequence[Result], k: int, categories: dict[str, str]) -> Iterator[tuple[_Metric, _ByCase]]:
    """Yield success and pass^k, overall and in each category."""
    trials, names = trials_of(results), set(categories.values())
    metrics = [("success", Compared.SUCCESS, 1), *([(f"pass^{k}", Compared.PASS_HAT_K, k)] if k > 1 else [])]
    own = {result.run.case_id: result.run.category for result in results} | categories
    for title, kind, draws in metrics:
        values = {case: all_of(passes, n, draws) for case, (passes, n) in trials.items() if n >= draws}
        yield _Metric(title, kind), values
        for name in sorted(names - {""}) if len(names) > 1 else ():
            yield _Metric(f"{title} in {name}", kind, name), {c: v for c, v in values.items() if own[c] == name}


def _judged(results: Sequence[Result], dimensions: Collection[str]) -> Iterator[tuple[_Metric, _ByCase]]:
    """Yield each dimension's pass rate, where it has a pass mark, and its mean, where it is ordered."""
    for name in dimensions:
        found = [(result.run.case_id, each) for result in results for each in result.findings if each.name == name]
        passes = ((case, {PASS: 1.0, FAIL: 0.0, None: None}.get(each.verdict)) for case, each in found)
        yield _Metric(f"pass rate of {name}", Compared.PASS_RATE, name), _means(passes)
        yield _Metric(f"mean of {name}", Compared.MEAN, name), _means((case, each.score) for case, each in found)


def _means(values: Iterable[tuple[str, float | None]]) -> _ByCase:
    """Return the mean of each case that has a value."""
    by_case: dict[str, list[float]] = {}
    for case, value in values:
        if value is not None:
            by_case.setdefault(case, []).append(value)
    return {case: sum(own) / len(own) for case, own in by_case.items()}
