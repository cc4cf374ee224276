"""A metric's value with its interval, or the reason why it is undefined."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Each end of a 90% interval is a one-sided 95% bound, for one look. The gate's bounds are in anytime.py.
CONFIDENCE = 0.90


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value measured on `n` items, and the interval from `low` to `high`."""

    value: float
    low: float
    high: float
    n: int

    def __str__(self) -> str:
        return f"{self.value:z.2f} ({self.low:z.2f} to {self.high:z.2f})"

    def as_percent(self) -> str:
        """Return the value and its interval as percentages, such as "13% (11% to 14%)"."""
        return f"{self.value:z.0%} ({self.low:z.0%} to {self.high:z.0%})"


@dataclass(frozen=True, slots=True)
class Undefined:
    """A metric that these `n` items do not define, with the reason. No number stands in for it."""

    reason: str
    n: int = 0
    value: None = None
    low: None = None
    high: None = None

    def __str__(self) -> str:
        return f"undefined ({self.reason})"


Figure = Estimate | Undefined


def summarize(series: Floats, n: int, reason: str, confidence: float = CONFIDENCE) -> Figure:
    """Return the estimate and percentile interval of a series: the observed value, then its bootstrap draws.

    The interval is widened to hold the observed value, since pseudo-items pull every draw off a perfect one. If the
    value is not finite, the result is `Undefined` with `reason`.
    """
    value = float(series[0])
    draws = np.sort(series[1:][np.isfinite(series[1:])])
    if not np.isfinite(value) or not draws.size:
        return Undefined(reason if n else "no item has both values", n)
    tail = int((1 - confidence) / 2 * (draws.size - 1))
    return Estimate(value, min(float(draws[tail]), value), max(float(draws[-1 - tail]), value), n)


def ratio(above: Floats, below: Floats) -> Floats:
    """Return `above / below`, with NaN where `below` is negative, or zero but for rounding."""
    result: Floats = above / np.where(below > 1e-12, below, np.nan)
    return result
