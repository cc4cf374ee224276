"""Flat agent events: a line for each start and end of a step, with runId, spanId, event and attributes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from judgekit.formats.logs.findings import Findings, Numbered, Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.spans import attributes_of, seconds
from judgekit.formats.logs.traces import ELAPSED, items_of
from judgekit.formats.messages import first_of, said

_RUN, _EVENT = ("runId", "run_id"), ("event", "event_type", "eventType")
_PHASE = re.compile(
    r"(.*?)(?:[._:-](?:(start(?:ed)?|begin|requested|request)|(fail(?:ed|ure)?|error(?:ed)?|timeout|timed_out)"
    r"|(end(?:ed)?|finish(?:ed)?|complete(?:d)?|succeeded|success|done|result|response)))?"
)
_ASKED = ("input", "prompt", "user_input", "query", "task", "goal")
_ANSWERED = ("output", "final_output", "final_answer", "answer", "completion", "result", "response")
_ROLE = re.compile(r"(?<![a-z])(?:(user|human)|(system)|(assistant|final|answer))(?![a-z])")


def fits(record: Record) -> bool:
    return first_of(record, *_RUN) is not None and isinstance(first_of(record, *_EVENT), str)


def read(records: Numbered, found: Findings) -> Numbered:
    def events() -> Iterator[tuple[int, Span]]:
        for number, record in records:
            if fits(record):
                yield number, _instant(record)
            else:
                found.skip("line", "with no runId or no event")

    return items_of(events(), found, _paired)


def _instant(event: Record) -> Span:
    time = first_of(event, "timestamp", "ts", "time", "at")
    nested = (event.pop(key) for key in ("payload", "data", "attributes") if isinstance(event.get(key), dict | list))
    inner = {key: value for part in nested for key, value in attributes_of(part).items()}
    start = 0.0 if time is None else seconds(time)
    return Span(
        trace=str(first_of(event, *_RUN)),
        id=str(first_of(event, "spanId", "span_id") or ""),
        parent=str(first_of(event, "parentSpanId", "parent_span_id", "parentId") or ""),
        name=first_of(event, *_EVENT).lower(),
        start=start,
        end=start,
        attributes=event | inner,
    )


def _paired(events: list[Span]) -> list[Span]:
    """Each step from its start to its end. Its times become places in the order, since events often share one."""
    timed = all(event.start for event in events)
    spans: list[Span] = []
    running: dict[tuple[str, ...], list[int]] = {}
    for place, event in enumerate(sorted(events, key=lambda event: event.start) if timed else events):
        step, begins, fails, ends = _phase(event.name)
        attributes = event.attributes | _texts(step, event.attributes, ends=bool(ends))
        failed = fails or str(attributes.get("status")).lower() in ("error", "failed") or attributes.get("error")
        error = str(first_of(attributes, "error.message", "error", "message") or "") if failed else None
        waiting = running.setdefault((event.id, "tool" if "tool" in step else step.split(".")[0]), [])
        call = first_of(attributes, "gen_ai.tool.call.id", "call_id", "toolCallId")
        mine = [at for at in waiting if call is None or spans[at].call_id in ("", str(call))]
        if (fails or ends) and mine:
            waiting.remove(mine[0])
            begun = spans[mine[0]]
            begun.end, begun.attributes, begun.error = place, begun.attributes | attributes, error
        elif begins and mine and event.id and spans[mine[-1]].name != event.name:  # requested, then started
            spans[mine[-1]].attributes.update(attributes)
        else:
            waiting += [len(spans)] if begins else []
            end = len(events) if begins else place
            attributes.setdefault("gen_ai.operation.name", "execute_tool" if "tool" in step else "")
            spans.append(Span(event.trace, event.id, event.parent, event.name, place, end, attributes, error))
    elapsed = round(max(each.start for each in events) - min(each.start for each in events), 6) if timed else None
    return [*spans, Span("", "", "", "", 0, 0, {ELAPSED: elapsed})]


@lru_cache(maxsize=1024)
def _phase(name: str) -> tuple[str, ...]:
    """The step, and the word that says that it begins, fails or ends."""
    match = _PHASE.fullmatch(name)
    return match.groups("") if match else (name, "", "", "")


def _texts(step: str, attributes: Record, *, ends: bool) -> Record:
    """For an event that gives its text under a plain name: that text as the conventions would have it."""
    if "tool" in step or any(key.startswith(("gen_ai.input.m", "gen_ai.output.m")) for key in attributes):
        return {}
    plain = {key.removeprefix("gen_ai.").removeprefix("agent."): value for key, value in attributes.items()}
    asked, answer = first_of(plain, *_ASKED), first_of(plain, *_ANSWERED)
    if isinstance(text := first_of(plain, "content", "text", "message.content", "message"), str):
        named = _ROLE.search(str(first_of(plain, "role", "message.role") or step).lower())
        if named and named[2]:
            return {"gen_ai.system_instructions": text}
        if named and named[1]:
            return {"gen_ai.input.messages": [said("user", text)]}
        answer = text if named or (ends and answer is None) else answer
    given = {"gen_ai.prompt": asked, "gen_ai.completion": answer}
    return {key: value for key, value in given.items() if value is not None}
