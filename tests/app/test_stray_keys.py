"""A key becomes a label only when the expert meant it as one."""

import pytest
from playwright.sync_api import expect

from tests.app.test_pane import SCORE, on_screen, stored
from tests.workshop import BETTER, CORRECT, TONE, sums

PAIRS = [{"id": f"p{n}", "input": f"{n} + 7?", "output_a": "first", "output_b": "second"} for n in range(6)]
PROSE = " 2 of us saw 1 zero"

CHANGES = {
    "import": lambda shop: shop.add("items", sums(12)[6:]),
    "example": lambda shop: shop.rubric(CORRECT | {"examples": ["9"]}),
    "wording": lambda shop: shop.rubric(CORRECT | {"question": "Is it exact?"}),
    "no question left": lambda shop: shop.rubric(BETTER),
    "text": lambda shop: shop.add("items", [item | {"output": "Other."} for item in sums(6)], "--replace"),
}

# A request that was already on its way does not count, since it may be older than the change.
SYNC = """async () => {
    const { fetch } = window;
    let asking;
    await new Promise((done) => {
        window.fetch = (...request) => fetch(...request).then(async (response) => {
            const reply = await response.json();
            return { ok: response.ok, json: async () => (setTimeout(done), reply) };
        });
        asking = setInterval(() => dispatchEvent(new Event("online")), 30);
    });
    clearInterval(asking);
    window.fetch = fetch;
}"""


def sync(expert):
    """Make the tab ask the server now, and wait until it has acted on the reply."""
    expert.page.evaluate(SYNC)


def history(shop, expert):
    expert.saved()
    return [row["value"] for row in shop.exported("labels", "--history")]


def notes(shop):
    return [row["note"] for row in shop.exported("notes")]


def key_event(expert, **event):
    """Send a key as a keyboard or input method does that Playwright has no name for."""
    expert.page.evaluate(
        "(init) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {bubbles: true, ...init}))", event
    )


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_from_outside_does_not_interrupt_a_note(shop, begin, change):
    expert = begin(CORRECT)
    expert.press("n", *"only")
    CHANGES[change](shop)
    sync(expert)
    expert.page.keyboard.type(PROSE)
    expect(expert[".note"]).to_be_focused()
    expert.press("Enter")
    assert history(shop, expert) == []
    if change != "no question left":
        assert notes(shop) == ["only" + PROSE]
    sync(expert)
    assert expert["dialog.shifted"].is_visible() == (change != "import")


@pytest.mark.parametrize("change", ["import", "example"])
def test_a_change_from_outside_keeps_the_scroll_position_and_undo(shop, begin, change):
    expert = begin(CORRECT)
    first = on_screen(expert)
    expert.press("2")
    expert.saved()
    expert[".item"].evaluate("(item) => (item.scrollTop = 900)")
    CHANGES[change](shop)
    sync(expert)
    if change == "example":
        expert.page.get_by_role("button", name="Go on").click()
        expect(expert[".guide"]).to_contain_text("Examples")
    assert expert[".item"].evaluate("(item) => item.scrollTop") == 900
    expert.press("z")
    assert (on_screen(expert), stored(shop, expert)) == (first, {})


def test_an_earlier_item_whose_text_was_replaced_is_shown_as_it_is_now(shop, begin):
    expert = begin(CORRECT)
    first = on_screen(expert)
    expert.press("2")
    expert.saved()
    shop.add("items", [item | {"output": "Other."} for item in sums(6) if item["id"] == first], "--replace")
    sync(expert)
    expert.press("ArrowLeft")
    expect(expert[".item"]).to_contain_text("Other.")
    expect(expert['[data-do="answer"][aria-pressed="true"]']).to_have_count(0)


def test_a_change_from_outside_does_not_cut_a_number_in_two(shop, begin):
    expert = begin(SCORE)
    expert.press("8")
    CHANGES["import"](shop)
    sync(expert)
    expert.press("5", "Enter")
    assert history(shop, expert) == ["85"]


def test_keys_that_run_on_do_not_dismiss_the_notice_of_a_change(shop, begin):
    expert = begin(SCORE)
    shop.rubric(SCORE | {"question": "How bad?"})
    sync(expert)
    expert.press(*"80", "Enter", *"75", "Enter", "Space", "Escape", "u")
    expect(expert["dialog.shifted"]).to_be_visible()
    expert.pause()
    expert.press("Enter", *"20", "Enter")
    assert history(shop, expert) == ["20"]


