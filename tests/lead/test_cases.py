"""The files that the reader is tested on, through the Import page of a project with nothing in it."""

import pytest

from judgekit import Project
from tests.formats.test_cases import CASES, TABLES, figures


@pytest.fixture
def importing(tmp_path, lead_in):
    """Uploads files, writes each question that the page asks for, and accepts every guess."""

    def imported(*paths):
        lead = lead_in(Project.create(tmp_path / "new", "none").folder).go("Import").upload(*paths)
        for _ in range(len(paths) + 2):
            if "Import" in (buttons := [each.label for each in lead.app.button]):
                lead.click("Import")
            elif "Add this question" in buttons:
                lead.widget("The question").set_value("Is it right?")
                (name := lead.widget("A short name")).set_value(name.value or "correct")
                lead.click("Add this question")
        assert "The last import" in lead.text
        return lead

    return imported


@pytest.mark.parametrize("name", TABLES)
def test_a_case_gives_the_right_figures(importing, name):
    lead = importing(*sorted(path for path in (CASES / name).iterdir() if path.suffix != ".yaml"))
    assert figures(lead.project.calibrate().to_dict()) == TABLES[name][1:3]
    assert name != "repeated-rows" or "72 rows are repeats" in lead.text


def test_a_persons_thumbs_in_promptfoo_are_labels(importing):
    report = importing(CASES / "promptfoo-thumbs/results.json").project.calibrate().to_dict()
    assert ([*report["judges"]], figures(report)[0][0][1:]) == (["llm-rubric"], (24, 0.67))


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet-01.csv"])
def test_a_score_against_pass_and_fail_is_offered_a_threshold(importing, sheet):
    lead = importing(CASES / "score-against-binary" / sheet)
    assert "needs a threshold" in lead.text
    said = lead.project.calibrate().to_dict()["judges"]["judge_score"]["correct"]["summary"]
    assert "AUC 0.95" in said and "from 0.7 up" in said


def test_utf8_is_stored_as_it_was_written(importing):
    items = importing(CASES.with_name("plain-utf8") / "items.csv").project.items()
    assert "√2" in items.to_string()
