import json
import os
import sys
from pathlib import Path

import pytest
import yaml

PROMPTFOO = Path(os.environ.get("PROMPTFOO") or Path(sys.prefix, "node/promptfoo/node_modules/.bin/promptfoo"))

AGENT = """
def call_api(prompt, options, context):
    if prompt.startswith("0"):
        return {"error": "the agent is down"}
    calls = [{"id": "c1", "name": "add", "input": {"a": 3}, "output": "sum=10"}]
    return {"output": "It is 10.", "metadata": {"toolCalls": calls}}

def grader(prompt, options, context):
    return {"output": "garbled" if "is 4 +" in prompt else '{"pass": true, "score": 0.9, "reason": "Fine."}'}
"""


@pytest.fixture
def evaluate(bench):
    if not PROMPTFOO.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("promptfoo is not installed: make test needs npm for it")
    shim, settings = bench.examples("promptfoo")
    bench.shop.write("judge.py", shim)

    def run(questions, provider=None, *more):
        provider = provider or {"id": "openai:chat:agent", "config": {"apiBaseUrl": f"{bench.server.url}/v1"}}
        tests = [{"vars": {"q": each}, "assert": list(more)} for each in questions]
        config = yaml.safe_load(settings) | {"prompts": ["{{q}}"], "providers": [provider], "tests": tests}
        bench.shop.write("promptfooconfig.yaml", yaml.safe_dump(config))
        options = ["--no-cache", "-o", "results.json", "-o", "results.jsonl"]
        return bench.run(PROMPTFOO, "eval", *options, PROMPTFOO_PYTHON=sys.executable)

    return run


def test_unknown_and_errors_fail_with_no_named_score_and_an_uncertified_judge_costs_nothing(bench, evaluate):
    bench.certify()
    evaluate([*bench.passes, bench.unknown, bench.error])
    results = json.loads((bench.shop.folder / "results.json").read_text())["results"]
    metrics = results["prompts"][0]["metrics"]
    assert metrics["namedScores"] == {"correct": 3, "correct_undecided": 2}
    assert metrics["namedScoresCount"]["correct"] == 3
    rows = sorted(results["results"], key=lambda row: row["testIdx"])
    assert [row["success"] for row in rows] == [True, True, True, False, False]
    assert [row["error"].split(".")[0] for row in rows[3:]] == ["correct: unknown", "correct: error"]

    bench.revoke()
    done = evaluate(bench.passes)
    assert done.returncode and "luna is not certified" in done.stdout + done.stderr
    assert bench.nothing_was_spent


def test_the_judge_sees_the_tool_calls_and_the_results_import_with_their_graders(bench, evaluate):
    bench.certify(tone=True, tools=True)
    shop = bench.shop
    shop.write("agent.py", AGENT)
    rubric = {"type": "llm-rubric", "value": "is {{q}}", "metric": "Correct", "provider": "file://agent.py:grader"}
    evaluate(["3 + 7?", "4 + 7?", "0 + 7?"], "file://agent.py", rubric)
    assert [call.section("Tool result add") for call in bench.judged] == ["sum=10", "sum=10"]

    assert shop.json("import", "results.json")["items"]["added"] == 3
    assert shop.json("import", "results.jsonl")["items"] == {"added": 0, "changed": 0, "unchanged": 3}
    said = sorted(
        (row["judge"], row["dimension"], row["value"]) for row in shop.exported("verdicts") if row["judge"] != "luna"
    )
    assert [each[1:] for each in said if each[0].startswith("llm-rubric")] == [
        ("correct", "error"),
        ("correct", "pass"),
    ]
    assert [each[1:] for each in said if each[0].startswith("judgekit")] == [
        ("correct", "fail"),
        ("correct", "pass"),
        ("tone", "4"),
        ("tone", "5"),
    ]
    assert sum("sum=10" in row["messages"] for row in shop.exported("items")) == 2
