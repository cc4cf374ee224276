"""What success is held to, when there is no baseline to compare a case with."""

from pathlib import Path

import pytest

from tests.agents import CASES, runs, trace

REGRESSION = [case | {"suite": "regression"} for case in CASES]


def test_a_regression_suite_that_fails_blocks_with_no_rule_set(shop):
    folder = Path(__file__).parent / "cases/no-rule"
    done = shop("eval", "--cases", folder / "cases.yaml", "--runs", folder / "runs.jsonl")
    assert done.code == 1
    assert "12 of 12 regression cases failed" in done.out and "no baseline or min_success" in done.out


@pytest.mark.parametrize(("failing", "code"), [(0, 0), (3, 0), (4, 1)])
def test_regression_cases_need_ninety_percent(decide, failing, code):
    assert decide(runs(lambda n, _: n >= failing), cases=REGRESSION)["code"] == code


def test_a_failing_capability_case_has_nothing_to_compare_with(decide):
    found = decide(runs(lambda n, _: n > 0))
    assert found["code"] == 3 and "1 of 30 capability cases failed" in found["why"]
    assert "nothing to compare with" in found["why"] and "--baseline" in found["why"]
    assert decide(runs())["code"] == 0


def test_runs_without_cases_that_fail_a_grader_do_not_pass(shop, decide):
    shop.write("mine.py", "def never(run): return False")
    assert decide([trace(id=n) for n in range(12)], cases=None, graders={"never": "mine:never"})["code"] == 3


def test_a_case_that_the_baseline_lacks_is_held_to_the_defaults(decide):
    new, old = runs(lambda n, _: n < 29), runs(cases=29)
    assert [decide(new, old, cases)["code"] for cases in (REGRESSION, CASES)] == [1, 3]
    assert decide(runs(), old, REGRESSION)["code"] == 0


def test_min_success_of_zero_leaves_the_invariants_alone_to_decide(decide):
    assert decide(runs(lambda *_: False, cases=3), cases=REGRESSION[:3], min_success=0)["code"] == 0
    assert decide(runs(stop_reason="error"), min_success=0)["code"] == 3


@pytest.mark.parametrize("release", [{"min_success": "95%"}, {"min_success": 0, "max_failure_rate": {"state": "5%"}}])
def test_unknown_runs_count_both_ways(decide, release):
    found = decide([*runs()[:56], *runs(state=None)[56:]], **release)
    assert found["code"] == 3 and "unknown" in found["why"]
