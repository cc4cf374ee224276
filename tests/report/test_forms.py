import json

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import judgekit
from tests.builders import balanced, flipped, rows, study

MARKUP = '<img src="x.png"><script>document.title="ran"</script> ![a](y.png) [red]| `$5$` @team \x1b[2J </details>\n# h'


@pytest.fixture(scope="module")
def marked_up():
    """A report in which every text that a user supplies holds markup."""
    rubric = judgekit.Rubric(
        name=MARKUP, dimensions=[{"name": MARKUP, "kind": "ordinal", "levels": [MARKUP, "ok"], "question": MARKUP}]
    )
    ids, values = [f"{MARKUP}{n}" for n in range(60)], [MARKUP, "ok"] * 30
    labels = pd.DataFrame({"id": ids * 2, "annotator": [MARKUP] * 60 + ["b"] * 60, "value": values * 2, "note": MARKUP})
    said = ["ok", MARKUP * 2, *values[2:]]
    verdicts = pd.DataFrame({"id": ids, "judge": MARKUP, "value": said, "explanation": MARKUP})
    items = pd.DataFrame({"id": ids, "output": [MARKUP * (1 + n % 3) for n in range(60)], "tags": [[MARKUP]] * 60})
    return judgekit.calibrate(rubric=rubric, labels=labels, verdicts=verdicts, items=items)


def test_markup_stays_text_in_the_page_which_loads_nothing(marked_up, browser, tmp_path):
    page, requests = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))
    address = marked_up.save(tmp_path).as_uri()
    page.goto(address)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.title().startswith("Calibration")
    page.locator(".heat a").first.click()
    assert page.locator(".row .text").count() == 4
    assert all('<img src="x.png">' in text for text in page.locator(".row .text").all_inner_texts())
    assert (page.locator("img").count(), requests) == (0, [address])


def test_markup_stays_text_in_markdown(marked_up):
    text = marked_up.to_markdown()
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert "&lt;img src" in html
    assert not any(tag in html for tag in ("<img", "<script", "<a ", "<h1"))
    assert html.count("</details>") == 1
    assert not any("@team" in line for line in text.splitlines() if not line.startswith("    "))


def test_markup_and_control_codes_stay_text_in_the_terminal(marked_up):
    assert "[red]" in repr(marked_up)
    assert "\x1b" not in repr(marked_up)


def test_markdown_fits_in_a_pull_request_comment():
    judges = [rows(f"judge{n}", flipped(balanced(60), 5)) for n in range(40)]
    text = study(balanced(60), judges, items={"output": "word " * 100}).to_markdown()
    assert len(text) < 65_536
    assert all(f"**judge{n}**" in text for n in range(40))
    assert text.endswith("in report.html.\n")


def test_an_undefined_figure_is_null_with_its_reason():
    result = json.loads(study(["pass"] * 30, ["pass"] * 30).to_json())["judges"]["judge"]["good"]
    assert (result["kappa"], result["weighted_kappa"], result["order_consistency"]) == (None, None, None)
    assert "only one value" in result["undefined"]["kappa"]
