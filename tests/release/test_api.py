"""`judgekit.evaluate` and `promote`."""

import asyncio
import doctest
import json
import sys
from pathlib import Path

import pandas as pd
import pytest

import judgekit
from judgekit.release.api import promote
from judgekit.release.cases import read_cases
from tests.agents import CASES, runs
from tests.docs.pages import examples
from tests.workshop import TONE, sums

SHOPPING = [{"id": f"c{n}", "input": n, "expected": {"final_answer_contains": "$4"}} for n in range(10)]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@judgekit.tool
async def price(thing):
    return 4


async def shopper(thing):
    return f"${await price(thing)}"


def test_paths_lists_and_dataframes_give_what_the_command_prints(decide):
    new, old = runs(lambda n, _: n >= 10, cost=0.1), runs(cost=0.1)
    printed = {key: value for key, value in decide(new, old).items() if key not in ("code", "error", "why")}
    frames = pd.DataFrame(CASES), pd.DataFrame(new).set_index("id"), pd.DataFrame(old)
    for cases, these, baseline in [("cases.yaml", Path("in.jsonl"), "old.jsonl"), (CASES, new, old), frames]:
        found = judgekit.evaluate(cases=cases, runs=these, baseline=baseline)
        assert (found.decision, found.passed) == ("blocked", False)
        own = {key: found.to_dict()[key] for key in ("date", "agent", "baselines")}
        assert json.loads(found.to_json()) == printed | own | {"folder": None}


def test_a_dataframe_of_cases_may_have_blanks_and_json():
    frame = pd.DataFrame({"id": [1, 2], "suite": ["regression", None], "expected": ['{"max_steps": 2}', ""]})
    found = read_cases(frame.set_index("id"))
    assert [(case.id, case.suite, case.expected.max_steps) for case in found.values()] == [
        ("1", "regression", 2),
        ("2", "capability", None),
    ]


def test_an_async_agent_runs_inside_a_running_loop_and_nothing_is_written_unasked(monkeypatch, capsys):
    async def cell():
        return judgekit.evaluate(cases=SHOPPING, agent=shopper, trials=2)

    monkeypatch.setattr(type(sys.stderr), "__module__", "ipykernel.iostream")  # as in a notebook
    found = asyncio.run(cell())
    assert found.passed and found.to_dataframe()["tools"].tolist() == [["price"]] * 20
    assert "trials 1/20" in capsys.readouterr().err and not list(Path().iterdir())
    assert repr(found).startswith("PASS") and "<iframe" in found._repr_html_()
    with pytest.raises(TypeError, match=r"\.passed"):
        bool(found)


def test_a_report_or_its_saved_folder_is_the_next_baseline_and_is_not_overwritten():
    first = judgekit.evaluate(cases=SHOPPING, agent=shopper, record="tools.jsonl")
    assert first.save("first") == Path("first/report.html") and first.to_dict()["folder"] == "first"
    for baseline in (first, "first"):
        broken = judgekit.evaluate(cases=SHOPPING, agent=shopper, inject={"price": "timeout"}, baseline=baseline)
        assert "success fell from 100.0% to 0.0%" in broken.reasons[0]
    with pytest.raises(judgekit.InputError, match="baseline's runs"):
        broken.save("first")
    assert judgekit.evaluate(cases=SHOPPING, agent=shopper, replay="tools.jsonl", baseline="first").passed


def test_rules_may_be_a_dict_with_a_function_as_grader_and_a_judge_works_in_a_running_loop(shop):
    shop.rubric(TONE | {"pass_at": 3})
    shop.write("rules.py", "def grade(item):\n    return {'tone': 1 + int(item.input.split()[0]) % 5}")
    shop.add("items", sums(80))
    shop.add("labels", [{"id": f"s{n}", "tone": 1 + n % 5} for n in range(80)])
    shop.judges(j={"function": "rules:grade"})
    shop.ok("calibrate")
    release = {"graders": {"short": lambda run: len(run.answer) < 99}, "certificates": Path("certificates/j.json")}
    frame = pd.DataFrame(sums(20)).rename(columns={"output": "Mine"})

    async def cell():
        return judgekit.evaluate(runs=frame, release=release, columns={"output": "Mine"})

    rates = asyncio.run(cell()).to_dict()["rates"]
    assert [(rate["failed"], rate["total"]) for rate in rates.values()] == [(0, 20), (8, 20)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give runs="),
        ({"runs": runs(), "trials": 3}, "trials= is for running an agent"),
        ({"runs": []}, "a list with a dict for each run"),
        ({"runs": runs(), "baseline": []}, "Give the baseline as"),
        ({"runs": ["Done."]}, "position 0: this should be an object"),
        ({"runs": [{"id": "r", "write-up": "A long enough text."}]}, 'columns={"output": "NAME"}'),
        ({"runs": runs(), "cases": [{"id": "a", "suit": "x"}]}, 'position 0: "suit" .* "suite"'),
        ({"runs": runs(), "release": {"min_succes": 1}}, 'Did you mean "min_success"'),
        ({"runs": runs(), "release": {"graders": {"mine": 3}}}, "write MODULE:FUNCTION"),
        ({"agent": 3, "cases": CASES}, "agent= takes a function"),
        ({"agent": shopper, "cases": CASES, "trials": 0}, "trials= takes a number from 1"),
        ({"agent": shopper, "cases": CASES, "on_miss": "nearst"}, 'Did you mean "nearest"'),
        ({"agent": shopper, "cases": CASES, "record": "a.jsonl", "replay": "b.jsonl"}, "record= .* replay="),
    ],
)
def test_an_error_names_arguments_and_no_flags(options, message):
    with pytest.raises(judgekit.InputError, match=message) as refusal:
        judgekit.evaluate(**options)
    assert "--" not in str(refusal.value)


def test_reasons_name_arguments_and_no_flags():
    found = judgekit.evaluate(cases=CASES, runs=runs(lambda n, _: n > 0))
    assert "Give baseline=" in found.reasons[0] and "--" not in found.to_json()


def test_the_json_has_one_shape_whatever_the_decision(decide):
    def shape(found):
        return [sorted(each) for each in (found, found["rules"][0], found["rates"]["state"])]

    every = [decide(runs()), decide(runs(lambda *_: False), runs()), decide(runs(state=None))]
    assert [found["code"] for found in every] == [0, 1, 3]
    assert shape(every[0]) == shape(every[1]) == shape(every[2])


def test_a_failed_run_is_promoted_from_a_report_or_by_the_command(shop):
    found = judgekit.evaluate(cases=CASES, runs=runs(lambda n, _: n > 1), out="out")
    assert promote(found, "c0-0") == ("regression-c0-0", Path("cases.yaml"))
    assert shop.json("promote", "out", "c1-0") == {
        "case": "regression-c1-0",
        "cases": ["regression-c1-0"],
        "file": "cases.yaml",
    }
    assert [case.suite for case in read_cases("cases.yaml").values()] == ["regression"] * 2
    with pytest.raises(judgekit.InputError, match='no failed run "c2-0"'):
        promote(found, "c2-0")


def test_the_example_in_the_manual():
    [example] = examples("releases.md", "pycon")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(example, {}, "releases.md", None, 0))
    assert (result.failed, result.attempted) == (0, 8)
