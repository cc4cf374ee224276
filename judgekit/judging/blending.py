"""An aligned judge's samples: one sample for each order, made from its members' samples by its formulas."""

import math
from collections.abc import Iterator, Mapping, Sequence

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

type ByMember = Mapping[str, list[SampleSet]]


def blended_together(spec: JudgeSpec, graded: Sequence[tuple[Item, ByMember]]) -> list[list[SampleSet]]:
    """Return an aligned judge's samples on each item, in the form that any other judge's have."""
    found: list[list[SampleSet]] = [[] for _ in graded]
    for shape in {dimension.shape for dimension in spec.rubric.dimensions}:
        names = tuple(dimension.name for dimension in spec.rubric.dimensions if dimension.shape == shape)
        prompt = Prompt(shape=shape, dimensions=names)
        places = [place for place, (item, _) in enumerate(graded) if item.shape == shape]
        for order in () if not places else ("ab", "ba") if shape == "pair" else ("ab",):
            columns = [_readings(spec, name, [graded[place][1] for place in places], order) for name in names]
            for place, *sample in zip(places, *columns, strict=True):
                item, members = graded[place]
                unserved = max((drawn.unserved for own in members.values() for drawn in own), default="")
                request = Request("", b"", "", item, order, prompt)
                found[place].append(SampleSet(spec, request, {0: dict(zip(names, sample, strict=True))}, unserved))
    return found


def expected_value(reading: Reading) -> float:
    """Return the mean level under a sample's token probabilities, counted from 0, or NaN if it has none."""
    chances = reading.probabilities
    return graded_score(chances) * (len(chances) - 1) if chances else math.nan


def _readings(spec: JudgeSpec, name: str, items: list[ByMember], order: str) -> Iterator[Reading]:
    """Yield the formula's answer on each item, with the explanation of the sample that is nearest to it."""
    dimension, formula = spec.rubric.by_name[name], spec.formulas[name]
    drawn = {member: [readings(dimension, each[member], order) for each in items] for member in formula.weights}
    said = {}
    for member, by_item in drawn.items():
        rows = [(place, *one[:2], expected_value(one)) for place, own in enumerate(by_item) for one in own]
        item, answer, value, graded = np.array(rows, float).reshape(-1, 4).T
        said[member] = JudgeSamples.of(dimension, item.astype(int), answer.astype(int), value, len(items), graded)
    verdicts = apply(formula, dimension, said)
    for kind, number, *own in zip(
        map(Answer, verdicts.answer.tolist()), verdicts.value.tolist(), *drawn.values(), strict=True
    ):
        alike = [one for each in own for one in each if one.answer is kind and one.explanation]
        yield Reading(kind, number, min(alike, key=lambda one: abs(one.value - number)).explanation if alike else "")
