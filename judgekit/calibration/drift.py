"""Has a certified judge got worse?"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from judgekit.agreement.anytime import RISK, boundary
from judgekit.agreement.estimate import CONFIDENCE, Estimate

_ONE_SIDED = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class Drop(NamedTuple):
    """How far agreement has fallen."""

    size: Estimate
    """With anytime bounds."""
    suspected: bool
    """It would count, had this been the only look."""

    @property
    def sure(self) -> bool:
        """Whether it counts however often the judge is rechecked."""
        return self.size.low > 0


def drops(comparisons: Sequence[tuple[Estimate, Estimate]]) -> list[Drop]:
    """Return the drop from each certified agreement to its fresh one, both given with 90% intervals.

    The certified one is an estimate too, so the reaches of both are combined (Zou and Donner, 2008). Each is first
    stretched to its anytime bound: the fresh one may be looked at after every label, and the certified one is flattered
    by labeling that stopped at a pass. The comparisons share a risk of 5% of revoking an unchanged judge.
    """
    risk = RISK / max(len(comparisons), 1)
    one_look = NormalDist().inv_cdf(1 - risk) / _ONE_SIDED
    found = []
    for old, new in comparisons:
        size, (old_down, old_up), (new_down, new_up) = old.value - new.value, _reach(old, risk), _reach(new, risk)
        low, high = size - math.hypot(old_down, new_up), size + math.hypot(old_up, new_down)
        down, up = old.value - old.low, new.high - new.value
        found.append(Drop(Estimate(size, low, high, new.n), size > one_look * math.hypot(down, up)))
    return found


def _reach(agreement: Estimate, risk: float) -> tuple[float, float]:
    """Return how far the anytime bounds lie below and above a value that has a 90% interval.

    Agreement varies less as it nears 1, so the interval is stretched on the scale √(1 − value).
    """
    times = float(boundary(agreement.n, risk, credit=0)) / _ONE_SIDED
    centre, *ends = (math.sqrt(max(1 - each, 0)) for each in (agreement.value, agreement.low, agreement.high))
    low, high = (1 - max(centre + times * (end - centre), 0) ** 2 for end in ends)
    return agreement.value - low, high - agreement.value
