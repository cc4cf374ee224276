"""DeepEval metrics: one for each dimension, which share a test case's requests."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from typing import Any
from uuid import uuid4

from deepeval.metrics import BaseConversationalMetric, BaseMetric
from deepeval.test_case import ConversationalTestCase, LLMTestCase, Turn
from pydantic_core import to_jsonable_python

from judgekit.core.arguments import PathName
from judgekit.core.errors import InputError, listed
from judgekit.core.rendering import version
from judgekit.formats.logs.findings import side_fields
from judgekit.formats.logs.messages import Message, answered, called, said
from judgekit.integrations.scorer import ERROR, NOT_APPLICABLE, CaseScorer, DimensionScore, Names, Scores

__all__ = ["certified"]

Case = LLMTestCase | ConversationalTestCase
Fields = Callable[[Any], Mapping[str, Any]]

_CASES_AT_ONCE = 1024


def certified(
    certificate: PathName,
    dimensions: Names = None,
    provisional: bool = False,
    fields: Fields | None = None,
    *,
    conversational: bool = False,
) -> list[Any]:
    """Return a metric from 0 to 1 for each dimension of a certified judge, nominal ones aside.

    Unknown and an error have no score, and do not succeed.

    Args:
        fields: Takes the test case, and returns more of the item, such as `{"state": …}`.
        conversational: For `ConversationalTestCase`.
    """
    scorer = CaseScorer(certificate, dimensions, provisional)
    scored = [name for name, dimension in scorer.dimensions.items() if dimension.scale.ranked]
    if not scored or (dimensions and len(scored) < len(scorer.dimensions)):
        raise InputError(f"DeepEval needs a score, and {listed(scorer.dimensions.keys() - scored)} has no order.")
    grading, kind = _Grading(scorer, fields), ConversationalMetric if conversational else Metric
    return [kind(grading, name) for name in scored]


class _Grading:
    """Grades each test case once, for all the metrics that ask about it."""

    def __init__(self, scorer: CaseScorer, fields: Fields | None) -> None:
        self.scorer, self._fields, self._lock = scorer, fields, threading.Lock()
        self._recent: OrderedDict[object, tuple[Future[Scores], set[str]]] = OrderedDict()

    def start(self, case: Case, dimension: str) -> Future[Scores]:
        """Return the future of a case's scores. A dimension that asks about a case again starts a new grading."""
        item = self.scorer.item(list(_messages(case)), _given(case), self._fields and self._fields(case))
        key = id(case), version(item)
        with self._lock:
            if key not in self._recent or dimension in self._recent[key][1]:
                self._recent[key] = self.scorer.start(item), set()
            future, served = self._recent[key]
            served.add(dimension)
            if len(self._recent) > _CASES_AT_ONCE:
                self._recent.popitem(last=False)
        return future


class _Measuring:
    """DeepEval copies a metric from the attributes that are named like its constructor's parameters."""

    def __init__(self, grading: _Grading, dimension: str) -> None:
        self.grading, self.dimension = grading, dimension
        own = grading.scorer.dimensions[dimension]
        self.threshold: float | None = None if own.pass_mark is None else own.scale.place(own.pass_mark)
        self.evaluation_model: str | None = grading.scorer.version
        self.criteria = str(uuid4())  # keeps it out of DeepEval's cache, which takes no account of tool calls
        self.include_reason = True

    @property
    def __name__(self) -> str:
        return self.dimension

    def measure(self, test_case: Case, *_: Any, **__: Any) -> Any:
        return self._take(self.grading.start(test_case, self.dimension).result()[self.dimension])

    async def a_measure(self, test_case: Case, *_: Any, **__: Any) -> Any:
        marks = await asyncio.shield(asyncio.wrap_future(self.grading.start(test_case, self.dimension)))
        return self._take(marks[self.dimension])

    def is_successful(self) -> bool | None:
        """Return the judge's own pass, which with a `floor` takes more than the threshold."""
        return False if self.error else self.success

    def _take(self, mark: DimensionScore) -> float | None:
        self.score: float | None = mark.score
        self.reason: str | None = str(mark)
        self.error: str | None = mark.reason if mark.word == ERROR else None
        self.success: bool | None = False if mark.undecided else mark.passed
        self.skipped = mark.word == NOT_APPLICABLE
        return self.score


class Metric(_Measuring, BaseMetric):  # type: ignore[no-untyped-call]
    pass


class ConversationalMetric(_Measuring, BaseConversationalMetric):  # type: ignore[no-untyped-call]
    pass


def _messages(case: Case) -> Iterator[Message]:
    if isinstance(case, LLMTestCase):
        yield from [said("user", case.input), *_calls(case, 0), said("assistant", case.actual_output or "")]
        return
    for place, turn in enumerate(case.turns):
        yield from _calls(turn, place)
        yield said(turn.role, turn.content)


def _calls(holder: LLMTestCase | Turn, place: int) -> Iterator[Message]:
    calls = [(call.name, call.input_parameters or {}, call.output) for call in holder.tools_called or ()]
    calls += [(call.name, call.args, call.result) for call in holder.mcp_tools_called or ()]
    for number, (name, arguments, result) in enumerate(to_jsonable_python(calls, fallback=str)):
        yield called(f"call-{place}-{number}", name, arguments)
        if result is not None:
            yield answered(f"call-{place}-{number}", result)


def _given(case: Case) -> dict[str, Any]:
    """Return the item's fields in a test case. The context is what was retrieved, else what the case states."""
    holders = [case] if isinstance(case, LLMTestCase) else case.turns
    found = [getattr(each, "context", each) for holder in holders for each in holder.retrieval_context or ()]
    expected = case.expected_output if isinstance(case, LLMTestCase) else case.expected_outcome
    context = "\n\n".join(map(str, found or case.context or ()))
    return side_fields({"reference": expected, "context": context}) | side_fields(case.metadata)
