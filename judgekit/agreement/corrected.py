"""What the experts would have found, from a judge's verdicts on many items and their labels on a few."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from judgekit.agreement.bootstrap import student
from judgekit.agreement.estimate import CONFIDENCE, Bools, Estimate, Figure, Floats, Ints, Undefined

LEVEL = 0.95
MIN_LABELS = 10

_DRAWS, _BOUND_DRAWS = 20_000, 5000


class Mean(NamedTuple):
    """A mean with each group's part in its error, so that two of them can be subtracted pair by pair."""

    value: float
    parts: Floats
    floor: float
    """The variance of one pseudo-item that the judge got wholly wrong. Without it, a few hits would look certain."""
    labels: int
    groups: int

    def __sub__(self, other: Mean) -> Mean:
        smaller = min(self.labels, other.labels), min(self.groups, other.groups)
        return Mean(self.value - other.value, self.parts - other.parts, self.floor + other.floor, *smaller)

    def figure(self, low: float, high: float) -> Figure:
        """Return the mean with its 95% interval, clipped to the range from `low` to `high`."""
        if self.groups < MIN_LABELS:
            return Undefined(
                f"it takes labels on {MIN_LABELS} unrelated items, and there are {self.groups}", self.labels
            )
        spread = math.sqrt(self.parts @ self.parts * self.groups / (self.groups - 1) + self.floor)
        reach = student(LEVEL, self.groups - 1) * spread
        value, lower, upper = np.clip([self.value, self.value - reach, self.value + reach], low, high).tolist()
        return Estimate(value, lower, upper, self.labels)


def predict(labels: Floats, judged: Floats, weight: Floats) -> Floats:
    """Return the best linear prediction of each item's label from the judges' values (items × judges).

    NaN is a missing value. The slope is the power tuning of PPI++ (Angelopoulos, Duchi and Zrnic, 2023): a useless
    judge gets no weight.
    """
    known, answered = ~np.isnan(labels), ~np.isnan(judged)
    if not known.any():
        return np.zeros(len(labels))
    filled = np.where(answered, judged, np.nansum(judged, 0) / np.maximum(answered.sum(0), 1))
    share = weight[known] / weight[known].mean()
    features = (filled - np.average(filled[known], 0, share)) / np.maximum(filled.std(0), 1e-9)
    rows, centre = features[known] * share[:, None], np.average(labels[known], weights=share)
    ridge = np.eye(judged.shape[1]) * judged.shape[1]  # many judges on few labels would fit the noise
    result: Floats = centre + features @ np.linalg.solve(
        rows.T @ features[known] + ridge, rows.T @ (labels[known] - centre)
    )
    return result


def powered_mean(labels: Floats, guess: Floats, weight: Floats, group: Ints, keep: Bools, span: float) -> Mean:
    """Return the prediction-powered mean: the mean prediction on the kept items, plus its error on the labelled."""
    known, size = keep & ~np.isnan(labels), int(group.max(initial=0)) + 1
    if not known.any():
        return Mean(math.nan, np.zeros(size), 0, 0, 0)
    share, miss, mean = weight[known] / weight[known].sum(), (labels - guess)[known], guess[keep].mean()
    parts = np.bincount(group[keep], (guess[keep] - mean) / keep.sum(), size).astype(float)
    parts += np.bincount(group[known], share * (miss - share @ miss), size)
    floor = (span * (share @ share)) ** 2
    return Mean(float(mean + share @ miss), parts, float(floor), int(known.sum()), len(np.unique(group[known])))


