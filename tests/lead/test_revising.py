import json

from tests.workshop import CORRECT, TONE, fair, number

RUBRIC = "name: test  # ours\ndimensions:\n  - name: correct\n    kind: binary\n    question: Is it right?\n"
EXAMPLES = [
    {"text": "1 + 7 is 9", "value": "fail", "why": "Off by one."},
    {"text": "Eh?", "value": "fail", "why": "No."},
]


def answer(call):
    if "criteria" in call.dimensions:
        return json.dumps({"criteria": ["The sum: exact."], "examples": EXAMPLES})
    return fair(call) if "exact" in call.body["messages"][0]["content"] or number(call) % 4 else {"correct": "pass"}


def test_the_lead_corrects_a_label_tries_a_draft_and_accepts_it(shop, server, lead):
    shop.write("rubric.yaml", RUBRIC)
    shop.study(60)
    shop.judges(j=server.judge())
    server.answer = answer
    lead.project.run()
    dev = {row["item_id"] for row in shop.exported("labels") if row["split"] == "dev"}
    missed = sum(int(id_[1:]) % 4 == 0 for id_ in dev)
    assert "measured on the held-out items alone" in lead.go("Revise").text
    assert f"fail pass {missed}" in lead.click("Show them").text
    assert "Certificates keep to" in lead.click("The judge is right").text
    assert f"fail pass {missed - 1}" in lead.click("Yes, correct").text
    lead.click("Have the model draft").finish()
    lead.widget("Discard", 1).click()
    server.calls.clear()
    trial = lead.run().click("Try it").finish().text
    assert {f"s{number(call)}" for call in server.calls} == dev
    assert "Agreement before" in trial
    assert "labels will go stale" in trial
    assert lead.go("Team").go("Revise").text == trial
    assert (shop.folder / "rubric.yaml").read_text() == RUBRIC
    assert "No label goes stale" in lead.set("The experts would still", True).text
    assert "The change is saved" in lead.click("Accept").text
    assert "Agreement before" not in lead.text
    written = (shop.folder / "rubric.yaml").read_text()
    assert [part in written for part in ("# ours", "The sum: exact.", "Off by one.", "Eh?")] == [True] * 3 + [False]
    assert [row["stale"] for row in shop.exported("labels")] == ["false"] * 61


def test_an_own_prompt_is_what_is_edited(shop, server, lead):
    shop.study(4)
    shop.judges(j=server.judge(prompt=shop.write("p.txt", "Grade {output} kindly.")))
    assert "not a part of an item" in lead.go("Revise").set("The judge’s own prompt", "Grade {outptu}.").text
    lead.set("The judge’s own prompt", "Grade {output} sternly.").click("Accept")
    assert (shop.folder / "p.txt").read_text() == "Grade {output} sternly."


def test_questions_are_added_reworded_and_removed(shop, lead):
    shop.rubric(CORRECT, TONE)
    assert "Write the question" in lead.go("Rubric").click("Add this question").text
    lead.set("The question", "Is it brief?").set("A short name", "brief").set("The answer is", "ordinal")
    lead.set("The levels", "long: Rambles.\nshort").click("Add this question")
    lead.set("Question", "correct").set("The question", "Is it exact?").click("Accept")
    lead.set("Question", "tone").click("Remove this question", "Yes, remove")
    assert [(each.question, each.levels) for each in lead.project.rubric.dimensions] == [
        ("Is it exact?", {}),
        ("Is it brief?", {"long": "Rambles.", "short": ""}),
    ]


def test_aligning_finds_a_threshold_for_a_score_and_leads_on_to_calibrating(shop, lead):
    scores = [
        {"id": each["id"], "judge": "j", "correct": 0.9 if n % 2 else 0.6} for n, each in enumerate(shop.study(100))
    ]
    shop.add("verdicts", scores)
    text = lead.go("Revise").click("Find a better judge", "Yes, look").finish().text
    assert "in place of j" in text
    assert "Next: “Calibrate now” on the Report page" in text
    assert len(lead.project.judges) == 2
