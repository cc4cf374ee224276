"""Rules on a certified judge's verdicts. The judge is a function that reads its verdict off the item."""

import pytest

from tests.workshop import CORRECT, TONE, fair, sums, truth

JUDGE = """
def grade(item):
    return {"correct": {"P": "pass", "F": "fail", "U": "unknown"}[item.output[0]], "tone": int(item.output[1])}
"""


def items(verdicts, tone=lambda n: 1 + n % 5):
    return [{"id": f"r{n}", "output": f"{verdict}{tone(n)} {n:05}"} for n, verdict in enumerate(verdicts)]


@pytest.fixture
def judged(shop, decide):
    """Certifies a judge that misses some of 400 failures and fails some of 400 good items."""

    def certified(misses=0, false_alarms=0):
        shop.rubric(CORRECT, TONE)
        shop.write("rules.py", JUDGE)
        verdicts = "P" * misses + "F" * (400 - misses + false_alarms) + "P" * (400 - false_alarms)
        shop.add("items", items(verdicts))
        shop.add("labels", [{"id": f"r{n}", "correct": n >= 400, "tone": 1 + n % 5} for n in range(800)])
        shop.judges(j={"function": "rules:grade"})
        assert {each["status"] for each in shop.json("calibrate")["judges"]["j"].values()} == {"certified"}
        return lambda new, old=None, **rules: decide(new, old, None, certificates="certificates/j.json", **rules)

    return certified


def failing(failed, total, unknown=0):
    return items("F" * failed + "U" * unknown + "P" * (total - failed - unknown))


def test_a_lenient_judges_raw_rate_passes_neither_a_limit_nor_min_success(judged):
    decide, limit = judged(misses=112), {"max_failure_rate": {"correct": "10%"}}
    limit |= {"required": "correct", "min_success": "90%"}
    over, under, close = (decide(failing(*each), **limit) for each in ((390, 4000), (24, 800), (13, 200)))
    assert "13.5%" in over["why"] and "more cases" in close["why"]  # 9.8% raw
    for found, status in ((over, "blocked"), (under, "pass"), (close, "undecided")):
        rules = {rule["name"]: rule["status"] for rule in found["rules"]}
        assert found["decision"] == rules["failures of correct"] == rules["least success"] == status


def test_a_harsh_judges_raw_rate_does_not_block(judged):
    found = judged(false_alarms=20)(failing(63, 1000), max_failure_rate={"correct": "2%"})  # 1.4% in truth
    assert found["code"] == 3 and "more labels" in found["why"]


def test_unknown_verdicts_count_both_ways(judged):
    decide, limit = judged(), {"max_failure_rate": {"correct": "2%"}}
    found = decide(failing(3, 723, unknown=61), **limit)
    assert found["code"] == 3 and "61 of 723" in found["why"]
    assert decide(failing(3, 723), **limit)["code"] == 0
    assert decide(failing(100, 723, unknown=200), **limit)["code"] == 1


def test_trials_of_a_few_cases_do_not_show_a_low_rate(judged):
    copies = [item | {"case_id": f"c{n % 20}"} for n, item in enumerate(failing(0, 1000))]
    assert judged()(copies, max_failure_rate={"correct": "2%"})["code"] == 3


def test_a_significant_drop_in_a_certified_dimension_blocks(judged):
    decide, old = judged(), items("P" * 40, lambda n: 4 + (n < 4))
    found = decide(items("P" * 40, lambda n: 3), old)
    assert found["code"] == 1 and "mean of tone fell from 0.775 to 0.500" in found["why"]
    found = decide(items("F" * 12 + "P" * 28, lambda n: 5), old)
    assert found["code"] == 1 and "pass rate of correct fell from 100.0% to 70.0%" in found["why"]
    assert decide(items("F" + "P" * 39, lambda n: 4 + (n > 36)), old)["code"] == 0


def test_a_dimension_that_cannot_be_compared_does_not_pass(judged):
    decide, new = judged(), failing(40, 40)
    assert "too few" in decide(new, [each | {"id": f"old-{each['id']}"} for each in failing(0, 40)])["why"]
    found = decide(new, failing(0, 40, unknown=38))
    assert found["code"] == 3 and "baseline" in found["why"]


def test_judged_failures_with_no_rule_at_all_do_not_pass(judged):
    decide = judged()
    assert [decide(failing(failed, 40))["code"] for failed in (40, 0)] == [3, 0]


@pytest.mark.parametrize(("field", "value"), [("context", "Sums."), ("state", {"rows": 1})])
def test_a_run_that_lacks_what_the_judge_was_measured_with_is_not_graded(shop, server, decide, field, value):
    shop.add("items", [item | {field: value} for item in sums(80)])
    shop.add("labels", [{"id": each["id"], "correct": truth(each["input"], each["output"])} for each in sums(80)])
    shop.judges(j=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    whole = [item | {field: value} for item in sums(41, wrong_every=99)[1:]]
    rules = {"cases": None, "certificates": "certificates/j.json", "required": "correct"}
    assert decide(whole, **rules)["code"] == 0
    assert decide([each | {field: None, "metadata": {field: value}} for each in whole], **rules)["code"] == 0
    one_lacks = [whole[0] | {field: None}, *whole[1:]]
    found = decide(one_lacks, **rules)
    assert (found["code"], found["lacking"], found["rates"]["correct"]["unknown"]) == (3, {field: "j"}, 1)
    assert "1 of 40 runs" in found["why"] and f"--column {field}=NAME" in found["why"]
    assert "1 of 40 baseline runs" in decide(whole, one_lacks, **rules)["why"]
