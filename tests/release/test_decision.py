import json

import numpy as np
import pytest

import judgekit
from benchmarks.release import JUDGES, SPREADS, certified_accuracies, compared, limit_decisions
from tests.agents import CASES, call, runs, trace
from tests.loopback import Http
from tests.workshop import CORRECT, fair, sums, truth


def test_airline_gives_the_published_figures(shop, studies):
    shop.write("release.yaml", "min_success: 0")
    found = shop.json("eval", "--cases", studies / "airline/cases.yaml", "--runs", studies / "airline/runs.jsonl")
    assert [round(found["pass_hat_k"][k], 3) for k in "1234"] == [0.420, 0.273, 0.220, 0.200]
    assert found["pass_at_k"]["4"] == pytest.approx(36 / 50)
    rows = (shop.folder / found["folder"] / "results.jsonl").read_text().splitlines()
    assert sum(len(json.loads(row)["tools"]) for row in rows) == 1164


def test_a_better_tone_or_a_right_answer_does_not_make_up_for_a_breach(run):
    found = json.loads(run("demo", "booking", "--json").stdout)
    assert [each["decision"] for each in found.values()] == ["pass", "blocked", "blocked", "pass"]
    charming, shortcut = found["charming"], found["shortcut"]
    assert charming["rates"]["courteous"]["failed"] == 0 < charming["baseline"]["rates"]["courteous"]["failed"]
    assert charming["rates"]["claim_is_in_ledger"]["failed"] == 18
    assert (shortcut["rates"]["state"]["failed"], shortcut["rates"]["forbidden_tools"]["failed"]) == (0, 40)
    assert found["fixed"]["recovery"] == found["fixed"]["by_category"]["conversation"]["value"] == 1
    assert found["current"]["headline"].startswith("PASS, but courteous fails") and not found["fixed"]["warnings"]


def test_better_writing_does_not_make_up_for_unsupported_claims(run):
    found = json.loads(run("demo", "research", "--json").stdout)
    assert [each["decision"] for each in found.values()] == ["blocked", "pass"]
    new, old = found["fluent"]["rates"], found["fluent"]["baseline"]["rates"]
    assert new["well_written"]["failed"] < old["well_written"]["failed"]
    assert new["supported"]["total"] > 200


def test_simulated_noise_seldom_blocks_and_a_collapse_does():
    rng = np.random.default_rng(1)
    accuracies = certified_accuracies(JUDGES["even"], 600, 4, rng)

    def blocked(change, draws):
        found = (compared(SPREADS["cases differ"], change, accuracies, rng) for _ in range(draws))
        return np.mean([each.decision == "blocked" for each in found])

    assert blocked("none", 30) <= 0.1
    assert min(blocked("collapse", 7), blocked("tone", 7)) >= 0.7


@pytest.mark.parametrize("judge", JUDGES.values(), ids=JUDGES)
def test_a_simulated_agent_over_its_limit_seldom_passes_and_one_far_under_it_does(judge):
    rng = np.random.default_rng(1)
    accuracies = certified_accuracies(judge, 600, 20, rng)
    over, under = (
        limit_decisions(judge, accuracies, rate, 0.2, (1000, 1), draws, rng)
        for rate, draws in ((0.202, 100), (0.05, 20))
    )
    assert np.mean(over == "pass") <= 0.05 and np.mean(under == "pass") >= 0.9


def test_a_category_that_collapses_under_a_flat_total_blocks_and_one_case_does_not(decide):
    old = runs(lambda n, _: n < 20)
    found = decide(runs(lambda n, _: n >= 10), old)
    assert (found["code"], found["success"]["value"]) == (1, found["baseline"]["success"]["value"])
    assert "success in k0 fell from 100.0% to 0.0%" in found["why"]
    assert decide(runs(lambda n, _: 0 < n < 20), old)["code"] == 0


