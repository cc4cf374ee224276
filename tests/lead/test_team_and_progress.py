from judgekit.store import marks
from tests.workshop import CORRECT, TONE, sums


def test_a_name_that_is_taken_is_asked_about_and_revoking_confirms(shop, lead):
    shop.study(3)
    lead.project.invite("Ana")
    for typed, known in [("E1", "e1"), ("ana", "Ana")]:
        lead.go("Team").widget("Name").set_value(typed)
        assert f'already has "{known}"' in lead.click("Make a link").text
        assert not lead.app.code
    assert "token=" in lead.click("Yes, make them").app.code[0].value
    assert "Ana Expert" in lead.set("End someone", "Ana").click("Revoke", "Cancel").text
    assert "Ana – Revoked" in lead.click("Revoke", "Yes, revoke").text
    assert "Ana (revoked)" in lead.go("Progress").text


def test_stale_labels_are_shown_as_stale_and_carried_over(shop, lead):
    shop.rubric(CORRECT, TONE)
    shop.add("items", sums(5))
    shop.add("labels", [{"id": f"s{n}", "annotator": "e1", "correct": "pass", "tone": 3} for n in range(5)])
    shop.rubric(CORRECT | {"question": "Is it exact?"}, TONE | {"name": "manner"})
    assert "Of those, stale Skipped Last label e1 5 5 0" in lead.go("Progress").text
    assert "Is it right? exact?" in lead.text
    assert "Counted again: 5 labels" in lead.click("They still hold", "Yes, count").text
    lead.set("It is now called", "manner").click("They still hold", "Yes, count")
    assert "tale" not in lead.text
    assert lead.project.status(brief=True).dimensions["manner"].labels == 5


def test_a_flag_is_shown_with_its_passage_and_cleared(shop, lead):
    shop.add("items", sums(2))
    said = {"flag": "on", "note": "Off by one.", "passage": "is 8"}
    with lead.desk.store() as store:
        marks.add(store, (marks.Mark("s0", "e1", kind, value, "") for kind, value in said.items()))
    assert "is 8 Off by one." in lead.go("Flags").text
    assert "Flagged s0" in lead.text
    assert "Flagged s0" not in lead.click("Clear this flag").text


def test_notes_on_the_holdout_are_left_out_unless_their_item_is_flagged(shop, lead):
    shop.study(12)

    def held_out():
        return [row["item_id"] for row in shop.exported("labels") if row["split"] == "holdout"]

    holdout = held_out()
    with lead.desk.store() as store:
        marks.add(store, (marks.Mark(f"s{n}", "e1", "note", f"[s{n}]", "") for n in range(12)))
        marks.add(store, [marks.Mark(holdout[0], "e1", "flag", "on", "")])
    text = lead.go("Flags").text
    assert {f"s{n}" for n in range(12) if f"[s{n}]" not in text} == set(holdout[1:]) != set()
    assert f"Left out: {len(holdout) - 1} notes" in text
    assert held_out() == holdout
