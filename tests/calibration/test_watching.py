"""The gate when people calibrate again and again, and try one judge after another."""

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import beta

from benchmarks.looks import LABELS, first_pass
from benchmarks.worlds import Judge, World, sample
from judgekit.agreement.anytime import SHARE, AnytimeBootstrap, boundary
from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.estimate import Estimate
from judgekit.calibration.attempts import Variant, place, risk_of
from judgekit.calibration.drift import drops
from judgekit.calibration.forecast import labels_needed
from judgekit.core.scale import Kind
from tests.builders import balanced, flipped, result, rows, study

EXACT = World(Kind.BINARY, expert_skill=1)


def first_passes(judge, trials):
    rng = np.random.default_rng(0)
    return np.array([first_pass(sample(EXACT, judge, LABELS, rng), np.arange(LABELS)) for _ in range(trials)])


def test_a_judge_just_under_the_threshold_seldom_passes_at_any_of_117_looks():
    assert np.isfinite(first_passes(Judge(slips=0.41), 400)).mean() <= 0.05


def test_a_good_judge_is_certified_about_when_the_plan_says():
    assert np.median(first_passes(Judge(slips=0.2), 60)) == pytest.approx(labels_needed(0.8, 0.5), rel=0.3)


def test_a_random_walk_seldom_crosses_the_boundary():
    steps = np.arange(1, 3001)
    walks = np.random.default_rng(0).standard_normal((2000, len(steps))).cumsum(1) / np.sqrt(steps)
    assert 0.02 < (walks > boundary(steps.astype(float), credit=0)).any(1).mean() <= 0.05


@pytest.mark.parametrize(("hits", "n"), [(40, 40), (90, 100), (300, 600)])
def test_a_far_bound_on_a_share_is_the_quantile_of_its_posterior(hits, n):
    found = AnytimeBootstrap.of(Bootstrap.over(np.arange(n)), 0.01, SHARE).share(np.arange(n) < hits)
    exact = beta.ppf(ndtr(-boundary(n, 0.01)), hits + 1, n - hits + 1)
    assert found.value - found.low == pytest.approx(found.value - exact, rel=0.15)
    assert found.high <= 1


def test_the_bounds_that_decide_are_the_ones_reported():
    report = study(balanced(100), flipped(balanced(100), 8))
    found = report.judges["judge"]["good"]
    assert found.agreement == found.checks["agreement"].measures[0].figure == report.ranking["good"][0].agreement
    assert str(found.agreement) in found.summary
    assert found.agreement_90 == found.kappa
    assert found.agreement.value == found.kappa.value
    assert found.agreement.low < 0.6 < found.kappa.low
    assert found.status == "inconclusive"


def test_a_forecast_gives_its_range():
    found = result(balanced(60), flipped(balanced(60), 9))
    low, high = found.more_labels_range
    assert (
        f"About {found.more_labels} more labelled items should settle it (probably {low} to {high:,} more)"
        in found.summary
    )


def test_more_labels_are_unlikely_to_help_a_judge_on_the_threshold():
    found = result(balanced(2000), flipped(balanced(2000), 5))
    assert (found.more_labels, found.more_labels_range) == (None, None)
    assert "more labels are unlikely to help" in found.summary


def test_fewer_labels_are_needed_for_a_better_judge_and_for_commoner_failures():
    assert labels_needed(0.9, 0.5) < labels_needed(0.8, 0.5) < labels_needed(0.8, 0.2) < labels_needed(0.7, 0.2)
    assert [labels_needed(0.6, 0.5), labels_needed(0.8, 0), labels_needed(0.8, 0.5, threshold=0.9)] == [None] * 3


def test_a_judge_that_answers_every_rare_failure_is_not_held_back_by_one_more_of_them():
    for failures in (9, 10, 11):
        labels = ["fail"] * failures + ["pass"] * 190
        assert result(labels, labels).checks["coverage"].status == "pass"


def test_all_attempts_together_risk_ten_percent():
    assert risk_of(0) == 0.05
    assert sum(map(risk_of, range(10_000))) == pytest.approx(0.1, abs=1e-4)
    assert 3 * risk_of(2, 3) == pytest.approx(risk_of(2) + risk_of(3) + risk_of(4))


def test_an_attempt_keeps_its_place_until_its_samples_are_drawn_afresh():
    first, second = Variant(["m"], ["one"]), Variant(["m"], ["two"])
    _, record = place({"a": first})
    risks, added = place({"renamed": first, "b": second, "other": Variant(["n"], ["three"])}, record)
    assert risks == {"renamed": 0.05, "b": risk_of(1), "other": 0.05}
    risks, redrawn = place({"a": first._replace(redrawn=True)}, record + added)
    assert risks == {"a": risk_of(2)}
    assert place({"a": first}, record + added + redrawn) == (risks, [])


def test_variants_in_one_file_share_the_risk_but_copies_do_not():
    labels, verdicts = balanced(130), flipped(balanced(130), 9)
    copies = [rows("judge", verdicts), rows("copy", verdicts)]
    assert (result(labels, copies).risk, result(labels, copies).status) == (0.05, "certified")
    found = result(labels, copies + [rows(f"v{n}", flipped(labels, 3 + n)) for n in range(5)])
    assert (found.risk, found.status) == (risk_of(0, 6), "inconclusive")


def test_a_drop_that_one_look_would_count_is_only_suspected():
    old = Estimate(0.8, 0.7, 0.88, 100)
    new = [Estimate(value, value - 0.14, value + 0.13, 100) for value in (0.75, 0.58, 0.4)]
    found = [drops([(old, each)])[0] for each in new]
    assert [(each.suspected, each.sure) for each in found] == [(False, False), (True, False), (True, True)]


def test_a_rare_class_passes_coverage_only_if_the_judge_answered_all_of_it():
    labels = ["fail"] * 7 + ["pass"] * 200
    assert result(labels, [rows("judge", labels)]).checks["coverage"].status == "pass"
    assert result(labels, [rows("judge", ["unknown", *labels[1:]])]).checks["coverage"].status == "inconclusive"


def test_a_lucky_perfect_start_does_not_make_a_steady_judge_look_worse():
    [drop] = drops([(Estimate(1.0, 0.85, 1.0, 35), Estimate(0.72, 0.63, 0.79, 200))])
    assert (drop.sure, drop.suspected) == (False, True)
