"""Finding where a series got worse than its earlier windows, with the risk of a false alarm held over them all."""

from collections.abc import Callable, Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from judgekit.agreement.change import Series, Span

RISK = 0.05

COMPARISONS = ((1, 1), (1, 28), (3, 7), (3, 28), (7, 28), (28, 28))
"""So many of the latest windows, against so many before them. Short ones see a jump, and long ones a slide."""

# Window k gets 60 / ((k + 59)(k + 60)) of the risk. That adds up to 1 however long it goes on, half in the first 60.
_HALF_WAY = 60

# An alert ends when the latest windows are this many standard errors better, and two thirds of the way back.
_RECOVERY, _LATEST = 3, 3


class Change(NamedTuple):
    """A rise, by the numbers of its windows."""

    before: tuple[int, int]
    """The span that it is a rise from."""
    since: int
    seen: int
    """The window at which it became clear."""
    ended: int | None
    """The first window that is back to normal."""


def rises(series: Series, tests: int, noise: float, matters: Callable[[Span, Span], bool]) -> Iterator[Change]:
    """Yield each significant rise of a series, oldest first.

    Args:
        tests: How many series share the risk.
        noise: How many times more it varies than sampling explains.
        matters: Whether a rise from one span to another is large enough to speak of.
    """
    start = 1
    while change := _first_rise(series, start, tests, noise, matters):
        ended = _end_of(series, change, noise)
        yield change._replace(ended=ended)
        if ended is None:
            return
        series, start = series.without(change.since, ended), ended  # a bad spell is no standard for what follows


def _first_rise(
    series: Series, start: int, tests: int, noise: float, matters: Callable[[Span, Span], bool]
) -> Change | None:
    end = np.arange(start, series.windows) + 1
    rough = []
    for recent, earlier in COMPARISONS:
        first = np.maximum(end - recent, 0)
        rough.append(series.rough_z((np.maximum(first - earlier, 0), first), (first, end)))
    strength = np.nan_to_num(rough) / noise
    for at in np.flatnonzero(strength.max(0, initial=0) > 3).tolist():
        window = start + at
        risk = RISK * _HALF_WAY / (window + _HALF_WAY - 1) / (window + _HALF_WAY) / tests / len(COMPARISONS)
        needed = -NormalDist().inv_cdf(risk)
        for which in np.argsort(-strength[:, at]):
            (recent, earlier), seems = COMPARISONS[which], strength[which, at] > 0.8 * needed
            after = max(window + 1 - recent, 0), window + 1
            before = max(after[0] - earlier, 0), after[0]
            if seems and matters(before, after) and series.z(before, after) > needed * noise:
                return Change(before, after[0], window, None)
    return None


def _end_of(series: Series, change: Change, noise: float) -> int | None:
    end = np.arange(change.seen + 1, series.windows) + 1
    found = []
    for latest in range(1, _LATEST + 1):
        first = np.maximum(end - latest, change.seen + 1)
        (usual, bad), (then, now) = (
            series.means(change.before, span) for span in ((change.since, first), (first, end))
        )
        better = series.rough_z((change.since, first), (first, end)) < -_RECOVERY * noise
        found += first[better & (now - then < (bad - usual) / 3)][:1].tolist()
    return min(found, default=None)
