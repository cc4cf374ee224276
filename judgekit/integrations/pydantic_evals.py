"""A pydantic-evals evaluator."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python
from pydantic_evals.evaluators import EvaluationReason, Evaluator, EvaluatorContext
from pydantic_evals.otel import SpanTreeRecordingError
from pydantic_evals.otel.span_tree import SpanNode

from judgekit.core.errors import CouldNotFinish, InputError
from judgekit.core.transcript import as_text
from judgekit.formats.logs.findings import side_fields
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.messages import Message, are_messages, as_messages, said
from judgekit.formats.logs.trace_builder import transcript
from judgekit.integrations.scorer import ERROR, CaseScorer, Names, summary

__all__ = ["Certified"]

Context = EvaluatorContext[Any, Any, Any]


@dataclass(repr=False)
class Certified(Evaluator[Any, Any, Any]):
    """An evaluator for a certified judge.

    Each dimension gives an assertion if it can pass, a score from 0 to 1 if it is ordered, and the label
    DIMENSION_verdict, which also counts unknown and errors.
    """

    certificate: str
    dimensions: Names = None
    provisional: bool = False
    fields: Callable[[Context], Mapping[str, Any]] | None = None
    """Gives more of the item, such as `{"state": …}`."""

    def __post_init__(self) -> None:
        if isinstance(self.fields, str):
            raise InputError("A function cannot be kept in a dataset's file. Add this evaluator after loading it.")
        self._scorer = CaseScorer(self.certificate, self.dimensions, self.provisional)

    def get_evaluator_version(self) -> str:
        return self._scorer.version

    async def evaluate(self, ctx: Context) -> dict[str, EvaluationReason]:
        own = dict(self.fields(ctx)) if self.fields else {}
        output = _plain(
            getattr(ctx.output, "output", ctx.output) if hasattr(ctx.output, "all_messages") else ctx.output
        )
        given = {"reference": _plain(ctx.expected_output)} if ctx.expected_output is not None else {}
        for source in (_plain(ctx.inputs), _plain(ctx.metadata), ctx.attributes, output):
            given |= side_fields(source) if isinstance(source, dict) else {}
        messages = as_messages(own["messages"]) if "messages" in own else self._transcript(ctx, output)
        marks = await self._scorer.score(self._scorer.item(messages, given, own))
        if all(mark.word == ERROR for mark in marks.values()):
            raise CouldNotFinish(summary(marks))
        results: dict[str, EvaluationReason] = {}
        for name, mark in marks.items():
            ordered = self._scorer.dimensions[name].scale.ordered
            values = {name: mark.score, f"{name}_passed": mark.passed} if ordered else {name: mark.passed}
            results |= {key: EvaluationReason(value, mark.reason) for key, value in values.items() if value is not None}
            results[f"{name}_verdict"] = EvaluationReason(mark.word, mark.reason)
        return results

    def _transcript(self, ctx: Context, output: Any) -> list[Message]:
        """Return the task's result if that is a conversation; else what its spans recorded; else input and output."""
        if hasattr(ctx.output, "all_messages"):
            return as_messages(_plain(ctx.output.all_messages()))
        if are_messages(returned := output.get("messages") if isinstance(output, dict) else output):
            return as_messages(returned)
        try:
            messages = transcript(map(_span, ctx.span_tree))
        except SpanTreeRecordingError:
            messages = []
        if not messages and "tool_calls" in self._scorer.fields:
            raise InputError(
                f"{self._scorer.judge.name} was measured on transcripts with tool calls, and the task gave none. "
                "Have it return the agent's whole result, or its messages; or turn on the agent's instrumentation."
            )
        answer = said("assistant", output.get("output", output) if isinstance(output, dict) else output)
        asked = [] if any(each["role"] == "user" for each in messages) else [said("user", as_text(_plain(ctx.inputs)))]
        return asked + messages + ([] if messages[-1:] == [answer] else [answer])


def _plain(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64")


def _span(node: SpanNode) -> Span:
    times = node.start_timestamp.timestamp(), node.end_timestamp.timestamp()
    error = "" if node.status == "error" else None
    return Span("", str(node.span_id), str(node.parent_span_id), node.name, *times, dict(node.attributes), error)