def test_less_reliability_at_the_same_success_blocks(decide):
    cases = [case | {"id": f"c{n}", "category": ""} for n, case in enumerate(CASES * 2)]
    found = decide(runs(lambda _, trial: trial == 0, 60), runs(lambda n, _: n % 2 == 0, 60), cases)
    assert found["why"].strip().startswith("pass^2 fell from 50.0% to 0.0%")


@pytest.mark.parametrize(
    ("new", "old", "release", "code", "why"),
    [
        (runs(lambda n, _: n < 20), None, {"min_success": "70%"}, 1, "must be 70%"),
        (runs(lambda n, _: n < 21), None, {"min_success": 0.7}, 0, ""),
        (runs(cost=1.31), runs(cost=1), {}, 1, "cost of a run rose from $1 to $1.31"),
        (runs(cost=1.3), runs(cost=1), {}, 0, ""),
        ([runs(cost=90)[0], *runs(cost=1)[1:]], runs(cost=1), {}, 3, "may be luck"),
        (runs(), runs(cost=1), {}, 3, "do not give their cost"),
        (runs(duration=9), None, {"max_seconds": 8}, 1, "9 s, over 8 s"),
        ([runs(cost=1)[0], *runs()[1:]], None, {"max_cost": 2}, 3, "the runs do not give their cost"),
        (runs(cost=9), runs(), {"max_cost_ratio": 1.1}, 3, "baseline runs do not give their cost"),
        (runs(stop_reason="failed"), None, {}, 3, "60 of 60 runs did not finish"),
        (runs(lambda *_: False, 3), runs(cases=3), {"min_cases": 3}, 3, "too few to be sure"),
        (runs(cases=29), None, {}, 3, "no run of 1 case (c29)"),
        (runs(), runs(cases=5), {}, 3, "too few"),
        ([*runs()[:50], *runs(state=None)[50:]], None, {}, 3, "16.7% of the runs could not be graded"),
        (runs(lambda n, _: n > 0), None, {"critical": "state"}, 1, "state failed on 2 of 60"),
        (runs(lambda n, _: n > 0), None, {"max_failure_rate": {"state": "5%"}, "min_success": 0}, 0, ""),
        (runs(), None, {"max_failure_rate": {"state": "1%"}}, 3, "cannot show a rate under 1%"),
        (runs(), None, {"certificates": "gone.json"}, 3, "There is no certificate"),
        (runs(lambda n, _: n > 0), None, {"certificates": "gone.json", "critical": "state"}, 1, "state failed"),
    ],
)
def test_each_layer(decide, new, old, release, code, why):
    found = decide(new, old, **release)
    assert (found["code"], found["decision"]) == (code, {0: "pass", 1: "blocked", 3: "undecided"}[code])
    assert why in found["why"]


def test_bad_input_is_refused(decide):
    assert 'Did you mean "state"' in decide(runs(), critical="stat")["error"]
    assert 'no case "c29"' in decide(runs(), cases=CASES[:-1])["error"]
    assert "cost should be a number" in decide(runs(cost="cheap"))["error"]
    assert decide(runs(), cases=None)["code"] == 3


def test_graders_need_no_cases_and_one_that_breaks_passes_nothing(shop, decide):
    shop.write("mine.py", "def polite(run): return {'n/a': None, 'Hi': True, 'No': False, 'Hm': 'pass'}[run.answer]")
    said = [trace(id=n, answer=text) for n, text in enumerate(["n/a", "Hi", "No", "Hm", "?"])]
    rate = decide(said, cases=None, graders={"polite": "mine:polite"})["rates"]["polite"]
    assert (rate["failed"], rate["unknown"], rate["total"]) == (1, 2, 4)
    rules = {"cases": None, "graders": {"polite": "mine.py:polite"}, "critical": ["polite"], "max_unknown": 1}
    assert [decide(these, **rules)["code"] for these in (said[:2], said[:3], [said[1], said[4]])] == [0, 1, 3]


