import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.app_driver import LAPTOP, PHONE, TABLET
from tests.workshop import BETTER, CORRECT, TONE, sums

SCORE = {"name": "quality", "kind": "score", "range": [0, 100], "question": "How good?", "allow_na": True}
TRANSCRIPT = [
    {"role": "user", "content": "Refund $5 and $6"},
    {
        "role": "assistant",
        "tool_calls": [{"id": name, "function": {"name": name, "arguments": '{"n":1}'}} for name in ("pay", "look")],
    },
    {"role": "tool", "tool_call_id": "look", "content": "long " * 200},
    {"role": "tool", "tool_call_id": "pay", "content": '{"error":"declined"}'},
    {"role": "assistant", "content": "**Done**:\n```\nx = 1\n```"},
]


def on_screen(expert):
    expert.ready()
    return "s" + re.search(r"(\d+) \+ 7", expert.text)[1]


def stored(shop, expert):
    expert.saved()
    return {(row["item_id"], row["dimension"]): row["value"] for row in shop.exported("labels")}


def test_keys_answer_move_on_undo_and_revise(shop, app, visit):
    shop.rubric(CORRECT, TONE, SCORE)
    shop.add("items", sums(8))
    expert = visit(app.invite("e1"))
    first = on_screen(expert)
    expert.press("2", "4", *"120", "Enter")
    assert on_screen(expert) == first  # 120 is off the scale
    expert.press("Backspace", "Enter")
    second = on_screen(expert)
    assert stored(shop, expert) == {(first, "correct"): "pass", (first, "tone"): "4", (first, "quality"): "12"}
    expert.press("u", "z", "z")
    assert on_screen(expert) == first
    assert stored(shop, expert) == {(first, "correct"): "pass", (first, "tone"): "4"}
    expert.press("x", "ArrowLeft", "1", "ArrowRight")
    assert on_screen(expert) == second
    expert.press("f", "n", *"a 1", "Enter", "1")
    expert.page.reload()
    assert on_screen(expert) == second
    expect(expert[".note"]).to_have_value("a 1")
    expect(expert['[data-do="flag"]']).to_have_attribute("aria-pressed", "true")
    expert.press("ArrowLeft")
    expect(expert[".item"]).to_contain_text(f"{first[1:]} + 7")
    expert.press("j", "5", "s", "s")
    assert on_screen(expert) not in (first, second)
    wanted = {(first, "correct"): "fail", (first, "tone"): "5", (first, "quality"): "n/a", (second, "correct"): "fail"}
    assert stored(shop, expert) == wanted
    expect(expert[".count"]).to_contain_text("1 done · 6 to go")


def test_a_held_key_or_a_double_click_labels_one_item(shop, begin):
    expert = begin(items=sums(20))
    for _ in range(15):
        expert.page.keyboard.down("2")
    expert.page.keyboard.up("2")
    assert len(stored(shop, expert)) == 1
    expert['[data-value="fail"]'].dblclick(delay=60)
    assert len(stored(shop, expert)) == 2
    expert['[data-value="fail"]'].focus()
    for _ in range(15):
        expert.page.keyboard.down("Enter")
    expert.page.keyboard.up("Enter")
    assert len(stored(shop, expert)) == 3


def test_everything_works_by_touch_on_a_tablet(shop, begin):
    expert = begin(items=sums(3), viewport=TABLET, has_touch=True)

    def tap(name):
        expert.pause()
        expert.page.get_by_role("button", name=name).first.tap()

    first = on_screen(expert)
    for name in ("pass", "Skip", "Undo", "Unknown", "My labels", f"{first[1:]} + 7", "fail"):
        tap(name)
    assert sorted(stored(shop, expert).values()) == ["fail", "unknown"]
    assert expert.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_transcript_reads_as_one(begin):
    expert = begin(items=[{"id": "t", "messages": TRANSCRIPT, "state": {"refunds": []}}])
    pay, look = expert[".tool"].all()
    expect(pay).to_have_class("tool failed")
    assert '"error": "declined"' in pay.inner_text()
    assert look.get_attribute("open") is None
    assert "Refund $5 and $6" in expert.text
    assert (expert[".item strong"].inner_text(), '"refunds": []' in expert[".state"].inner_text()) == ("Done", True)
    expert.press("t", "r")
    assert "long long" in look.inner_text()
    assert "**Done**" in expert[".assistant"].inner_text()
    for part in (".item", ".questions", ".guide"):
        expect(expert[f".jk {part}"]).to_be_in_viewport()


