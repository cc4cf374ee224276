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

from judgekit.certificates.load import PathName
from judgekit.core.errors import InputError, listed
from judgekit.core.rendering import version
from judgekit.formats.logs.findings import side_fields
from judgekit.formats.logs.messages import Message, answered, called, said
from judgekit.integrations.scorer import ERROR, NOT_APPLICABLE, CaseScorer, DimensionScore, Marks, Names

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
    """A metric from 0 to 1 for each dimension of a certified judge, nominal ones aside.

    Unknown and an error have no score, and do not succeed.

    Args:
        fields: Takes the test case, and gives more of the item, such as `{"state": …}`.
        conversational: For `ConversationalTestCase`.
    """
    marker = CaseScorer(certificate, dimensions, provisional)
    scored = [name for name, dimension in marker.dimensions.items() if dimension.scale.ranked]
    if not scored or (dimensions and len(scored) < len(marker.dimensions)):
        raise InputError(f"DeepEval needs a score, and {listed(marker.dimensions.keys() - scored)} has no order.")
    grading, kind = _Grading(marker, fields), ConversationalMetric if conversational else Metric
    return [kind(grading, name) for name in scored]


class _Grading:
    def __init__(self, marker: CaseScorer, fields: Fields | None) -> None:
        self.marker, self._fields, self._lock = marker, fields, threading.Lock()
        self._recent: OrderedDict[object, tuple[Future[Marks], set[str]]] = OrderedDict()

    def start(self, case: Case, dimension: str) -> Future[Marks]:
        """A dimension that asks about the same case again is measuring it anew."""
        item = self.marker.item(list(_messages(case)), _given(case), self._fields and self._fields(case))
        key = id(case), version(item)
        with self._lock:
            if key not in self._recent or dimension in self._recent[key][1]:
                self._recent[key] = self.marker.start(item), set()
            future, served = self._recent[key]
            served.add(dimension)
            if len(self._recent) > _CASES_AT_ONCE:
                self._recent.popitem(last=False)
        return future


class _Measuring:
    """DeepEval copies a metric from the attributes that are named like its constructor's parameters."""

    def __init__(self, grading: _Grading, dimension: str) -> None:
        self.grading, self.dimension = grading, dimension
        own = grading.marker.dimensions[dimension]
        self.threshold: float | None = None if own.pass_mark is None else own.scale.place(own.pass_mark)
        self.evaluation_model: str | None = grading.marker.version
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
        """The judge's own pass, which with a `floor` takes more than the threshold."""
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
    """What was retrieved is the context; else the context that the case states."""
    holders = [case] if isinstance(case, LLMTestCase) else case.turns
    found = [getattr(each, "context", each) for holder in holders for each in holder.retrieval_context or ()]
    expected = case.expected_output if isinstance(case, LLMTestCase) else case.expected_outcome
    context = "\n\n".join(map(str, found or case.context or ()))
    return side_fields({"reference": expected, "context": context}) | side_fields(case.metadata)
