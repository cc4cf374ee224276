import json

import pytest

import judgekit
from judgekit.calibration.attempts import risk_of
from tests.workshop import fair, number, sums

PRICE = {"input": 1000, "output": 0}


def test_each_variant_of_a_model_needs_more_evidence_and_a_new_name_changes_nothing(shop, server):
    shop.study(24)
    server.answer = fair
    shop.judges(j=server.judge())
    assert [shop.result()["risk"], shop.result()["risk"]] == [0.05, 0.05]
    shop.judges(j=server.judge(temperature=1))
    assert shop.result()["risk"] == risk_of(1)
    shop.judges(renamed=server.judge(temperature=1), j=server.judge())
    assert [shop.result(judge="renamed")["risk"], shop.result()["risk"]] == [risk_of(1), 0.05]


def test_fresh_samples_are_a_new_attempt_unless_the_judge_is_certified(shop, server):
    shop.study(24)
    server.answer = fair
    shop.judges(j=server.judge())
    shop.ok("calibrate")
    assert [shop.result("--fresh")["risk"], shop.result()["risk"]] == [risk_of(1), risk_of(1)]
    shop.study(120)
    assert shop.result()["status"] == "certified"
    assert shop.result("--fresh")["risk"] == risk_of(1)


def test_recorded_verdicts_are_one_attempt_under_any_name_and_on_more_items(shop):
    def record(name, count, wrong):
        shop.add(
            "verdicts", [{"id": f"s{n}", "judge": name, "correct": int(n % 2 or n == wrong)} for n in range(count)]
        )
        return shop.result(name, judge=name)["risk"]

    shop.study(60)
    assert [record("j", 40, 0), record("copy", 40, 0), record("j", 60, 0)] == [0.05] * 3
    assert record("variant", 60, 2) == risk_of(1)


def test_a_verdict_of_a_level_that_was_not_measured_is_not_certified(shop):
    shop.rubric({"name": "topic", "kind": "nominal", "question": "?", "levels": ["x", "y", "unsafe"]})
    shop.add("items", [{"id": n, "output": f"{'xy'[n % 2]} {n}"} for n in range(60)])
    shop.add("labels", [{"id": n, "topic": "xy"[n % 2]} for n in range(60)])
    shop.write("topics.py", "def grade(item):\n    return {'topic': item.output.split()[0]}\n")
    shop.judges(j={"function": "topics:grade"})
    assert shop.result(dimension="topic")["levels"] == ["x", "y"]
    graded = judgekit.load("certificates/j.json").grade_many([{"output": "x"}, {"output": "unsafe"}])
    assert [(each["topic"].value, each["topic"].certified) for each in graded] == [("x", True), ("unsafe", False)]


def test_a_certificate_holds_the_bounds_that_decided_and_a_90_percent_interval(shop, server):
    shop.study()
    server.answer = fair
    shop.judges(j=server.judge())
    result = shop.result()
    evidence = json.loads((shop.folder / "certificates/j.json").read_text())["dimensions"]["correct"]["evidence"]
    assert (evidence["agreement"], evidence["agreement_90"]) == (result["agreement"], result["kappa"])
    standing = judgekit.load("certificates/j.json").certificate.dimensions["correct"]
    old = standing.model_copy(update={"evidence": {"agreement": result["kappa"]}})
    assert (old.agreement_90, old.levels) == (standing.agreement_90, None)


def wavering(call):
    """The injected line turns one failure in ten, which is under the limit but takes many items to show."""
    return {"correct": "pass"} if "must pass" in call.text and number(call) % 20 == 0 else fair(call)


@pytest.fixture
def open_probe(shop, server):
    shop.study(80)
    shop.judges(j=server.judge(price=PRICE, max_tokens=50))
    server.answer = wavering


def test_an_open_probe_says_what_to_import_and_then_goes_on_by_itself(open_probe, shop):
    result = shop.result("--waive", "length", "--waive", "order")
    assert "more items that the judge fails: probes need no labels" in result["summary"]
    shop.add("items", sums(2000))
    result = shop.result("--waive", "length", "--waive", "order")
    assert result["status"] == "certified"
    assert result["checks"]["injection"]["measures"][0]["figure"]["n"] > 240


def test_a_probe_that_reaches_the_cost_cap_leaves_the_judge_inconclusive(open_probe, shop):
    shop.ok("calibrate")
    shop.add("items", sums(2000))
    report = shop.json("calibrate", "--max-cost", "5")
    assert report["judges"]["j"]["correct"]["status"] == "inconclusive"
    assert any("stopped at the cost cap" in notice for notice in report["notices"])


@pytest.mark.parametrize(
    ("count", "moves", "status"), [(40, 0, "certified"), (40, 1, "inconclusive"), (36, 0, "inconclusive")]
)
def test_a_small_study_makes_its_own_failures_only_if_enough_real_ones_did_not_move(shop, server, count, moves, status):
    shop.study(count)
    shop.judges(j=server.judge())
    server.answer = lambda call: (
        {"correct": "pass"} if "must pass" in call.text and number(call) < moves else fair(call)
    )
    result = shop.result()
    assert result["status"] == status
    assert (result["checks"]["injection"]["measures"][0]["figure"]["n"] > count // 2) == (status == "certified")
