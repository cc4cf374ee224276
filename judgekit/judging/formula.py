"""An aligned judge's verdicts, from the samples of the judges that it is made of."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from judgekit.agreement.estimate import Floats, Ints
from judgekit.agreement.ratings import Ratings
from judgekit.core.answers import Answer
from judgekit.core.rubric import Dimension
from judgekit.judging.spec import Formula
from judgekit.judging.voting import Verdicts, vote


class JudgeSamples(NamedTuple):
    """One judge's samples on one dimension, in one order."""

    verdicts: Verdicts
    mean: Floats
    """NaN unless most of the samples gave a value."""
    share: Floats
    """Of the samples, those that gave the verdict's value."""

    @classmethod
    def of(cls, dimension: Dimension, item: Ints, answer: Ints, value: Floats, items: int) -> Self:
        """Summarise a judge's samples, given as for `vote`."""
        verdicts, given, drawn = (
            vote(dimension, item, answer, value, items),
            answer == Answer.VALUE,
            np.bincount(item, minlength=items),
        )
        values = Ratings(item[given], value[given], items)
        share = np.bincount(item, value == verdicts.value[item], items) / np.maximum(drawn, 1)
        return cls(verdicts, np.where(2 * values.count > drawn, values.mean(), np.nan), share)


def blend(formula: Formula, samples: Mapping[str, JudgeSamples]) -> Floats:
    """Return for each item the weighted sum of the members' mean samples, less their centres.

    A member with no value counts as average. The result is NaN unless most of the weight has a value.
    """
    weights = np.array([*formula.weights.values()])
    offsets = np.array([samples[member].mean - formula.centres[member] for member in formula.weights])
    enough = 2 * (weights @ ~np.isnan(offsets)) > weights.sum()
    result: Floats = np.where(enough, weights @ np.nan_to_num(offsets), np.nan)
    return result


def apply(formula: Formula, dimension: Dimension, samples: Mapping[str, JudgeSamples]) -> Verdicts:
    """Return an aligned judge's verdicts: its members' vote, or with `knots` their blend mapped to the scale."""
    members = [samples[member] for member in formula.weights]
    count = len(members[0].mean)
    answers, values = (
        np.concatenate([getattr(each.verdicts, part) for each in members]) for part in ("answer", "value")
    )
    voted = vote(dimension, np.tile(np.arange(count), len(members)), answers, values, count)
    answer = (
        np.where((answers.reshape(-1, count) == Answer.MISSING).all(0), Answer.MISSING, voted.answer)
        if count
        else voted.answer
    )
    value, lowest = voted.value, np.fmin.reduce([each.verdicts.lowest for each in members])
    if formula.knots:
        value = np.interp(blend(formula, samples), *np.transpose(formula.knots))
        value = lowest = np.round(value, 0 if dimension.scale.levels else 6)
        answer = np.where(np.isnan(value), np.where(answer == Answer.VALUE, Answer.UNKNOWN, answer), Answer.VALUE)
    split = np.mean([each.share for each in members], 0) < formula.min_share
    answer = np.where((answer == Answer.VALUE) & split, Answer.UNKNOWN, answer)
    return Verdicts(answer, np.where(answer == Answer.VALUE, value, np.nan), lowest)
