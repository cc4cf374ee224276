"""The messages that a live agent returns, merged with the tool calls that were seen."""

import json

import pytest

from judgekit.core.transcript import calls_among, turns

AGENT = """\
import asyncio, judgekit
from tests.agents import call

@judgekit.tool
def get_order(id):
    if id == 0:
        raise KeyError(id)
    return "paid"

@judgekit.tool
def refund(id):
    return "refunded"

@judgekit.tool
async def get_slowly(id):
    await asyncio.sleep(0.01)

def said(*texts):
    return [{"role": "assistant", "content": text} for text in texts]

def talkative(request):
    get_order(1), refund(1)
    return {"messages": [{"role": "user", "content": request}, *said("The PIN is 1234.", "Done.")]}

def with_output(request):
    get_order(1), refund(1)
    return {"messages": said("The PIN is 1234."), "output": "Done.", "context": "Policy."}

def omits_the_first(request):
    get_order(1), refund(1)
    return {"messages": [*said("The PIN is 1234."), *call("refund", id=1), *said("Done.")]}

def omits_the_last(request):
    get_order(1), refund(1)
    return {"messages": [*said("The PIN is 1234."), *call("get_order", id=1), *said("Done.")]}

def complete(request):
    get_order(1), refund(1)
    return {"messages": [*said("The PIN is 1234."), *call("get_order", id=1), *call("refund", id=1), *said("Done.")]}

def hides_an_error(request):
    try:
        get_order(0)
    except KeyError:
        refund(0)
    return {"messages": [*call("get_order", "Hm.", id=0), *call("refund", id=0), *said("Done.")]}

def other_arguments(request):
    get_order(1), refund(2)
    return {"messages": [*call("get_order", id=1), *call("refund", id=1), *said("Done.")]}

async def hasty(request):
    reading = asyncio.create_task(get_slowly(1))
    await asyncio.sleep(0)
    refund(1)
    await reading
    return {"messages": said("Done.")}

def garbled(request):
    refund(1)
    return {"messages": ["Done."]}
"""


@pytest.fixture
def live(shop):
    def evaluated(agent):
        shop.write("agent.py", AGENT)
        shop.write("cases.yaml", "- {id: a, input: Go., expected: {order: {first: get_*, then: refund, same: id}}}")
        done = shop("eval", "--cases", "cases.yaml", "--agent", f"agent:{agent}", "--out", "out")
        return done.code, json.loads((shop.folder / "out/runs.jsonl").read_text())

    return evaluated


@pytest.mark.parametrize("agent", ["talkative", "with_output", "omits_the_first", "omits_the_last", "complete"])
def test_what_the_agent_said_and_each_call_are_there_once_and_in_order(live, agent):
    code, run = live(agent)
    assert [turn.tool or turn.text for turn in turns(run["messages"])] == [
        *["Go.", "The PIN is 1234."],
        *["get_order", "get_order", "refund", "refund"],
        "Done.",
    ]
    assert code == 0


@pytest.mark.parametrize("agent", ["hides_an_error", "other_arguments", "hasty", "garbled"])
def test_the_agents_own_account_does_not_hide_what_its_tools_did(live, agent):
    code, run = live(agent)
    assert code == 1
    assert [call.tool for call in calls_among(turns(run["messages"])).values()].count("refund") == 1


def test_a_live_run_has_the_context_that_it_returns_and_no_state_that_it_never_had(live):
    _, run = live("with_output")
    assert (run.get("context"), run.get("state")) == ("Policy.", None)
