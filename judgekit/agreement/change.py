"""Has a mean risen from some time windows to the next? Like is compared with like, within strata."""

import math
from functools import cached_property

import numpy as np

from judgekit.agreement.estimate import Floats, Ints, ratio

type Span = tuple[Ints | int, Ints | int]
"""The first window, and the one after the last. Arrays stand for many spans at once."""

# The median of a squared standard normal, and how many times its mean it exceeds once in a thousand.
_MEDIAN_SQUARE, _OUTLYING_SQUARE = 0.455, 11


class Series:
    """Weighted values in time windows and strata, in the order of the windows."""

    def __init__(self, window: Ints, stratum: Ints, value: Floats, weight: Floats, windows: int) -> None:
        self.window, self.value, self.weight, self.windows = window, value, weight, windows
        self.stratum = np.unique(stratum, return_inverse=True)[1]
        self._strata = int(self.stratum.max(initial=0)) + 1

    def without(self, first: int, end: int) -> Series:
        """Return the series with some of its windows left empty."""
        keep = (self.window < first) | (self.window >= end)
        return Series(self.window[keep], self.stratum[keep], self.value[keep], self.weight[keep], self.windows)

    def rooted(self) -> Series:
        """Return the series of the values' square roots, in which one huge value does not hide a rise in the rest."""
        return Series(self.window, self.stratum, np.sqrt(self.value), self.weight, self.windows)

    def size(self, span: Span, shared_with: Span | None = None) -> Floats:
        """Return the total weight in a span, or only that of the strata which another span has too."""
        shared = True if shared_with is None else self._totals(shared_with)[0] > 1e-9
        result: Floats = (self._totals(span)[0] * shared).sum(-1)
        return result

    def means(self, before: Span, after: Span) -> tuple[Floats, Floats]:
        """Return the mean of each span, both under the later one's mix of the strata that they share."""
        (n, total, _), (m, later, _) = self._totals(before), self._totals(after)
        share = m * (n > 1e-9)
        earlier = (share * np.nan_to_num(ratio(total, n))).sum(-1)
        return ratio(earlier, share.sum(-1)), ratio((later * (n > 1e-9)).sum(-1), share.sum(-1))

    def rough_z(self, before: Span, after: Span) -> Floats:
        """Return the stratified score statistic for a rise (Mantel, 1963), or NaN where nothing varies."""
        earlier, later = self._totals(before), self._totals(after)
        n, total, squares = earlier + later
        mean, share = np.nan_to_num(ratio(total, n)), np.nan_to_num(ratio(later[0], n))
        variance = (share * (1 - share) * np.maximum(squares - mean * total, 0)).sum(-1)
        return ratio((later[1] - later[0] * mean).sum(-1), np.sqrt(np.where(variance > 1e-9, variance, 0)))

    def z(self, before: tuple[int, int], after: tuple[int, int]) -> float:
        """Return a statistic for a rise that is near normal far out in the tail, for rare or skewed values too.

        It is the signed root of the likelihood ratio in a logistic regression of "is in the later span" on the value,
        with an intercept for each stratum. `rough_z` is its quick approximation.
        """
        earlier, later = (np.arange(*np.searchsorted(self.window, span)) for span in (before, after))
        rows = np.concatenate([earlier, later])
        stratum, weight, is_later = self.stratum[rows], self.weight[rows], np.arange(len(rows)) >= len(earlier)

        def by_stratum(amount: Floats) -> Floats:
            return np.bincount(stratum, amount, self._strata).astype(float)

        share = ratio(by_stratum(weight * is_later), by_stratum(weight))[stratum]
        both = (share > 1e-9) & (share < 1 - 1e-9)
        stratum, weight, is_later = stratum[both], weight[both], is_later[both]
        share, value = share[both], self.value[rows][both]

        def fit(odds: Floats) -> float:
            return float(weight @ (is_later * odds - np.logaddexp(0, odds)))

        odds, slope = np.log(share / (1 - share)), 0.0
        start = best = fit(odds)
        for _ in range(30):  # Newton's method, with the intercepts solved for
            chance = (1 + np.tanh(odds / 2)) / 2
            spread, miss = weight * chance * (1 - chance) + 1e-12, weight * (is_later - chance)
            centred = value - np.nan_to_num(ratio(by_stratum(spread * value), by_stratum(spread)))[stratum]
            rise = float(miss @ centred / max(spread @ centred**2, 1e-12))
            step = rise * centred + np.nan_to_num(ratio(by_stratum(miss), by_stratum(spread)))[stratum]
            part = next((each for each in 0.5 ** np.arange(12) if fit(odds + each * step) > best + 1e-3), 0)
            if not part:
                break
            odds, slope = odds + part * step, slope + part * rise
            best = fit(odds)
        return math.copysign(math.sqrt(2 * (best - start)), slope)

    @cached_property
    def noise(self) -> float:
        """How many times more it varies from one window to the next than sampling explains. At least 1.

        The two largest steps are left out, as they may be a true change and its end. So are any that are far larger
        than the median step, or a few outages would hide every later decline.
        """
        filled = np.unique(self.window)
        steps = self.rough_z((filled[:-1], filled[:-1] + 1), (filled[1:], filled[1:] + 1))
        squares = np.sort(steps[np.isfinite(steps)] ** 2)[:-2]
        if len(squares):
            squares = squares[squares < _OUTLYING_SQUARE * max(np.median(squares) / _MEDIAN_SQUARE, 1)]
        return math.sqrt(max((squares.sum() + 3) / (len(squares) + 3), 1))

    def _totals(self, span: Span) -> Floats:
        first, end = np.broadcast_arrays(*span)
        result: Floats = self._running[:, end] - self._running[:, first]
        return result

    @cached_property
    def _running(self) -> Floats:
        """The weight, the sum and the sum of squares in each stratum, before each window."""
        cell, cells = (self.window + 1) * self._strata + self.stratum, (self.windows + 1) * self._strata
        sums = [np.bincount(cell, self.weight * self.value**power, cells) for power in range(3)]
        return np.array(sums, float).reshape(3, -1, self._strata).cumsum(1)
