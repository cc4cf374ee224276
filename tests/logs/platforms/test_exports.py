"""make_exports.py says what the files in exports/ hold, and how they were made."""

import json
from pathlib import Path

import pandas as pd
import pytest

import judgekit
from judgekit import InputError, Project
from judgekit.core.transcript import turns
from tests.logs.platforms.make_exports import LABELS, VERDICTS
from tests.workshop import TONE

EXPORTS = Path(__file__).with_name("exports")
TRACED = ["langfuse", "langsmith", "mlflow", "phoenix", "braintrust"]
STORY = ["Where is lamp 0?", '{"lamp": 0}', "room 0", "It is in room 0."]


def records(name):
    lines = [*map(json.loads, (EXPORTS / name).read_text("utf-8").splitlines())]
    return lines[0] if isinstance(lines[0], list) else lines


def check_grades():
    labels, verdicts = (each.sort_values("item_id") for each in (Project().labels(), Project().verdicts()))
    assert [(own["value"] == "pass").tolist() for _, own in labels.groupby("annotator")] == [LABELS] * 2
    assert ((verdicts["value"] == "pass").tolist(), set(labels["origin"])) == (VERDICTS, {"human"})


def told(item):
    return [turn.text for turn in turns(item.messages)]


@pytest.mark.parametrize("platform", [*TRACED, "argilla"])
def test_an_export_becomes_a_calibration_report(shop, stored, platform):
    assert platform in shop.ok("import", EXPORTS / platform).lower()
    check_grades()
    first = stored()[0]
    if platform in TRACED:
        assert told(first) == STORY
    assert (len(stored()), first.asked, first.answer) == (6, STORY[0], STORY[-1])
    [judge] = shop.json("calibrate")["judges"].values()
    assert (judge["correct"]["n"], round(judge["correct"]["kappa"]["value"], 2)) == (6, 0.67)
    again = shop.json("import", EXPORTS / platform)
    assert [again[each]["unchanged"] for each in ("items", "labels", "verdicts")] == [6, 12, 6]


def frames(platform):
    """As each SDK returns them, or as pandas makes them of its lists."""
    if platform == "mlflow":
        return [
            pd.DataFrame(
                {"trace_id": "-", "trace": map(json.dumps, records("mlflow/traces.jsonl")), "assessments": None}
            )
        ]
    if platform == "phoenix":
        spans = pd.json_normalize(records("phoenix/spans.json")).set_index("context.span_id", drop=False)
        spans[["start_time", "end_time"]] = spans[["start_time", "end_time"]].apply(pd.to_datetime)
        scores = pd.json_normalize(records("phoenix/annotations.json")).rename(columns={"name": "annotation_name"})
        return [scores.set_index("span_id"), spans]
    pages = [records(path) for path in (EXPORTS / platform).iterdir()]
    return [
        pd.DataFrame([row for page in file for row in page.get("data", page.get("events") or [page])]) for file in pages
    ]


@pytest.mark.parametrize("as_csv", [False, True])
@pytest.mark.parametrize("platform", [*TRACED, "argilla"])
def test_a_dataframe_gives_what_the_files_do(shop, stored, platform, as_csv):
    given = frames(platform)
    if as_csv:
        given = [
            shop.write(f"{n}.csv", each.to_csv(index=each.index.name == "span_id")) for n, each in enumerate(given)
        ]
    Project().import_files(given)
    check_grades()
    assert stored()[0].answer == STORY[-1]


def test_phoenixs_dataframe_has_a_list_of_messages_in_one_column(shop, stored):
    asked = [{"message.role": "system", "message.content": "Be brief."}, {"message": {"role": "user", "content": "Hi"}}]
    span = {
        "context.trace_id": "t",
        "context.span_id": "s",
        "span_kind": "LLM",
        "name": "chat",
        "start_time": pd.Timestamp(2027, 1, 4),
    }
    reply = [{"message.role": "assistant", "message.content": "Hello."}]
    Project().import_files(
        pd.DataFrame([span | {"attributes.llm.input_messages": asked, "attributes.llm.output_messages": reply}])
    )
    assert told(stored()[0]) == ["Be brief.", "Hi", "Hello."]
    assert stored()[0].metadata["timestamp"] == "2027-01-04T00:00:00+00:00"


@pytest.mark.parametrize("platform", ["langfuse", "langsmith", "phoenix", "braintrust"])
def test_a_score_that_may_be_a_persons_or_a_scripts_is_asked_about(shop, platform):
    done = shop("import", EXPORTS / platform, "--map", "thumbs=correct")
    assert (done.code, "--human thumbs if they are people's, or --judge thumbs" in done.err) == (2, True)
    assert Project().items().empty
    assert shop.json("import", EXPORTS / platform, "--judge", "thumbs")["labels"]["added"] == 12
    assert shop.json("import", EXPORTS / platform, "--human", "thumbs")["labels"]["added"] > 0
    assert 'nothing is named "thumb"' in shop("import", EXPORTS / platform, "--human", "thumb").err