def test_notes_numbers_and_clicks_work_through_a_long_outage_and_a_new_mount(shop, app, visit):
    shop.rubric(CORRECT, SCORE)
    shop.add("items", [item | {"context": "A line.\n\n" * 200} for item in sums(6)])
    expert = visit(app.invite("e1"))
    expert.ready()
    place = expert['[data-value="pass"]'].bounding_box()
    expert.press("n", *"only")

    def meanwhile():
        expect(expert[".notice"]).to_be_visible()
        assert expert['[data-value="pass"]'].bounding_box() == place
        expect(expert['[data-testid="stDialog"]']).to_be_attached()  # Streamlit's own notice, which is modal
        expert.page.keyboard.type(PROSE)
        expert['[data-value="pass"]'].click(timeout=5000)
        expert.press("n", *PROSE, "Enter", *"85", "Enter", "n", *"next")
        expert[".item"].evaluate("(item) => (item.scrollTop = 900)")

    app.crash_and_restart(meanwhile)
    expert.saved()
    mount_again = """async (name) => {
        const [old, fresh] = [document.querySelector(".jk"), document.querySelector(".jk").cloneNode(true)];
        old.replaceWith(fresh);
        (await import("/pane/main.js")).mount(fresh, { adjudicating: false, name });
    }"""
    expert.page.evaluate(mount_again, "e1")
    expert.page.keyboard.type(PROSE)
    expert.press("Enter")
    assert (history(shop, expert), sorted(notes(shop))) == (["pass", "85"], ["next" + PROSE, "only" + 2 * PROSE])
    assert expert[".item"].evaluate("(item) => item.scrollTop") == 900


def test_a_note_goes_on_after_a_click_on_the_item_or_an_input_methods_enter(shop, begin):
    expert = begin(CORRECT)
    expert.press("n", *"only")
    expert[".item"].click()
    expert.page.keyboard.type(PROSE)
    key_event(expert, key="Enter", code="Enter", keyCode=229)  # as Safari confirms a composition
    expert.page.keyboard.type(PROSE)
    expert['[data-value="pass"]'].click()
    expert.press("1")
    assert (history(shop, expert), notes(shop)) == (["pass", "fail"], ["only" + 2 * PROSE])


def test_words_typed_outside_the_note_are_not_answers(shop, begin):
    expert = begin(CORRECT)
    expert.press("n", *"one", "Enter")
    for first, *rest in (["Shift+U", *"nsure about 2 of 1"], "because of 2 sums", "the 2 sums"):
        expert.press(first, *rest)
        expect(expert[".hint"]).to_contain_text("not counted")
        assert history(shop, expert) == []
        expert.pause()
    expert.press("2")
    assert history(shop, expert) == ["pass"]


def test_what_the_first_letters_of_a_word_did_is_taken_back(shop, begin):
    expert = begin(BETTER, items=PAIRS)
    expert.press("=")
    second, before = on_screen(expert), stored(shop, expert)
    for word in ("unsure", "bad", "a bit", "safe", "zero", "first", "rather", "maybe", "should", "just so"):
        expert.pause()
        expert.page.keyboard.type(word)
        expect(expert[".hint"]).to_contain_text("taken back")
        assert on_screen(expert) == second, word
        assert expert['dialog[open], .showing-raw, .writing, .jk [aria-pressed="true"]'].count() == 0, word
    assert (stored(shop, expert), shop.exported("notes")) == (before, [])
    expert.pause()
    expert.press("a")
    expert.pause(500)
    expert.press("q")  # a slip, long after an answer
    assert len(stored(shop, expert)) == 2
    expert.pause()
    expert.press("z", "z")
    assert stored(shop, expert) == {}


def test_keys_with_another_meaning_neither_answer_nor_move(shop, begin):
    expert = begin(CORRECT)
    expert.press("2")
    second = on_screen(expert)
    for event in [
        {"key": "Process", "code": "Digit1", "keyCode": 229},
        {"key": "Dead", "code": "Digit2"},
        {"key": "²", "code": "Digit2", "modifierAltGraph": True},
        {"key": "ArrowLeft", "code": "Numpad4"},
        {"key": "ArrowRight", "code": "ArrowRight", "shiftKey": True},
        *({"key": "1", "code": "Digit1", modifier: True} for modifier in ("ctrlKey", "metaKey", "altKey", "repeat")),
    ]:
        key_event(expert, **event)
        assert on_screen(expert) == second, event
    assert history(shop, expert) == ["pass"]


@pytest.mark.parametrize("levels", [5, 10])
def test_the_decimals_of_a_level_do_not_answer_the_next_item(shop, begin, levels):
    expert = begin(TONE | {"levels": list(range(1, levels + 1))})
    expert.press(*"4.5", "Enter")
    expect(expert[".hint"]).to_contain_text("not counted")
    assert history(shop, expert) == ["4"]


