"""Bounds that hold however often they are computed on growing data: a confidence sequence.

A fixed 95% bound is wrong at some look far more often than 5% of the time. These bounds reach further, by an amount
that depends on the number of independent groups, so that the risk is that of ever being wrong.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, override

import numpy as np

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.estimate import CONFIDENCE, Estimate, Figure, Floats, summarize

RISK = 0.05

# Each stake suits a metric that clears its threshold by that many standard deviations of one group. The first is for
# a judge of kappa 0.8 to 0.9. The others, ever smaller, let a large study settle a narrow margin.
_STAKES = 0.28 / 2.0 ** np.arange(12)
_WEIGHTS = np.array([0.8, *(0.2 * 0.7 * 0.3 ** np.arange(11))])

# Ville's inequality allows for looks between items, and knows nothing of the pseudo-items, which already hold a bound
# back. This much of the sum, in standard deviations, is given back for both. Pseudo-items pull agreement and coverage
# away from a pass, but only widen an effect, so that gets less. benchmarks/gate.py measures the result.
CREDIT, EFFECT_CREDIT = 2.75, 1.0

_SIZES = np.geomspace(10, 1e8, 160)

# The outermost 2.5% of a normal distribution lies on average this many standard deviations out.
_TAIL, _TAIL_MEAN = 0.025, 2.338
_ONE_SD = 0.1587


class Metric(NamedTuple):
    """A kind of metric: the values that it can take, and the credit that its boundary gets."""

    lowest: float
    highest: float
    credit: float


COEFFICIENT, SHARE = Metric(-1, 1, CREDIT), Metric(0, 1, CREDIT)
EFFECT = Metric(-math.inf, math.inf, EFFECT_CREDIT)

# A share of flips one way less the share the other way. A few rare flips understate their own spread, so it gets none.
NET_SHARE = Metric(-1, 1, 0)


@dataclass(frozen=True)
class AnytimeBootstrap(Bootstrap):
    """Bootstrap draws whose intervals hold at every look together. They take `risk` in place of a confidence level."""

    risk: float = RISK
    """For each bound, the chance that it is ever wrong."""
    metric: Metric = EFFECT

    @classmethod
    def of(cls, plain: Bootstrap, risk: float, metric: Metric) -> AnytimeBootstrap:
        """Return the same draws, for anytime bounds."""
        return cls(plain.pool, plain.weight, plain.draws, plain.groups, plain.seed, plain.repeats, risk, metric)

    @override
    def figure(self, series: Floats, reason: str, confidence: float = CONFIDENCE, n: int | None = None) -> Figure:
        alone = self.groups / max(len(self.pool), 1)  # beside a large group, a pseudo-item holds little back
        credit = min(self.metric.credit, EFFECT_CREDIT + alone * (self.metric.credit - EFFECT_CREDIT))
        reach = float(boundary(self.groups, self.risk, credit))
        if (groups := self._effective_groups) is not None:
            freedom = max(groups - 1, 0.1)  # Student's t and the expanded percentile, as for a fixed interval
            reach *= (1 + (reach * reach + 1) / (4 * freedom)) * math.sqrt(1 + 2 / freedom)
        return _bounded(series, round(self.copies.sum()) if n is None else n, reason, reach, self.metric)


def boundary(groups: Floats | float, risk: float = RISK, credit: float = CREDIT) -> Floats:
    """Return how many standard errors a bound must reach on this many independent groups.

    For a sum S of n standardised terms, M = Σ wₖ exp(λₖS − λₖ²n/2) is a martingale, and by Ville's inequality it ever
    reaches 1/risk with probability at most `risk` (the method of mixtures; Howard et al., 2021). The result is
    (S − credit)/√n at the S where it does.
    """
    result: Floats = np.interp(np.log(np.maximum(groups, 1)), np.log(_SIZES), _boundaries(risk, credit))
    return result


@lru_cache(maxsize=64)
def _boundaries(risk: float, credit: float) -> Floats:
    offsets = np.log(_WEIGHTS * risk) - _STAKES**2 * _SIZES[:, None] / 2
    total = (-offsets / _STAKES).min(1)  # where one term alone is enough; Newton's method descends from there
    for _ in range(8):
        terms = np.exp(offsets + _STAKES * total[:, None])
        total = total - np.log(terms.sum(1)) * terms.sum(1) / (terms @ _STAKES)
    result: Floats = (total - credit) / np.sqrt(_SIZES)
    return result


def _bounded(series: Floats, n: int, reason: str, reach: float, metric: Metric) -> Figure:
    """Return a series' observed value, with the quantiles of its draws at `reach` standard errors on each side.

    Too few draws lie that far out to read the quantile off. So on each side, the distance from the median is taken to
    be a power of the normal quantile, fitted at one standard error and at the mean of the outermost 2.5%.
    """
    value, draws = float(series[0]), np.sort(series[1:][np.isfinite(series[1:])])
    if not math.isfinite(value) or not draws.size:
        return summarize(series, n, reason)
    median = float(draws[draws.size // 2])

    def distance(inwards: Floats) -> float:
        near = abs(float(inwards[int(_ONE_SD * draws.size)]) - median)
        far = abs(float(inwards[: math.ceil(_TAIL * draws.size)].mean()) - median)
        power = math.log(far / near, _TAIL_MEAN) if far > near > 0 else 1
        return far * math.pow(reach / _TAIL_MEAN, min(power, 3))

    low, high = max(median - distance(draws), metric.lowest), min(median + distance(draws[::-1]), metric.highest)
    return Estimate(value, min(low, value), max(high, value), n)