def test_a_score_of_one_step_is_no_score_of_the_trace_in_a_csv_file(shop):
    span = {"traceId": "t", "projectId": "p", "type": "SPAN", "startTime": "2027-01-04T09:00:00Z", "output": "Hello."}
    spans = [span | {"id": "r", "isRootObservation": True}]
    spans += [span | {"id": "s", "parentObservationId": "r", "isRootObservation": False}]
    score = {"dataType": "BOOLEAN", "source": "EVAL", "name": "correct"}
    scores = [score | {"value": id_ == "r", "subject": {"kind": "observation", "id": id_}} for id_ in "rs"]
    shop.ok("import", shop.write("spans.csv", pd.DataFrame(spans).to_csv(index=False)), shop.jsonl(scores))
    assert Project().verdicts()["value"].tolist() == ["pass"]


def test_a_verdict_that_was_overridden_under_mlflows_default_source_is_still_the_judges(shop):
    trace, said = records("mlflow/traces.jsonl")[0], {"assessment_name": "correct"}
    judge, unset = {"source_type": "LLM_JUDGE", "source_id": "gpt"}, {"source_type": "CODE", "source_id": "default"}
    trace["info"]["assessments"] = [
        said | {"assessment_id": "a", "source": judge, "feedback": {"value": True}, "valid": False},
        said | {"assessment_id": "b", "source": unset, "feedback": {"value": False}, "overrides": "a"},
    ]
    shop.ok("import", shop.jsonl([trace]))
    assert dict(Project().verdicts()[["judge", "value"]].to_numpy()) == {"gpt": "pass", "mlflow": "fail"}


@pytest.mark.parametrize("platform", ["langfuse", "langsmith", "phoenix"])
@pytest.mark.parametrize("given_as", [("labels", "verdicts"), ("labels", "verdicts", "items")], ids=len)
def test_a_folder_of_traces_and_scores_needs_no_project(shop, platform, given_as):
    [judge] = judgekit.calibrate(rubric="rubric.yaml", **dict.fromkeys(given_as, EXPORTS / platform)).judges.values()
    assert (judge["correct"].n, round(judge["correct"].kappa.value, 2)) == (6, 0.67)


def test_files_need_no_project(shop):
    scores, spans = EXPORTS / "phoenix/annotations.json", EXPORTS / "phoenix/spans.json"
    report = judgekit.calibrate(rubric="rubric.yaml", labels=scores, verdicts=scores, items=spans)
    assert report.judges["phoenix"]["correct"].n == 6
    with pytest.raises(InputError, match="there are no traces yet"):
        Project().import_files(scores)


def test_argillas_nested_export_cannot_tell_a_draft(shop):
    responses = {"correct": [{"value": "yes", "user_id": "ana"}]}
    record = {
        "id": "r",
        "fields": {"answer": "Here."},
        "responses": responses,
        "suggestions": {},
        "status": "completed",
    }
    shop.write("r.json", json.dumps([record]))
    assert "to_list(flatten=True)" in shop("import", "r.json").err
    assert shop.json("import", "r.json", "--human", "correct")["labels"]["added"] == 1


def test_braintrusts_share_of_one_is_no_level(shop):
    shop.rubric(TONE)
    with pytest.raises(InputError, match="does not say which level"):
        Project().import_files(EXPORTS / "braintrust", rename={"correct": "tone"})


def test_an_agent_that_returns_the_whole_conversation_says_it_once(shop, stored):
    asked, answer = {"type": "human", "content": "Hi"}, {"type": "ai", "content": [{"type": "text", "text": "Hello."}]}
    run = {"id": "r", "trace_id": "r", "run_type": "CHAIN", "parent_run_ids": [], "inputs": {"messages": [asked]}}
    shop.ok("import", shop.jsonl([run | {"outputs": {"messages": [asked, answer]}}]))
    assert told(stored()[0]) == ["Hi", "Hello."]


def test_openinference_spans_in_otlp_give_a_transcript_and_a_stop_reason(shop, stored):
    def otlp(span):
        times = {f"{end}TimeUnixNano": pd.Timestamp(span[f"{end}_time"]).value for end in ("start", "end")}
        ids = {"traceId": "t0", "spanId": span["context"]["span_id"], "parentSpanId": span["parent_id"]}
        own = span["attributes"] | {"openinference.span.kind": span["span_kind"]}
        return (
            ids
            | times
            | {"name": span["name"], "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in own.items()]}
        )

    shop.ok("import", shop.jsonl(map(otlp, records("phoenix/spans.json")[:4])))
    assert (told(stored()[0]), stored()[0].metadata["stop_reason"]) == (STORY, "stop")


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ({"gen_ai.response.finish_reasons": ["length"]}, "length"),
        ({"gen_ai.response.finish_reasons": '["content_filter"]'}, "content_filter"),
        ({"gen_ai.output.messages": '[{"role": "assistant", "content": "Hi", "finish_reason": "stop"}]'}, "stop"),
        ({"gen_ai.response.finish_reasons": ["tool_calls"]}, None),
    ],
)
def test_the_last_model_calls_finish_reason_is_the_stop_reason(shop, stored, attributes, reason):
    span = {
        "traceId": "t",
        "spanId": "s",
        "startTimeUnixNano": 1,
        "attributes": {"gen_ai.completion": "Hi"} | attributes,
    }
    shop.ok("import", shop.jsonl([span]))
    assert stored()[0].metadata.get("stop_reason") == reason
