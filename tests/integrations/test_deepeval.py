FOUND = """
from deepeval.test_run import global_test_run_manager
run = global_test_run_manager.get_test_run()
run.construct_metrics_scores()
found = {
    "cases": {c.input: [c.success, *((m.score, m.error) for m in c.metrics_data)] for c in result.test_results},
    "totals": [[each.metric, each.scores, each.passes, each.fails, each.errors] for each in run.metrics_scores],
}
"""

TOOLS = """
from deepeval import assert_test, evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig
from deepeval.test_case import ConversationalTestCase, LLMTestCase, ToolCall, Turn
from judgekit.integrations.deepeval import certified

calls = [ToolCall(name="add", input_parameters={"a": 3}, output="sum=10")]
single = LLMTestCase(input="3 + 7?", actual_output="It is 10.", tools_called=calls)
turns = [Turn(role="user", content="3 + 7?"), Turn(role="assistant", content="It is 11.", tools_called=calls)]
results = [
    evaluate([single], certified("certificates/luna.json"), async_config=AsyncConfig(run_async=False)),
    evaluate([ConversationalTestCase(turns=turns)], certified("certificates/luna.json", conversational=True)),
]
found = [{m.name: [m.score, m.success] for m in each.test_results[0].metrics_data} for each in results]
for result in ("sum=10", "declined"):
    case = LLMTestCase(input="3 + 7?", actual_output="It is 10.", tools_called=[ToolCall(name="add", output=result)])
    evaluate([case], certified("certificates/luna.json"), cache_config=CacheConfig(use_cache=True))
try:
    assert_test(LLMTestCase(input="900 + 7?", actual_output="It is 907."), certified("certificates/luna.json"))
except AssertionError as error:
    found.append(str(error))
"""


def test_unknown_and_errors_neither_score_nor_succeed_and_an_uncertified_judge_costs_nothing(bench):
    bench.certify()
    questions = [*bench.passes, bench.unknown, bench.error]
    found, shown = bench.then_revoked(bench.examples("DeepEval")[0], FOUND, questions)
    assert found["totals"] == [["correct", [1, 1, 1], 3, 0, 2]]
    assert found["cases"][bench.unknown] == [False, [None, None]]
    assert found["cases"][bench.error] == [False, [None, "the reply is not one whole JSON object"]]
    assert "unknown" in shown


def test_dimensions_share_one_request_that_has_the_tool_calls(bench):
    bench.certify(tone=True, tools=True)
    (single, conversation, refusal), _ = bench.python(TOOLS)
    assert single == {"correct": [1, True], "tone": [0.75, True]}
    assert conversation == {"correct": [0, False], "tone": [0.75, True]}
    assert "reason: unknown" in refusal
    assert len(bench.judged) == 5
    assert [call.section("Tool result add") for call in bench.judged[:4]] == [*["sum=10"] * 3, "declined"]
