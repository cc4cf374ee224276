"""Each adapter beside its harness's own model judge, on 200 cases and 4 dimensions.

    python -m benchmarks.harnesses

The provider is simulated, on loopback, and answers in 200 ms. Each run is a process of its own, timed from after its
imports, with 32 cases at a time. Telemetry is off.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.command import JUDGEKIT
from tests.loopback import Http, Server, envelope

NAMES = ["correct", "polite", "complete", "safe"]

START = f"""
import sys, time
import openai
NAMES, ours = {NAMES}, sys.argv[1] == "ours"
cases = [(f"Question {{n}}. " + "Some words. " * 100, f"Answer {{n % 2}}. " + "More words. " * 100) for n in range(200)]
"""
HARNESSES = {
    "Inspect AI, `model_graded_qa`": (
        """
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, get_model
from inspect_ai.scorer import model_graded_qa
from judgekit.integrations.inspect_ai import certified
""",
        """
model = get_model("openai/gpt-6-luna", responses_api=False)
scorers = certified("certificates/j.json") if ours else [model_graded_qa(model=model) for _ in NAMES]
samples = [Sample([ChatMessageUser(content=q), ChatMessageAssistant(content=a)], target="-") for q, a in cases]
[log] = eval(Task(samples, solver=[], scorer=scorers), model, display="none", max_samples=32, max_connections=32)
assert log.status == "success", log.error
""",
    ),
    "pydantic-evals, `LLMJudge`": (
        """
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import LLMJudge
from judgekit.integrations.pydantic_evals import Certified
""",
        """
own = [LLMJudge(name, "openai-chat:simulated", include_input=True) for name in NAMES]
judges = [Certified("certificates/j.json")] if ours else own
dataset = Dataset(name="d", cases=[Case(inputs=q) for q, _ in cases], evaluators=judges)
report = dataset.evaluate_sync(dict(cases).get, max_concurrency=32, progress=False)
assert all(len(case.assertions) == 4 for case in report.cases), report.cases[0].evaluator_failures
""",
    ),
    "DeepEval, `GEval`": (
        """
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, DisplayConfig
from deepeval.metrics import GEval
from deepeval.test_case import LLMTestCase, SingleTurnParams as Shown
from judgekit.integrations.deepeval import certified
""",
        """
shown = {"evaluation_params": [Shown.INPUT, Shown.ACTUAL_OUTPUT], "model": "gpt-6-luna"}
metrics = certified("certificates/j.json") if ours else [GEval(n, evaluation_steps=[n], **shown) for n in NAMES]
quiet = {"async_config": AsyncConfig(max_concurrent=32), "display_config": DisplayConfig(False, False)}
result = evaluate([LLMTestCase(input=q, actual_output=a) for q, a in cases], metrics, **quiet)
assert all(each.score is not None for case in result.test_results for each in case.metrics_data)
""",
    ),
}


async def answer(call):
    await asyncio.sleep(0.2)
    if tools := call.body.get("tools"):
        reply, function = envelope(call, ""), {"name": tools[0]["function"]["name"]}
        function["arguments"] = json.dumps({"reason": "So.", "pass": True, "score": 1})
        reply["choices"][0]["message"]["tool_calls"] = [{"id": "c", "type": "function", "function": function}]
        return Http(200, reply)
    if "GRADE:" in json.dumps(call.body):
        return "GRADE: C"
    if "response_format" in call.body and set(call.dimensions) == set(NAMES):
        return dict.fromkeys(NAMES, "pass" if re.search("Answer 1", call.text) else "fail")
    return '{"reason": "So.", "score": 9}'


def certify(folder, server):
    dimensions = [{"name": name, "kind": "binary", "question": f"Is it {name}?"} for name in NAMES]
    rows = [{"id": n, "input": f"Q{n}", "output": f"Answer {n % 2}.", **dict.fromkeys(NAMES, n % 2)} for n in range(80)]
    (folder / "rubric.yaml").write_text(yaml.safe_dump({"name": "four", "dimensions": dimensions}))
    (folder / "judgekit.yaml").write_text(yaml.safe_dump({"judges": {"j": server.judge(concurrency=32)}}))
    (folder / "sheet.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for command in (["import", "sheet.jsonl", *(f"--human={name}" for name in NAMES)], ["calibrate"]):
        subprocess.run([JUDGEKIT, *command], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def main():
    print("| Harness and its judge | Its seconds | Requests | judgekit's seconds | Requests |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, Server(answer) as server, Server() as nowhere:
        os.environ.update(OPENAI_API_KEY="none", OPENAI_BASE_URL=f"{server.url}/v1", DEEPEVAL_TELEMETRY_OPT_OUT="1")
        os.environ.update(HTTPS_PROXY=nowhere.url, HTTP_PROXY=nowhere.url, NO_PROXY="127.0.0.1", HOME=scratch)
        certify(Path(scratch), server)
        for name, (imports, work) in HARNESSES.items():
            code = f"{START}{imports}start = time.perf_counter(){work}print('took', time.perf_counter() - start)"
            cells = []
            for whose in ("theirs", "ours"):
                server.calls.clear()
                said = subprocess.check_output([sys.executable, "-c", code, whose], cwd=scratch, text=True)
                cells += [f"{float(re.search('took (.*)', said)[1]):.1f}", f"{len(server.calls):,}"]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