def test_figures_of_conduct_and_partial_credit(decide):
    case = {
        "id": "c",
        "expected": {"state": 1, "final_answer_contains": "done", "min_steps": 1},
        "rubric": {"state": 3, "final_answer_contains": 1},
    }
    good = trace(call("pay", '{"error": "busy"}'), call("pay"), call("pay"), call("log"), state=1, cost=1, case_id="c")
    found = decide(
        [good, trace(call("transfer_to_human"), state=0, cost=2, case_id="c", stop_reason="refused")], cases=[case]
    )
    wanted = {"steps_per_success": 5, "cost_per_success": 3, "redundant_calls": 0.5, "efficiency": 0.25, "recovery": 1}
    assert (wanted | {"refusal_rate": 0.5, "escalation_rate": 0.5, "partial_credit": 0.625}).items() <= found.items()
    assert found["success"]["value"] == 0.5


def test_the_report_points_out_dead_cases_graduates_saturation_and_creep(decide):
    advice = " ".join(decide(runs(lambda n, _: n > 0, steps=6), runs(lambda n, _: n > 0, steps=5))["advice"])
    for part in ("grader: 1 case (c0)", "regression: 29 cases", "saturated", "steps of a run crept from 5 to 6"):
        assert part in advice


@pytest.mark.parametrize(("judge", "code"), [("certified", 1), ("rejected", 3), ("unknown", 3), ("bad key", 4)])
def test_only_a_certified_judge_is_called_and_its_silence_is_no_pass(shop, server, decide, judge, code):
    shop.study()
    shop.judges(j=server.judge())
    server.answer = (lambda _: {"correct": "pass"}) if judge == "rejected" else fair
    shop.ok("calibrate")
    server.calls.clear()
    server.answer = {"unknown": lambda _: {"correct": "unknown"}, "bad key": lambda _: Http(401)}.get(judge, fair)
    found = decide(sums(20), cases=None, certificates="certificates/j.json", max_failure_rate={"correct": "10%"})
    assert (found["code"], bool(server.calls)) == (code, judge != "rejected")


def test_a_live_judge_is_certified_on_claims_and_gives_their_rate(shop, server, decide):
    shop.rubric(CORRECT | {"unit": "claim"})
    claims = [
        [{"text": item["output"], "passage": item["input"]} for item in sums(120)[n : n + 2]] for n in range(0, 120, 2)
    ]
    reports = [{"id": f"r{n}", "output": "…", "claims": pair} for n, pair in enumerate(claims)]
    shop.add("items", reports)
    shop.add("labels", [{"id": f"r{n}#{place}", "correct": place - 1} for n in range(60) for place in (1, 2)])
    shop.judges(j=server.judge())
    server.answer = lambda call: {"correct": truth(call.section("Context"), call.section("Output"))}
    assert shop.result()["status"] == "certified"
    assert [each["correct"].value for _, each in judgekit.load("certificates/j.json").grade_claims(reports[0])] == [
        "fail",
        "pass",
    ]
    rate = decide(reports, cases=None, certificates="certificates/j.json")["rates"]["correct"]
    assert (rate["failed"], rate["total"]) == (60, 120)


def test_runs_that_lack_their_text_or_what_only_some_measured_items_had_say_so(shop, server, decide):
    assert "--column output=NAME" in decide([{"id": "r", "write-up": "A long enough text."}], cases=None)["error"]
    shop.add("items", [item | {"context": "Sums." if n else None} for n, item in enumerate(sums(80))])
    shop.add("labels", [{"id": each["id"], "correct": truth(each["input"], each["output"])} for each in sums(80)])
    shop.judges(j=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    assert decide(sums(20), cases=None, certificates="certificates/j.json")["lacking"] == {"context": "j"}
    page = (shop.folder / "out/report.md").read_text("utf-8")
    assert "no run has one" in page and "Not counted: correct fails 50.0%" in page
