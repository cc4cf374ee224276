"""One verdict from several samples, and from the two orders of a pair."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judgekit.agreement.estimate import Bools, Floats, Ints
from judgekit.agreement.ratings import Ratings
from judgekit.core.answers import Answer
from judgekit.core.rubric import Dimension


@dataclass(frozen=True)
class Verdicts:
    """A judge's verdict on each item, for one dimension."""

    answer: Ints
    value: Floats
    """NaN unless the answer is a value."""
    lowest: Floats
    """The lowest sample, which `floor` is held against."""

    @property
    def answered(self) -> Bools:
        result: Bools = self.answer == Answer.VALUE
        return result

    def passes(self, dimension: Dimension) -> Bools:
        """Return for each item whether its verdict reaches the pass mark, with no sample under `floor`."""
        assert dimension.pass_mark is not None
        floor = -np.inf if dimension.floor_value is None else dimension.floor_value
        return (self.value >= dimension.pass_mark) & (self.lowest >= floor)


def vote(dimension: Dimension, item: Ints, answer: Ints, value: Floats, items: int) -> Verdicts:
    """Return each item's verdict: that of a strict majority of its samples, else unknown.

    It is an error instead if failed samples could have made a majority. On an ordered scale all values vote
    together, for their lower median.

    Args:
        dimension: What the samples grade.
        item: For every sample requested, the position of its item.
        answer: Each sample's `Answer`.
        value: Each sample's value, or NaN.
        items: The number of items.
    """

    def count(rows: Bools) -> Ints:
        return np.bincount(item[rows], minlength=items)

    values = Ratings(item[answer == Answer.VALUE], value[answer == Answer.VALUE], items)
    if dimension.scale.ordered:
        votes, winner = values.count, values.lower_median()
    else:
        top = values.most_frequent()
        votes, winner = np.zeros(items, np.int64), np.full(items, np.nan)
        votes[top.item], winner[top.item] = top.times, top.value
    half = np.bincount(item, minlength=items) / 2
    inapplicable, errors = count(answer == Answer.NOT_APPLICABLE), count(answer == Answer.ERROR)
    result = np.select(
        [half == 0, votes > half, inapplicable > half, np.maximum(votes, inapplicable) + errors > half],
        [Answer.MISSING, Answer.VALUE, Answer.NOT_APPLICABLE, Answer.ERROR],
        Answer.UNKNOWN,
    )
    return Verdicts(result, np.where(result == Answer.VALUE, winner, np.nan), values.lowest())


def vote_each(dimension: Dimension, ballots: Sequence[Sequence[tuple[Answer, float]]]) -> Verdicts:
    """Return the verdicts of `vote`, given a list of samples for each item."""
    item = np.repeat(np.arange(len(ballots)), [len(samples) for samples in ballots])
    answer, value = np.array([sample for samples in ballots for sample in samples], float).reshape(-1, 2).T
    return vote(dimension, item, answer.astype(np.int64), value, len(ballots))


def settled(dimension: Dimension, drawn: Sequence[tuple[Answer, float]], requested: int) -> bool:
    """Return whether the verdict stays the same whatever the samples not yet drawn say.

    They pull hardest when they all say the same, so it is enough to try each thing that they could say.
    A settled verdict is also what the drawn samples alone vote for.
    """
    first = drawn[0]
    if first[0] is Answer.VALUE and dimension.floor is None and drawn.count(first) > requested / 2:
        return True  # the usual case, at a hundredth of the cost
    scale = dimension.scale
    values = {scale.low, scale.high, *(value for answer, value in drawn if answer is Answer.VALUE)}
    others = [Answer.UNKNOWN, Answer.ERROR, Answer.NOT_APPLICABLE]
    endings = [*((Answer.VALUE, value) for value in values), *((answer, math.nan) for answer in others)]
    verdicts = vote_each(dimension, [[*drawn, *[ending] * (requested - len(drawn))] for ending in endings])
    passes = verdicts.answered if dimension.pass_value is None else verdicts.passes(dimension)
    return len(set(zip(verdicts.answer, np.nan_to_num(verdicts.value), passes, strict=True))) == 1


def across_orders(ab: Verdicts, ba: Verdicts) -> Verdicts:
    """Return each pair's verdict from those of its two orders: the value on which they agree.

    An error in either order is an error. A flip, or unknown in either, is unknown.
    A pair that was asked in one order keeps that verdict, and the order check holds it against the judge.
    """
    same = (ab.answer == ba.answer) & ((ab.value == ba.value) | ~ab.answered)
    answer = np.select(
        [
            ab.answer == Answer.MISSING,
            (ba.answer == Answer.MISSING) | same,
            (ab.answer == Answer.ERROR) | (ba.answer == Answer.ERROR),
        ],
        [ba.answer, ab.answer, Answer.ERROR],
        Answer.UNKNOWN,
    )
    value = np.where(answer == Answer.VALUE, np.fmin(ab.value, ba.value), np.nan)
    return Verdicts(answer, value, value)
