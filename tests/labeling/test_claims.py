# ruff: noqa: RUF001
import json

import pytest

from judgekit.core.claims import cited_passage, sentences
from judgekit.core.item import Item
from tests.workshop import CORRECT


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("Dr. Li paid $3.50. He left.", ["Dr. Li paid $3.50.", "He left."]),
        ("今天下雨。明天晴！好吗？", ["今天下雨。", "明天晴！", "好吗？"]),
        ("مرحبا بك. كيف حالك؟ أنا بخير", ["مرحبا بك.", "كيف حالك؟", "أنا بخير"]),
        ("قال أ.د. علي ذلك. طوله 5 م. نعم.", ["قال أ.د. علي ذلك.", "طوله 5 م.", "نعم."]),
        ("So:\n$$\nx = 1. Y\n$$\n---\n$$", ["So:", "$$\nx = 1. Y\n$$"]),
        ("| a | b |\n|---|:-:|\n| Up. Far | 2 |\n| c | 3 |", ["| Up. Far | 2 |", "| c | 3 |"]),
        ("## Head\r\n1. One. Two.\r\n  - **Bold.** Next", ["Head", "One.", "Two.", "**Bold.**", "Next"]),
        (
            "It rose. [1] It fell.[2][3] It held [4]. Up. [faq]",
            ["It rose. [1]", "It fell.[2][3]", "It held [4].", "Up. [faq]"],
        ),
        ("A line that was\nwrapped here. Run `a. B` now.", ["A line that was\nwrapped here.", "Run `a. B` now."]),
        (
            "Run:\n```\na = 1\n\nb = 2\n```\nDone \ud800. Yes.",
            ["Run:", "```\na = 1\n\nb = 2\n```", "Done \ud800.", "Yes."],
        ),
        ("", []),
    ],
)
def test_a_text_is_split_into_its_sentences(text, claims):
    """Labels name a claim by its number. So a change here needs a migration that stores the old claims."""
    assert sentences(text) == claims


@pytest.mark.parametrize(
    "context",
    [
        "[1] Apples.\n[2] Pears,\nripe.\n\n[3] Plums.",
        "[1] Apples. [2] Pears, ripe. [3] Plums.",
        "Source 1: Apples.\nSource 2: Pears, ripe.\nSource 3: Plums.",
        '<doc id="1">Apples.</doc><doc id="2">Pears, ripe.</doc><doc id="3">Plums.</doc>',
        "1. Apples.\n2. Pears, ripe.\n3. Plums.",
        json.dumps(["Apples.", "Pears, ripe.", "Plums."]),
        json.dumps([{"id": 3, "text": "Plums."}, {"id": 2, "text": "Pears, ripe."}, {"id": 1, "text": "Apples."}]),
    ],
)
def test_a_claim_gets_the_passages_that_it_cites_and_no_others(context):
    def fruit(claim):
        return [word for word in ("Apples", "Pears", "ripe", "Plums") if word in cited_passage(claim, context)]

    assert fruit("So [2].") == fruit("So (Source 2).") == fruit("So [doc2].") == fruit("نعم [٢]") == ["Pears", "ripe"]
    assert fruit("So [1, 3].") == fruit("So [^1][3].") == ["Apples", "Plums"]
    assert fruit("So [2-3].") == ["Pears", "ripe", "Plums"]
    assert fruit("So.") == fruit("So [9].") == []


def test_a_passage_that_comes_with_a_claim_is_the_one_that_it_cites():
    claims = [{"text": "A [1].", "passage": "Given."}, {"text": "B [1]."}, {"text": "C."}]
    item = Item("i", output="A [1]. B [1]. C.", context="[1] First.\n[2] Second.", claims=claims)
    assert list(map(item.cited_by, item.claim_items())) == ["Given.", "[1] First.", ""]


def test_exports_carry_the_text_that_was_graded_and_can_be_imported_again(shop):
    shop.rubric(CORRECT | {"unit": "claim"})
    shop.add("items", [{"id": "a", "output": "Dr. Li came. He left."}, {"id": "b", "output": "Old."}])
    shop.add("labels", [{"id": id_, "annotator": "e1", "correct": "pass"} for id_ in ("a#2", "b#1")])
    shop.add("verdicts", [{"id": "a#1", "judge": "j", "correct": "fail"}])
    shop.add("items", [{"id": "b", "output": "New."}], "--replace")
    for table, texts in [("labels", ["He left.", "Old."]), ("verdicts", ["Dr. Li came."])]:
        before = shop.exported(table)
        assert [row["claim_text"] for row in before] == texts
        shop.ok("import", table, "out.csv")
        assert shop.exported(table) == before
    assert [row["claim_text"] for row in shop.exported("verdicts", "--voted")] == ["Dr. Li came."]
