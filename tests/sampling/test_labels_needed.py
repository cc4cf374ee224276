import pytest

import judgekit
from judgekit.calibration.forecast import labels_needed
from tests.workshop import BETTER, CORRECT, sums


def needed(shop, *options):
    return shop.json("plan", *options)["labels_needed"]["correct"]


def test_before_any_label_the_failure_rate_is_that_of_the_verdicts(shop):
    shop.add("items", sums(200))
    shop.add("verdicts", [{"id": f"s{n}", "judge": "j", "correct": int(n % 10 > 0)} for n in range(200)])
    found = needed(shop)
    assert (found["failure_rate"], found["source"]) == (pytest.approx(0.1), "going by the verdicts")
    assert found["by_kappa"] == {str(kappa): labels_needed(kappa, 0.1) for kappa in (0.7, 0.8, 0.9)}
    assert found["by_kappa"]["0.7"] > found["by_kappa"]["0.8"] > found["by_kappa"]["0.9"]


def test_labels_outrank_verdicts_and_a_given_rate_outranks_both(shop):
    shop.study(100, wrong_every=4)
    shop.add("verdicts", [{"id": f"s{n}", "judge": "j", "correct": n % 2} for n in range(100)])
    assert needed(shop)["failure_rate"] == 0.25
    assert needed(shop, "--failure-rate", "0.05")["by_kappa"]["0.8"] == labels_needed(0.8, 0.05)


def test_a_new_project_is_told_what_was_assumed(shop):
    shop.rubric(CORRECT, BETTER)
    shop.judges({"gate": {"min_agreement": 0.75}})
    said = shop.ok("plan")
    assert "correct, with 20% failures (assumed)" in said
    assert "it has no pass mark" in said
    assert f"kappa 0.7: never, at this threshold, kappa 0.8: {labels_needed(0.8, 0.2, threshold=0.75):,}" in said
    assert judgekit.Project().plan() == {}


@pytest.mark.parametrize("rate", ["0", "1", "20", "nan"])
def test_a_failure_rate_that_is_no_share_is_refused(shop, rate):
    done = shop("plan", "--failure-rate", rate)
    assert (done.code, "--failure-rate is a share between 0 and 1" in done.err) == (2, True)
