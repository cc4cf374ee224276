"""New runs against a baseline's, paired by case."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum, auto
from statistics import fmean, median_low
from typing import NamedTuple

import numpy as np

from judgekit.agreement.paired import chance_of_rises
from judgekit.release.checks import FAIL, PASS
from judgekit.release.grading import Result
from judgekit.release.metrics import all_of, trials_of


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


class _Paired(NamedTuple):
    name: str
    metric: Compared
    scope: str
    values: dict[str, tuple[float, float]]
    """By case, the old value and the new."""

    def change(self, chance: float) -> Change:
        old, new = map(fmean, zip(*self.values.values(), strict=True))
        return Change(self.name, self.metric, self.scope, old, new, len(self.values), float(chance))


def drops(old: Sequence[Result], new: Sequence[Result], dimensions: Collection[str]) -> list[Change]:
    """Return the changes in success, pass^k and the judged dimensions, with p-values corrected for testing them all."""
    tests = [each for each in (*_success(old, new), *_judged(old, new, dimensions)) if each.values]
    if not tests:
        return []
    cases = sorted({case for test in tests for case in test.values})
    pairs = np.array([[test.values.get(case, (0, 0)) for case in cases] for test in tests], float)
    falls = (pairs[..., 0] - pairs[..., 1]).round(12)  # the same scores in another order are no difference
    return list(map(_Paired.change, tests, chance_of_rises(falls), strict=True))


def rise(what: str, old: Sequence[Result], new: Sequence[Result]) -> Change | None:
    """Return the change in the mean steps, cost or seconds of a run, or None if no case has both."""
    values = _paired(*(((each.run.case_id, getattr(each.run, what)) for each in side) for side in (old, new)))
    if not values:
        return None
    [chance] = chance_of_rises(np.array([[after - before for before, after in values.values()]]))
    return _Paired(what, Compared.MEAN, "", values).change(chance)


def _success(old: Sequence[Result], new: Sequence[Result]) -> Iterator[_Paired]:
    """Yield success and pass^k, overall and in each category."""
    before, after = trials_of(old), trials_of(new)
    trials = {case: min(before[case][1], after[case][1]) for case in sorted(before.keys() & after.keys())}
    category = {result.run.case_id: result.run.category for result in new if result.run.case_id in trials}
    names, k = set(category.values()), median_low(trials.values() or [0])
    metrics = [("success", Compared.SUCCESS, 1), *([(f"pass^{k}", Compared.PASS_HAT_K, k)] if k > 1 else [])]
    for title, metric, draws in metrics:
        values = {
            case: (all_of(*before[case], draws), all_of(*after[case], draws))
            for case in trials
            if trials[case] >= draws
        }
        yield _Paired(title, metric, "", values)
        for name in sorted(names - {""}) if len(names) > 1 else ():
            yield _Paired(f"{title} in {name}", metric, name, {c: v for c, v in values.items() if category[c] == name})


def _judged(old: Sequence[Result], new: Sequence[Result], dimensions: Collection[str]) -> Iterator[_Paired]:
    """Yield each dimension's pass rate, where it has a pass mark, and its mean, where it is ordered."""
    for name in dimensions:
        sides = [
            [(r.run.case_id, each) for r in side for each in r.findings if each.name == name] for side in (old, new)
        ]
        passes = (
            [(case, {PASS: 1.0, FAIL: 0.0, None: None}.get(each.verdict)) for case, each in side] for side in sides
        )
        scores = ([(case, each.score) for case, each in side] for side in sides)
        yield _Paired(f"pass rate of {name}", Compared.PASS_RATE, name, _paired(*passes))
        yield _Paired(f"mean of {name}", Compared.MEAN, name, _paired(*scores))


def _paired(
    old: Iterable[tuple[str, float | None]], new: Iterable[tuple[str, float | None]]
) -> dict[str, tuple[float, float]]:
    """Return the mean old and new value of each case that has both."""
    values: dict[str, tuple[list[float], list[float]]] = {}
    for at, side in enumerate((old, new)):
        for case, value in side:
            if value is not None:
                values.setdefault(case, ([], []))[at].append(value)
    return {case: (fmean(before), fmean(after)) for case, (before, after) in sorted(values.items()) if before and after}
