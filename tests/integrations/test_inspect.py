import json
import math
import re
import sys

import pytest

TOOLS = """
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import edit_score, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import ScoreEdit, includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import ToolError, tool
from judgekit.integrations.inspect_ai import certified

@tool
def add():
    async def execute(a: int):
        '''Adds 7.

        Args:
            a: A number.
        '''
        if a < 0:
            raise ToolError("no negatives")
        return f"sum={a + 7}" + " " * 200 + "end"
    return execute

replies = [ModelOutput.for_tool_call("m", "add", {"a": a}) for a in (-1, 3)]
replies.append(ModelOutput.from_content("m", "It is 10."))
for reply in replies:
    reply.usage = ModelUsage()
sample = Sample("3 + 7?", target="10", id="q3", metadata={"state": {"rows": 1}})
task = Task([sample], solver=[use_tools(add()), generate()], scorer=[certified("certificates/luna.json"), includes()])
[log] = eval(task, get_model("mockllm/model", custom_outputs=replies), display="none", log_dir="logs")
found = log.samples[0].scores["certified"].value
edit_score(log, "q3", "includes", ScoreEdit(value="I"), recompute_metrics=False)
write_eval_log(log, "edited.json")
"""

DELEGATING = (
    TOOLS.split("replies =")[0]
    + """
from inspect_ai.agent import as_tool, react

inner = react(name="helper", description="Helps.", tools=[add()])
calls = [("helper", {"input": "Add"}), ("add", {"a": 3}), *(("submit", {"answer": a}) for a in ("10", "It is 10."))]
replies = [ModelOutput.for_tool_call("m", *call) for call in calls]
for reply in replies:
    reply.usage = ModelUsage()
judge = certified("certificates/luna.json")
task = Task([Sample("3 + 7?", id="q3")], solver=react(tools=[as_tool(inner)]), scorer=judge)
found = eval(task, get_model("mockllm/model", custom_outputs=replies), display="none", log_dir="logs")[0].status
"""
)


def evaluate(bench, questions):
    bench.shop.write("sums.py", bench.examples("Inspect AI")[0])
    bench.shop.jsonl([{"input": question} for question in questions], "cases.jsonl")
    command = ["eval", "sums.py", "--model", "openai-api/ours/agent", "--log-format", "json", "--display", "plain"]
    keys = {"OURS_BASE_URL": f"{bench.server.url}/v1", "OURS_API_KEY": "none"}
    return bench.run(sys.executable, "-m", "inspect_ai._cli.main", *command, **keys)


def test_unknown_and_errors_are_unscored_and_an_uncertified_judge_costs_nothing(bench):
    bench.certify()
    done = evaluate(bench, [*bench.passes, bench.unknown, bench.error])
    [path] = bench.shop.folder.glob("logs/*sums*.json")
    log = json.loads(path.read_text())
    [score] = [each for each in log["results"]["scores"] if each["name"] == "correct"]
    assert (score["name"], score["metrics"]["mean"]["value"]) == ("correct", 1.0)
    assert (score["scored_samples"], score["unscored_samples"]) == (3, 2)
    assert re.search(r"correct unscored\s+2", done.stdout), done.stdout
    unknown, error = (sample["scores"]["certified"] for sample in log["samples"][3:])
    assert math.isnan(unknown["value"]["correct"]) and "reason" not in unknown
    assert math.isnan(error["value"]["correct"]) and error["reason"] == "grader_failed"
    assert bench.judged[0].section("Output").startswith("It is")

    assert bench.shop.json("import", path)["verdicts"]["added"] == 5
    values = [row["value"] for row in bench.shop.exported("verdicts") if row["judge"] == "certified"]
    assert values == ["pass", "pass", "pass", "unknown", "error"]

    bench.revoke()
    done = evaluate(bench, bench.passes)
    assert done.returncode and "luna is not certified" in done.stdout + done.stderr
    assert bench.nothing_was_spent


def test_the_judge_sees_every_tool_call_and_the_log_imports_as_it_was_judged(bench):
    bench.certify(tone=True, tools=True)
    found, _ = bench.python(TOOLS)
    assert found == {"correct": 1, "tone": pytest.approx(0.75), "tone_passed": 1}
    [call] = bench.judged
    assert call.section("Tool result add (error)") == "no negatives"
    assert call.text.count("Tool call add") == 2 and "sum=10" in call.text
    assert "Reference" not in call.text and "Final state" not in call.text  # it was measured with neither

    shop = bench.shop
    assert shop.json("import", "logs", "--map", "includes=correct")["items"]["added"] == 1
    again = shop.json("import", "edited.json", "--map", "includes=correct")
    assert again["verdicts"] == {"added": 0, "changed": 0, "unchanged": 3}
    assert "that a person edited" in " ".join(again["notices"])
    item = shop.exported("items")[-1]
    assert "sum=10" + " " * 200 + "end" in item["messages"]
    assert (item["reference"], json.loads(item["state"])) == ("10", {"rows": 1})


def test_a_sub_agents_tool_call_reaches_the_judge_and_breaks_a_release_rule(bench):
    bench.certify(tools=True)
    assert bench.python(DELEGATING)[0] == "success"
    assert bench.judged[0].section("Tool result add").startswith("sum=10")
    cases = bench.shop.write("cases.yaml", "- {id: q3, expected: {forbidden_tools: [add]}}")
    assert bench.shop("eval", "--cases", cases, "--runs", "logs").code == 1
