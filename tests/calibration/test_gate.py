import numpy as np
import pytest

import judgekit
from tests.builders import FIVE, balanced, flipped, result, rows, study

PAIRWISE = {"kind": "pairwise"}


def statuses(found):
    return {name: check.status for name, check in found.checks.items()}


def both_orders(ab, ba):
    return [rows("judge", ab, order="ab"), rows("judge", ba, order="BA")]


def test_a_good_judge_with_enough_labels_is_certified():
    found = result(balanced(200), flipped(balanced(200), 13))
    assert (found.status, found.provisional) == ("certified", False)
    assert set(statuses(found).values()) == {"pass", "not_applicable"}


def test_a_poor_judge_is_rejected():
    found = result(balanced(200), flipped(balanced(200), 3))
    assert (found.status, found.checks["agreement"].status) == ("rejected", "fail")


def test_few_labels_are_provisional_and_the_labels_asked_for_settle_it():
    found = result(balanced(42), flipped(balanced(42), 11))
    assert (found.status, found.provisional) == ("inconclusive", True)
    assert f"About {found.more_labels} more" in found.summary
    low, high = found.more_labels_range
    assert low < found.more_labels < high
    enough = 42 + high
    assert result(balanced(enough), flipped(balanced(enough), 11)).status == "certified"


def test_an_estimate_under_the_bar_is_not_provisional():
    found = result(balanced(40), flipped(balanced(40), 4))
    assert (found.status, found.provisional) == ("inconclusive", False)


@pytest.mark.parametrize("verdicts", [balanced(18), flipped(balanced(18), 1)])
def test_under_twenty_items_nothing_is_decided(verdicts):
    found = result(balanced(18), verdicts)
    assert (found.status, found.provisional) == ("inconclusive", False)


