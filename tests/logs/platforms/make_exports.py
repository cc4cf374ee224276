"""Write exports/. Run it by hand, where langfuse, langsmith and mlflow-skinny are installed. Nothing connects.

The content is made up. Langfuse's, LangSmith's and MLflow's files come from their SDKs' own classes. Phoenix and
Braintrust have only typed dictionaries, and Argilla's import needs much else, so those follow their SDKs' source.

Each export has six traces: an agent looks up a room and answers. Ana and Ben label each as `LABELS` says, and a judge
says `VERDICTS`. Each also holds the traps of its platform, all of which say the opposite.
"""

import json
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

LABELS, VERDICTS = [1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0]
TRACES = range(len(LABELS))
START = datetime(2027, 1, 4, 9, tzinfo=UTC)


def at(n, second=0):
    return START + timedelta(minutes=n, seconds=second)


def story(n):
    """The question, the answer, and each step: its kind, name, input and output."""
    asked, answer = f"Where is lamp {n}?", f"It is in room {n}."
    call = {"id": f"c{n}", "type": "function", "function": {"name": "find", "arguments": json.dumps({"lamp": n})}}
    first, calls = [{"role": "user", "content": asked}], {"role": "assistant", "content": None, "tool_calls": [call]}
    second = [*first, calls, {"role": "tool", "tool_call_id": f"c{n}", "content": f"room {n}"}]
    return [
        ("chain", "agent", {"question": asked}, {"answer": answer}),
        ("llm", "plan", {"messages": first}, {"choices": [{"message": calls, "finish_reason": "tool_calls"}]}),
        ("tool", "find", {"lamp": n}, f"room {n}"),
        (
            "llm",
            "reply",
            {"messages": second},
            {"choices": [{"message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}]},
        ),
    ]


def steps():
    for n in TRACES:
        for place, step in enumerate(story(n)):
            yield n, place, at(n, 2 * place), at(n, 2 * place + 1 if place else 9), *step


def langfuse():
    from langfuse.api import GetScoresV3Response, ObservationsV2Response
    from langfuse.api.core.pydantic_utilities import parse_obj_as

    kinds = {"chain": "AGENT", "llm": "GENERATION", "tool": "TOOL"}
    rows = [
        {"id": f"o{n}-{place}", "traceId": f"t{n}", "startTime": start, "endTime": end, "projectId": "p"}
        | {"parentObservationId": f"o{n}-0" if place else None, "type": kinds[kind], "name": name}
        | {"input": json.dumps(given), "output": json.dumps(returned)}
        for n, place, start, end, kind, name, given, returned in steps()
    ]

    def score(n, source, value, second=20, **more):
        times = dict.fromkeys(["timestamp", "createdAt", "updatedAt"], at(n, second))
        own = {"id": "s", "projectId": "p", "name": "correct", "source": source, "environment": "default", **times}
        return own | {"dataType": "BOOLEAN", "value": bool(value), "subject": {"kind": "trace", "id": f"t{n}"}} | more

    scores = [score(n, "EVAL", VERDICTS[n], comment="Checked.") for n in TRACES]
    for n in TRACES:
        root = {"kind": "observation", "id": f"o{n}-0", "traceId": f"t{n}"}
        scores += [score(n, "ANNOTATION", LABELS[n], authorUserId="ana")]
        scores += [score(n, "ANNOTATION", LABELS[n], authorUserId="ben", subject=root)]
    scores += [
        score(0, "ANNOTATION", 0, 15, authorUserId="ana"),
        score(0, "ANNOTATION", 0, 30, authorUserId="ana", subject={"kind": "observation", "id": "o0-2"}),
        score(0, "API", 0, name="thumbs"),
    ]
    pages = [{"data": rows[:10], "meta": {"cursor": "a"}}, {"data": [], "meta": {"cursor": "b"}}]
    pages += [{"data": rows[10:], "meta": {}}]
    return {
        "observations.jsonl": [parse_obj_as(ObservationsV2Response, page).json() for page in pages],
        "a-scores.jsonl": [parse_obj_as(GetScoresV3Response, {"data": scores, "meta": {"limit": 100}}).json()],
    }


def langsmith():
    from langsmith.schemas import Feedback, Run

    def serialised(message):
        kind = {"user": "Human", "assistant": "AI", "tool": "Tool"}[message["role"]]
        own = {"content": message["content"] or "", "type": kind.lower(), "tool_call_id": message.get("tool_call_id")}
        own["tool_calls"] = [
            {"name": call["function"]["name"], "args": json.loads(call["function"]["arguments"]), "id": call["id"]}
            for call in message.get("tool_calls", ())
        ]
        return {
            "lc": 1,
            "type": "constructor",
            "id": ["langchain", "schema", "messages", f"{kind}Message"],
            "kwargs": own,
        }

    def id_(n, place=0):
        return UUID(int=0xABC000 + 16 * n + place)

    runs = []
    for n, place, start, end, kind, name, given, returned in steps():
        ends = {"inputs": given, "outputs": {"output": returned} if kind == "tool" else returned}
        if kind == "llm":
            reply = {"generations": [[{"text": "", "message": serialised(returned["choices"][0]["message"])}]]}
            ends = {"inputs": {"messages": [[*map(serialised, given["messages"])]]}, "outputs": reply}
        own = {"parent_run_id": id_(n)} if place else {"feedback_stats": {"correct": {"n": 3, "avg": 0.5}}}
        times = {"start_time": start.replace(tzinfo=None), "end_time": end.replace(tzinfo=None)}
        runs.append(Run(id=id_(n, place), trace_id=id_(n), name=name, run_type=kind, **times, **ends, **own))

    def feedback(n, kind, score, who=None, place=0, key="correct"):
        times, source = dict.fromkeys(["created_at", "modified_at"], at(n, 20)), {"type": kind, "user_name": who}
        ids = {"id": id_(99), "run_id": id_(n, place), "trace_id": id_(n)}
        return Feedback(**ids, key=key, score=score, feedback_source=source, **times)

    scores = [feedback(n, "model", VERDICTS[n]) for n in TRACES]
    scores += [feedback(n, "app", LABELS[n], who) for n in TRACES for who in ("ana", "ben")]
    scores += [feedback(0, "app", 0, "ana", place=2), feedback(0, "api", 0, key="thumbs")]
    return {
        "runs.jsonl": [run.model_dump_json(exclude_none=True) for run in runs],
        "feedback.jsonl": [each.model_dump_json() for each in scores],
    }


def mlflow():
    os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
    from mlflow import entities
    from opentelemetry.sdk.trace import ReadableSpan
    from opentelemetry.trace import SpanContext

    def trace(n):
        def context(place):
            return SpanContext(n + 1, 0xABC000 + 16 * n + place, is_remote=False)

        def feedback(kind, who, value, **more):
            source, time = entities.AssessmentSource(kind, who), int(at(n, 20).timestamp() * 1000)
            return entities.Feedback(
                "correct", value, source=source, create_time_ms=time, last_update_time_ms=time, **more
            )

        spans = []
        for _, place, start, end, kind, name, given, returned in (step for step in steps() if step[0] == n):
            own = {"traceRequestId": f"tr-{n}", "spanType": kind.upper(), "spanInputs": given, "spanOutputs": returned}
            attributes = {f"mlflow.{key}": json.dumps(value) for key, value in own.items()}
            times = {"start_time": int(start.timestamp() * 1e9), "end_time": int(end.timestamp() * 1e9)}
            parent = context(0) if place else None
            spans.append(entities.Span(ReadableSpan(name, context(place), parent, attributes=attributes, **times)))
        judged = feedback("LLM_JUDGE", "judge", ["no", "yes"][VERDICTS[n]], valid=VERDICTS[n] == LABELS[n])
        judged.assessment_id = "a-1"
        assessments = [
            judged,
            feedback("HUMAN", "ana", bool(LABELS[n]), overrides=None if judged.valid else "a-1"),
            feedback("HUMAN", "ben", LABELS[n], span_id=spans[0].span_id),
            feedback("HUMAN", "ben", 1 - LABELS[n], span_id=spans[2].span_id),
            feedback("HUMAN", "cy", 1 - LABELS[n], valid=False),
            entities.Expectation("expected_response", f"Room {n}", create_time_ms=1, last_update_time_ms=1),
        ]
        place = entities.TraceLocation.from_experiment_id("0")
        info = entities.TraceInfo(f"tr-{n}", place, 1, entities.TraceState.OK, assessments=assessments)
        return entities.Trace(info, entities.TraceData(spans))

    return {"traces.jsonl": [trace(n).to_json() for n in TRACES]}


def phoenix():
    def flat(side, messages):
        for place, message in enumerate(messages):
            start = f"llm.{side}_messages.{place}.message"
            yield f"{start}.role", message["role"]
            if message["role"] == "user":
                yield f"{start}.contents.0.message_content.text", message["content"]
            else:
                yield from ((f"{start}.{key}", message[key]) for key in ("content", "tool_call_id") if message.get(key))
            for call in message.get("tool_calls", ()):
                yield f"{start}.tool_calls.0.tool_call.id", call["id"]
                yield from ((f"{start}.tool_calls.0.tool_call.function.{k}", v) for k, v in call["function"].items())

    spans = []
    for n, place, start, end, kind, name, given, returned in steps():
        own = {"input.value": json.dumps(given), "output.value": returned if kind == "tool" else json.dumps(returned)}
        if kind == "llm":
            [choice] = returned["choices"]
            own |= dict([*flat("input", given["messages"]), *flat("output", [choice["message"]])])
            own |= {"llm.finish_reason": choice["finish_reason"]}
        if kind == "tool":
            own |= {"tool.name": name, "tool.parameters": json.dumps({"type": "object"})}
        spans.append(
            {"name": name, "context": {"trace_id": f"t{n}", "span_id": f"s{n}-{place}"}, "span_kind": kind.upper()}
            | {"parent_id": f"s{n}-0" if place else None, "start_time": start.isoformat(), "end_time": end.isoformat()}
            | {"status_code": "OK", "attributes": own}
        )

    def annotation(n, kind, source, value, who=None, place=0, name="correct"):
        own = {"id": "a", "name": name, "annotator_kind": kind, "source": source, "user_id": who, "identifier": ""}
        times = dict.fromkeys(["created_at", "updated_at"], at(n, 20).isoformat())
        return own | times | {"span_id": f"s{n}-{place}", "result": {"label": ["bad", "good"][value], "score": value}}

    scores = [annotation(n, "LLM", "API", VERDICTS[n]) for n in TRACES]
    scores += [annotation(n, "HUMAN", "APP", LABELS[n], who) for n in TRACES for who in ("ana", "ben")]
    scores += [annotation(0, "HUMAN", "APP", 0, "ana", place=2), annotation(0, "HUMAN", "API", 0, name="thumbs")]
    return {"spans.json": [json.dumps(spans)], "annotations.json": [json.dumps(scores)]}


def braintrust():
    def span(n, place, kind, name, start, end, parent=0, **more):
        own = {
            "id": f"e{n}-{place}",
            "span_id": f"s{n}-{place}",
            "root_span_id": f"s{n}-0",
            "created": start.isoformat(),
        }
        own |= {"span_parents": [f"s{n}-{parent}"] if place else None, "span_attributes": {"name": name, "type": kind}}
        return own | {"metrics": {"start": start.timestamp(), "end": end.timestamp()}} | more

    rows = []
    for n, place, start, end, kind, name, given, returned in steps():
        average = {} if place else {"scores": {"correct": (2 * LABELS[n] + VERDICTS[n]) / 3, "thumbs": 0}}
        rows.append(
            span(n, place, kind.replace("chain", "task"), name, start, end, input=given, output=returned, **average)
        )
    for n in TRACES:
        rows.append(span(n, 4, "score", "correct", at(n, 10), at(n, 13), scores={"correct": VERDICTS[n]}))
        rows.append(span(n, 5, "llm", "grade", at(n, 11), at(n, 12), 4, input="Grade it.", output="A fine answer."))
        rows += [
            span(n, each, "review", "Review", at(n, each * 3), at(n, 30), scores={"correct": LABELS[n]})
            for each in (6, 7)
        ]
    return {"events.json": [json.dumps({"events": rows, "cursor": None})]}


def argilla():
    rows = [
        {"id": f"t{n}", "status": "completed", "_server_id": None, "question": f"Where is lamp {n}?"}
        | {
            "answer": f"It is in room {n}.",
            "correct.responses": [["no", "yes"][each] for each in (label, label, 1 - label, 1 - label)],
        }
        | {"correct.responses.users": ["ana", "ben", "cy", "di"]}
        | {"correct.responses.status": ["submitted", "submitted", "draft", "discarded"]}
        | {
            "correct.suggestion": ["no", "yes"][verdict],
            "correct.suggestion.score": 0.9,
            "correct.suggestion.agent": "judge",
        }
        for n, label, verdict in zip(TRACES, LABELS, VERDICTS, strict=True)
    ]
    return {"records.json": [json.dumps(rows)]}


if __name__ == "__main__":
    for platform in sys.argv[1:]:
        (folder := Path(__file__).with_name("exports") / platform).mkdir(parents=True, exist_ok=True)
        for file, lines in globals()[platform]().items():
            (folder / file).write_text("\n".join(lines) + "\n", "utf-8")
