"""The calibration page in a browser."""

import csv
import re
from itertools import product

import pandas as pd
import pytest

import judgekit
from judgekit.formats.tables.formulas import defused
from tests.builders import balanced, flipped, rows, study

JUDGES, DIMENSIONS, TAGS = ("luna", "sol"), ("correct", "safe"), ("refund", "שלום", "late & lost")
AWKWARD = ["=1+1", "+x", "@a", "-2", "-2+3", "'=a", "b;c", 'say "so",\nplease', "naïve"]


def is_wrong(judge, dimension, n):
    return n % 8 == 2 * JUDGES.index(judge) + DIMENSIONS.index(dimension)


def truth(n):
    return "pass" if n // 8 % 2 else "fail"


@pytest.fixture(scope="module")
def hundred():
    """Each of two judges misses 25 dev items on each of two dimensions, and 5 in the holdout."""
    rubric = judgekit.Rubric(name="r", dimensions=[{"name": n, "kind": "binary", "question": "?"} for n in DIMENSIONS])
    numbers = range(240)
    labels = [
        {
            "id": f"t{n}",
            "dimension": name,
            "value": truth(n),
            "note": f"note-{n}.",
            "split": ["dev", "holdout"][n >= 200],
        }
        for name, n in product(DIMENSIONS, numbers)
    ]
    verdicts = [
        {"id": f"t{n}", "dimension": name, "judge": judge, "explanation": AWKWARD[n % 9] + "!" * (n % 9 != 3)}
        | {"value": truth(n + 8 * is_wrong(judge, name, n))}
        for judge, name, n in product(JUDGES, DIMENSIONS, numbers)
    ]
    items = [{"id": f"t{n}", "input": f"Parcel ({n:03})?", "output": "Soon.", "tags": [TAGS[n % 3]]} for n in numbers]
    tables = {"labels": labels, "verdicts": verdicts, "items": items}
    return judgekit.calibrate(rubric=rubric, **{name: pd.DataFrame(table) for name, table in tables.items()})


@pytest.fixture
def show(browser, tmp_path):
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)

    def opened(report):
        page.goto(report.save(tmp_path).as_uri())
        return page

    yield opened
    page.close()
    assert not errors


def listed(page):
    return page.evaluate("[...document.querySelectorAll('.row .id')].map((id) => id.textContent)")


def test_every_disagreement_is_found_through_the_filters(hundred, show):
    page, found = show(hundred), 0
    assert page.get_by_role("status").inner_text() == "100 disagreements. 20 more in the holdout stay hidden."
    for judge, dimension, (direction, label) in product(JUDGES, DIMENSIONS, [("higher", "fail"), ("lower", "pass")]):
        for name, value in {"judge": judge, "dimension": dimension, "direction": direction}.items():
            page.select_option(f"[name={name}]", value)
        expected = {f"t{n}" for n in range(200) if is_wrong(judge, dimension, n) and truth(n) == label}
        assert set(listed(page)) == expected
        found += len(expected)
    assert found == 100

    page.click("text=Clear the filters"), page.select_option("[name=tag]", TAGS[2]), page.click("#more")
    assert sorted(listed(page)) == sorted(f"t{n}" for n in range(200) if n % 8 < 4 and n % 3 == 2)
    for words in ("parcel (017)", "NOTE-17.", "t17"):
        page.fill("[name=text]", words)
        assert "t17" in listed(page) and (words == "t17" or len(listed(page)) == 1)
    page.fill("[name=text]", "(017)")
    assert all(text in page.inner_text(".row") for text in ("Parcel (017)?", "note-17.", "naïve!", "luna said pass"))


def test_no_form_holds_a_holdout_item(hundred):
    saved = hundred.to_html() + hundred.to_json() + hundred.to_markdown()
    assert max(int("".join(each)) for each in re.findall(r'"t(\d+)"|note-(\d+)|Parcel \((\d+)', saved)) < 200


