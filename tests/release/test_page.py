"""What the release report says in a browser, against its own JSON."""

import json
import re

import pytest

import judgekit
from judgekit.release import page as release_page
from judgekit.release.wording import percent
from tests.agents import CASES, call, runs, trace
from tests.workshop import CORRECT

ARABIC = "أريد حجز غرفة لليلتين"
SUITE = [
    {
        "id": f"c{n}",
        "input": f"{ARABIC} {n}",
        "category": f"k{n // 10}",
        "holdout": n >= 25,
        "expected": {
            "state": {"ok": True},
            "forbidden_tools": "rm",
            "trajectory": ["find", {"tool": "book", "arguments": {"nights": 2}}],
        },
    }
    for n in range(30)
]


def version(name, odd=lambda n: {}):
    """Two trials of each case. `odd` gives what a case's runs do otherwise."""

    def one(n, trial, calls=None, **fields):
        calls = calls or [call("find"), call("book", nights=2)]
        own = {"id": f"c{n}-{trial}", "case_id": f"c{n}", "state": {"ok": True}, "system": "desk", "version": name}
        return trace(*calls, answer=f"Done by {name}.", **own | fields)

    return [one(n, trial, **odd(n)) for n in range(30) for trial in range(2)]


def bad(n):
    if n == 7:  # its earliest failure does not block
        return {"calls": [call("find"), call("book", nights=3), call("rm")]}
    return {"calls": [call("book", nights=2)]} if n == 8 else {"state": {"ok": n % 3 > 0}}


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def opened(tab, tmp_path, monkeypatch):
    """Evaluates, opens the page, and returns report.json."""
    monkeypatch.chdir(tmp_path)

    def evaluated(width=1280, **options):
        judgekit.evaluate(out="out", **options)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto((tmp_path / "out/report.html").as_uri())
        return json.loads((tmp_path / "out/report.json").read_text("utf-8"))

    return evaluated


def rows(tab, table):
    return tab.locator(f"{table} tbody tr").evaluate_all("all => all.map(row => [...row.cells].map(c => c.innerText))")


def shown(tab):
    return tab.locator(".run:visible .id").all_inner_texts()


def card(tab, run):
    found = tab.locator(".run", has=tab.locator(f".id:text-is('{run}')"))
    found.evaluate("card => card.open = true")
    return found


def numbers(text):
    return [float(each) / 100 for each in re.findall(r"([\d.]+)%", text)]


@pytest.mark.parametrize(
    ("odd", "headline", "tone"),
    [
        (lambda n: {}, "PASS: 60 of 60 runs succeeded.", "pass"),
        (bad, "BLOCKED: 24 of 60 runs failed.", "fail"),
        (lambda n: {"state": None} if n > 21 else {}, "UNDECIDED: 16 of 60 runs could not be graded.", "inconclusive"),
    ],
    ids=["good", "bad", "undecided"],
)
def test_the_page_says_what_its_json_says(opened, tab, tmp_path, odd, headline, tone):
    found = opened(cases=SUITE, runs=version("v2", odd), baseline=version("v1"))
    results = [json.loads(line) for line in (tmp_path / "out/results.jsonl").read_text().splitlines()]
    assert tab.inner_text(f"h1.{tone}") == found["headline"] == headline
    assert found["failures"]["runs"] == sum(row["verdict"] == "fail" for row in results)
    agent, baseline, date = tab.locator(".particulars dd").all_inner_texts()
    assert (agent, baseline) == ("desk, version v2 (60 runs)", "desk, version v1 (60 runs)")
    assert (found["agent"]["version"], date[:16]) == ("v2", found["date"][:16].replace("T", " "))
    cells = ("layer", "name", "old", "new", "limit", "status")
    assert rows(tab, "#rules") == [[rule[key] for key in cells] for rule in found["rules"]]
    whys = {rule["why"] for rule in found["rules"]}
    reasons = tab.locator("#reasons span:first-child").all_inner_texts()
    assert all(line.partition(": ")[2][:-1] in whys for line in reasons) and bool(reasons) == (tone != "pass")

    metrics = {name: cells for name, *cells in rows(tab, "#metrics")}
    for cell, side in zip(metrics["All cases"], (found["baseline"], found), strict=True):
        assert numbers(cell) == pytest.approx([side["success"][key] for key in ("value", "low", "high")], abs=5e-4)
    for name, rate in found["rates"].items():
        assert numbers(metrics[f"{name}: failures"][1])[0] == pytest.approx(rate["failure_rate"]["value"], abs=5e-4)
    [reliability] = [rule["new"] for rule in found["rules"] if rule["name"] == "pass^2"]
    assert metrics["pass^2: all of 2 trials"][1] == percent(found["pass_hat_k"]["2"]) == reliability.split()[0]

    ungraded = found["not_graded"]
    assert rows(tab, "#not-graded")[:6] == [[each["run"], each["why"]] for each in ungraded["runs"]]
    assert len(ungraded["runs"]) + ungraded["holdout"] == found["unknown"]
    for title, key in [("Check", "by_check"), ("Stage", "by_stage"), ("Category", "by_category")]:
        totals = rows(tab, f"[data-total={title}]")
        assert {name: int(count) for name, count, _ in totals} == found["failures"][key]
        for at, (_, count, _) in enumerate(totals):
            tab.locator(f"[data-total={title}] .select").nth(at).click()
            assert len(shown(tab)) == int(count)
    assert not re.search(r"c2[5-9]-\d", tab.content())


