"""The formulas of the coefficients, computed from weighted pairs of values.

All but the rank correlation have the form 1 − observed disagreement / disagreement expected by chance.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.estimate import CONFIDENCE, Figure, Floats, Ints, ratio
from judgekit.agreement.ratings import Pairs, Ratings, coded

Distance = Literal["nominal", "linear", "quadratic"]
Level = Literal["nominal", "ordinal", "interval"]

# Ranks are redone in every draw. Past this many distinct values the draws rank bands of them.
MAX_RANKS = 40

ONE_VALUE = "only one value was given, so chance alone explains the agreement"


def pseudo_grid(*values: Floats) -> tuple[Floats, Floats]:
    """Return the pairs of values that pseudo-items are spread over: a grid from the lowest value to the highest."""
    seen = np.concatenate(values) if len(values[0]) else np.zeros(1)
    low, high = seen.min(), seen.max()
    whole = bool((seen == np.round(seen)).all())
    if low == high:
        grid = np.array([low, low + max(1, abs(low) * 1e-9)])
    elif whole:
        grid = np.round(np.linspace(low, high, int(high - low) + 1 if high - low <= 10 else 5))
    else:
        grid = np.linspace(low, high, 5)
    return np.repeat(grid, len(grid)), np.tile(grid, len(grid))


class Moments(NamedTuple):
    """The series of the means of x, y, x², y² and xy."""

    x: Floats
    y: Floats
    xx: Floats
    yy: Floats
    xy: Floats

    def disagreement(self, *, pooled: bool) -> tuple[Floats, Floats]:
        """Return the observed and the expected mean squared difference. `pooled` gives both sides one marginal."""
        chance = (self.x + self.y) ** 2 / 2 if pooled else 2 * self.x * self.y
        return self.xx + self.yy - 2 * self.xy, self.xx + self.yy - chance

    def correlation(self) -> Floats:
        """Return Pearson's correlation, from −1 to 1, with NaN where either side is constant."""
        variances = (self.xx - self.x**2, self.yy - self.y**2)
        spread = np.sqrt(np.where(np.minimum(*variances) > 1e-12, variances[0] * variances[1], np.nan))
        result: Floats = np.clip((self.xy - self.x * self.y) / spread, -1, 1)
        return result


