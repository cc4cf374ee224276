import json
import random

import pytest
from google.protobuf.json_format import MessageToJson
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode

from judgekit.core.rendering import sections

STORY = [
    ("System", "Be brief."),
    ("User", "Book it"),
    ("Tool call book", '{"n": 1}'),
    ("Tool result book (error)", "timeout"),
    ("Tool call book", '{"n": 1}'),
    ("Sub-agent user", "Find a table"),
    ("Tool call search", "{}"),
    ("Tool result search", "free"),
    ("Sub-agent assistant", "Found"),
    ("Tool result book", "ok"),
    ("Assistant", "Booked."),
]


def text(role, content):
    return {"role": role, "parts": [{"type": "text", "content": content}]}


def call(id_, name="book", arguments=None):
    part = {"type": "tool_call", "id": id_, "name": name, "arguments": {"n": 1} if arguments is None else arguments}
    return {"role": "assistant", "parts": [part]}


def result(id_, response):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": id_, "response": response}]}


def new(asked, given):
    return {"gen_ai.input.messages": json.dumps(asked), "gen_ai.output.messages": json.dumps(given)}


def old(asked, given):
    attributes = {}
    for side, messages in (("prompt", asked), ("completion", given)):
        for n, message in enumerate(messages):
            [part] = message["parts"]
            own = {"role": message["role"], "content": part.get("content", part.get("response"))}
            if part["type"] == "tool_call":
                own |= {f"tool_calls.0.{key}": part[key] for key in ("id", "name")}
                own["tool_calls.0.arguments"] = json.dumps(part["arguments"])
            own["tool_call_id"] = part["id"] if message["role"] == "tool" else None
            attributes |= {f"gen_ai.{side}.{n}.{key}": value for key, value in own.items() if value}
    return attributes


def recorded(style):
    """The real SDK's spans of an agent that retries a tool, in which another agent works."""
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("test")

    def span(name, attributes):
        return tracer.start_as_current_span(name, attributes=attributes)

    def chat(history, reply):
        with span("framework", style(history, [reply])), span("chat", style(history, [reply])):
            history.append(reply)

    def tool(name, id_=None):
        named = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        return span(f"execute_tool {name}", named | ({"gen_ai.tool.call.id": id_} if id_ else {}))

    history, answer = [text("system", "Be brief."), text("user", "Book it")], text("assistant", "Booked.")
    with span("invoke_agent", style(history[1:], [answer]) | {"case_id": "c7", "state": '{"rows": 1}'}):
        chat(history, call("a"))
        with tool("book", "a") as failing:
            failing.set_status(StatusCode.ERROR, "boom")
        history.append(result("a", "timeout"))
        chat(history, call("b"))
        with tool("book"):
            inner = [text("user", "Find a table")]
            chat(inner, call("s", "search", {}))
            with tool("search", "s") as searching:
                searching.set_attribute("gen_ai.tool.call.result", "free")
            chat([*inner, result("s", "free")], text("assistant", "Found"))
        history.append(result("b", "ok"))
        chat(history, answer)
    with span("GET /health", {}):
        pass
    return exporter.get_finished_spans()


@pytest.mark.parametrize("style", [new, old])
@pytest.mark.parametrize(
    "written",
    [
        lambda spans: MessageToJson(encode_spans(spans)),
        lambda spans: "".join(MessageToJson(encode_spans([each]), indent=None) + "\n" for each in [*spans, spans[0]]),
        lambda spans: "".join(each.to_json() + "\n" for each in spans),
    ],
    ids=["otlp", "a span a line, one twice", "console"],
)
def test_a_trace_is_told_once_and_in_order(shop, stored, style, written):
    spans = list(recorded(style))
    random.Random(1).shuffle(spans)
    said = shop.ok("import", shop.write("trace.json", written(spans)))
    assert "as OpenTelemetry traces" in said and "Skipped 1 trace with no message or tool call" in said
    [item] = stored()
    assert sections(item) == [*STORY, ("Final state", '{"rows": 1}')]
    assert item.id in {f"{each.context.trace_id:032x}" for each in spans} and item.group == "c7"


def test_a_user_who_says_the_same_twice_is_heard_twice_and_span_events_are_read(shown):
    def span(n, *events):
        named = [{"name": f"gen_ai.{name}", "attributes": {"content": content}} for name, content in events]
        return {"traceId": "t", "spanId": str(n), "startTimeUnixNano": n * 10**9, "events": named}

    spans = [
        span(1, ("user.message", "yes"), ("choice", "Sure?")),
        span(2, ("user.message", "yes"), ("choice", "Done")),
    ]
    assert shown(spans) == [[("User", "yes"), ("Assistant", "Sure?"), ("User", "yes"), ("Assistant", "Done")]]


def test_traces_without_content_are_declined_with_the_cause(shop):
    span = {"traceId": "t", "spanId": "1", "startTimeUnixNano": 1, "attributes": {"gen_ai.request.model": "m"}}
    done = shop("import", shop.jsonl([span]))
    assert done.code == 2 and "records them only when told to" in done.err
    broken = {"data": [{"traceID": "t", "spans": [{"traceID": "t"}]}]}
    assert (
        'line 1: this cannot be read as OpenTelemetry traces: it has no "spanID"'
        in shop("import", shop.jsonl([broken])).err
    )


