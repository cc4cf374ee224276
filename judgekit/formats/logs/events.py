"""Flat agent events: a line for each start and end of a step, with runId, spanId, event and attributes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from judgekit.core.naming import words_of
from judgekit.core.transcript import is_marked_failed
from judgekit.formats.logs.findings import Findings, Numbered, Record
from judgekit.formats.logs.gen_ai import Span, is_ruling, named_tool
from judgekit.formats.logs.messages import first_of, said
from judgekit.formats.logs.spans import attributes_of
from judgekit.formats.logs.times import as_timestamp, seconds
from judgekit.formats.logs.traces import ELAPSED, STARTED, items_of

_RUN, _EVENT = ("runId", "run_id"), ("event", "event_type", "eventType")

BEGINS, ENDS, FAILS = "begins", "ends", "fails"
_WORDS = {
    BEGINS: "start started begin request requested call called use used invoke invoked execute tool",
    ENDS: "end ended finish finished complete completed succeeded success done result response output returned",
    FAILS: "fail failed failure error errored timeout out denied rejected blocked cancelled canceled aborted",
}
_PHASES = {word: phase for phase, words in _WORDS.items() for word in words.split()}

_ASKED = ("input", "prompt", "user_input", "input.text", "request.text", "query", "task", "goal")
_ANSWERED = ("output", "final_output", "final_answer", "answer", "completion", "result", "response")
_ANSWERED_TOO = ("output.text", "response.text", "response.content")
_OF_A_FAILURE = {"success", "ok", "error", "error.message", "status", "outcome", "type", "is_error", "isError"}
_ROLE = re.compile(r"\b(?:(user|human)|(system)|(assistant|final|answer))\b")


def fits(record: Record) -> bool:
    """Return whether the record is an agent's event, and not an item with columns named run_id and event."""
    is_item = "id" in record and ("messages" in record or {"input", "output"} <= record.keys())
    return _is_event(record) and (not is_item or not record.keys().isdisjoint(("spanId", "span_id", "attributes")))


def _is_event(record: Record) -> bool:
    return first_of(record, *_RUN) is not None and isinstance(first_of(record, *_EVENT), str)


def read(records: Numbered, found: Findings) -> Numbered:
    """Yield an item for each run in the events."""

    def events() -> Iterator[tuple[int, Span]]:
        for number, record in records:
            if _is_event(record):
                yield number, _instant(record)
            else:
                found.skip("line", "with no runId or no event")

    return items_of(events(), found, _steps)


def _instant(event: Record) -> Span:
    """Return one event as a span with no duration."""
    time = first_of(event, "timestamp", "ts", "time", "at")
    nested = [event.pop(key) for key in ("payload", "data", "attributes") if isinstance(event.get(key), dict | list)]
    start = 0.0 if time is None else seconds(time)
    attributes = attributes_of(event)
    for part in nested:
        attributes |= attributes_of(part)
    own, parent = first_of(event, "spanId", "span_id"), first_of(event, "parentSpanId", "parent_span_id", "parentId")
    run, name = str(first_of(event, *_RUN)), _words(first_of(event, *_EVENT))
    return Span(run, str(own or ""), str(parent or ""), name, start, start, attributes)


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    return " ".join(words_of(name))


@dataclass
class _Step:
    span: Span
    heard: set[str] = field(default_factory=set)
    over: bool = False


