"""The Modes page, and the way through it from transcripts alone to a report."""

import json
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import judgekit
from judgekit.store import marks
from judgekit.store.database import open_store
from tests.app_driver import PHONE, App
from tests.workshop import sums, truth

WRONG = ["The sum is wrong", "wrong sum, one too high", "Sum is off by one"]
MARKUP = "<img src=x onerror=alert(1)> ![a](/a.png) **2*3*4** $5 and $6"
NEXT_ITEM = """() => (window.clock += 1200) && document.querySelector(".jk .jk-item")?.textContent"""
ARABIC = "الرد طويل جدا"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).first.click()


def write(place, label, text):
    place.get_by_role("textbox", name=label).first.fill(text)


def choose(tab, label, option):
    (box := tab.page.get_by_role("combobox", name=re.compile(f"{label}$")).last).scroll_into_view_if_needed()
    tab.page.evaluate("new Promise((then) => requestAnimationFrame(() => setTimeout(then)))")  # scrolling shuts a list
    box.click()
    tab.page.get_by_role("option", name=option).click()


def done(tab, text):
    expect(tab[".jk-done"]).to_contain_text(text)
    expect(tab[".stApp"]).to_have_attribute("data-test-script-state", "notRunning")


def test_from_forty_transcripts_and_no_rubric_to_a_report_with_no_other_command(tmp_path, visit, server):
    turns = (("user", "input"), ("assistant", "output"))
    chats = [{"messages": [{"role": role, "content": each[key]} for role, key in turns]} for each in sums(40, 4)]
    (upload := tmp_path / "chats.jsonl").write_text("".join(json.dumps(chat) + "\n" for chat in chats))
    (folder := tmp_path / "empty").mkdir()
    with App(folder) as app:
        lead = visit(app.link, stop_clock=True)
        page = lead.page
        expect(page.get_by_role("heading", name="Start")).to_be_visible()
        lead.go("Import")
        lead["input[type=file]"].set_input_files(upload)
        press(page, "Import")
        expect(page.get_by_text("Items: 40 new")).to_be_visible()

        lead.go("Label")
        for _ in range(40):
            number = int(re.search(r"(\d+) \+ 7", lead.page.wait_for_function(NEXT_ITEM).json_value())[1])
            note = WRONG[number % 3] if number % 4 == 0 else "Repeats itself" if number % 6 == 5 else ""
            lead.press("1" if note else "2")
            if note:
                page.keyboard.insert_text(note)
                lead.press("Enter")
        lead.saved()

        lead.go("Modes")
        press(page, "Suggest groups by their wording")
        expect(first := lead[".st-key-suggestion-0"]).to_contain_text("10 of 10 ticked")
        write(first, "Name of the new mode", "Wrong sum")
        press(first, "Accept")
        done(lead, "Put 10 notes in “Wrong sum”")
        press(first, "Accept")
        done(lead, "Put 6 notes in “Repeats itself”")
        expect(page.get_by_text("New modes have stopped turning up")).to_be_visible()
        expect(lead[".st-key-mode-0"]).to_contain_text("10 items, 25% of those read")
        press(page, "Open")
        press(page, "Make it a question in the rubric")
        write(page, "A short name", "adds_up")
        page.get_by_text("Use example 3").click()
        page.get_by_text("Count the reading as labels").click()
        press(page, "Add it to the rubric")
        done(lead, "adds_up is in the rubric")

        lead.go("Label")  # only what was bad for another reason is asked again
        expect(lead[".count"]).to_contain_text("6 to go")
        for _ in range(6):
            assert lead.ready()
            lead.pause()
            lead.press("2")
        lead.saved()
        assert not lead.ready()

        server.answer = lambda call: {"adds_up": truth(call.section("User"), call.section("Assistant"))}
        lead.go("Judges")
        page.get_by_text("Another server").click()
        write(page, "Address", f"{server.url}/v1")
        write(page, "Model", "simulated")
        press(page, "Add this judge")
        done(lead, "simulated is saved")
        lead.go("Report")
        press(page, "Calibrate now")
        report = page.frame_locator("iframe").locator("main")
        for said in ("on 40 of 40 items", "Wrong sum", "10 of 10", "nobody has read"):
            expect(report).to_contain_text(said)
    assert "Traceback" not in app.printed and "Why: " in json.dumps(server.calls[0].body)
    [dimension] = judgekit.Project(folder).rubric.dimensions
    assert len(dimension.examples) == 2 and {each.why for each in dimension.examples} <= set(WRONG)


def test_notes_are_shown_as_written_and_grouped_by_hand_or_by_a_model_on_a_phone(shop, app, visit, server):
    def note(item, text):
        with open_store(shop.folder / "judgekit.db") as store:
            marks.add(store, [marks.Mark(item, "Ana", "note", text, "")])

    def grouped():
        return {mode.name: mode.items for mode in judgekit.Project().modes().overview().modes}

    def tick(text):
        page.get_by_role("checkbox", name=text).last.check()
        expect(page.get_by_text(re.compile(r"^1 of \d ticked"))).to_be_visible()

    def accessible():
        found = Axe().run(page).response["violations"]
        return not [each for each in found if each["impact"] in ("serious", "critical")]

    shop.judges({"rubric": "none"}, luna=server.judge())
    (shop.folder / "rubric.yaml").unlink()
    shop.add("items", sums(4))
    note("s0", MARKUP), note("s1", ARABIC)
    lead = visit(app.link.replace("/?", "/modes?"), viewport=PHONE)
    page = lead.page
    tick(MARKUP)
    assert lead[".jk-notes .text"].last.evaluate("(text) => getComputedStyle(text).direction") == "rtl"
    note("s2", "Rude")  # a note that arrives meanwhile takes no tick away
    press(page, "Group the ticked notes")
    expect(page.get_by_role("alert")).to_contain_text("A mode needs a name")
    write(page, "Name of the new mode", MARKUP)
    press(page, "Group the ticked notes")
    done(lead, MARKUP)

    server.answer = lambda _: json.dumps({"modes": [{"name": ARABIC, "description": MARKUP, "notes": [1, 2]}]})
    page.get_by_text("Or ask a model").click()
    press(page, "Ask the model")
    lead[".st-key-suggestion-0"].get_by_role("checkbox", name="Rude").uncheck()
    expect(page.get_by_text("1 of 2 ticked")).to_be_visible()
    assert accessible()
    press(page, "Accept")
    done(lead, ARABIC)
    assert grouped() == {MARKUP: ["s0"], ARABIC: ["s1"]}

    press(lead[".st-key-mode-1"], "Open")
    expect(page.get_by_role("heading", name=ARABIC, level=1)).to_be_in_viewport()
    tick(ARABIC)
    choose(lead, "Mode", MARKUP)
    press(page, "Put them there too")
    done(lead, MARKUP)
    assert grouped() == {MARKUP: ["s0", "s1"], ARABIC: ["s1"]} and accessible()
    choose(lead, "Merge it into", MARKUP)
    press(page, "Merge"), press(page, "Yes, merge them")
    done(lead, "Merged")
    page.get_by_role("textbox", name="Name", exact=True).fill("Odd")
    press(page, "Save")
    done(lead, "Saved")
    assert grouped() == {"Odd": ["s0", "s1"]}
    press(page, "See the item s1")
    expect(page.get_by_role("dialog")).to_contain_text("1 + 7?")
    assert not [url for url in lead.requests if url.endswith(("/x", "a.png"))]
