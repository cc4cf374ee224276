"""An Inspect AI scorer."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, mean, metric, scorer, stderr
from inspect_ai.solver import TaskState

from judgekit.core.arguments import PathName
from judgekit.core.rubric import Dimension
from judgekit.formats.logs.findings import side_fields
from judgekit.formats.logs.inspect_ai import messages_of, reference_of
from judgekit.formats.logs.messages import said
from judgekit.integrations.scorer import ERROR, CaseScorer, DimensionScore, Names, summary

__all__ = ["certified"]


@metric(scores="unreduced")
def unscored() -> Metric:
    """Count the samples that each dimension's mean leaves out. Inspect logs that number, but does not show it."""

    def count(scores: list[SampleScore]) -> dict[str, float]:
        counts: Counter[str] = Counter()
        for each in scores:
            for key, value in each.score.as_dict().items():
                counts[f"{key} unscored"] += value is None or math.isnan(float(value))
        return dict(counts)

    return count


@scorer(metrics=[{"*": [mean(), stderr()]}, unscored()])
def certified(
    certificate: PathName,
    dimensions: Names = None,
    provisional: bool = False,
    fields: Callable[[TaskState], Mapping[str, Any]] | None = None,
) -> Scorer:
    """Return a scorer that gives each dimension of a certified judge from 0 to 1. Unknown and errors are unscored.

    Args:
        certificate: The path of `certificates/JUDGE.json`.
        dimensions: Insist on these, and score no others.
        provisional: Also admit dimensions that look good on too few labels.
        fields: Takes the task's state, and returns more of the item, such as `{"state": …}`.
    """
    case_scorer = CaseScorer(certificate, dimensions, provisional)

    async def score(state: TaskState, target: Target) -> Score:
        events = (each.model_dump(mode="json") for each in transcript().events if each.event in ("tool", "span_begin"))
        messages = messages_of((each.model_dump(mode="json") for each in state.messages), events, {})
        if not any(each["role"] == "assistant" for each in messages):
            messages.append(said("assistant", state.output.completion))
        given = (
            reference_of(target.target) | side_fields(state.metadata) | side_fields({"state": state.store.get("state")})
        )
        marks = await case_scorer.score(case_scorer.item(messages, given, fields and fields(state)))
        return Score(
            value={
                key: value
                for name, each in case_scorer.dimensions.items()
                for key, value in _values(each, marks[name]).items()
            },
            explanation=summary(marks),
            reason="grader_failed" if all(mark.word == ERROR for mark in marks.values()) else None,
            metadata={"judge": case_scorer.version, "judgekit": {name: mark.word for name, mark in marks.items()}},
        )

    return score


def _values(dimension: Dimension, mark: DimensionScore) -> dict[str, float]:
    """Return a dimension's values by key: for a nominal one, a share for each level. NaN is Inspect's unscored."""
    name, valued = dimension.name, mark.word in dimension.scale.levels
    if not dimension.scale.ranked:
        return {
            f"{name}={level}": float(mark.word == level) if valued else math.nan for level in dimension.scale.levels
        }
    values = {name: mark.score} | ({f"{name}_passed": mark.passed} if dimension.pass_at else {})
    return {key: math.nan if value is None else float(value) for key, value in values.items()}
