from pathlib import Path

from judgekit import Project
from tests.workshop import CORRECT, TONE, sums

CASES = Path(__file__).parents[1] / "formats" / "cases"


def test_roles_are_changed_from_a_list_and_the_import_is_undone_and_made_again(shop, lead):
    sheet = shop.folder / shop.write("my #1.csv", "ID,One,Two,Three\na,1 + 1?,It is 2.,pass\nb,1 + 2?,It is 4.,fail\n")
    lead.go("Import").upload(sheet)
    for column, role in enumerate(["id", "output", "input", "label"], 1):
        lead.set(f"What column {column}", role)
    assert "Labels: 2 new" in lead.go("Team").go("Import").click("Import").text
    assert "takes back 2 items, 2 labels" in lead.click("Undo this import").text
    lead.click("Yes, undo it").upload(sheet)
    for column, role in enumerate(["id", "input", "output", "label"], 1):
        lead.set(f"What column {column}", role)
    lead.click("Import")
    assert lead.project.items()["output"].tolist() == ["It is 2.", "It is 4."]
    assert lead.project.labels()["value"].tolist() == ["pass", "fail"]


def test_a_refusal_names_the_file_and_the_control_that_mends_it(shop, lead):
    shop.add("items", sums(2))
    other = shop.folder / shop.jsonl([{"id": "s1", "input": "New", "output": "text"}], "new.jsonl")
    broken = shop.folder / shop.write("broken.xlsx", "no workbook")
    assert " broken.xlsx: this is not a workbook" in lead.go("Import").upload(broken, other).text
    text = lead.click("Leave this file out", "Import").text
    assert " new.jsonl: the project has another text" in text
    assert "Where the project differs" in text
    assert "1 changed" in lead.set("Where the project differs", True).click("Import").text


def test_a_logs_scores_are_given_their_questions(shop, lead):
    shop.rubric(TONE, CORRECT)
    lead.go("Import").upload(CASES / "promptfoo-thumbs/results.json").set("The question of grade 1", "correct")
    lead.click("Import")
    assert set(lead.project.verdicts()["dimension"]) == {"correct"}


def test_labels_wait_for_their_question_in_a_project_with_no_rubric(tmp_path, lead_in):
    lead = lead_in(Project.create(tmp_path / "new", "none").folder)
    (sheet := tmp_path / "s.csv").write_text("Customer message,Bot reply,My label\nHi,Hello,3\nOh,No,1\nAh,So,2\n")
    assert "Import" not in [each.label for each in lead.go("Import").upload(sheet).app.button]
    lead.set("The question", "How kind?").set("A short name", "kind").click("Add this question", "Import")
    assert list(lead.project.rubric.by_name["kind"].levels) == ["1", "2", "3"]
    assert set(lead.project.labels()["dimension"]) == {"kind"}
