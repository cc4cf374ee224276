"""A judge that was measured with `context` and `state` gets them from each harness, and grades no case without."""

from tests.workshop import sums, truth

GIVEN = """
CERTIFICATE, ASKED, ANSWER = "certificates/luna.json", "3 + 7?", "It is 10."
EXTRAS = [{"context": "Sums.", "state": {"rows": 1}}, {"context": "Sums."}]
"""

# Each leaves in `found`, for the two cases, whether it passed and the reason.
HARNESSES = {
    "inspect": """
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from judgekit.integrations.inspect_ai import certified

replies = [ModelOutput.from_content("m", ANSWER).model_copy(update={"usage": ModelUsage()}) for _ in EXTRAS]
task = Task([Sample(ASKED, metadata=each) for each in EXTRAS], scorer=certified(CERTIFICATE))
[log] = eval(task, get_model("mockllm/model", custom_outputs=replies), display="none", log_dir="logs")
found = [(each.scores["certified"].value["correct"] == 1, each.scores["certified"].explanation) for each in log.samples]
""",
    "pydantic-evals": """
from pydantic_evals import Case, Dataset
from judgekit.integrations.pydantic_evals import Certified

cases = [Case(inputs=ASKED, metadata=each) for each in EXTRAS]
report = Dataset(name="d", cases=cases, evaluators=[Certified(CERTIFICATE)]).evaluate_sync(lambda _: ANSWER)
found = [(bool(c.assertions), "".join(each.error_message for each in c.evaluator_failures)) for c in report.cases]
""",
    "deepeval": """
from deepeval.test_case import LLMTestCase
from judgekit.integrations.deepeval import certified

found, [metric] = [], certified(CERTIFICATE)
for each in EXTRAS:
    metric.measure(LLMTestCase(input=ASKED, actual_output=ANSWER, metadata=each))
    found.append((metric.is_successful(), metric.reason))
""",
    "promptfoo": """
from judgekit.integrations.promptfoo import certified

results = [certified(CERTIFICATE)[0](ANSWER, {"prompt": ASKED, "vars": each}) for each in EXTRAS]
found = [(each["pass"], each["reason"]) for each in results]
""",
    "pytest": """
from judgekit.integrations.pytest import certified

found = []
for each in EXTRAS:
    try:
        found.append((certified(CERTIFICATE)({"input": ASKED, "output": ANSWER} | each)["correct"].passed, ""))
    except AssertionError as error:
        found.append((False, str(error)))
""",
}


def test_a_case_that_lacks_a_needed_field_is_not_graded_and_says_how_to_give_it(bench):
    shop = bench.shop
    shop.add("items", [item | {"context": "Sums.", "state": {"rows": 0}} for item in sums(80)])
    shop.add("labels", [{"id": each["id"], "correct": truth(each["input"], each["output"])} for each in sums(80)])
    shop.judges(luna=bench.server.judge())
    shop.ok("calibrate")
    bench.server.calls.clear()
    steps = (f"{code}\nevery[{harness!r}] = found" for harness, code in HARNESSES.items())
    found, _ = bench.python("\n".join([GIVEN, "every = {}", *steps, "found = every"]))
    for harness in HARNESSES:
        whole, lacking = found[harness]
        assert (whole[0], lacking[0]) == (True, False), harness
        assert "not graded" in lacking[1] and "state" in lacking[1], harness
        assert ("fields=" in lacking[1]) == (harness != "pytest")
    assert ["Sums." in call.text and '{"rows": 1}' in call.text for call in bench.server.calls] == [True] * len(found)
