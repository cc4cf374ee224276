"""Spans, in any order, into an item for each trace."""

import pickle
from array import array
from collections.abc import Callable, Iterable
from tempfile import SpooledTemporaryFile

from judgekit.core.errors import CouldNotFinish
from judgekit.core.transcript import structure
from judgekit.formats.logs.findings import Findings, Numbered, Record, side_fields
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.messages import first_of
from judgekit.formats.logs.times import as_timestamp
from judgekit.formats.logs.trace_builder import transcript

MAX_SPANS = 100_000

ELAPSED = "judgekit.seconds"
"""An attribute that gives a run's duration, where the spans' times do not."""

STARTED = "judgekit.timestamp"
"""And one that gives its start."""

GRADED_SPANS = "graded_spans"
"""An attribute, and a key of an item's metadata: the spans whose scores are of the whole trace."""

GRADER = "evaluate"
"""The operation of a span that grades the trace."""

_OURS = (".final_state", ".case_id")  # under any prefix, such as app.
_IN_MEMORY = 64 * 1024**2


def items_of(
    spans: Iterable[tuple[int, Span]], found: Findings, completed: Callable[[list[Span]], list[Span]] = list
) -> Numbered:
    """Traces run side by side, so none is whole before the file ends. Till then they wait in a nameless file."""
    places: dict[str, array[int]] = {}
    try:
        with SpooledTemporaryFile(_IN_MEMORY) as waiting:
            for number, span in spans:
                own = places.setdefault(span.trace, array("q", [number]))
                own.append(waiting.tell())
                if len(own) > MAX_SPANS:
                    raise ValueError(f"the trace {span.trace} is over the limit of {MAX_SPANS:,} spans")
                waiting.write(pickle.dumps(tuple(vars(span).values())))

            def span_at(place: int) -> Span:
                waiting.seek(place)
                return Span(*pickle.load(waiting))

            for trace, (number, *own_places) in places.items():
                if item := _item(completed(_once_each(map(span_at, own_places))), found):
                    yield number, {"id": trace} | item
    except OSError as error:
        raise CouldNotFinish(f"The folder for temporary files cannot hold the spans ({error.strerror}).") from None


def without_graders(spans: list[Span]) -> list[Span]:
    """Return a trace's spans less those that grade it, and all within them: a grader must not see another's verdict."""
    below: dict[str, list[Span]] = {}
    for span in spans:
        below.setdefault(span.parent, []).append(span)
    graders = [span for span in spans if span.attributes.get("gen_ai.operation.name") == GRADER]
    for span in graders:
        graders += below.pop(span.id, ())
    left_out = set(map(id, graders))
    return [span for span in spans if id(span) not in left_out]


def _once_each(spans: Iterable[Span]) -> list[Span]:
    """Return the spans without repeats: an exporter that retries may write one twice."""
    kept: dict[object, Span] = {}
    for place, span in enumerate(spans):
        key = span.id, span.name, span.start
        repeated = span.id and span.start and kept.get(key) == span
        if not repeated:
            kept[place if key in kept else key] = span
    return list(kept.values())


def _item(spans: list[Span], found: Findings) -> Record | None:
    """Return the item for one trace, or None if it holds no conversation."""
    if not (messages := transcript(spans)):
        found.skip("trace", "with no message or tool call. Most instrumentation records them only when told to")
        return None
    if not any(message["role"] == "assistant" and message.get("content") for message in messages):
        found.remark("In {} nothing that the assistant said was recorded under a name that judgekit knows.", "trace")
    ids = {span.id for span in spans if span.id}
    roots = [span for span in spans if span.parent not in ids and span.tool is None]
    end = max(span.end for span in spans)
    failed = next((span for span in roots if span.failed and span.end >= end), None)
    known = {
        key: value
        for span in sorted(spans, key=lambda span: span.end)
        if span.tool is None
        for key, value in span.attributes.items()
    }
    known = {key.rpartition(".")[2]: value for key, value in known.items() if key.endswith(_OURS)} | known
    facts = {
        "case_id": first_of(known, "case_id", "caseId", "case.id", "test.case.name", "case_name"),
        "trial": known.get("trial"),
        "seconds": known.get(ELAPSED, round(end - min(span.start for span in spans), 6)),
        "timestamp": known.get(STARTED) or as_timestamp(min(span.start for span in spans)),
        "cost": first_of(known, "cost", "cost_usd"),
        "stop_reason": "error" if failed else known.get("stop_reason") or _finish_reason(spans),
        GRADED_SPANS: known.get(GRADED_SPANS),
        "error": failed.error if failed else None,
    }
    state = first_of(known, "final_state", "state")
    sides = {key: known.get(key) for key in ("tags", "category", "reference")}
    named = {
        "group": first_of(known, "gen_ai.conversation.id", "session.id") or facts["case_id"],
        "system": first_of(known, "gen_ai.response.model", "gen_ai.request.model"),
    }
    return {
        **{name: value for name, value in named.items() if value},
        **{name: known[name] for name in found.wanted & known.keys()},
        "messages": messages,
        **side_fields(sides | {"state": structure(state) if isinstance(state, str) else state}),
        "metadata": {name: value for name, value in facts.items() if value is not None},
    }


def _finish_reason(spans: list[Span]) -> str | None:
    """Return why the last model call ended, unless that was to call a tool, which says nothing of the run's end."""
    latest = sorted((span for span in spans if span.tool is None), key=lambda span: -span.end)
    reason = next(filter(None, (span.finish_reason for span in latest)), None)
    return None if not reason or "tool" in reason.lower() or "function" in reason.lower() else reason
