import json

FOUND = """
averages = report.averages()
found = {
    "assertions": averages.assertions,
    "labels": averages.labels,
    "cases": [[list(c.assertions), [each.error_message for each in c.evaluator_failures]] for c in report.cases],
}
"""

AGENT = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_evals import Case, Dataset
from judgekit.integrations.pydantic_evals import Certified

def model(messages, info):
    return ModelResponse([ToolCallPart("add", {"a": 3})] if len(messages) == 1 else [TextPart("It is 10.")])

def add(a: int) -> str:
    return f"sum={a + 7}"

agent = Agent(FunctionModel(model), tools=[add], instructions="Add well.")
dataset = Dataset(name="d", cases=[Case(inputs="3 + 7?")], evaluators=[Certified("certificates/luna.json")])

async def whole(question):
    return await agent.run(question)

async def text(question):
    return (await agent.run(question)).output

def outcome(task):
    [case] = dataset.evaluate_sync(task, progress=False).cases
    results = case.assertions | case.scores
    return {name: each.value for name, each in results.items()} or case.evaluator_failures[0].error_message

found = {"whole": outcome(whole), "blind": outcome(text)}
provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=open("spans.json", "w"))))
trace.set_tracer_provider(provider)
Agent.instrument_all()
found["traced"] = outcome(text)
"""


def cases(bench, questions):
    bench.shop.write("cases.yaml", json.dumps({"name": "sums", "cases": [{"inputs": each} for each in questions]}))


def test_unknown_is_a_label_an_error_is_a_failure_and_an_uncertified_judge_costs_nothing(bench):
    bench.certify()
    [example] = bench.examples("pydantic-evals")
    cases(bench, [*bench.passes, bench.unknown, bench.error])
    found, shown = bench.then_revoked(example, FOUND, ())
    assert found["assertions"] == 1.0
    assert found["labels"] == {"correct_verdict": {"pass": 0.75, "unknown": 0.25}}
    assert found["cases"][3] == [[], []]
    assert found["cases"][4][0] == [] and "not one whole JSON object" in found["cases"][4][1][0]
    assert "unknown" in shown


def test_tool_calls_come_from_the_result_or_the_spans_and_are_never_left_out(bench):
    bench.certify(tone=True, tools=True)
    found, _ = bench.python(AGENT)
    assert found["whole"] == found["traced"] == {"correct": True, "tone": 0.75, "tone_passed": True}
    assert "measured on transcripts with tool calls" in found["blind"]
    assert len(bench.judged) == 2
    for call in bench.judged:
        assert json.loads(call.section("Tool call add")) == {"a": 3} and call.section("Tool result add") == "sum=10"
        assert call.text.count("Tool call") == call.text.count("It is 10.") == call.text.count("3 + 7?") == 1

    assert bench.shop.json("import", "spans.json")["added"] == 1
    roles = [message["role"] for message in json.loads(bench.shop.exported("items")[-1]["messages"])]
    assert roles == ["system", "user", "assistant", "tool", "assistant"]
