"""Has a certified judge got worse?"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from judgekit.agreement.anytime import EFFECT_CREDIT, RISK, boundary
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
        then, now = (float(boundary(each.n, risk, EFFECT_CREDIT)) / _ONE_SIDED for each in (old, new))
        size, down, up = old.value - new.value, old.value - old.low, new.high - new.value
        low = size - math.hypot(then * down, now * up)
        high = size + math.hypot(then * (old.high - old.value), now * (new.value - new.low))
        found.append(Drop(Estimate(size, low, high, new.n), size > one_look * math.hypot(down, up)))
    return found
