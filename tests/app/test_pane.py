import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.app_driver import IN_FIREFOX, LAPTOP, PHONE, TABLET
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


def select(expert, selector):
    """Drag the mouse over a few words."""
    box, mouse = expert[selector].bounding_box(), expert.page.mouse
    mouse.move(box["x"] + 1, box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + box["width"] - 1, box["y"] + box["height"] / 2, steps=2)
    mouse.up()


def highlighted(expert, name):
    return expert.page.evaluate("(name) => [...CSS.highlights.get(`jk-${name}`)].map(String)", name)


def test_keys_answer_move_on_undo_and_revise_through_a_tls_proxy_with_no_error_in_the_console(shop, proxied, visit):
    shop.rubric(CORRECT, TONE, SCORE)
    shop.add("items", sums(8))
    expert, errors = visit("about:blank", stop_clock=True, ignore_https_errors=True), []
    expert.page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    expert.page.goto(link := proxied.invite("e1"))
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
    assert link.startswith("https://127.0.0.1:")
    assert errors == []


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


@pytest.mark.skipif(IN_FIREFOX, reason="Playwright cannot tap over WebDriver BiDi")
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


def test_a_phone_gives_most_of_its_screen_to_the_item_and_shows_what_each_level_means(shop, begin):
    levels = {n: f"Level {n} is what an answer gets when it is like this." for n in range(1, 5)}
    expert = begin(TONE | {"levels": levels, "criteria": ["Be fair."] * 30}, CORRECT, viewport=PHONE, has_touch=True)
    first = on_screen(expert)
    assert expert[".item"].bounding_box()["height"] > 0.55 * PHONE["height"]
    expect(expert.page.get_by_text(levels[1])).to_be_in_viewport(ratio=1)
    expert['.active [data-value="1"]'].click()
    expert['.active [data-value="fail"]'].click()  # the second half of a double tap
    expert.pause()
    for name in ("The previous question", "Criteria", "More", "Flag"):
        expert.page.get_by_role("button", name=name).click()
    expect(expert.page.get_by_text("Be fair.").first).to_be_in_viewport()
    assert (stored(shop, expert), len(shop.exported("notes"))) == ({(first, "tone"): "1"}, 1)
    expert.page.set_viewport_size(LAPTOP)
    for meaning in levels.values():
        expect(expert.page.get_by_text(meaning)).to_be_in_viewport(ratio=1)


def test_the_first_wrong_step_is_picked_changed_and_cleared_by_clicking_it(shop, begin):
    expert = begin(items=[{"id": "t", "messages": TRANSCRIPT}])

    def marked():
        expert.saved()
        return [row["step"] for row in shop.exported("notes")]

    expert[".tool summary"].last.click()  # which only unfolds it
    assert marked() == []
    expert[".tool .exchange"].first.click()
    expert[".stage select"].select_option("arguments")
    assert marked() == ["step 1: arguments"]
    expert[".assistant"].click()
    assert marked() == ["reply 1"]
    expert[".assistant.wrong"].click()
    assert marked() == []
    expert.press("w")
    expert["[name=step]"].select_option("step 2")
    expert.page.get_by_role("button", name="Mark it").click()
    if not IN_FIREFOX:  # where Playwright sends two single clicks
        expert[".assistant strong"].dblclick()  # which only selects a word
    select(expert, ".assistant .formatted code")
    assert (marked(), expert[".wrong"].get_attribute("data-step")) == (["step 2"], "step 2")


