import pandas as pd
import pytest

from judgekit import InputError, Project
from tests.workshop import CORRECT, TONE

SHEET = {
    "Customer message": [f"Where is my parcel number {n}?" for n in range(12)],
    "Bot reply": [f"Parcel {n} is on its way to you." for n in range(12)],
    "My label": ["pass", "fail"] * 6,
}


def test_a_sheet_in_its_owners_words_is_imported_with_the_guessed_roles(shop):
    sheet, project = pd.DataFrame({"ID": range(12), **SHEET, "GPT score": [0.9, 0.2] * 6}), Project()
    seen = project.preview(sheet)
    assert [*seen.roles.values()] == ["id", "input", "output", "label", "verdict"]
    assert (len(seen.rows), seen.rows[1][3], set(seen.roles.values()) <= seen.choices.keys()) == (5, "fail", True)
    counts = project.import_files(sheet, roles=seen.roles).counts
    assert [each["added"] for each in counts.values()] == [12, 12, 12]


def test_chosen_roles_overrule_the_names_of_columns(shop):
    shop.rubric(CORRECT, TONE)
    columns = {"answer": SHEET["Bot reply"], "x": SHEET["Customer message"], "input": "?", "Q1": SHEET["My label"]}
    sheet = pd.concat([pd.DataFrame({**columns, "Q2": 3, "Who": who}) for who in ("ana", "ben")])
    roles = {"answer": "reference", "x": "output", "input": "", "Q1": "label:correct", "Q2": "label:tone"}
    Project().import_files(sheet, roles={**roles, "Who": "annotator"})
    items, labels = Project().items(), Project().labels()
    assert (len(items), set(items["output"]), set(items["reference"])) == (12, {*columns["x"]}, {*columns["answer"]})
    assert labels.groupby(["annotator", "dimension"]).size().tolist() == [12] * 4


@pytest.mark.parametrize("ids", [{}, {"ID": range(12)}])
@pytest.mark.parametrize("what", ["", "items"])
def test_items_are_found_under_their_owners_words(shop, ids, what):
    Project().import_files(pd.DataFrame({**ids, **SHEET}), what=what)
    assert Project().items()["output"].tolist() == SHEET["Bot reply"]


def test_no_item_is_stored_empty(shop):
    with pytest.raises(InputError, match=r"nothing to grade in 2 items .*there are: x"):
        Project().import_items(pd.DataFrame({"ID": [1, 2], "x": ["4", "5"]}))
    assert Project().items().empty


def test_grades_are_found_by_name_where_the_rubric_does_not_fit_them(shop):
    sheet = pd.DataFrame({**SHEET, "rater1": [1, 5] * 6, "judge": [2, 4] * 6, "judge_tokens": [7, 9] * 6})
    assert [*Project().preview(sheet).roles.values()] == ["input", "output", "label", "label", "verdict", ""]


def test_a_column_on_another_dimension_is_no_second_expert(shop):
    seen = Project().preview(pd.DataFrame({"id": range(12), "correct_human": 1, "tone_human": 0}))
    assert ([*seen.roles.values()], seen.dimensions) == (["id", "label", ""], {"tone_human": "tone"})
