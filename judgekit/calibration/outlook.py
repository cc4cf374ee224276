"""How many more labels would settle an open check, by simulating how its bounds may move."""

import math
import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from judgekit.agreement.anytime import boundary
from judgekit.agreement.estimate import Bools, Estimate, Floats

_FUTURES = 200

# The looks of a simulated future, as multiples of today's evidence.
_GROWTH = 1 + np.geomspace(0.01, 300, 72)

# A study is not asked for more labels than this, or than it has already.
_MOST = 5000

# The share of the futures left out at each end of the range.
_TAIL = 0.1


class Forecast(NamedTuple):
    """How many more labels will settle a check. `high` is None where it may well take more than can be asked for."""

    low: int
    middle: int
    high: int | None
    passes: bool
    """More futures end in a pass than in a failure."""


@dataclass(frozen=True)
class Outlook:
    """Whether a check passes, and whether it fails, in each simulated future (rows) at each look (columns)."""

    passes: Bools
    fails: Bools
    items: int
    """How many items there are today."""

    def __and__(self, other: Outlook) -> Outlook:
        return replace(self, passes=self.passes & other.passes, fails=self.fails | other.fails)

    def __or__(self, other: Outlook) -> Outlook:
        return replace(self, passes=self.passes | other.passes, fails=self.fails & other.fails)

    def not_before(self, growth: float) -> Outlook:
        """Return this with nothing decided until the evidence has grown by a factor."""
        enough = growth <= _GROWTH
        return replace(self, passes=self.passes & enough, fails=self.fails & enough)

    def forecast(self) -> Forecast | None:
        """Return the labels until the first decision, or None if most futures take more than can be asked for."""
        more = self.items * (_GROWTH - 1)
        settled = (self.passes | self.fails) & (more <= max(_MOST, self.items))
        first, ever = settled.argmax(1), settled.any(1)
        waits = np.sort(np.where(ever, more[first], np.inf))
        low, middle, high = (float(waits[round(share * (_FUTURES - 1))]) for share in (_TAIL, 0.5, 1 - _TAIL))
        if math.isinf(middle):
            return None
        passes = 2 * self.passes[np.arange(_FUTURES), first][ever].sum() >= ever.sum()
        most = None if math.isinf(high) else _rounded(high, up=True)
        return Forecast(_rounded(low, up=False), _rounded(middle, up=True), most, bool(passes))


class Path(NamedTuple):
    """A metric's value and bounds in each simulated future, at each look."""

    value: Floats
    low: Floats
    high: Floats


def simulate(figure: Estimate, groups: int, risk: float, name: str, *, up_to_one: bool) -> Path:
    """Return how a metric and its anytime bounds may move as the evidence grows.

    Each future has its own true value, drawn from today's uncertainty. Grown by a factor f, the estimate has then
    moved by today's standard error times a Brownian motion at time 1 − 1/f, and its own error is smaller by √f.

    Args:
        name: Seeds the futures, so that metrics move independently and a forecast can be repeated.
        up_to_one: The metric varies less as it nears 1, so it is simulated on the scale √(1 − value).
    """
    value, low, high = figure.value, figure.low, figure.high
    if up_to_one:
        value, low, high = (-math.sqrt(max(1 - each, 0)) for each in (value, low, high))
    error = (high - low) / 2 / float(boundary(groups, risk))
    moved = value + error * _motion(zlib.crc32(name.encode()))
    centre = moved + ((low + high) / 2 - value) / _GROWTH  # the pull of the pseudo-items fades
    reach = error * boundary(groups * _GROWTH, risk) / np.sqrt(_GROWTH)
    path = Path(moved, centre - reach, centre + reach)
    return Path(*(1 - np.minimum(each, 0) ** 2 for each in path)) if up_to_one else path


@lru_cache(maxsize=64)
def _motion(seed: int) -> Floats:
    steps = np.random.default_rng(seed).standard_normal((_FUTURES // 2, len(_GROWTH)))
    half = (steps * np.sqrt(np.diff(1 - 1 / _GROWTH, prepend=0))).cumsum(1)
    return np.concatenate([half, -half])


def _rounded(labels: float, *, up: bool) -> int:
    step = 5 if labels < 50 else 10 if labels < 300 else 100
    return max(1, (math.ceil if up else math.floor)(labels / step) * step)