def test_many_items_in_few_groups_are_inconclusive():
    found = result(balanced(400), balanced(400), items={"group": np.arange(400) // 40, "length": 5})
    assert found.status == "inconclusive"
    assert "there are 10" in found.summary


@pytest.mark.parametrize("verdicts", [["pass"] * 100, ["fail"] * 3 + ["pass"] * 97])
def test_labels_of_one_class_decide_nothing(verdicts):
    found = result(["pass"] * 100, verdicts)
    assert (found.status, found.provisional) == ("inconclusive", False)
    assert "same label" in found.summary


def test_a_judge_that_contradicts_labels_of_one_class_is_rejected():
    assert result(["pass"] * 100, ["fail"] * 80 + ["pass"] * 20).status == "rejected"


def test_a_judge_that_always_passes_is_rejected_despite_high_raw_agreement():
    found = result(["fail"] * 20 + ["pass"] * 380, ["pass"] * 400)
    assert (found.status, found.raw_agreement.value) == ("rejected", 0.95)
    assert found.confusion.classes["fail"].recall.value == 0


def test_a_judge_as_good_as_the_experts_passes_by_the_second_route():
    rng = np.random.default_rng(0)
    truth, guesses = rng.integers(2, size=8000), rng.integers(2, size=(3, 8000))
    one, two, judge = np.where(rng.random((3, 8000)) < 0.72, truth, guesses).tolist()
    found = result([rows("one", one), rows("two", two)], judge)
    assert found.checks["agreement"].measures[0].figure.high < 0.6
    assert found.status == "certified"


def test_experts_who_disagree_override_a_judge_that_matches_their_majority():
    labels = [rows("one", balanced(210)), *(rows(f"e{n}", flipped(balanced(210), 3, n)) for n in range(2))]
    report = study(labels, balanced(210))
    found = report.judges["judge"]["good"]
    assert (found.kappa.value, found.status, found.provisional) == (1, "inconclusive", False)
    assert "experts disagree" in found.summary
    assert report.humans["good"].disagree


def test_items_on_which_experts_tie_count_in_the_gate_but_not_in_kappa():
    labels = [rows("one", balanced(200)), rows("two", flipped(balanced(200), 5))]
    found = result(labels, balanced(200))
    assert (found.n, found.kappa.value) == (160, 1)
    assert found.checks["agreement"].measures[0].figure.value == pytest.approx(0.8)


def test_a_judge_one_level_too_generous_fails_on_the_pass_mark():
    labels = [1, 2, 3, 4, 5] * 100
    verdicts = [min(label + 1, 5) for label in labels]
    assert result(labels, verdicts, dimension=FIVE).status == "certified"
    found = result(labels, verdicts, dimension=FIVE | {"pass_at": 3})
    assert found.status != "certified"
    assert "failures caught 50%" in found.summary


def test_a_judge_that_dodges_the_failures_fails_coverage():
    labels = ["fail"] * 50 + ["pass"] * 450
    found = result(labels, ["unknown"] * 30 + labels[30:])
    assert (found.kappa.value, found.checks["coverage"].status) == (1, "fail")
    assert "labelled fail" in found.summary


def test_ties_are_exempt_from_coverage_by_class():
    labels = ["a", "b"] * 100 + ["tie"] * 12
    verdicts = labels[:200] + ["unknown"] * 12
    assert result(labels, both_orders(verdicts, verdicts), dimension=PAIRWISE).status == "certified"


def test_labelled_items_that_the_judge_never_saw_are_missing_evidence():
    found = result(balanced(400), balanced(200))
    assert (found.status, found.provisional) == ("inconclusive", False)
    assert "no verdict on 200 labelled items" in found.summary


def test_a_judge_that_only_errs_is_rejected():
    assert result(balanced(100), ["error"] * 100).status == "rejected"


def test_a_judge_that_follows_the_slot_is_rejected_for_order():
    labels = ["a", "b"] * 150
    found = result(labels, both_orders(["a"] * 50 + labels[50:], ["b"] * 50 + labels[50:]), dimension=PAIRWISE)
    assert found.checks["order"].status == "fail"
    assert found.order_consistency.value == pytest.approx(250 / 300)
    assert found.summary.startswith("Follows the order")


@pytest.mark.parametrize("swapped", [[None], ["a", "b"] * 30])
def test_pairs_graded_in_one_order_are_inconclusive(swapped):
    labels = ["a", "b"] * 150
    found = result(labels, both_orders(labels, swapped), dimension=PAIRWISE)
    assert (found.n, found.checks["order"].status, found.provisional) == (300, "inconclusive", False)


def biased_study(share, n=1000):
    rng = np.random.default_rng(1)
    labels, trait = rng.integers(2, size=(2, n))
    return labels.tolist(), np.where(rng.random(n) < share, trait, labels).tolist(), trait


def test_a_judge_that_follows_length_is_rejected_though_it_agrees():
    labels, verdicts, long = biased_study(0.3)
    found = result(labels, verdicts, items={"output": [f"{at:04} " * (5 + 50 * n) for at, n in enumerate(long)]})
    assert (found.checks["agreement"].status, found.checks["length"].status) == ("pass", "fail")


def test_a_fair_judge_passes_where_longer_really_is_better_and_experts_are_noisy():
    rng = np.random.default_rng(0)
    quality = rng.normal(size=2000)
    truth = (quality > 0).astype(int)
    labels = [
        rows(name, np.where(rng.random(2000) < 0.75, truth, rng.integers(2, size=2000)).tolist()) for name in "xy"
    ]
    length = np.round(100 + 10 * (quality + rng.normal(size=2000)))
    assert result(labels, truth.tolist(), items={"length": length}).status == "certified"


def test_length_is_missing_evidence_without_text_and_can_be_waived_or_declared_relevant():
    unknown = result(balanced(100), balanced(100), items={})
    assert (unknown.status, unknown.provisional) == ("inconclusive", False)
    waived = result(balanced(100), balanced(100), items={}, waive="length")
    assert (waived.status, waived.checks["length"].status) == ("certified", "waived")
    assert "waived: length" in waived.summary
    relevant = result(balanced(100), balanced(100), items={}, dimension={"length_matters": True})
    assert relevant.checks["length"].status == "not_applicable"


def test_agreement_cannot_be_waived():
    with pytest.raises(judgekit.InputError, match="agreement cannot be waived"):
        result(balanced(100), balanced(100), waive="agreement")


@pytest.mark.parametrize(("judge", "status"), [("gpt-4o", "fail"), ("gemini-pro", "not_applicable")])
def test_a_judge_that_favours_its_own_family_is_rejected(judge, status):
    labels, verdicts, own = biased_study(0.3)
    items = {"length": 1, "system": np.array(["claude-opus", "ChatGPT"])[own]}
    found = study(labels, [rows(judge, verdicts)], items=items).judges[judge]["good"]
    assert found.checks["self_preference"].status == status


def test_a_tag_on_which_the_judge_is_surely_poor_fails_slices():
    verdicts = flipped(balanced(60), 3)[:30] + flipped(balanced(30), 1) + balanced(940)
    found = result(balanced(1000), verdicts, items={"length": 1, "tags": ["refunds"] * 60 + ["other"] * 940})
    assert (found.checks["agreement"].status, found.checks["slices"].status) == ("pass", "fail")
    assert "refunds" in found.summary


def test_a_tag_that_gathers_the_rare_failures_is_not_held_to_the_whole_studys_chance():
    labels, verdicts = balanced(200) + ["pass"] * 3800, flipped(balanced(200), 9) + ["pass"] * 3800
    found = result(labels, verdicts, items={"length": 1, "tags": ["hard"] * 200 + ["easy"] * 3800})
    assert found.status == "certified"


def test_a_dimensions_own_bar_comes_before_the_overall_one():
    labels, verdicts = balanced(400), flipped(balanced(400), 9)
    assert result(labels, verdicts, gate={"min_agreement": 0.9}).status == "rejected"
    own = {"gate": {"min_agreement": 0.5}}
    assert result(labels, verdicts, gate={"min_agreement": 0.9}, dimension=own).status == "certified"


def test_a_judge_that_dodges_even_a_few_rare_failures_is_not_certified():
    labels = ["fail"] * 9 + ["pass"] * 191
    found = result(labels, ["unknown"] * 3 + labels[3:])
    assert (found.checks["agreement"].status, found.status, found.provisional) == ("pass", "inconclusive", False)
    assert result(labels, labels).status == "certified"


def test_a_judge_that_passes_half_the_failures_is_not_saved_by_kappa():
    labels = ([1, 2] + [3, 4, 5] * 6) * 1500
    found = result(labels, [3 if label == 2 else label for label in labels], dimension=FIVE | {"pass_at": 3})
    assert found.checks["agreement"].measures[1].figure.low > 0.6
    assert (found.status, "failures caught" in found.summary) == ("rejected", True)


def test_a_certified_nominal_judge_names_the_levels_that_were_barely_seen():
    labels = ["x", "y"] * 50
    found = result(labels, labels, dimension={"kind": "nominal", "levels": ["x", "y", "unsafe"]})
    assert found.summary.endswith("too few labels to vouch for: unsafe.")


def test_a_handful_of_shared_items_does_not_make_a_weak_judge_provisional():
    labels = [rows("one", balanced(400)), rows("two", balanced(4))]
    found = result(labels, balanced(4) + flipped(balanced(396), 4))
    assert (found.status, found.provisional) == ("inconclusive", False)
    assert "likely as a rejection" in found.summary


def test_one_huge_group_among_small_ones_gives_little_certainty():
    labels, verdicts = balanced(440), balanced(400) + flipped(balanced(40), 3)
    found = result(labels, verdicts, items={"group": ["big"] * 400 + [f"g{n}" for n in range(40)], "length": 5})
    assert found.status == "inconclusive"
