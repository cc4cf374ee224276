"""An aligned judge's verdicts, from the samples of the judges that it is made of."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from judgekit.agreement.estimate import Bools, Floats, Ints
from judgekit.agreement.ratings import Ratings
from judgekit.core.answers import Answer
from judgekit.core.rubric import Dimension
from judgekit.judging.spec import Formula
from judgekit.judging.voting import Verdicts, vote


class JudgeSamples(NamedTuple):
    """One judge's samples on one dimension, in one order."""

    verdicts: Verdicts
    mean: Floats
    """Of the samples' values, or their graded values where they have them. NaN unless most gave a value."""
    share: Floats
    """Of the samples, those that gave the verdict's value."""

    @classmethod
    def of(
        cls, dimension: Dimension, item: Ints, answer: Ints, value: Floats, items: int, graded: Floats | None = None
    ) -> Self:
        """Summarise a judge's samples, given as for `vote`.

        `graded` is a finer value for each sample, or NaN: the expected one under its token probabilities, or a score.
        """
        verdicts, given, drawn = (
            vote(dimension, item, answer, value, items),
            answer == Answer.VALUE,
            np.bincount(item, minlength=items),
        )
        finest = value if graded is None else np.where(np.isnan(graded), value, graded)
        values = Ratings(item[given], finest[given], items)
        share = np.bincount(item, value == verdicts.value[item], items) / np.maximum(drawn, 1)
        return cls(verdicts, np.where(2 * values.count > drawn, values.mean(), np.nan), share)

    def among(self, keep: Bools) -> Self:
        """Return the same for the kept items alone."""
        own = self.verdicts
        return type(self)(
            Verdicts(own.answer[keep], own.value[keep], own.lowest[keep]), self.mean[keep], self.share[keep]
        )


def blend(formula: Formula, samples: Mapping[str, JudgeSamples]) -> Floats:
    """Return for each item the weighted sum of the members' mean samples, less their centres.

    A member with no value counts as average. The result is NaN unless most of the weight has a value.
    """
    weights = np.array([*formula.weights.values()])
    offsets = np.array([samples[member].mean - formula.centres[member] for member in formula.weights])
    enough = 2 * (np.abs(weights) @ ~np.isnan(offsets)) > np.abs(weights).sum()
    result: Floats = np.where(enough, weights @ np.nan_to_num(offsets), np.nan)
    return result


def apply(formula: Formula, dimension: Dimension, samples: Mapping[str, JudgeSamples]) -> Verdicts:
    """Return an aligned judge's verdicts: its members' vote, or with `knots` their blend mapped to the scale."""
    members = [samples[member] for member in formula.weights]
    voted = _voted(dimension, [each.verdicts for each in members]) if members[1:] else members[0].verdicts
    answer, value, lowest = voted.answer, voted.value, voted.lowest
    if formula.knots:
        value = np.interp(blend(formula, samples), *np.transpose(formula.knots))
        value = lowest = np.round(value, 0 if dimension.scale.levels else 6)
        answer = np.where(np.isnan(value), np.where(answer == Answer.VALUE, Answer.UNKNOWN, answer), Answer.VALUE)
    split = np.mean([each.share for each in members], 0) < formula.min_share
    answer = np.where((answer == Answer.VALUE) & split, Answer.UNKNOWN, answer)
    return Verdicts(answer, np.where(answer == Answer.VALUE, value, np.nan), lowest)


def _voted(dimension: Dimension, members: list[Verdicts]) -> Verdicts:
    answers, values = (np.array([getattr(each, part) for each in members]) for part in ("answer", "value"))
    count = answers.shape[1]
    voted = vote(dimension, np.tile(np.arange(count), len(members)), answers.ravel(), values.ravel(), count)
    answer = np.where((answers == Answer.MISSING).all(0), Answer.MISSING, voted.answer)
    return Verdicts(answer, voted.value, np.fmin.reduce([each.lowest for each in members]))