@pytest.mark.parametrize(("scheme", "screen"), [("light", LAPTOP), ("dark", PHONE)], ids=["light", "dark"])
def test_axe_finds_nothing_serious(shop, bare, visit, scheme, screen):
    shop.rubric(
        CORRECT | {"criteria": ["Adds up."], "examples": [{"text": "9", "value": "fail", "why": "No."}]}, SCORE, BETTER
    )
    shop.add(
        "items", [{"id": "t", "messages": TRANSCRIPT, "state": {}}, {"id": "p", "output_a": "[a](b)", "output_b": ""}]
    )
    shop.add("labels", [{"id": "t", "annotator": name, "correct": name} for name in ("pass", "fail")])
    link = bare.invite("lead", lead=True)
    lead = visit(link, color_scheme=scheme, viewport=screen)

    def serious():
        found = Axe().run(lead.page, context=".jk").response
        assert found["passes"]
        return [
            (each["id"], each["nodes"][0]["html"])
            for each in found["violations"]
            if each["impact"] in ("serious", "critical")
        ]

    for keys in (["f", "n"], ["Escape", "?"], ["Escape", "s"], ["m"], ["Escape", "s"]):
        lead.ready()
        lead.press(*keys)
        lead.saved()
        assert serious() == []
    lead.page.goto(f"{link}&adjudicating")
    expect(lead[".votes"]).to_have_count(2)
    assert serious() == []


def test_a_typed_number_is_stored_as_that_number_or_not_at_all(shop, begin):
    scales = {"ten": {"levels": list(range(1, 11))}, "signed": {"levels": [-1, 0, 1]}}
    shop.rubric(*(TONE | {"name": name, **scale} for name, scale in scales.items()), SCORE | {"range": [0, 2000]})
    expert = begin(items=sums(3))
    first = on_screen(expert)
    expert.press(*"10", "1", *"1,000", "Enter")
    expect(expert[".saved"]).to_have_text("1 unsaved…")
    expert[".question input"].last.fill("62")
    expert['[data-do="skip"]'].click()
    second = on_screen(expert)
    expert.press("7", "-", "1", "5")
    expert.pause()
    expert.page.get_by_role("button", name="Enter").last.click()
    assert on_screen(expert) not in (first, second)
    found = stored(shop, expert)
    assert [found[item, name] for item in (first, second) for name in (*scales, "quality")] == [
        "10",
        "1",
        "62",
        "7",
        "-1",
        "5",
    ]
    assert len(found) == 6


def test_an_edit_from_outside_stops_the_keys_until_it_is_seen(shop, begin):
    expert = begin(CORRECT, TONE, items=sums(3))
    first = on_screen(expert)
    shop.add("items", sums(9))
    expert.press("2")
    expect(expert[".count"]).to_contain_text("9 to go")
    shop.rubric(CORRECT | {"name": "new"}, CORRECT, TONE)
    expert.press("f")
    expect(expert["dialog.shifted"]).to_be_visible()
    expert.press("1", "Enter")
    assert (on_screen(expert), stored(shop, expert)) == (first, {(first, "correct"): "pass"})


def test_a_tab_shows_what_another_tab_changed_and_cannot_undo_it(shop, bare, visit):
    shop.add("items", sums(9))
    link = bare.invite("e1")
    one = visit(link)
    first = on_screen(one)
    one.press("1")
    one.saved()
    two = visit(link, beside=one)
    two.ready()
    two.press("ArrowLeft")
    expect(two[".item"]).to_contain_text(f"{first[1:]} + 7")
    two.press("2")
    two.saved()
    one.press("ArrowLeft", "z")
    expect(one['[data-value="pass"]']).to_have_attribute("aria-pressed", "true")
    assert stored(shop, one) == {(first, "correct"): "pass"}
