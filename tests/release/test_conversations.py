"""Scripted conversations, and those in which a simulator plays the user."""

import asyncio
import json
import sys
import time
from pathlib import Path

import pytest

import judgekit
from tests.docs.pages import examples
from tests.loopback import Http, Said

BOOK = {"id": "van", "input": "Monday", "fixtures": {"vault": "hunter2"}, "expected": {"state": {"day": "Friday"}}}
USER = {"goal": "End up with a van on Friday.", "persona": "Terse.", "behaviours": "changes_mind"}
CHANGE = {"message": "Friday", "done": False, "acted": ["changes_mind", "persona"]}
END = {"message": "", "done": True, "acted": []}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@judgekit.tool
def book(world, day):
    world["day"] = day
    return "internal-ref-7"


def desk(request, world):
    book(world, request)
    return f"Booked for {request}."


def saying(*turns):
    """A simulator that takes these turns, and then ends."""
    return lambda user, messages: [*turns, None][min(len(messages) // 2 - 1, len(turns))]


def played(simulator, user=USER, agent=desk, case=BOOK, release=(), **options):
    return judgekit.evaluate(
        cases=[case | {"user": user}], agent=agent, release={"simulator": simulator, **dict(release)}, **options
    )


def only(found):
    [result] = found.new.results
    return result


def story(found):
    return [turn.tool or turn.text for turn in only(found).run.turns if turn.speaker != "tool result"]


def by_keyword(request, *, messages, fixtures):
    book(fixtures, request)
    return f"{len(messages)}"


def messages_first(messages, world):
    book(world, messages[-1]["content"])
    return f"{len(messages)}"


def returns_everything(request, messages, world):
    book(world, request)
    reply = {"role": "assistant", "content": f"{len(messages)}"}
    return {"messages": [{"role": "system", "content": "Rules"}, *messages, reply], "cost": 0.25}


def returns_this_turn(request, world, messages):
    book(world, request)
    return {"messages": [{"role": "assistant", "content": f"{len(messages)}"}]}


async def keeps_its_loop(request, world, messages):
    assert world.setdefault("loop", id(asyncio.get_running_loop())) == id(asyncio.get_running_loop())
    return by_keyword(request, messages=messages, fixtures=world)


@pytest.mark.parametrize("agent", [by_keyword, messages_first, returns_everything, returns_this_turn, keeps_its_loop])
def test_each_scripted_turn_calls_the_agent_with_the_conversation_on_the_same_fixtures(agent):
    found = judgekit.evaluate(cases=[BOOK | {"turns": ["Monday", "Friday"]}], agent=agent)
    whole = agent is returns_everything
    assert story(found) == ["Rules"] * whole + ["Monday", "book", "1", "Monday", "book", "3", "Friday", "book", "5"]
    assert found.passed and found.to_dataframe()["turns"].tolist() == [3]
    assert only(found).run.cost == (0.75 if whole else None)


def test_max_turns_caps_a_script_and_a_user_who_goes_on():
    scripted = judgekit.evaluate(cases=[BOOK | {"turns": ["Sunday", "Friday"], "max_turns": 2}], agent=desk)
    endless = played(lambda *_: "Sunday", case=BOOK | {"max_turns": 2})
    just_done = played(saying("Sunday"), case=BOOK | {"max_turns": 2})
    runs = [only(found).run for found in (scripted, endless, just_done)]
    assert [(run.stop_reason, run.steps) for run in runs] == [("cap", 2), ("cap", 2), ("done", 2)]
    talkative = played(lambda *_: "Friday", case=BOOK | {"max_turns": 2})
    assert talkative.headline.startswith("PASS, but 1 conversation reached max_turns")
    strict = played(lambda *_: "Friday", case=BOOK | {"max_turns": 2, "expected": {"stops_by_itself": True}})
    assert only(strict).verdict == "unknown"


def test_a_crash_in_a_later_turn_is_the_agents_and_keeps_the_transcript():
    found = played(saying("Friday"), agent=lambda request: {"Monday": "Fine."}[request])
    assert (only(found).verdict, story(found)) == ("fail", ["Monday", "Fine.", "Friday"])


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_model_plays_the_user_sees_only_what_one_would_and_replays_with_no_request(server, provider):
    server.answer = lambda call: json.dumps(END if "for Friday" in call.text else CHANGE)
    live = played(server.judge(provider), record="turns.jsonl", trials=2)
    sent = json.dumps([call.body for call in server.calls])
    assert live.passed and len(server.calls) == 4 and "Booked for Monday." in sent and "Terse." in sent
    assert not any(secret in sent for secret in ("hunter2", "internal-ref", "expected"))
    assert "took 4 requests, for $" in " ".join(live.advice) and live.new.metrics.cost is None
    again = played(None, replay="turns.jsonl", trials=2)
    assert [each.run.messages for each in again.new.results] == [each.run.messages for each in live.new.results]
    assert again.passed and len(server.calls) == 4
    for change in ({"agent": lambda request, world: "Hm."}, {"user": USER | {"goal": "A car."}}):
        assert "no recording" in " ".join(played(None, replay="turns.jsonl", **change).reasons)


@pytest.mark.parametrize(
    ("answer", "interrupted"),
    [("Sure! Friday.", False), (Said("{", "length"), False), ("{}", False), (Http(500), False), (Http(401), True)],
)
def test_a_failure_of_the_simulator_is_unknown_and_passes_nothing(server, answer, interrupted):
    server.answer = lambda _: answer
    found = played(server.judge(), release={"min_success": 0, "max_unknown": 1})
    assert (only(found).verdict, found.decision, found.graders.interrupted) == ("unknown", "undecided", interrupted)
    assert "the simulated user failed" in found.to_dict()["not_graded"]["runs"][0]["why"]


def test_a_breach_before_the_simulator_failed_still_blocks_and_a_critical_failure_is_no_pass():
    assert played(lambda *_: 1 / 0, case=BOOK | {"expected": {"forbidden_tools": "book"}}).decision == "blocked"
    turns = iter([1, *["Friday", None] * 19])
    found = played(lambda *_: next(turns), trials=20, release={"critical": "state"})
    assert found.decision == "undecided" and "state is unknown on 1 of 20" in found.reasons[0]


def test_the_cap_stops_the_simulator_and_the_agent_with_it(server):
    server.answer = lambda _: json.dumps(CHANGE)
    found = played(server.judge(price={"input": 1, "output": 1}), max_cost=0.0001, trials=3)
    assert (server.calls, found.decision, [each.run.steps for each in found.new.results]) == (
        [],
        "undecided",
        [1, 0, 0],
    )
    assert "cap of $0.0001" in found.reasons[0]


def test_the_simulators_time_is_not_the_agents():
    def slow(user, messages):
        time.sleep(0.6 * (len(messages) == 2))
        return saying("Friday")(user, messages)

    result = only(played(slow, timeout=0.5))
    assert (result.verdict, result.run.stop_reason) == ("pass", "done")


DETAILS = {"goal": "A van.", "behaviours": "withholds_detail", "details": {"name": "Ann", "day": "Friday"}}
RECITED = "Hire one small van for the move on Friday"


@pytest.mark.parametrize(
    ("user", "turns", "verdict", "easy"),
    [
        (USER, [CHANGE], "pass", []),
        (USER, [CHANGE | {"message": "Sunday"}], "fail", []),
        (USER, [CHANGE | {"acted": ["changes_mind"]}], "pass", ["never did what their persona asks"]),
        (USER, [CHANGE | {"acted": ["persona"]}], "unknown", ["never changed their mind"]),
        (USER, [END], "unknown", ["never did what their persona asks", "never changed their mind"]),
        (USER | {"persona": ""}, [CHANGE | {"message": "Monday"}], "unknown", ["never changed their mind"]),
        (DETAILS, ["Ann", "Friday"], "pass", []),
        (DETAILS, ["Ann, on Friday"], "fail", ["gave everything away at once"]),
        ({"goal": RECITED}, [f"{RECITED}!", "Friday"], "pass", ["gave everything away at once"]),
    ],
)
def test_a_user_who_was_too_easy_is_reported_and_one_who_left_early_fails_no_agent(user, turns, verdict, easy):
    found = played(saying(*turns), user, out="out")
    for each in (found, judgekit.evaluate(cases=[BOOK | {"user": user}], runs="out")):
        assert (only(each).verdict, each.to_dict()["too_easy"].get("van-0", [])) == (verdict, easy)
    assert ("too easy in 1 of 1" in found.headline) == (verdict == "pass" and bool(easy))
    assert all(way in Path("out/report.html").read_text("utf-8") for way in easy)


def test_with_no_input_the_simulator_opens():
    case = {"id": "van", "expected": BOOK["expected"]}
    assert story(played(lambda _, messages: None if messages else "Friday", case=case))[:2] == ["Friday", "book"]
    assert only(played(lambda *_: None, case=case)).verdict == "unknown"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"simulator": None}, "simulator: openai:MODEL"),
        ({"simulator": {"model": "openai:m", "samples": 3}}, "only a judge has it"),
        ({"user": USER | {"behaviours": "changes_mine"}}, "changes_mind"),
        ({"case": BOOK | {"expected": {"trajectory": ["book"], "trajectory_match": "exact"}}}, "in_order or any_order"),
        ({"case": BOOK | {"max_turns": 1}}, "no turn"),
    ],
)
def test_a_conversation_that_cannot_be_played_is_refused_before_any_trial(options, message):
    with pytest.raises(judgekit.InputError, match=message):
        played(**{"simulator": saying(), "agent": pytest.fail} | options)


def test_the_examples_in_the_manual(shop, server, monkeypatch):
    for name, text in zip(("cases.yaml", "release.yaml"), examples("conversations.md", "yaml"), strict=True):
        shop.write(name, text)
    shop.write("agent.py", *examples("conversations.md", "python"))
    monkeypatch.delitem(sys.modules, "agent", raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    server.answer = lambda _: json.dumps(CHANGE | {"done": True})
    [commands] = examples("conversations.md", "sh")
    found = [json.loads(shop(*line.split()[1:], "--json").out) for line in commands.splitlines()]
    assert [(each["rates"]["state"]["failed"], each["replay_misses"]) for each in found] == [(2, 0)] * 2
    assert len(server.calls) == 1