def corrected_rate(observed: Figure, sensitivity: Figure, specificity: Figure) -> Figure:
    """Return a judged rate corrected for the judge's errors (Rogan and Gladen, 1978), with a 95% interval.

    The interval carries the uncertainty of all three rates.
    """
    if not (isinstance(observed, Estimate) and isinstance(sensitivity, Estimate) and isinstance(specificity, Estimate)):
        return Undefined("it takes verdicts, and labels of both outcomes", observed.n)
    rng = np.random.default_rng(0)
    rate, hits, rejections = (_series(figure, rng) for figure in (observed, sensitivity, specificity))
    skill = hits + rejections - 1
    if skill[0] <= 0 or np.mean(skill <= 0) > (1 - LEVEL) / 2:
        return Undefined("the judge is not surely better than chance", observed.n)
    series = np.clip((rate + rejections - 1) / np.maximum(skill, 1e-9), 0, 1)
    value, (low, high) = float(series[0]), np.quantile(series[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    return Estimate(value, min(low, value), max(high, value), observed.n)


def _series(share: Estimate, rng: np.random.Generator) -> Floats:
    """Return the share's value, followed by draws that spread as widely as its interval."""
    size = _effective_size(share)
    return np.append(share.value, rng.beta(share.value * size + 0.5, (1 - share.value) * size + 0.5, _DRAWS))


def bounded_failure_rate(
    counts: Floats, sensitivity: Estimate, specificity: Estimate, risks: tuple[float, float], repeats: float = 1
) -> Figure:
    """Return the true failure rate behind a judge's verdicts, with bounds that are safe to decide on.

    The value is Rogan and Gladen's correction of the verdicts that were given. The upper bound counts every unknown
    verdict as a failure, and the lower bound as a pass. Each bound melds the one-sided Clopper-Pearson distributions of
    the three rates (Fay, Proschan and Brittain, 2015), so it holds for a judge that made no error on its labels too.

    Args:
        counts: A row for each independent group, with its failed, passed and unknown verdicts.
        sensitivity: The share of good items that the judge passes.
        specificity: The share of failures that the judge catches.
        risks: The chance that the true rate is under the lower bound, and that it is over the upper one.
        repeats: Take each group to have been seen this many times, to plan how many would be enough.
    """
    (failures, passes, _), sizes = counts.sum(0), counts.sum(1)
    n, skill = round(failures + passes), sensitivity.value + specificity.value - 1
    if not failures + passes or skill <= 0:
        return Undefined("it takes verdicts, from a judge that is better than chance", n)
    rng = np.random.default_rng(0)
    rows, copies = np.unique(counts, axis=0, return_counts=True)
    failed, passed, unknown = rows.T @ rng.standard_gamma(repeats * copies[:, None], (len(rows), _BOUND_DRAWS))
    # Clopper and Pearson's extra observation is a whole group here: a few failures cannot show how they cluster.
    unseen = sizes @ sizes / sizes.sum() * rng.standard_exponential(_BOUND_DRAWS)

    def draws(upper: bool) -> Floats:
        false_alarms = 1 - _one_sided(sensitivity, rng, upper=upper)
        skills = _one_sided(specificity, rng, upper=not upper) - false_alarms
        judged = failed + passed + unseen
        rate = ((failed + unseen * upper) / judged - false_alarms) / np.maximum(skills, 1e-9)
        rate = np.where(skills > 0, np.clip(rate, 0, 1), upper)
        result: Floats = (rate * judged + unknown * upper) / (judged + unknown)
        return result

    value = float(np.clip((failures / (failures + passes) + sensitivity.value - 1) / skill, 0, 1))
    low, high = float(np.quantile(draws(False), risks[0])), float(np.quantile(draws(True), 1 - risks[1]))
    return Estimate(value, min(low, value), max(high, value), n)


def _one_sided(share: Estimate, rng: np.random.Generator, *, upper: bool) -> Floats:
    """Return draws whose quantiles are the share's upper, or lower, Clopper-Pearson bounds."""
    size = _effective_size(share)
    hits, misses = (
        rng.standard_gamma(count, _BOUND_DRAWS)
        for count in (share.value * size + upper, (1 - share.value) * size + (not upper))
    )
    return hits / (hits + misses)


def _effective_size(share: Estimate) -> float:
    """Return how many independent items would give the share's interval, which allows for groups and weights."""
    centre = (share.value * share.n + 1) / (share.n + 2)
    spread = max(share.high - share.low, 1e-9) / (2 * NormalDist().inv_cdf((1 + CONFIDENCE) / 2))
    return min(max(centre * (1 - centre) / spread**2, 1), share.n)