@dataclass(frozen=True)
class Comparison:
    """Pairs of values and the draws to resample them with. Each coefficient is returned as a series."""

    pairs: Pairs
    bootstrap: Bootstrap
    stream: int = 0
    seen: Floats | None = None
    """The values given, where the pairs are stand-ins for them."""

    @classmethod
    def within(
        cls, ratings: Ratings, bootstrap: Bootstrap, *, by_rating: bool, interval: bool = False, stream: int = 0
    ) -> Comparison:
        """Return the comparison of raters with each other. Its pairs have no sides, so use pooled coefficients."""
        return cls(ratings.pairs(by_rating=by_rating, interval=interval), bootstrap, stream, ratings.value)

    def figure(self, series: Floats, confidence: float = CONFIDENCE, reason: str = ONE_VALUE) -> Figure:
        """Return the estimate and interval of a coefficient's series, or `Undefined` with `reason`."""
        return self.bootstrap.figure(series, reason, confidence)

    def disagreement(self, distance: Distance, *, pooled: bool = False) -> tuple[Floats, Floats]:
        """Return the observed and the expected mean distance. `pooled` gives both sides one marginal."""
        if distance == "quadratic":
            observed, expected = self._moments.disagreement(pooled=pooled)
            return observed * self._span**2, np.where(expected > 1e-12, expected, 0) * self._span**2
        values, first, second = self._margins
        if pooled:
            first = second = (first + second) / 2
        if distance == "nominal":
            return self._mean(operator.ne), 1 - (first * second).sum(0)
        below, other = np.cumsum(first, 0)[:-1], np.cumsum(second, 0)[:-1]
        return self._mean(lambda x, y: np.abs(x - y)), np.diff(values) @ (below + other - 2 * below * other)

    def kappa(self, distance: Distance = "nominal", *, pooled: bool = False) -> Floats:
        """Return Cohen's kappa, 1 − observed / expected distance. Pooled, it is Scott's pi and Fleiss' kappa."""
        if distance == "quadratic":
            return 1 - ratio(*self._moments.disagreement(pooled=pooled))
        return 1 - ratio(*self.disagreement(distance, pooled=pooled))

    def alpha(self, level: Level) -> Floats:
        """Return Krippendorff's alpha, 1 − (1 − κ)(n − 1) / n, for pooled kappa κ over n values."""
        if level == "ordinal":
            series = self._on_ranks(lambda ranks: 1 - ratio(*ranks.disagreement(pooled=True)), pooled=True)
        else:
            series = self.kappa("nominal" if level == "nominal" else "quadratic", pooled=True)
        values = max(2 * float(self._mass.sum()), 2)
        return 1 - (1 - series) * (values - 1) / values

    def raw(self) -> Floats:
        """Return the proportion of pairs whose values are equal."""
        return 1 - self._mean(operator.ne)

    def ac1(self, categories: int) -> Floats:
        """Return Gwet's AC1, for which chance agreement is Σp(1 − p) / (categories − 1)."""
        _, first, second = self._margins
        prevalence = (first + second) / 2
        chance = (prevalence * (1 - prevalence)).sum(0) / (categories - 1 if categories > 1 else np.nan)
        return ratio(self.raw() - chance, 1 - chance)

    def rank_correlation(self, confidence: float = CONFIDENCE) -> Figure:
        """Return Spearman's rho with its interval."""
        series = self._on_ranks(Moments.correlation, pooled=False)
        return self.figure(series, confidence, "one side gave every item the same value")

    @cached_property
    def _grid(self) -> tuple[Floats, Floats]:
        return pseudo_grid(*((self.pairs.first, self.pairs.second) if self.seen is None else (self.seen,)))

    @cached_property
    def _span(self) -> float:
        return float(self._grid[1][-1] - self._grid[1][0])

    @cached_property
    def _pseudo(self) -> Floats:
        return self.bootstrap.pseudo(len(self._grid[0]), stream=self.stream)

    @cached_property
    def _mass(self) -> Floats:
        return (self.bootstrap.weight * self.bootstrap.copies)[self.pairs.item] * self.pairs.share

    @cached_property
    def _total(self) -> Floats:
        total: Floats = self.bootstrap.sums(self.pairs.item, [self.pairs.share])[0] + self._pseudo.sum(0)
        return np.where(total > 0, total, np.nan)

    def _mean(self, measure: Callable[[Floats, Floats], Floats]) -> Floats:
        item, first, second, share = self.pairs
        total = self.bootstrap.sums(item, [measure(first, second) * share])[0]
        result: Floats = (total + measure(*self._grid).astype(float) @ self._pseudo) / self._total
        return result

    @cached_property
    def _moments(self) -> Moments:
        def terms(first: Floats, second: Floats) -> list[Floats]:
            x, y = ((side - self._grid[0][0]) / self._span for side in (first, second))  # 0 to 1 keeps the digits
            return [x, y, x * x, y * y, x * y]

        item, first, second, share = self.pairs
        totals = self.bootstrap.sums(item, [term * share for term in terms(first, second)])
        return Moments(*(totals + np.array(terms(*self._grid)) @ self._pseudo) / self._total)

    @cached_property
    def _codes(self) -> tuple[Floats, Ints, Ints]:
        """The distinct values, and each side's codes: the pairs' first, then the grid's."""
        values, codes = coded(np.concatenate([self.pairs.first, self._grid[0], self.pairs.second, self._grid[1]]))
        return values, codes[: len(codes) // 2], codes[len(codes) // 2 :]

    def _shares(self, codes: Ints, size: int) -> Floats:
        real = len(self.pairs.item)
        totals = self.bootstrap.counts(self.pairs.item, codes[:real], self.pairs.share, size)
        result: Floats = (totals + _one_hot(codes[real:], size) @ self._pseudo) / self._total
        return result

    @cached_property
    def _margins(self) -> tuple[Floats, Floats, Floats]:
        values, first, second = self._codes
        return values, self._shares(first, len(values)), self._shares(second, len(values))

    def _on_ranks(self, statistic: Callable[[Moments], Floats], *, pooled: bool) -> Floats:
        values, first, second = self._codes
        size, real, exact = len(values), len(self.pairs.item), None
        if size > MAX_RANKS:
            share = (self._mass / self._mass.sum())[:, None]
            exact = statistic(_rank_moments(first[:real], second[:real], share, size, pooled))
            if pooled:
                first, second = np.split(_banded(np.concatenate([first, second]), size), 2)
            else:
                first, second = _banded(first, size), _banded(second, size)
            size = MAX_RANKS
        cells, cell = coded((first * size + second).astype(float))
        rows, columns = np.divmod(cells.astype(np.int64), size)
        series = statistic(_rank_moments(rows, columns, self._shares(cell, len(cells)), size, pooled))
        return series if exact is None else np.minimum(series - series[0] + exact, 1)


def _one_hot(codes: Ints, size: int) -> Floats:
    result: Floats = (np.arange(size)[:, None] == codes).astype(float)
    return result


def _banded(codes: Ints, size: int) -> Ints:
    counts = np.bincount(codes, minlength=size)
    return ((np.cumsum(counts) - counts / 2) * MAX_RANKS / (len(codes) + 1)).astype(np.int64)[codes]


def _rank_moments(first: Ints, second: Ints, shares: Floats, size: int, pooled: bool) -> Moments:
    """Return the moments of mid-ranks, for cells that hold `shares` (cells × series) of the whole."""

    def margin(codes: Ints) -> Floats:
        if shares.shape[1] == 1:
            return np.bincount(codes, shares[:, 0], size).astype(float)[:, None]
        result: Floats = _one_hot(codes, size) @ shares
        return result

    rows, columns = margin(first), margin(second)
    x, y = (np.cumsum(side, 0) - side / 2 for side in (rows, columns))
    if pooled:
        x = y = (x + y) / 2
    terms = [rows * x, columns * y, rows * x * x, columns * y * y, shares * x[first] * y[second]]
    return Moments(*(term.sum(0) for term in terms))
