"""An aligned judge's samples: one sample for each order, made from its members' samples by its formulas."""

import math
from collections.abc import Mapping

import numpy as np

from judgekit.core.answers import Answer
from judgekit.core.item import Item
from judgekit.judging.formula import JudgeSamples, apply
from judgekit.judging.messages import Request
from judgekit.judging.probabilities import graded_score
from judgekit.judging.replies import Reading
from judgekit.judging.sample_sets import SampleSet
from judgekit.judging.spec import JudgeSpec, Prompt
from judgekit.judging.verdict import readings


def blended(spec: JudgeSpec, item: Item, members: Mapping[str, list[SampleSet]]) -> list[SampleSet]:
    """Return an aligned judge's samples on an item, in the form that any other judge's have."""
    names = tuple(dimension.name for dimension in spec.rubric.dimensions if dimension.shape == item.shape)
    prompt = Prompt(shape=item.shape, dimensions=names)
    unserved = max((drawn.unserved for own in members.values() for drawn in own), default="")
    return [
        SampleSet(
            spec,
            Request("", b"", "", item, order, prompt),
            {0: {name: _reading(spec, name, members, order) for name in names}},
            unserved,
        )
        for order in (("ab", "ba") if item.is_pair else ("ab",))
        if names
    ]


def expected_value(reading: Reading) -> float:
    """Return the mean level under a sample's token probabilities, counted from 0, or NaN if it has none."""
    chances = reading.probabilities
    return graded_score(chances) * (len(chances) - 1) if chances else math.nan


def _reading(spec: JudgeSpec, name: str, members: Mapping[str, list[SampleSet]], order: str) -> Reading:
    dimension, formula = spec.rubric.by_name[name], spec.formulas[name]
    drawn = {member: readings(dimension, members[member], order) for member in formula.weights}
    said = {
        member: JudgeSamples.of(
            dimension,
            np.zeros(len(each), np.int64),
            np.array([one.answer for one in each], np.int64),
            np.array([one.value for one in each], float),
            1,
            np.array(list(map(expected_value, each)), float),
        )
        for member, each in drawn.items()
    }
    verdicts = apply(formula, dimension, said)
    answer, value = Answer(verdicts.answer[0]), float(verdicts.value[0])
    alike = [one for each in drawn.values() for one in each if one.answer is answer and one.explanation]
    return Reading(answer, value, min(alike, key=lambda one: abs(one.value - value)).explanation if alike else "")