def _steps(events: list[Span]) -> list[Span]:
    """Return a span for each step, from its first event to its last.

    Times become positions in the order, since events often share a time.
    """
    timed = all(event.start for event in events)
    elapsed = round(max(each.start for each in events) - min(each.start for each in events), 6) if timed else None
    spans = [
        Span("", "", "", "", 0, 0, {ELAPSED: elapsed, STARTED: as_timestamp(min(event.start for event in events))})
    ]
    known: dict[tuple[str, ...], list[_Step]] = {}
    for place, event in enumerate(sorted(events, key=lambda event: event.start) if timed else events):
        if is_ruling(event.name):
            spans.append(Span(event.trace, "", event.parent, event.name, place, place, event.attributes))
            continue
        words = event.name.split() or [""]
        phase, is_tool = _PHASES.get(words[-1], ""), "tool" in words or bool(event.tool)
        if is_tool and not (phase or named_tool(event.attributes) or event.call_id):
            continue  # such as a list of the tools on offer
        kind = "tool" if is_tool else words[0]
        call_id = event.call_id if is_tool else ""
        keys = [(kind, "call", call_id)] * bool(call_id) + [(kind, "span", event.id), (kind,)]
        step = _continued(event, phase, [known.get(key, []) for key in keys]) if phase or is_tool else None
        if step is None:
            operation = "execute_tool" if is_tool else "invoke_agent" if kind.endswith("agent") else ""
            step = _Step(
                Span(event.trace, event.id, event.parent, "", place, place, {"gen_ai.operation.name": operation})
            )
            spans.append(step.span)
            for key in keys if phase or is_tool else ():
                known.setdefault(key, []).append(step)
        step.heard.add(event.name)
        step.span.attributes |= {key: value for key, value in event.attributes.items() if value is not None}
        step.span.attributes |= {} if is_tool else _texts(event, phase)
        step.span.error = _error(event.attributes, phase, words[-1]) or step.span.error
        if phase in (ENDS, FAILS) or (is_tool and event.result is not None):
            step.span.end, step.over = place, True
            known[(kind,)] = [each for each in known.get((kind,), []) if not each.over]
    return spans


def _continued(event: Span, phase: str, candidates: list[list[_Step]]) -> _Step | None:
    """Return the step that an event belongs to, or None if it begins one.

    It is found by its call's id, else by its span. An end with neither closes the oldest open step.
    """
    for steps in filter(None, candidates[: -1 if phase == BEGINS else None]):
        name, call_id = named_tool(event.attributes), event.call_id
        fitting = [
            step
            for step in steps[-100:]
            if (not phase or event.name not in step.heard)
            if name is None or name == (named_tool(step.span.attributes) or name)
            if not call_id or call_id == (step.span.call_id or call_id)
        ]
        if running := [step for step in fitting if not step.over]:
            return running[0]
        if fitting and phase != BEGINS and steps is candidates[0] and (call_id or event.id):
            return fitting[-1]
    return None


def _error(attributes: Record, phase: str, word: str) -> str | None:
    """Return the event's error message, or None if it reports no failure."""
    if phase != FAILS and _OF_A_FAILURE.isdisjoint(attributes):
        return None
    denied = any(attributes.get(key) is False for key in ("success", "ok")) or is_marked_failed(attributes)
    if (
        phase == FAILS
        or denied
        or first_of(attributes, "error", "error.message")
        or _PHASES.get(str(attributes.get("status")).lower()) == FAILS
    ):
        return str(first_of(attributes, "error.message", "error", "reason", "message", "error.type") or word)
    return None


def _texts(event: Span, phase: str) -> Record:
    """Return the gen_ai attributes for an event that gives its text under a plain name."""
    if any(key.startswith(("gen_ai.input.m", "gen_ai.output.m")) for key in event.attributes):
        return {}
    plain = {key.removeprefix("gen_ai.").removeprefix("agent."): value for key, value in event.attributes.items()}
    asked, answer = first_of(plain, *_ASKED), first_of(plain, *_ANSWERED_TOO, *_ANSWERED)
    if isinstance(text := first_of(plain, "content", "text", "message.content", "message"), str):
        named = _ROLE.search(str(first_of(plain, "role", "message.role") or event.name).lower())
        if named and named[2]:
            return {"gen_ai.system_instructions": text}
        if named and named[1]:
            return {"gen_ai.input.messages": [said("user", text)]}
        answer = text if named or (phase == ENDS and answer is None) else answer
    given = {"gen_ai.prompt": asked, "gen_ai.completion": answer}
    return {key: value for key, value in given.items() if value is not None}
