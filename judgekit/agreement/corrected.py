"""What the experts would have found, from a judge's verdicts on many items and their labels on a few."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from judgekit.agreement.bootstrap import student
from judgekit.agreement.estimate import CONFIDENCE, Bools, Estimate, Figure, Floats, Ints, Undefined

LEVEL = 0.95
MIN_LABELS = 10

_DRAWS = 20_000


class Mean(NamedTuple):
    """An estimate with each group's part in its error, so that two can be subtracted pair by pair."""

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
        if self.groups < MIN_LABELS:
            return Undefined(
                f"it takes labels on {MIN_LABELS} unrelated items, and there are {self.groups}", self.labels
            )
        spread = math.sqrt(self.parts @ self.parts * self.groups / (self.groups - 1) + self.floor)
        reach = student(LEVEL, self.groups - 1) * spread
        value, lower, upper = np.clip([self.value, self.value - reach, self.value + reach], low, high).tolist()
        return Estimate(value, lower, upper, self.labels)


def predict(labels: Floats, judged: Floats, weight: Floats) -> Floats:
    """The best linear guess at each item's label from the judges (items × judges). NaN is not given.

    Its slope is the power tuning of PPI++ (Angelopoulos, Duchi and Zrnic, 2023): a useless judge gets no weight.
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
    """Prediction-powered: the mean guess on the kept items, plus the mean miss on those of them that are labelled."""
    known, size = keep & ~np.isnan(labels), int(group.max(initial=0)) + 1
    if not known.any():
        return Mean(math.nan, np.zeros(size), 0, 0, 0)
    share, miss, mean = weight[known] / weight[known].sum(), (labels - guess)[known], guess[keep].mean()
    parts = np.bincount(group[keep], (guess[keep] - mean) / keep.sum(), size).astype(float)
    parts += np.bincount(group[known], share * (miss - share @ miss), size)
    floor = (span * (share @ share)) ** 2
    return Mean(float(mean + share @ miss), parts, float(floor), int(known.sum()), len(np.unique(group[known])))


def corrected_rate(observed: Figure, sensitivity: Figure, specificity: Figure) -> Figure:
    """A judged rate, less the judge's errors (Rogan and Gladen, 1978), with the uncertainty of all three figures."""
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
    """Its value, then draws as wide as its interval, which already allows for groups and weights."""
    centre = (share.value * share.n + 1) / (share.n + 2)
    spread = max(share.high - share.low, 1e-9) / (2 * NormalDist().inv_cdf((1 + CONFIDENCE) / 2))
    size = min(max(centre * (1 - centre) / spread**2, 1), share.n)
    return np.append(share.value, rng.beta(share.value * size + 0.5, (1 - share.value) * size + 0.5, _DRAWS))
