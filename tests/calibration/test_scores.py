from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import judgekit
from judgekit.calibration.scores import best_cut

CASE = Path(__file__).parents[1] / "formats" / "cases" / "score-against-binary"


def only(report):
    [[result]] = (each.values() for each in report.judges.values())
    return result


@pytest.mark.parametrize("name", ["sheet.csv", "sheet-01.csv"])
def test_a_score_against_pass_and_fail_gets_its_auc_and_a_threshold_but_no_certificate(name):
    result = only(judgekit.calibrate(CASE / name, human="human", judge="judge_score"))
    assert (result.status, result.provisional) == ("inconclusive", False)
    assert (result.score.auc.value, result.score.kappa_at_cut) == pytest.approx((0.95, 0.92), abs=0.005)
    assert result.score.cut == pytest.approx(0.7, abs=0.02)
    assert all(word in result.summary for word in ("score", "AUC 0.95", "threshold", "judgekit align"))


@pytest.mark.parametrize("direction", [1, -1])
def test_the_auc_and_the_cut_match_scikit_learn_either_way_up(direction):
    rng = np.random.default_rng(0)
    good = rng.random(400) < 0.7
    score = (direction * (good + rng.normal(size=400))).round(3)
    found = only(judgekit.calibrate(pd.DataFrame({"h": good * 1, "j": score}), human="h", judge="j")).score
    assert found.auc.value == pytest.approx(roc_auc_score(good, score))
    assert found.auc.low < found.auc.value < found.auc.high < found.auc.low + 0.12
    assert found.rising == (direction == 1)
    assert found.kappa_at_cut == pytest.approx(cohen_kappa_score(good, (score >= found.cut) == found.rising))
    assert all(cohen_kappa_score(good, (score >= at) == found.rising) <= found.kappa_at_cut + 1e-9 for at in score[:25])
    assert sum(band.lower + band.upper for band in found.bands) == 400


def test_there_is_no_cut_without_two_scores_and_two_labels():
    assert best_cut(np.ones(4), np.array([True, False] * 2), np.ones(4)) is None
    assert best_cut(np.arange(4.0), np.ones(4, bool), np.ones(4)) is None


def test_in_a_project_the_cut_and_the_plot_leave_out_the_holdout(tmp_path):
    (tmp_path / "rubric.yaml").write_text("name: r\ndimensions:\n  - {name: correct, kind: binary, question: Right}\n")
    project = judgekit.Project.create(tmp_path)
    project.import_files(CASE / "sheet.csv", human="human", judge="judge_score")
    found = only(project.calibrate()).score
    assert found.auc.n == 100
    assert sum(band.lower + band.upper for band in found.bands) == project.status().dimensions["correct"].dev
    assert "AUC" in project.status().settling.judges["judge_score"]["correct"].summary
    assert not project.check("judge_score")
