"""A promptfoo Python assertion."""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any

from judgekit.core.arguments import PathName
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.promptfoo import fields_of, messages_of
from judgekit.formats.logs.trace_builder import transcript
from judgekit.integrations.scorer import CaseScorer, DimensionScore, Names, insist_on_a_pass_mark, objections, summary

__all__ = ["certified"]

Context = dict[str, Any]


def certified(
    certificate: PathName,
    dimensions: Names = None,
    provisional: bool = False,
    fields: Callable[[Context], Mapping[str, Any]] | None = None,
) -> tuple[Callable[[Any, Context], Context], Callable[..., None]]:
    """Return `get_assert, beforeAll` for a file of your own.

    promptfoo calls an assertion only once it has paid for the output. As an extension, `beforeAll` has it load that
    file first, so that a judge that is not certified stops the run.

    Args:
        fields: Takes promptfoo's context, and returns more of the item, such as `{"state": …}`.
    """
    scorer = CaseScorer(certificate, dimensions, provisional)
    insist_on_a_pass_mark(scorer)

    def get_assert(output: Any, context: Context) -> Context:
        messages = messages_of(context["prompt"], output, context.get("providerResponse") or {})
        if not any(each.get("tool_calls") for each in messages):
            traced = transcript(map(_span, (context.get("trace") or {}).get("spans") or ()))
            messages[-1:-1] = [each for each in traced if each.get("tool_calls") or each["role"] == "tool"]
        given = fields_of(context.get("test") or {}, context.get("vars") or {}, context.get("providerResponse") or {})
        marks = scorer.start(scorer.item(messages, given, fields and fields(context))).result()
        scores = {name: mark.score for name, mark in marks.items() if mark.score is not None}
        return {
            "pass": not objections(marks),
            "score": fmean(scores.values()) if scores else 0,  # promptfoo insists on a number
            "reason": summary(objections(marks) or marks),
            "namedScores": scores | {f"{name}_undecided": float(mark.undecided) for name, mark in marks.items()},
            "componentResults": [_component(name, mark) for name, mark in marks.items()],
            "metadata": {"judge": scorer.version, "judgekit": {name: mark.word for name, mark in marks.items()}},
        }

    return get_assert, lambda *_: None


def _component(name: str, mark: DimensionScore) -> Context:
    return {"pass": not objections({name: mark}), "score": mark.score or 0, "reason": f"{name}: {mark}"}


def _span(span: Context) -> Span:
    times = span["startTime"], span.get("endTime") or span["startTime"]
    error = span.get("statusMessage") or "" if span.get("statusCode") == 2 else None
    return Span(
        "", span["spanId"], span.get("parentSpanId") or "", span["name"], *times, span.get("attributes") or {}, error
    )
