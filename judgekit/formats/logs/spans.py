"""OpenTelemetry spans: as OTLP JSON, as Jaeger's or Tempo's export, or as the SDK's console exporter prints them."""

import base64
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from judgekit.formats.logs.findings import Findings, Numbered, Record
from judgekit.formats.logs.gen_ai import Span, is_ruling
from judgekit.formats.logs.messages import first_of
from judgekit.formats.logs.platforms.openinference import KIND, in_gen_ai
from judgekit.formats.logs.platforms.steps import with_ends
from judgekit.formats.logs.times import seconds
from judgekit.formats.logs.traces import items_of

_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_NAMESPACE = re.compile(r"gen_ai(\.(tool(\.call)?|input|output|request|response|operation|conversation))?|tool|error")


def fits(record: Record) -> bool:
    """Return whether the record is a span or a batch of spans, from OTLP, Jaeger or the SDK's console exporter."""
    record = record["trace"] if isinstance(record.get("trace"), dict) else record
    resources = first_of(record, *_RESOURCES)
    otlp = isinstance(resources, list) and any(isinstance(each, dict) and each.keys() & _SCOPES for each in resources)
    return otlp or bool(_jaeger_traces(record)) or _is_printed(record) or _is_bare(record)


def read(records: Numbered, found: Findings) -> Numbered:
    """Yield an item for each trace in the records."""
    return items_of(((number, span) for number, record in records for span in _spans(record)), found, _completed)


def _completed(spans: list[Span]) -> list[Span]:
    """Return a trace's spans, with any of OpenInference's under the gen_ai conventions."""
    if not any(KIND in span.attributes for span in spans):
        return spans
    return with_ends([replace(span, attributes=in_gen_ai(span.attributes, span.name)) for span in spans])


def attributes_of(written: Any) -> Record:
    """Return attributes by dotted name, from OTLP's or Jaeger's list of pairs or from a nested mapping."""
    if isinstance(written, dict):
        found = dict(written)
        for key, nested in written.items() if dict in map(type, written.values()) else ():
            if isinstance(nested, dict) and _NAMESPACE.fullmatch(key):
                del found[key]
                found |= attributes_of({f"{key}.{inner}": value for inner, value in nested.items()})
        return found
    return {each["key"]: _value(each.get("value")) for each in written or ()}


def _value(typed: Any) -> Any:
    if not isinstance(typed, dict):
        return typed
    if not typed:
        return None
    kind, value = next(iter(typed.items()))
    if kind.startswith("array"):
        return [_value(each) for each in value.get("values", ())]
    return (
        attributes_of(value.get("values")) if kind.startswith("kvlist") else int(value) if kind[:3] == "int" else value
    )


def _spans(record: Record) -> Iterator[Span]:
    record = record["trace"] if isinstance(record.get("trace"), dict) else record
    if _is_printed(record):
        yield from _with_rulings(_printed(record), record)
    elif _is_bare(record):
        yield from _with_rulings(_otlp(record), record)
    for span in (span for trace in _jaeger_traces(record) for span in trace["spans"]):
        yield from _with_rulings(_jaeger(span), span)
    for resource in first_of(record, *_RESOURCES) or ():
        for span in (span for scope in first_of(resource, *_SCOPES) or () for span in scope.get("spans") or ()):
            yield from _with_rulings(_otlp(span), span)


def _with_rulings(span: Span, written: Record) -> Iterator[Span]:
    """Yield a span, and each policy check or approval among its events as a span that takes no time."""
    yield span
    for (name, attributes), event in zip(span.events, first_of(written, "events", "logs") or (), strict=False):
        if is_ruling(name):
            time = first_of(event, "timeUnixNano", "time_unix_nano", "timestamp")
            moment = seconds(time) if time else span.end
            yield Span(span.trace, "", span.id, name, moment, moment, attributes)


def _is_printed(record: Record) -> bool:
    return isinstance(record.get("context"), dict) and "span_id" in record["context"] and "start_time" in record


def _is_bare(record: Record) -> bool:
    return record.keys() >= {"traceId", "spanId", "startTimeUnixNano"}


def _jaeger_traces(record: Record) -> list[Record]:
    traces = record["data"] if isinstance(record.get("data"), list) else [record]
    return [each for each in traces if isinstance(each, dict) and each.keys() >= {"traceID", "spans"}]


def _otlp(span: Record) -> Span:
    """Return the span of an OTLP record. OTLP writes ids in hex, and protobuf's own JSON in base64."""
    trace, status = first_of(span, "traceId", "trace_id"), span.get("status") or {}
    start = int(first_of(span, "startTimeUnixNano", "start_time_unix_nano") or 0)
    return Span(
        trace=base64.b64decode(trace).hex() if trace.endswith("=") else trace,
        id=first_of(span, "spanId", "span_id"),
        parent=first_of(span, "parentSpanId", "parent_span_id") or "",
        name=span.get("name", ""),
        start=start / 1e9,
        end=int(first_of(span, "endTimeUnixNano", "end_time_unix_nano") or start) / 1e9,
        attributes=attributes_of(span.get("attributes")),
        error=(status.get("message") or "") if status.get("code") in (2, "STATUS_CODE_ERROR") else None,
        events=[(each.get("name", ""), attributes_of(each.get("attributes"))) for each in span.get("events") or ()],
    )


def _jaeger(span: Record) -> Span:
    tags, logs = attributes_of(span.get("tags")), [attributes_of(log["fields"]) for log in span.get("logs") or ()]
    return Span(
        trace=span["traceID"],
        id=span["spanID"],
        parent=next((each["spanID"] for each in span.get("references") or ()), span.get("parentSpanID", "")),
        name=span["operationName"],
        start=span["startTime"] / 1e6,
        end=(span["startTime"] + span["duration"]) / 1e6,
        attributes=tags,
        error=tags.get("otel.status_description", "") if tags.get("error") in (True, "true") else None,
        events=[(str(fields.get("event")), fields) for fields in logs],
    )


def _printed(span: Record) -> Span:
    status = span.get("status") or {}
    return Span(
        trace=span["context"]["trace_id"].removeprefix("0x"),
        id=span["context"]["span_id"],
        parent=span.get("parent_id") or "",
        name=span["name"],
        start=seconds(span["start_time"]),
        end=seconds(span.get("end_time") or span["start_time"]),
        attributes=attributes_of(span.get("attributes")),
        error=(status.get("description") or "") if status.get("status_code") == "ERROR" else None,
        events=[(each["name"], attributes_of(each.get("attributes"))) for each in span.get("events") or ()],
    )