def events(run, *, ids=True, times=True):
    def event(name, span, **attributes):
        own = {key.replace("__", "."): value for key, value in attributes.items()}
        return {"runId": run, "event": name, "attributes": own} | ({"spanId": span} if ids else {})

    book = {"gen_ai__tool__name": "book", "gen_ai__tool__call__arguments": {"n": 1}}
    listed = [
        event("run.started", "r", input="Book it", gen_ai__request__model="m"),
        event("tool.call.started", "a", **book),
        event("tool.call.failed", "a", error__message="timeout"),
        event("tool.call.started", "b", **book),
        event("tool.call.completed", "b", gen_ai__tool__call__result="ok"),
        event("model.call.started", "m"),
        event("model.call.completed", "m", gen_ai__output__messages=[text("assistant", "Booked.")]),
        event("run.completed", "r", output="Booked.", state={"rows": 2}),
    ]
    return [each | ({"timestamp": f"2027-01-01T10:00:0{n // 2}Z"} if times else {}) for n, each in enumerate(listed)]


@pytest.mark.parametrize("options", [{}, {"ids": False}, {"times": False}])
def test_the_events_of_runs_side_by_side_are_paired_and_can_be_evaluated(shop, shown, options):
    mixed = [each for pair in zip(events("r1", **options), events("r2", **options), strict=True) for each in pair]
    story = [*STORY[1:5], *STORY[-2:], ("Final state", '{"rows": 2}')]
    assert shown([{"note": "a header"}, *mixed]) == [story, story]

    shop.write("cases.yaml", "- {id: once, input: book it, expected: {state: {rows: 1}, required_tools: [book]}}")
    found = json.loads(shop("eval", "--runs", "in.jsonl", "--cases", "cases.yaml", "--json", "--out", "o").out)
    assert found["pass_at_k"]["2"] == 0 and "in.jsonl: Skipped 1 line with no runId or no event." in found["advice"]
    row = json.loads((shop.folder / "o/results.jsonl").read_text().splitlines()[0])
    assert (row["case"], row["tools"], row["seconds"]) == (
        "once",
        ["book", "book"],
        3 if "times" not in options else None,
    )


def test_a_call_that_never_ends_is_kept(shown):
    assert shown(events("r")[:2]) == [STORY[1:3]]


PAID = [("Tool call pay", '{"n": 1}'), ("Tool result pay", "ok")]
PAY, OK = {"gen_ai.tool.name": "pay", "arguments": {"n": 1}}, {"result": "ok"}


@pytest.mark.parametrize(
    ("steps", "story"),
    [
        ([("ToolCallStarted", "a", PAY), ("ToolCallCompleted", "a", OK)], PAID),
        ([("tool.call", "a", PAY), ("tool.result", "a", OK | {"error.type": None})], PAID),
        (
            [("tool.call.started", "a", PAY | {"call_id": "c"}), ("tool.call.completed", "b", OK | {"call_id": "c"})],
            PAID,
        ),
        (
            [(f"tool.call.{each}", "a", PAY) for each in ("requested", "approved", "started")]
            + [("tool.end", "a", OK)],
            PAID,
        ),
        ([("tool.call", "", PAY | OK), ("tools.listed", "", {}), ("tool.call", "", PAY | OK)], PAID * 2),
        ([("tool.call", "a", {"gen_ai": {"tool": {"name": "pay", "call": {"arguments": {"n": 1}, **OK}}}})], PAID),
        (
            [("tool.call.started", "a", PAY), ("tool.call.denied", "a", {"reason": "policy"})],
            [PAID[0], ("Tool result pay (error)", "policy")],
        ),
        (
            [("tool.started", "a", {"name": "get"}), ("tool.started", "a", PAY), ("tool.ended", "a", PAY | OK)],
            [("Tool call get", ""), *PAID],
        ),
        (
            [("run.started", "r", {"input": "Q"}), ("agent.started", "s", {"input": "Sub", "parent": "r"})],
            [("User", "Q"), ("Sub-agent user", "Sub")],
        ),
    ],
)
def test_each_spelling_of_a_tool_call_is_one_call(shown, steps, story):
    records = [
        {"runId": "r", "spanId": span, "parentSpanId": each.get("parent"), "event": name, "attributes": each}
        for name, span, each in steps
    ]
    assert shown(records) == [story]


def test_a_run_that_failed_says_so(shown, stored):
    shown([*events("r")[:2], events("r")[-1] | {"event": "run.failed", "attributes": {"error": "out of memory"}}])
    assert stored()[0].metadata.items() >= {("stop_reason", "error"), ("error", "out of memory")}


def test_two_spans_of_one_call_are_one_call(shown):
    def span(n, **attributes):
        times = {"startTimeUnixNano": n, "endTimeUnixNano": 9 - n, "parentSpanId": str(n - 1)}
        return {"traceId": "t", "spanId": str(n), "name": "execute_tool pay", "attributes": attributes, **times}

    assert shown([span(1, arguments='{"n": 1}'), span(2, result="ok")]) == [PAID]


def test_an_approval_among_a_spans_events_stays_in_its_place(shop):
    def span(id_, name, start, end, **more):
        times = {"startTimeUnixNano": f"17000000{start:02}000000000", "endTimeUnixNano": f"17000000{end:02}000000000"}
        return {"traceId": "t", "spanId": id_, "name": name, **times, **more}

    approved = {"name": "approval.granted", "timeUnixNano": "1700000002000000000", "attributes": {"by": "ana"}}
    spans = [span("a", "run", 0, 9, events=[approved]), span("b", "execute_tool refund", 4, 5, parentSpanId="a")]
    shop.ok("import", shop.jsonl(spans))
    [item] = shop.exported("items")
    assert 0 < item["messages"].index("approval.granted") < item["messages"].index("refund")
