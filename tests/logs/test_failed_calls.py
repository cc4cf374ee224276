"""Each way in which a log says that a tool call failed."""

import json
from pathlib import Path

import pytest

from judgekit.core.item import Item
from judgekit.core.rendering import sections, version
from judgekit.core.transcript import calls_among, turns
from judgekit.formats.logs import promptfoo
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.messages import as_messages
from judgekit.formats.logs.trace_builder import transcript

CALL = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "get", "arguments": "{}"}}]}
TEXT = [{"type": "text", "text": "No luck."}]


def tool(content="No luck.", **more):
    return {"role": "tool", "tool_call_id": "c", "content": content, **more}


def block(content=TEXT, kind="tool_result", **more):
    return {"role": "user", "content": [{"type": kind, "tool_use_id": "c", "content": content, **more}]}


def shell(**outcome):
    return {"type": "shell_call_output", "call_id": "c", "output": [{"stdout": "", "stderr": "", "outcome": outcome}]}


def bedrock(status):
    return {"role": "user", "content": [{"toolResult": {"toolUseId": "c", "content": TEXT, "status": status}}]}


def ai_sdk(kind="tool-result", **more):
    return {"role": "tool", "content": [{"type": kind, "toolCallId": "c", **more}]}


def pydantic_ai(outcome):
    return {"parts": [{"part_kind": "tool-return", "tool_call_id": "c", "content": "No luck.", "outcome": outcome}]}


def failed(messages):
    [call] = calls_among(turns(messages)).values()
    return call.failed


MARKED = {
    "MCP on the message": tool(isError=True),
    "MCP on a block": block(isError=True),
    "LangChain": {"type": "tool", "data": {"tool_call_id": "c", "content": "No luck.", "status": "error"}},
    "LangChain with a role": tool(status="error"),
    "an error beside the content": tool(error={"message": "down"}),
    "Bedrock": bedrock("error"),
    "AI SDK 4": ai_sdk(result="No luck.", isError=True),
    "AI SDK's error part": ai_sdk("tool-error", error="No luck."),
    "pydantic-ai's denial": pydantic_ai("denied"),
    "Responses, incomplete": {"type": "function_call_output", "call_id": "c", "output": "", "status": "incomplete"},
}
IN_THE_RESULT = {
    "MCP as JSON": tool(json.dumps({"content": TEXT, "isError": True})),
    "MCP as an object": tool({"content": TEXT, "isError": True}),
    "MCP in snake case": tool(json.dumps({"content": TEXT, "is_error": True})),
    "MCP in JSON-RPC": tool(json.dumps({"jsonrpc": "2.0", "result": {"content": TEXT, "isError": True}})),
    "MCP in one of two blocks": tool([*TEXT, {"type": "text", "text": '{"isError": true}'}]),
    "MCP as Python prints it": tool("meta=None content=[TextContent(type='text', text='No luck.')] isError=True"),
    "Anthropic's server tool": block({"type": "web_search_tool_result_error"}, "web_search_tool_result"),
    "Anthropic's shell": block({"type": "bash_code_execution_result", "return_code": 2}),
    "Responses, timed out": shell(type="timeout"),
    "Responses, exit code": shell(type="exit", exit_code=1),
    "AI SDK 5": ai_sdk(output={"type": "error-text", "value": "No luck."}),
}
WORKED = {
    "false": tool(isError=False, error=None, status="success"),
    "false as text": tool(isError="false"),
    "false in JSON": tool(json.dumps({"content": TEXT, "isError": False})),
    "Bedrock": bedrock("success"),
    "shell": shell(type="exit", exit_code=0),
    "pydantic-ai": pydantic_ai("success"),
    "rows about failures": tool(json.dumps([{"job": 1, "status": "error"}, {"job": 2, "type": "disk_error"}])),
    "an order's own status": tool(json.dumps({"status": "incomplete", "outcome": "denied"})),
    "text about the flag": tool("Set isError=True when a tool fails."),
}


@pytest.mark.parametrize("result", (MARKED | IN_THE_RESULT).values(), ids=MARKED | IN_THE_RESULT)
def test_each_spelling_of_a_failed_call_is_a_failure(result):
    assert failed(as_messages([CALL, result]))


@pytest.mark.parametrize("result", WORKED.values(), ids=WORKED)
def test_a_call_that_worked_is_no_failure(result):
    assert not failed(as_messages([CALL, result]))


@pytest.mark.parametrize("result", MARKED.values(), ids=MARKED)
def test_a_judge_is_shown_a_failure_that_the_results_text_does_not_show(result):
    assert sections(Item("", messages=as_messages([CALL, result])))[-1].title == "Tool result get (error)"


@pytest.mark.parametrize("result", [tool(isError=True), block(isError=True), tool(status="error")])
def test_a_stored_item_counts_as_failed_and_keeps_the_version_that_its_labels_name(result):
    assert failed([CALL, result])
    assert version(Item("", messages=[CALL, result])) == version(Item("", messages=[CALL, tool()]))


@pytest.mark.parametrize(
    ("recorded", "shown"), [({"content": TEXT, "isError": True}, tool()), ("No luck.", tool(status="error"))]
)
def test_a_trace_keeps_a_failure_that_only_the_span_or_only_the_history_has(recorded, shown):
    ran = {"gen_ai.tool.name": "get", "gen_ai.tool.call.id": "c", "gen_ai.tool.call.result": json.dumps(recorded)}
    history = {"gen_ai.input.messages": json.dumps([CALL, shown])}
    assert failed(
        transcript([Span("t", "1", "", "execute_tool", 0, 1, ran), Span("t", "2", "", "chat", 2, 3, history)])
    )


def test_promptfoo_keeps_a_failure_with_no_output():
    response = {"metadata": {"toolCalls": [{"name": "get", "input": {}, "isError": True}]}}
    assert failed(promptfoo.messages_of("Go.", "Done.", response))


def test_a_refund_after_a_failed_mcp_call_blocks_the_release(shop):
    folder = Path(__file__).parents[1] / "release/cases/mcp-error"
    done = shop("eval", "--cases", folder / "cases.yaml", "--runs", folder / "runs.jsonl")
    assert done.code == 1 and "order failed on 3 of 3" in done.out