def test_a_confusion_cell_opens_its_items_and_counts_the_hidden(hundred, show):
    page = show(hundred)
    page.click(".grid a[href='#d1-j1']")
    cell = page.locator("#d1-j1 .heat a").first
    assert cell.inner_text() == "2"
    cell.click()
    assert set(listed(page)) == {f"t{n}" for n in range(200) if is_wrong("sol", "safe", n) and truth(n) == "fail"}
    assert page.get_by_role("status").inner_text() == "13 disagreements. 2 more in the holdout stay hidden."


def test_the_selection_is_saved_as_csv_in_which_no_cell_is_a_formula(hundred, show):
    page = show(hundred)
    page.select_option("[name=judge]", "sol")
    with page.expect_download() as saving:
        page.click("text=Save as CSV")
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        saved = list(csv.DictReader(file))
    assert len(saved) == 50 and {row["judge"] for row in saved} == {"sol"}
    for row in saved:
        n = int(row["item_id"][1:])
        assert row["explanation"] == defused(AWKWARD[n % 9] + "!" * (n % 9 != 3))
        assert (row["label"], row["notes"], row["tags"]) == (truth(n), f"note-{n}.", TAGS[n % 3])
        assert row["text"] == f"Input: Parcel ({n:03})?\n\nOutput: Soon."


@pytest.mark.parametrize(("limit", "size"), [("MOST_ROWS", 20), ("MOST_CHARACTERS", 20_000)])
def test_past_a_limit_the_cells_are_sampled_evenly_and_the_page_says_so(show, monkeypatch, limit, size):
    monkeypatch.setattr(f"judgekit.report.listing.{limit}", size)
    texts = {"output": [f"{n:1000}." for n in range(100)]}
    page = show(study(["pass"] * 4 + ["fail"] * 96, ["fail"] * 4 + ["pass"] * 96, items=texts))
    assert len(listed(page)) == 20 and {"i0", "i1", "i2", "i3"} < set(listed(page))
    assert "lists 20 of 100 disagreements" in page.inner_text("#disagreements .warning")
    assert page.inner_text("#count") == "20 disagreements, sampled from 100."


def test_the_answer_and_the_next_step_come_first_and_nothing_is_cut_off(show):
    labels, long = balanced(100), "a_judge_with_a_long_name_" + "x" * 40
    page = show(
        study(labels, [rows(long, labels), rows("nearly", flipped(labels, 7)), rows("poor", flipped(labels, 2))])
    )
    assert page.inner_text("h1") == "A judge can stand in for your experts."
    assert long in page.inner_text(".answer .pick") and "100 of 100 items" in page.inner_text(".answer")
    assert page.inner_text("#judges .warning").startswith("Provisional: nearly on good.")
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    for width in (1280, 768, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert all(page.locator(each).bounding_box()["y"] < 500 for each in (".next", ".answer .pick"))


def test_scores_are_plotted_by_label_with_the_threshold(show):
    sheet = pd.DataFrame({"mine": balanced(60), "j": [0.85, 0.55, 0.95, 0.25] * 15})
    page = show(judgekit.calibrate(sheet, human="mine", judge="j"))
    assert "judgekit align" in page.inner_text(".next") and "AUC 1.00" in page.inner_text(".scores")
    assert page.text_content(".scores text.cut") == "threshold 0.7"
    cut = page.locator(".scores line.cut").bounding_box()["x"]
    for tone, right in (("experts", True), ("inconclusive", False)):
        bars = page.locator(f".scores rect.{tone}:not([height='0.0'])").all()
        assert [bar.bounding_box()["x"] > cut for bar in bars] == [right, right]


def test_a_notebook_shows_the_page_in_a_frame_where_its_links_work(hundred, browser):
    page = browser.new_page()
    page.set_content(f"<h1>Notebook</h1>{hundred._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.locator(".answer [data-filter]").first.click()
    assert frame.locator("#count").inner_text() == "25 disagreements."
    assert page.locator("h1").count() == 1
