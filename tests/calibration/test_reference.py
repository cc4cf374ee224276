"""Which labels are evidence, and what an item is measured against."""

from dataclasses import replace

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import judgekit
from tests.builders import FIVE, balanced, flipped, result, rows, rubric, study


def panel(*values):
    return [rows(f"expert{n}", [value]) for n, value in enumerate(values)]


@pytest.mark.parametrize(
    ("dimension", "labels", "verdict", "reference"),
    [
        ({}, ["pass", "fail", "pass"], "fail", "pass"),
        ({}, ["unknown", "unknown", "pass"], "fail", "pass"),
        (FIVE, [2, 5, 4, 1], 5, "2"),
        ({"kind": "score"}, [0.2, 0.3, 1], 0, "0.5"),
    ],
)
def test_the_reference_is_the_mode_the_lower_median_or_the_mean(dimension, labels, verdict, reference):
    assert result(panel(*labels), [verdict], dimension=dimension).disagreements[0].reference == reference


def test_an_adjudicated_label_wins_but_is_no_independent_opinion():
    labels = [*panel("pass", "pass"), rows("lead", ["fail"], adjudicated="yes")]
    report = study(labels, ["pass"])
    assert report.judges["judge"]["good"].disagreements[0].reference == "fail"
    assert report.humans["good"].raw_agreement.value == 1


def test_an_adjudicated_unknown_leaves_no_reference():
    assert result([*panel("pass"), rows("lead", ["unknown"], adjudicated=True)], ["pass"]).n == 0


def test_every_item_outside_n_is_counted_once_by_reason():
    first = ["pass", "pass", "unknown", "pass", "pass", "pass", "pass", None, "n/a"]
    labels = [rows("one", first), rows("two", [None, "fail"])]
    verdicts = ["pass", "pass", "pass", "unknown", "I refuse", "n/a", None, "pass", "n/a"]
    found = result(labels, verdicts, dimension={"allow_na": True})
    assert found.n == 1
    assert found.exclusions == {
        "no label": 1,
        "experts tie": 1,
        "experts said unknown or n/a": 2,
        "no verdict": 1,
        "judge error": 1,
        "judge unknown": 1,
        "judge said n/a": 1,
    }
    assert (found.off_scale, found.answered_where_experts_could_not) == ({"I refuse": 1}, 1)


def test_labels_made_by_a_model_are_reported_and_never_certify():
    found = result([rows("bot", balanced(200), origin="model")], balanced(200))
    assert (found.status, found.provisional, found.kappa.value) == ("inconclusive", False, 1)
    assert "made by a model" in found.summary


def test_a_models_labels_do_not_outvote_the_experts():
    bots = [rows(name, balanced(100), origin="Model") for name in ("bot1", "bot2")]
    report = study([rows("expert", flipped(balanced(100), 1)), *bots], balanced(100))
    assert report.judges["judge"]["good"].status == "rejected"
    assert report.humans["good"].labels_left_out == {"made by a model": 200}


def test_stale_labels_are_left_out_whatever_scale_they_were_on():
    labels = [rows("expert", ["excellent"] * 40, stale="true"), rows("expert", balanced(30))]
    found = result(labels, balanced(40))
    assert (found.n, found.exclusions) == (30, {"stale labels only": 10})


def test_with_a_split_the_gate_reads_holdout_and_disagreements_show_dev():
    labels = [rows("expert", balanced(200), split=["dev"] * 60 + ["holdout"] * 140)]
    found = result(labels, flipped(balanced(200), 21))
    assert (found.n, found.exclusions) == (140, {"in the dev split": 60})
    assert {shown.item_id for shown in found.disagreements} == {"i0", "i21", "i42"}


def test_inclusion_weights_reach_the_figures_and_the_gate():
    labels, verdicts = balanced(300), flipped(balanced(60), 3) + balanced(240)
    weights = [30] * 60 + [1] * 240
    found = result([rows("expert", labels, weight=weights)], verdicts)
    assert found.kappa.value == pytest.approx(cohen_kappa_score(labels, verdicts, sample_weight=weights))
    assert found.status != "certified"
    assert result(labels, verdicts).status == "certified"


def test_weighted_kappa_uses_the_whole_scale_not_the_values_seen():
    labels, verdicts = [1, 2, 5, 1, 2, 5], [1, 5, 5, 2, 2, 1]
    expected = cohen_kappa_score(labels, verdicts, weights="quadratic", labels=[1, 2, 3, 4, 5])
    assert result(labels, verdicts, dimension=FIVE).weighted_kappa.value == pytest.approx(expected)


def test_each_expert_is_set_against_the_rest():
    labels = [
        rows("one", balanced(60)),
        rows("two", flipped(balanced(60), 15)),
        rows("careless", flipped(balanced(60), 3)),
    ]
    figures = study(labels, balanced(60)).humans["good"].against_the_rest
    assert figures["careless"].value == pytest.approx((1 / 3 + 7 / 15) / 2)
    assert figures["one"].value == pytest.approx((13 / 15 + 1 / 3) / 2)


def test_judges_are_ranked_with_a_paired_difference():
    labels = balanced(200)
    best, near = flipped(labels, 7), flipped(flipped(labels, 7), 49, 1)
    ranking = study(labels, [rows("near", near), rows("best", best)]).ranking["good"]
    assert [rank.judge for rank in ranking] == ["best", "near"]
    gap, alone = ranking[1].against_the_best, ranking[1].agreement
    assert gap.value == pytest.approx(alone.value - ranking[0].agreement.value)
    assert gap.high - gap.low < 0.7 * (alone.high - alone.low)


def test_a_judges_result_does_not_depend_on_the_other_models_in_the_file():
    labels, verdicts = balanced(100), flipped(balanced(100), 7)
    one, other = rows("judge", verdicts, judge_model="m1"), rows("other", balanced(140), judge_model="m2")
    alone, beside = (replace(result(labels, some), review=None) for some in ([one], [one, other]))
    assert alone == beside  # but for the order of review, which goes by where judges differ


def test_claims_are_graded_as_items_in_their_parents_group():
    claims = [[{"text": f"Claim {parent}.{n}."} for n in range(10)] for parent in range(10)]
    ids = [f"i{parent}#{n}" for parent in range(10) for n in range(1, 11)]
    grades = pd.DataFrame({"id": ids, "value": balanced(100)})
    items = pd.DataFrame({"id": [f"i{n}" for n in range(10)], "output": [*"abcdefghij"], "claims": claims})
    report = judgekit.calibrate(
        rubric=rubric(unit="claim"), labels=grades, verdicts=grades.assign(judge="j"), items=items
    )
    assert report.judges["j"]["good"].n == 100
    assert "20 groups of related items, and there are 10" in report.judges["j"]["good"].summary