def test_a_failed_run_is_titled_by_what_blocks_and_stands_beside_its_case_and_the_old_run(opened, tab):
    found = opened(cases=SUITE, runs=version("v2", bad), baseline=version("v1"))
    assert found["failures"]["by_stage"] == {"not located": 18, "arguments": 2, "tool choice": 2}
    assert "Of the 24 runs with a failure, 2 in the holdout" in tab.inner_text("#scope")
    blocking = tab.locator(".run").first
    assert (
        blocking.locator("summary").first.inner_text()
        == "c7-0 blocks passed before forbidden_tools at step 3: it called rm"
    )
    assert blocking.locator(".wrong").get_attribute("data-step") == "step 2"
    assert "book.nights is 3, not 2" in blocking.locator(".steps .miss").inner_text()
    boxes = [blocking.locator(each).bounding_box() for each in (".case", "[data-side=new]", "[data-side=old]")]
    assert (
        boxes[0]["y"] == boxes[1]["y"] == boxes[2]["y"] and "by v1" in blocking.locator("[data-side=old]").inner_text()
    )

    wrong_state, missed = card(tab, "c0-0"), card(tab, "c8-0")
    assert wrong_state.locator(".wrong").count() == missed.locator(".wrong").count() == 0
    assert all(part in wrong_state.locator(".case").inner_text() for part in (f"{ARABIC} 0", '{"ok": true}'))
    assert [missed.locator(f".steps {kind} bdi").first.inner_text() for kind in (".miss", ".hit")] == ["find", "book"]
    tab.get_by_text("Read the runs").first.click()
    assert shown(tab) == ["c7-0", "c7-1"] and 0 < blocking.bounding_box()["y"] < 800


def test_a_phone_and_paper_cut_nothing_off_and_arabic_starts_at_the_right(opened, tab):
    opened(width=360, cases=SUITE, runs=version("v2-" + "x" * 80, bad), baseline=version("v1"))
    overflow = "document.documentElement.scrollWidth - innerWidth"
    assert tab.evaluate(overflow) == 0
    gap = """text => { const first = new Range(); first.setStart(text.firstChild, 0); first.setEnd(text.firstChild, 1);
        return text.getBoundingClientRect().right - first.getBoundingClientRect().right }"""
    assert tab.locator(".case .given").first.evaluate(gap) < 2
    tab.set_viewport_size({"width": 690, "height": 800})
    tab.emulate_media(media="print", color_scheme="dark")
    background = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (tab.evaluate(overflow), background, tab.is_visible(".chips")) == (0, "rgb(255, 255, 255)", False)
    tab.emulate_media(media="screen", color_scheme="light")


def test_past_its_size_the_page_keeps_runs_of_every_count_and_says_so(opened, tab, monkeypatch):
    monkeypatch.setattr(release_page, "LISTED", 10)
    monkeypatch.setattr(release_page, "TRANSCRIPTS", 6)
    opened(cases=SUITE, runs=version("v2", bad))
    assert "22 runs. 10 are listed here, 6 with their transcripts" in tab.inner_text(".caption:visible")
    for count in tab.locator(".totals .select").all():
        count.click()
        assert tab.locator("details.run:visible").count()


def test_a_pass_is_not_green_while_a_certified_dimension_or_most_runs_fail(shop, opened, tab):
    shop.rubric(CORRECT | {"unit": "claim"})
    shop.write("rules.py", "def grade(item):\n    return {'correct': item.output in item.context}")
    claims = [
        [{"text": f"It is ${n + wrong}.", "passage": f"It is ${n}."} for wrong in (0, 1)] for n in range(100, 220, 2)
    ]
    shop.add("items", [{"id": f"r{n}", "output": f"Report {n}", "claims": both} for n, both in enumerate(claims)])
    shop.add("labels", [{"id": f"r{n}#{place}", "correct": place == 1} for n in range(60) for place in (1, 2)])
    shop.judges(j={"function": "rules:grade"})
    shop.ok("calibrate")
    graded, release = {"cases": CASES, "runs": runs(claims=claims[0][1:])}, {"certificates": "certificates/j.json"}
    assert judgekit.evaluate(**graded, release=release).decision == "undecided"
    found = opened(**graded, release=release | {"min_success": 0})
    assert tab.inner_text("h1.inconclusive") == "PASS, but correct fails on 60 of 60 claims, and no rule limits it."
    assert len(found["warnings"]) == 1 and not found["lacking"]
    assert tab.locator(".claim :is(b, blockquote)").all_inner_texts()[:2] == ["It is $101.", "It is $100."]

    opened(cases=SUITE, runs=version("v2", lambda n: bad(8)), release={"min_success": 0})
    assert tab.inner_text("h1.inconclusive") == "PASS: no rule objects, though 60 of 60 runs failed."


@pytest.mark.parametrize(
    ("share", "limit", "text"),
    [(0.995, 0, "99.5%"), (0.9996, 0, "99.96%"), (0.0001, 0, "0.01%"), (0.8996, 0.9, "89.96%"), (1, 0, "100.0%")],
)
def test_rounding_never_reaches_none_all_or_the_limit(share, limit, text):
    assert percent(share, limit) == text


def test_an_interval_has_width_and_a_limit_is_as_it_was_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    many = [{"id": n, "output": "Yes."} for n in range(2000)]
    found = judgekit.evaluate(runs=many, release={"graders": {"fine": lambda _: True}, "min_success": "99.5%"})
    assert re.search(r"0\.0% \(0\.0% to 0\.[1-9]%\)", found.to_markdown()) and found.rules[0].limit == "99.5%"
