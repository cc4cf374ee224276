import pandas as pd

from judgekit import Project
from tests.formats.test_cases import CASES
from tests.workshop import CORRECT, TONE, sums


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
    text = lead.click("Close this file", "Import").text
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


def test_a_dimension_that_the_rows_name_becomes_a_question(shop, lead):
    rows = "".join(f"s{n},Correct,e1,pass\ns{n},tone,e1,{n + 1}\n" for n in range(3))
    lead.go("Import").upload(shop.folder / shop.write("long.csv", f"item_id,dimension,annotator,value\n{rows}"))
    assert 'The rubric has no "tone"' in lead.text
    lead.set("The question", "How kind?").set("The lowest answer", "2")
    assert "Labels: 6 new" in lead.click("Add this question", "Import").text
    assert lead.project.labels()["dimension"].value_counts().to_dict() == {"correct": 3, "tone": 3}
    assert lead.project.rubric.by_name["tone"].pass_at == "2"


def test_a_workbooks_sheets_are_imported_in_turn(shop, lead):
    with pd.ExcelWriter(book := shop.folder / "book.xlsx") as writer:
        pd.DataFrame(sums(3)).to_excel(writer, sheet_name="Chats", index=False)
        pd.DataFrame({"id": ["s1"], "annotator": "e1", "label": "pass"}).to_excel(
            writer, sheet_name="Mine", index=False
        )
    assert "Items: 3 new" in lead.go("Import").upload(book).click("Import").text
    assert "Labels: 1 new" in lead.click("Import").text
    assert "Undo this import" in [each.label for each in lead.app.button]


def test_progress_follows_an_undo_and_the_labels_after_it(shop, lead):
    shop.study(6)
    assert "e1 6" in lead.go("Progress").text
    lead.project.undo_import()
    assert "e1" not in lead.run().text
    shop.add("labels", [{"id": "s1", "annotator": "e2", "correct": "pass"}])
    assert "e2 1" in lead.run().text
