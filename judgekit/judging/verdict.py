"""What a harness gets back for one item and dimension."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NoReturn

from judgekit.core.answers import Answer
from judgekit.core.rubric import Dimension, Rubric
from judgekit.core.scale import Kind
from judgekit.judging.probabilities import graded_score, mean_probabilities
from judgekit.judging.replies import Reading
from judgekit.judging.sample_sets import SampleSet
from judgekit.judging.voting import Verdicts, across_orders, vote_each

Value = str | int | float
ByOrder = Mapping[str, list[Reading]]
"""The samples of one item and dimension, under the order in which it was shown: ab, or for a pair ba too."""

VOTED_TOGETHER = 256  # voting on one item takes about as long as on this many


@dataclass(frozen=True, slots=True, repr=False)
class Verdict:
    """A value, unknown, n/a or an error: exactly one of them."""

    value: Value | None = None
    """The level (an int where the levels are whole numbers) or the score."""
    passed: bool | None = None
    """For a value on a binary dimension, or one with `pass_at`."""
    unknown: bool = False
    not_applicable: bool = False
    error: str | None = None
    """The cause."""
    explanation: str = ""
    samples: tuple[Value, ...] = ()
    """What each drawn sample said, "unknown", "n/a" and "error" included."""
    share: float | None = None
    """The share of the drawn samples that gave the value."""
    spread: float | None = None
    """On an ordered scale, the highest sample less the lowest, in levels or points."""
    certified: bool = False
    """A certificate vouches for the judge on this dimension and, on a nominal scale, for this level."""
    provisional: bool = False
    score: float | None = None
    """The value's place on a binary or ordered scale, from 0 to 1."""
    probabilities: dict[Value, float] | None = None
    """From a judge with `probabilities`: that of each level, as the mean over the samples."""
    graded_score: float | None = None
    """With those, on a binary or ordered scale: the expected place on it, from 0 to 1."""
    doubt: float | None = None
    """With those: the probability of any level but the value."""

    @property
    def word(self) -> str:
        """The value as text; else unknown, n/a or error."""
        other = Answer.ERROR if self.error else Answer.NOT_APPLICABLE if self.not_applicable else Answer.UNKNOWN
        return other.word if self.value is None else str(self.value)

    def __repr__(self) -> str:
        given = ((field.name, getattr(self, field.name), field.default) for field in fields(self))
        return f"Verdict({', '.join(f'{name}={value!r}' for name, value, default in given if value != default)})"

    def __bool__(self) -> NoReturn:
        raise TypeError("A verdict may be a fail, unknown or an error, so it is neither true nor false. Use .passed.")


def voted(dimension: Dimension, items: Sequence[Sequence[SampleSet]]) -> Verdicts:
    """Return the verdict on each item, from its samples."""
    return _vote(dimension, [_by_order(dimension, sample_sets) for sample_sets in items])


def _by_order(dimension: Dimension, sample_sets: Sequence[SampleSet]) -> ByOrder:
    return {order: readings(dimension, sample_sets, order) for order in ("ab", "ba")}


def _vote(dimension: Dimension, items: Sequence[ByOrder]) -> Verdicts:
    def in_order(order: str) -> Verdicts:
        return vote_each(dimension, [[each[:2] for each in said.get(order, [])] for said in items])

    return across_orders(in_order("ab"), in_order("ba")) if dimension.kind is Kind.PAIRWISE else in_order("ab")


def readings(dimension: Dimension, sample_sets: Sequence[SampleSet], order: str) -> list[Reading]:
    """Return what each sample in one order says on a dimension."""
    return [
        sample[dimension.name]
        for sample_set in sample_sets
        if dimension.name in sample_set.request.prompt.dimensions and order == sample_set.request.order
        for _, sample in sorted(sample_set.samples.items())
        if sample[dimension.name].answer is not Answer.MISSING
    ]


def verdicts_on(
    rubric: Rubric, provisional: Mapping[str, bool], items: Sequence[Sequence[SampleSet]], *, certified: bool
) -> list[dict[str, Verdict]]:
    """Return each item's verdicts, on those of the dimensions in `provisional` that fit it."""
    found: list[dict[str, Verdict]] = [{} for _ in items]
    for name, marked in provisional.items():
        dimension = rubric.by_name[name]
        fitting = {
            at: sample_sets
            for at, sample_sets in enumerate(items)
            if sample_sets[0].request.item.shape == dimension.shape
        }
        said = [_by_order(dimension, sample_sets) for sample_sets in fitting.values()]
        verdicts = verdicts_from(dimension, said, certified=certified and not marked, provisional=marked)
        for at, verdict in zip(fitting, verdicts, strict=True):
            found[at][name] = verdict
    return found


def verdicts_from(
    dimension: Dimension, items: Sequence[ByOrder], *, certified: bool = False, provisional: bool = False
) -> list[Verdict]:
    """Return the verdict that each item's samples vote for."""
    result, scale = _vote(dimension, items), dimension.scale
    has_pass = dimension.pass_mark is not None
    passes = result.passes(dimension) if has_pass else result.answered
    numbered = all(level.removeprefix("-").isdecimal() and str(int(level)) == level for level in scale.levels)

    def shown(value: float) -> Value:
        return value if not scale.levels else int(scale.name(value)) if numbered else scale.name(value)

    def verdict(by_order: ByOrder, answer: Answer, value: float, passed: bool) -> Verdict:
        drawn, answered = [each for own in by_order.values() for each in own], answer is Answer.VALUE
        agreeing = [each for each in drawn if each.answer is answer and (not answered or each.value == value)]
        said = next((each.explanation for each in agreeing if each.explanation), "")
        values = [each.value for each in drawn if each.answer is Answer.VALUE]
        failed = answer in (Answer.ERROR, Answer.MISSING)
        chances = mean_probabilities([each.probabilities for each in drawn])
        return Verdict(
            value=shown(value) if answered else None,
            passed=passed if answered and has_pass else None,
            unknown=answer is Answer.UNKNOWN,
            not_applicable=answer is Answer.NOT_APPLICABLE,
            error=(said or f"the judge gave no answer for {dimension.name}") if failed else None,
            explanation="" if failed else said,
            samples=tuple(shown(each.value) if each.answer is Answer.VALUE else each.answer.word for each in drawn),
            share=len(agreeing) / len(drawn) if answered else None,
            spread=max(values) - min(values) if values and scale.ordered else None,
            certified=certified,
            provisional=provisional,
            score=scale.place(value) if answered and scale.ranked else None,
            probabilities={shown(level): chance for level, chance in enumerate(chances)} if chances else None,
            graded_score=graded_score(chances) if chances and scale.ranked else None,
            doubt=1 - chances[int(value)] if chances and answered else None,
        )

    return list(
        map(verdict, items, map(Answer, result.answer.tolist()), result.value.tolist(), passes.tolist(), strict=True)
    )