def test_a_claim_is_highlighted_in_its_output_beside_the_passage_that_it_cites(begin):
    output = "Yes [1]. Dr. Li has **$x^2$ cats** [2].\n\n" + "---\n" * 80 + "Yes [1]."
    item = {"id": "r", "output": output, "context": "[1] Yes, it is so.\n[2] لدى الطبيب قطتان."}
    expert = begin(CORRECT | {"unit": "claim"}, items=[item])
    assert (highlighted(expert, "claim"), expert[".cited"].inner_text()) == (["Yes [1]."], "[1] Yes, it is so.")
    expert.press("2")
    assert (highlighted(expert, "claim"), expert[".cited"].get_attribute("dir")) == (["Dr. Li has x2 cats [2]."], "rtl")
    expert.press("2")
    assert highlighted(expert, "claim") == ["Yes [1]."]
    expect(expert[".output .formatted p"].last).to_be_in_viewport()


def test_right_to_left_text_runs_that_way_and_a_number_in_a_table_stays_on_one_line(begin):
    arabic = "iPhone هو هاتف جيد جدا."
    table = "|" + " long heading |" * 5 + "\n|" + "-|" * 5 + "\n|" + " 2024-01-05 1,234.5 |" * 5
    items = [{"id": "a", "output": f"{arabic}\n\n{table}"}]
    expert = begin(CORRECT | {"question": arabic, "criteria": [arabic]}, items=items, viewport=PHONE)
    expert.press("n")
    expert[".note"].fill("اضغط Settings")
    for part in (".formatted p", ".question p", ".guide li", ".note"):
        expect(expert[part].first).to_have_css("direction", "rtl")
    lines = (
        "(cell) => { const range = new Range(); range.selectNodeContents(cell); return range.getClientRects().length }"
    )
    assert expert[".item td"].first.evaluate(lines) == 1
    assert expert[".item"].evaluate("(item) => item.scrollWidth <= item.clientWidth")


def test_with_no_rubric_bad_asks_for_a_note_which_may_point_at_a_passage(shop, bare, visit):
    shop.judges({"rubric": "none"})
    (shop.folder / "rubric.yaml").unlink()
    shop.add("items", [item | {"context": "It was **wrong** here."} for item in sums(6)])
    expert = visit(bare.invite("e1"), stop_clock=True)
    first = on_screen(expert)
    expect(expert[".note"]).to_be_in_viewport()
    expert.press("1", *"2 off")
    select(expert, ".item strong")
    expert[".offer"].click()
    expert.press(*" by 1")
    expert.page.reload()
    assert (on_screen(expert), highlighted(expert, "passage")) == (first, ["wrong"])
    expert.press("n", "Enter")
    second = on_screen(expert)
    expert.press("2")  # good needs no note
    third = on_screen(expert)
    expert.press("n", *"first", "Enter", "1")  # and a note may come before its answer
    fourth = on_screen(expert)
    expert.press("1")
    expert.page.get_by_role("button", name="Next item").click()
    assert on_screen(expert) != fourth
    expert.saved()
    found = {row["item_id"]: (row["value"], row["note"]) for row in shop.exported("labels")}
    assert found == {first: ("bad", "2 off by 1"), second: ("good", ""), third: ("bad", "first"), fourth: ("bad", "")}
    assert {row["item"]: row["passage"] for row in shop.exported("notes")} == {first: "wrong", third: ""}


def test_a_transcript_reads_as_one(begin):
    expert = begin(items=[{"id": "t", "messages": TRANSCRIPT, "state": {"refunds": []}}])
    pay, look = expert[".tool"].all()
    expect(pay).to_contain_class("failed")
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
        "items",
        [
            {"id": "t", "messages": TRANSCRIPT, "state": {}},
            {"id": "p", "output_a": "1. $x^2$\n\n|a|\n|-|\n|1|", "output_b": ""},
        ],
    )
    shop.add("labels", [{"id": "t", "annotator": name, "correct": name} for name in ("pass", "fail")])
    link = bare.invite("lead", lead=True)
    lead = visit(link, stop_clock=True, color_scheme=scheme, viewport=screen)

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
        lead.pause()
        lead.press(*keys)
        lead.saved()
        assert serious() == []
    lead.page.goto(f"{link}&adjudicating")
    lead[".assistant"].click()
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