def test_an_answer_is_not_taken_while_back_is_still_fetching(shop, begin):
    expert = begin(CORRECT)
    first = on_screen(expert)
    expert.press("2")
    expert.saved()
    expert.page.reload()
    expert.ready()
    waiting = []
    expert.page.route("**/api/mine", lambda route: waiting.append(route))
    expert.press("ArrowLeft", "1")
    for _ in range(100):
        if not waiting:
            expert.page.wait_for_timeout(100)
    waiting[0].continue_()
    expect(expert[".item"]).to_contain_text(f"{first[1:]} + 7")
    assert history(shop, expert) == ["pass"]


def test_keys_pressed_while_waiting_do_not_answer_the_item_that_arrives(shop, begin):
    expert = begin(CORRECT, items=sums(1))
    expert.press("2", "1")
    expert.saved()
    press_on_arrival = """() => new MutationObserver((_, observer) => {
        if (!document.querySelector(".jk-item")) return;
        observer.disconnect();
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
    }).observe(document.body, { childList: true, subtree: true })"""
    expert.page.evaluate(press_on_arrival)
    shop.add("items", sums(2))
    waiting = []
    expert.page.route("**/api/sync", lambda route: waiting.append(route), times=1)
    expert.page.evaluate("dispatchEvent(new Event('online'))")
    while not waiting:
        expert.press("1")
    waiting[0].continue_()
    expect(expert[".jk-item"]).to_be_visible()
    assert history(shop, expert) == ["pass"]


def test_a_double_click_that_closes_a_dialog_does_not_reach_the_answer_under_it(shop, begin):
    expert = begin(CORRECT)
    expert.press("?")
    expert[".help button"].click()
    expert['[data-value="pass"]'].dispatch_event("click", {"detail": 2})
    assert history(shop, expert) == []


def test_on_a_pair_a_and_b_choose_the_output_of_that_name(shop, begin):
    expert = begin(BETTER, items=PAIRS)
    wanted = {}
    for key, place in [("a", 0), ("b", 1), ("1", 0), ("b", 1), ("=", None)]:
        shown = "" if place is None else expert[".pair .formatted"].nth(place).inner_text().strip()
        wanted[on_screen(expert).replace("s", "p"), "better"] = {"first": "a", "second": "b", "": "tie"}[shown]
        expert.press(key)
    assert len(wanted) == 5 and stored(shop, expert) == wanted


def test_undo_takes_back_a_flag_or_a_note_before_any_label(shop, begin):
    expert = begin(CORRECT)
    expert.press("2", "f", "n", *"hm", "Enter")
    for what in ("note", "flag"):
        expect(expert['[data-do="undo"]']).to_contain_text(f"Undo {what}")
        expert.press("z")
    assert (history(shop, expert), shop.exported("notes")) == (["pass"], [])
    expect(expert[".note"]).to_be_hidden()
    expert.press("z")
    assert stored(shop, expert) == {}


def test_a_percentage_is_read_as_in_a_label_file(shop, begin):
    expert = begin(SCORE, SCORE | {"name": "share", "range": [0, 1]})
    expert.press(*"80%", "Enter", *"57 %")
    expert['[data-do="skip"]'].click()
    assert history(shop, expert) == ["80", "0.57"]


def test_what_is_not_a_score_stays_in_its_box_with_the_reason(shop, begin):
    expert = begin(SCORE | {"range": [0, 10]}, CORRECT)
    first = on_screen(expert)
    for text in ("80%", "8 or so", "11"):
        expert.pause()
        expert.page.keyboard.type(text)
        for button in ('[data-value="pass"]', '[data-do="skip"]'):
            expert[button].click()
            expect(expert[".problem"]).to_contain_text(f"“{text}” is not saved. Type a number from 0 to 10")
            expect(expert[".question input"]).to_have_value(text)
        expect(expert[".saved"]).to_have_text("1 unsaved…")
        expert.press("Escape")
    assert (on_screen(expert), history(shop, expert)) == (first, [])


def test_half_a_number_is_not_stored_when_the_window_loses_focus_or_reloads(shop, begin):
    expert = begin(SCORE)
    expert.press("8")
    expert[".question input"].dispatch_event("focusout")  # the box stays the active element, as after Alt+Tab
    expert.press("5", "Enter", "7")
    warnings = []
    expert.page.on("dialog", lambda dialog: warnings.append(dialog.type))
    expert.page.reload()
    expert.ready()
    assert (history(shop, expert), warnings) == (["85"], ["beforeunload"])
