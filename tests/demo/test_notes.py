import csv

from judgekit.core.bundled import DATASETS
from judgekit.demo.notes import NOTES


def test_the_notes_are_on_just_the_transcripts_that_were_built_to_fail():
    with (DATASETS / "support/labels.csv").open(encoding="utf-8") as file:
        failing = {row["item_id"] for row in csv.DictReader(file) if row["value"] == "fail"}
    assert NOTES.keys() == {item for item in failing if item <= "chat-040"}


def test_the_demo_goes_from_model_written_notes_to_a_draft_and_leaves_the_rest_to_the_user(shop):
    assert "model-written" in shop.ok("demo", "notes")
    found = shop.json("demo", "notes")
    assert list(map(len, found["modes"].values())) == [6, 2] and len(found["draft"]["examples"]) == 3
    assert {"chat-007", "chat-014", "chat-015"} <= set(next(iter(found["suggested"].values())))
    assert not (shop.folder / "judgekit-demo-notes/rubric.yaml").exists()
