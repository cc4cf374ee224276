from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from judgekit import Project
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.study import StudyBuilder
from judgekit.store.study import stored_study

CASE = Path(__file__).parent / "cases" / "score-against-binary"
RUBRIC = "name: r\ndimensions:\n  - {name: correct, kind: binary, question: Is it correct}\n"


def study_of(sheet, *judges):
    builder = StudyBuilder(None)
    builder.read(sheet, Options(human=["human"], judge=judges))
    return builder.study()


def auc(study):
    both = study.scores.merge(study.labels, on="item")
    return roc_auc_score(both["value"], both["score"])


@pytest.mark.parametrize("name", ["sheet.csv", "sheet-01.csv"])
def test_scores_against_pass_and_fail_are_kept_apart_from_verdicts(name):
    study = study_of(CASE / name, "judge_score")
    assert (study.rubric.dimensions[0].kind, len(study.verdicts), len(study.scores)) == ("binary", 0, 100)
    assert auc(study) == pytest.approx(0.95, abs=0.005)


def test_one_out_of_five_is_no_pass_and_a_slip_makes_no_scores():
    sheet = pd.DataFrame({"human": [0, 1] * 20, "stars": [1, 5, 2, 4] * 9 + [1, 5, 2, "error"], "plain": [0, 1] * 20})
    sheet.loc[0, "plain"] = 7
    study = study_of(sheet, "stars", "plain")
    assert (set(study.verdicts["judge"]), set(study.scores["judge"])) == ({"plain"}, {"stars"})
    assert study.scores["score"].fillna(-1).tolist()[-4:] == [1, 5, 2, -1]


def test_a_project_keeps_scores_through_export_and_import(tmp_path):
    (tmp_path / "rubric.yaml").write_text(RUBRIC)
    project = Project.create(tmp_path)
    project.import_files(CASE / "sheet-01.csv", human="human", judge="judge_score")
    project.export("verdicts", tmp_path / "out.csv")
    assert project.import_verdicts(tmp_path / "out.csv").counts["verdicts"]["unchanged"] == 100
    with project._open() as opened:
        study = stored_study(*opened, None)
    assert study.verdicts.empty
    assert auc(study) == pytest.approx(0.95, abs=0.005)
