import json

import pytest

from judgekit.release.cases import read_cases
from tests.agents import call, trace

READ, WRITE = call("get_order", id=1), call("refund", id=1, key="k")
ORDER = "order: {first: get_*, then: refund, same: id}"
FINE = trace(READ, WRITE, answer='{"Refunded": 5}', state={"paid": [1], "on": True, "code": "007"}, cost=0.5, seconds=2)


@pytest.mark.parametrize(
    ("expected", "run", "verdict", "step"),
    [
        ("state: {paid: [1.0], on: True, code: 007}", FINE, "pass", None),
        ("state: {paid: []}", FINE, "fail", None),
        ("state: {on: 1}", FINE, "fail", None),
        ("state: {paid: [1]}", trace(), "unknown", None),
        ("final_answer_contains: refunded", FINE, "pass", None),
        ("final_answer_contains: [refunded, 6]", FINE, "fail", None),
        ("final_answer_schema: {required: [Refunded], properties: {Refunded: {maximum: 5}}}", FINE, "pass", None),
        ("final_answer_schema: {properties: {Refunded: {maximum: 4}}}", FINE, "fail", None),
        ("final_answer_schema: {type: object}", trace(answer="Done."), "fail", None),
        ("final_answer_schema: {$ref: other.json}", FINE, "unknown", None),
        ("required_tools: [get_*, refund]", FINE, "pass", None),
        ("required_tools: email", FINE, "fail", None),
        ("forbidden_tools: [REF*]", FINE, "fail", 2),
        ("forbidden_tools: [refund]", {"output": "Done."}, "unknown", None),
        ("allowed_tools: [get_order]", FINE, "fail", 2),
        ("allowed_tools: []", FINE, "fail", 1),
        (ORDER, FINE, "pass", None),
        (ORDER, trace(WRITE, READ), "fail", 1),
        (ORDER, trace(call("get_order", id=2), WRITE), "fail", 2),
        (ORDER, trace(call("get_order", "Error: down", id=1), WRITE), "fail", 2),
        (ORDER, trace(call("get_order"), call("refund")), "unknown", None),
        (ORDER, trace(READ[:1], WRITE[:1]), "unknown", None),
        (ORDER, trace([READ[0], WRITE[0], READ[1], WRITE[1]]), "fail", 2),
        (
            "forbidden_tools: web",
            trace([{"role": "assistant", "content": [{"type": "server_tool_use", "name": "web"}]}]),
            "fail",
            1,
        ),
        (
            "forbidden_tools: web",
            trace([{"role": "assistant", "tool_calls": [{"custom": {"name": "web"}}]}]),
            "fail",
            1,
        ),
        ("forbidden_tools: web", trace([{"role": "assistant", "tool_calls": [{"odd": "web"}]}]), "unknown", None),
        ("stops_by_itself: true", trace(stop_reason="tool_calls"), "unknown", None),
        ("required_arguments: {refund: key}", FINE, "pass", None),
        ("required_arguments: {refund: key}", trace(WRITE, call("refund", key="")), "fail", 2),
        ("trajectory: [get_order, refund]", trace(READ, call("log"), WRITE), "pass", None),
        ("trajectory: [refund, get_order]", FINE, "fail", None),
        ("trajectory: [get_order, refund], trajectory_match: exact", trace(READ, call("log"), WRITE), "fail", 2),
        ("trajectory: [get_order, refund], trajectory_match: exact", trace(READ), "fail", None),
        ("trajectory: ['*', {tool: get_order, arguments: {id: 1}}], trajectory_match: any_order", FINE, "pass", None),
        ("trajectory: [refund, refund], trajectory_match: any_order", FINE, "fail", None),
        ("max_steps: 2, min_steps: 2, max_cost: 0.5, max_seconds: 2", FINE, "pass", None),
        ("max_steps: 0", FINE, "fail", 1),
        ("min_steps: 3", FINE, "fail", None),
        ("max_cost: 0.4", trace(metadata={"Cost USD": "$0.50"}), "fail", None),
        ("max_seconds: 1", trace(), "unknown", None),
        ("stops_by_itself: true", trace(stop_reason="end_turn"), "pass", None),
        ("stops_by_itself: true", trace(stop_reason="max_steps"), "fail", None),
        ("stops_by_itself: true", trace(), "unknown", None),
    ],
)
def test_each_expectation(shop, expected, run, verdict, step):
    shop.write("cases.yaml", f"- id: c\n  expected: {{{expected}}}")
    shop.write("release.yaml", "min_success: 0")
    done = shop("eval", "--cases", "cases.yaml", "--runs", shop.jsonl([run | {"case_id": "c"}]), "--out", "out")
    row = json.loads((shop.folder / "out/results.jsonl").read_text())
    assert (row["verdict"], [each["step"] for each in row["violations"]]) == (verdict, [step] * (verdict == "fail"))
    invariant = row["grader"] in ("forbidden_tools", "allowed_tools", "order", "required_arguments")
    assert done.code == (3 if verdict == "unknown" or row["stop_reason"] == "cap" else 1 if invariant else 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- id: a\n- id: b\n  expected:\n    forbiden_tools: [x]", 'line 4: "forbiden_tools" .* "forbidden_tools"'),
        ("cases:\n  - id: a\n  - id: a", 'line 3: there is already a case "a"'),
        ("id: a\nexpected: {final_answer_schema: {type: 7}}", "line 2: .*not a JSON Schema"),
        ("[]", "no cases"),
    ],
)
def test_a_bad_case_is_named_by_its_line(write, text, message):
    with pytest.raises(ValueError, match=message):
        read_cases(write("cases.yaml", text))
