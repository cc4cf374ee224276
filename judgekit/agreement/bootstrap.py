"""The Bayesian bootstrap over groups (Rubin, 1981), with pseudo-items.

Every statistic here is a function of a few weighted totals. So items are summed by group once, and all the
draws come from one matrix product. A *series* is the observed value followed by its draws.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import NormalDist

import numpy as np

from judgekit.agreement.estimate import CONFIDENCE, Bools, Figure, Floats, Ints, ratio, summarize

DRAWS = 2000

# Spread evenly over the possible answers. Without them, a short run of agreement would look certain.
PSEUDO_ITEMS = 2.0

# More groups than this are dealt at random into this many pools, which are resampled in their place. Pools of
# independent groups are independent too, so the interval is the same while its cost stops growing.
MAX_POOLS = 1000


@dataclass(frozen=True)
class Bootstrap:
    """One set of bootstrap draws. Series from the same set are paired, so they can be subtracted."""

    pool: Ints
    """For each item, the row of `draws` that it follows."""
    weight: Floats
    """For each item, its inclusion weight; the mean is 1."""
    draws: Floats
    groups: int
    seed: int = 0
    repeats: float = 1
    """How many times over a typical item is there. Copies must not outweigh the pseudo-items."""

    @classmethod
    def over(cls, groups: Ints, weights: Floats | None = None, *, draws: int = DRAWS, seed: int = 0) -> Bootstrap:
        """Return draws that resample whole groups.

        Args:
            groups: Each item's group, as a whole number from 0.
            weights: Each item's inclusion weight. By default they are equal.
            draws: How many draws to make.
            seed: Seeds the draws, so that an interval can be reproduced.
        """
        present = np.bincount(groups) > 0
        count = int(present.sum())
        pool = (np.cumsum(present) - 1)[groups]
        if count > MAX_POOLS:
            pool = np.random.default_rng(seed).permutation(count)[pool] % MAX_POOLS
        weight = np.ones(len(groups)) if weights is None or not count else weights / weights.mean()
        return cls(pool, weight, _pool_draws(draws, seed)[: min(count, MAX_POOLS)], count, seed)

    @classmethod
    def over_patterns(cls, counts: Ints, *, draws: int = DRAWS, seed: int = 0) -> Bootstrap:
        """Return draws that resample ungrouped items, given the number of copies of each distinct item."""
        gammas = np.random.default_rng(seed).standard_gamma(counts[:, None], (len(counts), draws + 1))
        gammas[:, 0] = counts
        return cls(np.arange(len(counts)), np.ones(len(counts)), gammas, int(counts.sum()), seed)

    @property
    def copies(self) -> Floats:
        """The number of identical items that each item stands for."""
        return self.draws[:, 0][self.pool]

    def figure(self, series: Floats, reason: str, confidence: float = CONFIDENCE, n: int | None = None) -> Figure:
        """Return the estimate and percentile interval of a series from these draws.

        Args:
            series: The observed value, then its draws.
            reason: The reason to give if the value is undefined.
            confidence: The two-sided level of the interval.
            n: The number of items to report. By default, all of them.
        """
        # A few groups understate their own spread, so the tails move out as Student's t does: the expanded
        # percentile interval (Hesterberg, 2015). Where every item stands alone, the pseudo-items see to that.
        if (groups := self._effective_groups) is not None:
            freedom = max(groups - 1, 0.1)
            confidence = 2 * NormalDist().cdf(student(confidence, freedom) * math.sqrt(1 + 2 / freedom)) - 1
        return summarize(series, round(self.copies.sum()) if n is None else n, reason, confidence)

    @cached_property
    def _effective_groups(self) -> float | None:
        """Kish's effective number of groups, (Σw)² / Σw², or None if no two items are related."""
        if self.groups >= len(self.pool):
            return None
        sizes = np.bincount(self.pool, self.weight)
        return float(sizes.sum() ** 2 / (sizes**2).sum())

    def sums(self, item: Ints, amounts: Sequence[Floats]) -> Floats:
        """Return a series of the weighted total of each array in `amounts`. `item` gives each entry's item."""
        pool, weight = self.pool[item], self.weight[item]
        result: Floats = (
            np.array([np.bincount(pool, amount * weight, len(self.draws)) for amount in amounts]) @ self.draws
        )
        return result

    def counts(self, item: Ints, category: Ints, amount: Floats, categories: int) -> Floats:
        """Return a series of the weighted total `amount` for each category. `item` gives each entry's item."""
        pools = len(self.draws)
        table = np.bincount(category * pools + self.pool[item], amount * self.weight[item], categories * pools)
        result: Floats = table.reshape(categories, pools) @ self.draws
        return result

    def pseudo(self, cells: int, *, each: float | None = None, stream: int = 0) -> Floats:
        """Return a series of the pseudo-items' weight for each of `cells` cells. The observed value is zero.

        Two metrics that are to be subtracted take different streams: with the same pseudo-items on both sides, two
        raters who never differed would seem to be certainly equal.
        """
        # Where some items stand for many, so does a case that the sample happened to miss.
        typical = float(np.mean(self.weight**2)) if len(self.weight) else 1.0
        shape = PSEUDO_ITEMS / cells if each is None else each
        return typical * self.repeats * _pseudo_draws(shape, cells, self.draws.shape[1], self.seed, stream)

    def shares(self, category: Ints, hit: Bools, categories: int, confidence: float = CONFIDENCE) -> list[Figure]:
        """Return the proportion of hits in each category. Its interval adds a pseudo-hit and a pseudo-miss."""
        item = np.arange(len(category))
        totals = self.counts(item, 2 * category + hit, np.ones(len(item)), 2 * categories)
        totals = totals + self.pseudo(2 * categories, each=PSEUDO_ITEMS / 2)
        sizes = np.bincount(category, self.copies, categories)
        series = ratio(totals[1::2], totals[0::2] + totals[1::2])
        return [self.figure(row, "", confidence, round(size)) for row, size in zip(series, sizes, strict=True)]

    def share(self, hit: Bools) -> Figure:
        """Return the proportion of items that are hits, from 0 to 1, with its interval."""
        return self.shares(np.zeros(len(hit), np.int64), hit, 1)[0]


def student(confidence: float, freedom: float) -> float:
    """Return the two-sided critical value of Student's t, approximated as z · (1 + (z² + 1) / (4 · freedom))."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    return z * (1 + (z * z + 1) / (4 * freedom))


@lru_cache(maxsize=2)
def _pool_draws(draws: int, seed: int) -> Floats:
    weights = np.random.default_rng([seed, 0]).standard_exponential((MAX_POOLS, draws + 1))
    weights[:, 0] = 1
    weights.flags.writeable = False
    return weights


@lru_cache(maxsize=16)
def _pseudo_draws(shape: float, cells: int, length: int, seed: int, stream: int) -> Floats:
    weights = np.random.default_rng([seed, 1, stream]).standard_gamma(shape, (cells, length))
    weights[:, 0] = 0
    weights.flags.writeable = False
    return weights
