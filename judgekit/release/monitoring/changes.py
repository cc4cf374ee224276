"""Finding where a series got worse than its earlier windows, with the risk of a false alarm held over them all."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from judgekit.agreement.change import Series

RISK = 0.05
DOUBT_RISK = 0.01
"""How often the latest windows of a steady agent may look so much worse that it cannot be called steady."""

COMPARISONS = ((1, 1), (1, 28), (3, 7), (3, 28), (7, 28), (28, 28))
"""So many of the latest windows, against so many before them. Short ones see a jump, and long ones a slide."""

# Window k gets 60 / ((k + 59)(k + 60)) of the risk. That adds up to 1 however long it goes on, half in the first 60.
_HALF_WAY = 60

# An alert ends when the latest windows are this many standard errors better, and two thirds of the way back.
_RECOVERY, _LATEST = 3, 3


class Size(NamedTuple):
    """How large a rise is: by so much, or by so many times."""

    by: float = math.inf
    times: float = math.inf

    def reached(self, old: float, new: float) -> bool:
        return new - old >= self.by or (self.times < math.inf and new >= self.times * old)


class Change(NamedTuple):
    """A rise, by the numbers of its windows. Both means are under the later mix of strata."""

    before: float
    after: float
    since: int
    seen: int | None
    """The window at which it became clear. None if it is only suspected."""
    ended: int | None
    """The first window that is back to normal."""


class _Rise(NamedTuple):
    before: tuple[int, int]
    after: tuple[int, int]


@dataclass(frozen=True)
class ChangeTest:
    """The search for rises in one of several series.

    Args:
        tests: How many series share the risk.
        least: On enough runs any change is significant, so a rise must also be this large.
        gross: A rise this large is suspect even where the series often varies as much.
        drifts: Allow for the windows varying more than sampling explains.
        skewed: Test the values' square roots.
    """

    tests: int
    least: Size
    gross: Size
    drifts: bool
    skewed: bool

    def rises(self, series: Series) -> Iterator[Change]:
        """Yield each significant rise, oldest first. If none lasts, one that is suspected may follow."""
        start, last, tested = 1, series.windows - 1, self._tested(series)
        noise = tested.noise if self.drifts else 1
        while rise := self._first(series, tested, start, noise, self.least, _risk_at):
            ended = _end_of(tested, rise := _dated(tested, rise, start), noise)
            yield _change(series, rise, rise.after[1] - 1, ended)
            if ended is None:
                return
            # A bad spell is no standard for what follows.
            series, start = series.without(rise.after[0], ended), ended
            tested = self._tested(series)
        for allowance, size in {1: self.gross, noise: self.least}.items():
            if rise := self._first(series, tested, max(last, 1), allowance, size, lambda _: DOUBT_RISK):
                yield _change(series, _dated(tested, rise, start), None, None)
                return

    def _tested(self, series: Series) -> Series:
        return series.rooted() if self.skewed else series

    def _first(
        self, series: Series, tested: Series, start: int, noise: float, size: Size, risk_at: Callable[[int], float]
    ) -> _Rise | None:
        """Return the comparison that first shows a rise, from window `start` on."""
        end = np.arange(start, series.windows) + 1
        rough = []
        for recent, earlier in COMPARISONS:
            first = np.maximum(end - recent, 0)
            rough.append(tested.rough_z((np.maximum(first - earlier, 0), first), (first, end)))
        strength = np.nan_to_num(rough) / noise
        for at in np.flatnonzero(strength.max(0, initial=0) > 2.5).tolist():
            window = start + at
            needed = -NormalDist().inv_cdf(risk_at(window) / self.tests / len(COMPARISONS))
            for which in np.argsort(-strength[:, at]):
                (recent, earlier), seems = COMPARISONS[which], strength[which, at] > 0.8 * needed
                after = max(window + 1 - recent, 0), window + 1
                rise = _Rise((max(after[0] - earlier, 0), after[0]), after)
                if seems and size.reached(*map(float, series.means(*rise))) and tested.z(*rise) > needed * noise:
                    return rise
        return None


def _risk_at(window: int) -> float:
    return RISK * _HALF_WAY / (window + _HALF_WAY - 1) / (window + _HALF_WAY)


def _dated(series: Series, rise: _Rise, start: int) -> _Rise:
    """Return the rise, split at the window where it most likely began. That is `start` at the earliest."""
    first, end = rise.before[0], rise.after[1]
    onsets = np.arange(max(first + 1, start), end)[::-1]  # of two that tie, the earlier is empty
    onset = int(onsets[np.nan_to_num(series.rough_z((first, onsets), (onsets, end))).argmax()])
    return _Rise((first, onset), (onset, end))


def _change(series: Series, rise: _Rise, seen: int | None, ended: int | None) -> Change:
    before, after = series.means(rise.before, (rise.after[0], ended or series.windows))
    return Change(float(before), float(after), rise.after[0], seen, ended)


def _end_of(series: Series, rise: _Rise, noise: float) -> int | None:
    """Return the first window that is back to normal, if there is one."""
    since, later = rise.after
    end, found = np.arange(later, series.windows) + 1, []
    for latest in range(1, _LATEST + 1):
        first = np.maximum(end - latest, later)
        (usual, bad), (then, now) = (series.means(rise.before, span) for span in ((since, first), (first, end)))
        better = series.rough_z((since, first), (first, end)) < -_RECOVERY * noise
        found += first[better & (now - then < (bad - usual) / 3)][:1].tolist()
    return min(found, default=None)
