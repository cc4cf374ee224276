import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from judgekit import Project
from tests.app_driver import App
from tests.lead.words import TYPED
from tests.workshop import CORRECT, KEY, TONE, fair, sums, truth


def label(expert, keys, items):
    """Answers every question of so many items with the keys in turn."""
    for number in range(items):
        assert expert.ready()
        expert.press(*keys[number % len(keys)] * expert[".question"].count())
    expert.saved()


def test_from_the_demo_through_labeling_to_a_changed_report(shop, run, visit):
    before = json.loads(run("demo", "--json").stdout)["judges"]["ledger-rules"]["no_duplicates"]["n"]
    with App(shop.folder / "judgekit-demo") as app:
        lead = visit(app.link)
        lead.go("Adjudicate")
        expect(lead[".who"]).to_contain_text("adjudicating")
        lead.go("Label")
        expect(lead[".who"]).to_contain_text("lead")
        label(lead, "1", 20)
        lead.go("Report")
        lead.page.get_by_role("button", name="Calibrate now").click()
        expect(lead.page.frame_locator("iframe").locator("main")).to_contain_text("experts tie")
    after = json.loads((app.folder / "reports/report.json").read_text())
    assert after["judges"]["ledger-rules"]["no_duplicates"]["n"] < before
    assert not Project(app.folder).labels().query("annotator == 'lead'")["adjudicated"].any()


@pytest.mark.parametrize("study", ["dialogues", "llmbar", "airline"])
def test_two_experts_label_a_real_study_and_the_lead_adjudicates(shop, bare, visit, studies, study):
    if study == "airline":
        shop.rubric(CORRECT, TONE)
    else:
        shop.write("rubric.yaml", (studies / study / "rubric.yaml").read_text())
    shop.ok("import", "items", studies / study / ("runs.jsonl" if study == "airline" else "items.jsonl"))
    one, two = visit(bare.invite("first-expert")), visit(bare.invite("second-expert"))
    label(one, "u", 6)
    label(two, "u1", 6)
    lead = visit(f"{bare.invite('lead', lead=True)}&adjudicating")
    expect(lead[".count"]).to_contain_text("3 to go")
    assert "-expert" not in lead[".jk"].inner_text()
    label(lead, "2", 3)
    expect(lead[".message"]).to_contain_text("Nothing to adjudicate")
    assert len({row["item_id"] for row in shop.exported("labels") if row["adjudicated"] == "true"}) == 3


def test_a_lead_goes_from_a_three_column_sheet_to_a_report_with_no_terminal(tmp_path, server, visit):
    (folder := tmp_path / "empty").mkdir()
    rows = [f"{x['input']} من فضلك,{x['output']},{truth(x['input'], x['output'])}" for x in sums(60)]
    (sheet := tmp_path / "ردود.csv").write_text("\n".join(["Customer message,Bot reply,My label", *rows]), "utf-8")
    server.answer = fair
    with App(folder) as app:
        lead = visit(app.link)
        page = lead.page

        def settled(sign):
            expect(page.get_by_text(sign).first).to_be_visible()
            expect(lead["[data-test-script-state=notRunning]"]).to_have_count(1)
            assert not TYPED.search(page.inner_text("body"))

        def press(role, name, sign, typed=()):
            for label, text in dict(typed).items():
                page.get_by_role("textbox", name=label, exact=True).fill(text)
            page.get_by_role(role, name=name).click()
            settled(sign)

        def accessible():
            found = Axe().run(page, options={"iframes": False}).response["violations"]
            assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []

        press("link", "Import a file", "Spreadsheets")
        lead["input[type=file]"].set_input_files(sheet)
        settled('What question does "My label" answer?')
        accessible()
        question = {"The question": "هل الجواب صحيح؟", "A short name for it": "correct"}
        press("button", "Add this question", "is in the rubric", question)
        press("button", re.compile("^Import$"), "Labels: 60 new")
        press("link", "Next: add a judge", "Where the model runs")
        page.get_by_text("Another server").click()
        judge = {"Model": "unpriced", "Address of its server": f"{server.url}/v1"}
        press("button", "Add this judge", "unpriced is saved", judge)
        press("link", "Next: calibrate", "There is no report yet")
        press("button", "Calibrate now", "It is up to date")
        report = page.frame_locator("iframe").locator("body")
        expect(report).to_contain_text("هل الجواب صحيح؟")
        assert not TYPED.search(report.text_content())
        accessible()
        lead.go("Team")
        press("button", "Make a link", "Send this to e1", {"Name, as it will stand beside their labels": "e1"})
        assert visit(lead["pre code"].inner_text()).ready()
    assert "Traceback" not in app.printed
    result = json.loads((folder / "reports/report.json").read_text("utf-8"))["judges"]["unpriced"]["correct"]
    assert (result["n"], result["agreement"]["value"]) == (60, 1)
    assert not any(KEY.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
