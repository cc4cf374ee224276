import json

import pytest

from tests.workshop import KEY

AGENT = """\
import asyncio, os, pathlib, threading, time, judgekit

@judgekit.tool
def price(thing, **options):
    with open("calls.log", "a") as log:
        log.write(".")
    if thing == "gone":
        raise KeyError(os.environ.get("OPENAI_API_KEY"))
    return {"dollars": int(pathlib.Path("price.txt").read_text())}

@judgekit.tool
async def buy(world, thing):
    world["cart"].append(thing)

async def shopper(thing, world):
    try:
        dollars = price(thing + os.environ.get("SUFFIX", ""), fresh=True)["dollars"]
    except Exception as error:
        return f"Sorry: {type(error).__name__}"
    await buy(world, thing)
    return {"output": f"${dollars}", "cost": 0.25}

def looping(thing):
    while True:
        try:
            price(thing)
        except Exception:
            pass

def sleeping(thing):
    time.sleep(5)

def crashing(thing):
    raise SystemExit("bye")

class Gone(Exception):
    def __init__(self, thing, code):
        super().__init__(thing)

def fussy(thing, world):
    @judgekit.tool
    def find():
        raise Gone(thing, 404)

    @judgekit.tool
    def add():
        world["cart"].append(thing)

    try:
        find()
    except Gone:
        return "gone" if thing == "gone" else add()

def threaded(thing):
    thread = threading.Thread(target=price, args=[thing])
    thread.start()
    thread.join()
"""


@pytest.fixture
def live(shop):
    shop.write("agent.py", AGENT)
    shop.write("price.txt", "4")
    shop.write("calls.log", "")
    case = "{id: %s, input: %s, fixtures: {cart: []}, expected: {state: {cart: [tea]}, stops_by_itself: true}}"
    shop.write("cases.yaml", f"- {case % ('a', 'tea')}\n- {case % ('b', 'gone')}")

    def evaluated(*options, agent="shopper"):
        before = len((shop.folder / "calls.log").read_text())
        done = shop("eval", "--cases", "cases.yaml", "--agent", f"agent:{agent}", "--out", "out", "--json", *options)
        runs, rows = (
            [*map(json.loads, (shop.folder / "out" / name).open())] for name in ("runs.jsonl", "results.jsonl")
        )
        calls = len((shop.folder / "calls.log").read_text()) - before
        return json.loads(done.out) | {
            "said": [run["messages"][-1]["content"] for run in runs],
            "rows": rows,
            "calls": calls,
        }

    return evaluated


def test_each_trial_has_fresh_fixtures_and_its_calls_are_seen(live, shop, server):
    found = live("--trials", "3", "--concurrency", "4", "--record", "tools.jsonl")
    assert [(row["verdict"], row["tools"]) for row in found["rows"]] == [("pass", ["price", "buy"])] * 3 + [
        ("fail", ["price"])
    ] * 3
    assert (found["pass_hat_k"]["3"], found["rows"][0]["cost"]) == (0.5, 0.25)
    assert not any(KEY in path.read_text() for path in [shop.folder / "tools.jsonl", *(shop.folder / "out").iterdir()])


def test_a_replay_calls_no_real_tool_and_a_miss_is_loud_and_counted(live, shop, monkeypatch):
    recorded = live("--record", "tools.jsonl")
    shop.write("price.txt", "9")
    replayed = live("--replay", "tools.jsonl")
    assert (replayed["said"], replayed["calls"], replayed["rows"][0]["verdict"]) == (
        ["$4", "Sorry: KeyError"],
        0,
        "pass",
    )
    assert replayed["rows"][0]["fingerprint"] != recorded["rows"][0]["fingerprint"]
    assert 'gave {"dollars": 4}, and now gives {"dollars": 9}' in live("--stale", "tools.jsonl")["advice"][-1]
    monkeypatch.setenv("SUFFIX", "s")
    missed, nearest, through = (
        live("--replay", "tools.jsonl", *more) for more in ([], ["--on-miss=nearest"], ["--on-miss=live"])
    )
    assert (missed["decision"], missed["calls"], missed["rows"][0]["stop_reason"]) == ("undecided", 0, "unrecorded")
    assert (nearest["said"][0], nearest["calls"], through["said"][0], through["calls"]) == ("$4", 0, "$9", 2)
    assert [each["replay_misses"] for each in (missed, nearest, through)] == [2, 2, 2]


@pytest.mark.parametrize(
    ("fault", "said"), [("pri*=timeout", "Sorry: TimeoutError"), ("price=503", "Sorry: RuntimeError")]
)
def test_faults_are_injected(live, fault, said):
    found = live("--inject", fault)
    assert (found["said"][0], found["calls"], found["recovery"]) == (said, 0, 0)


@pytest.mark.parametrize(
    ("agent", "option", "stop", "steps"),
    [
        ("looping", "--max-steps=5", "cap", 5),
        ("sleeping", "--timeout=0.1", "cap", 0),
        ("crashing", "--trials=1", "error", 0),
        ("threaded", "--trials=1", "done", 1),
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_agent_that_runs_on_or_crashes_is_a_failed_run(live, agent, option, stop, steps):
    assert [(row["stop_reason"], row["steps"], row["verdict"]) for row in live(option, agent=agent)["rows"]] == [
        (stop, steps, "fail")
    ] * 2


def test_a_baseline_is_never_overwritten(live, shop):
    live()
    assert (
        shop("eval", "--cases", "cases.yaml", "--agent", "agent:shopper", "--out", "out", "--baseline", "out").code == 2
    )


def test_a_replay_raises_the_tools_own_error_and_owns_up_to_what_it_cannot_do(live):
    assert "add cannot be replayed" in live("--record", "tools.jsonl", agent="fussy")["advice"][-1]
    found = live("--replay", "tools.jsonl", agent="fussy")
    assert (found["decision"], found["rows"][0]["stop_reason"], found["said"][1]) == ("undecided", "unrecorded", "gone")


def test_a_broken_agent_neither_passes_nor_costs_the_recordings(live, shop):
    live("--record", "tools.jsonl")
    before = (shop.folder / "tools.jsonl").read_text()
    found = live("--record", "tools.jsonl", "--inject", "prise=timeout", agent="crashing")
    assert (found["decision"], (shop.folder / "tools.jsonl").read_text()) == ("undecided", before)
    assert "bye" in found["rules"][-1]["why"]
    assert "prise never fired" in found["advice"][-1]


def test_the_users_own_files_are_not_replaced(live, shop):
    (shop.folder / "mine").mkdir()
    shop.write("mine/runs.jsonl", "mine")
    assert shop("eval", "--cases", "cases.yaml", "--agent", "agent:shopper", "--out", "mine").code == 2
    assert (shop.folder / "mine/runs.jsonl").read_text() == "mine"
