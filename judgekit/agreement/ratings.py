"""Values given to items by any number of raters, and the pairs that they form."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from judgekit.agreement.estimate import Bools, Floats, Ints


class Pairs(NamedTuple):
    """Pairs of values, each from one item. `share` is how much of that item the pair stands for."""

    item: Ints
    first: Floats
    second: Floats
    share: Floats

    @classmethod
    def of(cls, first: Floats, second: Floats) -> Pairs:
        """Return one pair for each item, from two raters' values."""
        return cls(np.arange(len(first)), first, second, np.ones(len(first)))


class ValueCounts(NamedTuple):
    """Each item's distinct values, in rising order, and how often each was given."""

    item: Ints
    value: Floats
    times: Ints


@dataclass(frozen=True)
class Ratings:
    """Ratings in long form: a row for each, over items numbered from 0. A missing rating has no row."""

    item: Ints
    value: Floats
    items: int

    @classmethod
    def of_matrix(cls, matrix: Floats) -> Ratings:
        """Return the ratings in a matrix of items × raters, with NaN for missing."""
        given = ~np.isnan(matrix)
        return cls(np.nonzero(given)[0], matrix[given], len(matrix))

    def among(self, keep: Bools) -> Ratings:
        """Return the ratings of the items where `keep` is true, renumbered from 0."""
        rows = keep[self.item]
        return Ratings((np.cumsum(keep) - 1)[self.item[rows]], self.value[rows], int(keep.sum()))

    @cached_property
    def count(self) -> Ints:
        """The number of ratings of each item."""
        return np.bincount(self.item, minlength=self.items)

    @cached_property
    def tally(self) -> ValueCounts:
        """Each item's distinct values and their counts."""
        values, codes = coded(self.value)
        keys, times = np.unique(self.item * len(values) + codes, return_counts=True)
        item, code = np.divmod(keys, max(len(values), 1))
        return ValueCounts(item, values[code], times)

    def most_frequent(self) -> ValueCounts:
        """Return each item's mode and its count. An item with a tie has a row for each tied value."""
        top = np.zeros(self.items, np.int64)
        np.maximum.at(top, self.tally.item, self.tally.times)
        rows = self.tally.times == top[self.tally.item]
        return ValueCounts(self.tally.item[rows], self.tally.value[rows], self.tally.times[rows])

    def mean(self) -> Floats:
        """Return each item's mean rating, or NaN if it has none."""
        total = np.bincount(self.tally.item, self.tally.value * self.tally.times, self.items)
        # Rounded, so that the mean of three 0.7s is not just under a pass mark of 0.7.
        result: Floats = np.round(total / np.where(self.count > 0, self.count, np.nan), 12)
        return result

    def lower_median(self) -> Floats:
        """Return each item's median rating (the lower of two middle ones), or NaN if it has none."""
        return self._ranked((self.count - 1) // 2)

    def lowest(self) -> Floats:
        """Return each item's lowest rating, or NaN if it has none."""
        return self._ranked(np.zeros(self.items, np.int64))

    def _ranked(self, rank: Ints) -> Floats:
        rated = self.count > 0
        result = np.full(self.items, np.nan)
        start = np.cumsum(self.count) - self.count
        result[rated] = np.repeat(self.tally.value, self.tally.times)[(start + rank)[rated]]
        return result

    def against(self, other: Floats) -> Pairs:
        """Return each rating paired with `other`'s value for its item. Every item has a total weight of 1."""
        item, value, times = self.tally
        return Pairs(item, value, other[item], times / self.count[item])

    def take(self, items: Ints) -> Ratings:
        """Return the ratings of these items, numbered in the order given, at no cost for the other items."""
        owner, entry = self._entries(items)
        times = self.tally.times[entry]
        return Ratings(np.repeat(owner, times), np.repeat(self.tally.value[entry], times), len(items))

    def against_the_rest(self, rows: Ints) -> Pairs:
        """Return each rating in `rows` paired with the other ratings of its item, numbered like `rows`."""
        item, own = self.item[rows], self.value[rows]
        owner, entry = self._entries(item)
        others = self.tally.times[entry] - (self.tally.value[entry] == own[owner])
        pairs = Pairs(owner, own[owner], self.tally.value[entry], others / (self.count[item][owner] - 1))
        return Pairs._make(column[others > 0] for column in pairs)

    def pairs(self, *, by_rating: bool, interval: bool = False) -> Pairs:
        """Return all pairs of ratings within each item. Every item needs two ratings or more.

        Args:
            by_rating: Weight an item by half its number of ratings, as Krippendorff's alpha does, in place of 1.
            interval: Give three stand-in pairs with the item's mean, variance and mean squared difference. That is all
                that interval agreement reads, so the cost does not grow with the square of the raters.
        """
        raters = self.count
        if interval:
            mean = np.bincount(self.item, self.value, self.items) / raters
            sd = np.sqrt(np.bincount(self.item, (self.value - mean[self.item]) ** 2, self.items) / raters)
            apart = raters / (2 * (raters - 1))
            item = np.tile(np.arange(self.items), 3)
            first = np.concatenate([mean - sd, mean - sd, mean + sd])
            second = np.concatenate([mean + sd, mean - sd, mean + sd])
            share = np.concatenate([apart, (1 - apart) / 2, (1 - apart) / 2])
        else:
            tally = self.tally
            one, other = self._entries(tally.item)
            one, other = one[one <= other], other[one <= other]
            ways = tally.times[one] * np.where(one == other, tally.times[one] - 1, 2 * tally.times[other])
            item, first, second = tally.item[one], tally.value[one], tally.value[other]
            share = ways / (raters * (raters - 1))[item]
        return Pairs(item, first, second, share * raters[item] / 2 if by_rating else share)

    @cached_property
    def _distinct(self) -> tuple[Ints, Ints]:
        size = np.bincount(self.tally.item, minlength=self.items)
        return size, np.cumsum(size) - size

    def _entries(self, item: Ints) -> tuple[Ints, Ints]:
        """Join `item` to the tally: a position in the one and a row of the other, for every match."""
        size, start = (column[item] for column in self._distinct)
        owner = np.repeat(np.arange(len(item)), size)
        return owner, np.arange(len(owner)) + (start - np.cumsum(size) + size)[owner]


def coded(values: Floats) -> tuple[Floats, Ints]:
    """Return the distinct values in rising order, and the index of each value among them."""
    if len(values) and (low := values.min()) + 4096 > values.max():
        steps = (values - low).astype(np.int64)
        if (steps + low == values).all():  # levels: counting them is several times faster than sorting
            seen = np.bincount(steps) > 0
            return np.flatnonzero(seen) + low, (np.cumsum(seen) - 1)[steps]
    return np.unique(values, return_inverse=True)
