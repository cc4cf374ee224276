import json
from xml.etree import ElementTree

import yaml

from judgekit.release.cases import read_cases
from tests.agents import call, trace
from tests.app_driver import App, Expert
from tests.workshop import sums

EVAL = ["eval", "--cases", "cases.yaml", "--runs", "in.jsonl", "--out", "out"]


def failing(shop, names, **more):
    cases = [
        {"id": name, "holdout": name == "secret", "expected": {"forbidden_tools": "rm*"}, **more} for name in names
    ]
    shop.write("cases.yaml", "# Mine.\n" + yaml.safe_dump(cases))
    shop.jsonl([trace(call("ls"), call(f"rm{name}"), call("rm"), id=f"run-{name}", case_id=name) for name in names])
    assert shop(*EVAL).code == 1


def test_the_reports_mark_the_first_violation_hide_the_holdout_and_keep_text_as_text(shop, browser):
    evil = '<img src=x onerror="window.ran=1"> |\x1b'
    failing(shop, [evil, "secret"])
    out = shop.folder / "out"
    assert not any("rmsecret" in path.read_text("utf-8") for path in out.iterdir())
    assert [suite.get("failures") for suite in ElementTree.parse(out / "junit.xml").getroot()] == ["1", "2"]
    assert "<img" not in (out / "report.md").read_text("utf-8").replace("\\<", "")
    page = browser.new_page(bypass_csp=True)
    page.goto((out / "report.html").as_uri())
    assert (page.locator("img").count(), page.locator(".wrong").get_attribute("data-step")) == (0, "step 2")
    page.close()


def test_a_failed_run_becomes_a_regression_case(shop):
    failing(shop, ["a", "secret"], fixtures={"price": "1.10", "n": 2, "on": True})
    shop.ok("promote", "out", "run-a")
    old, new = (read_cases(shop.folder / "cases.yaml")[name] for name in ("a", "regression-run-a"))
    assert (new.suite, new.fixtures, new.expected) == ("regression", old.fixtures, old.expected)
    assert (shop.folder / "cases.yaml").read_text().startswith("# Mine.")
    assert [shop("promote", "out", name).code for name in ("run-a", "run-secret")] == [2, 2]
    shop.ok("promote", "out", "run-a", "--cases", "more")
    assert list(read_cases(shop.folder / "more")) == ["regression-run-a"]


def test_failed_runs_go_to_the_head_of_the_queue_and_an_expert_marks_the_first_wrong_step(shop, browser):
    shop.add("items", sums(50))
    failing(shop, ["a", "secret"])
    assert ["1 new run" in shop.ok("review", "out") for _ in range(2)] == [True, False]
    with App(shop.folder) as app:
        expert = Expert(browser.new_context(), app.invite("e1"))
        expert.ready()
        expert.press("w")
        expert["[name=step]"].select_option("step 1")
        expert["[name=stage]"].select_option("planning")
        expert.page.get_by_role("button", name="Mark it").click()
        assert "ls" in expert[".wrong"].inner_text()
        expert.saved()
        expert.page.context.close()
    assert [(row["item"][:6], row["step"]) for row in shop.exported("notes")] == [("run-a@", "step 1: planning")]
    assert json.loads(shop(*EVAL, "--json").out)["failures"]["by_stage"] == {"planning": 1}
    assert "First wrong step: step 1, found by an expert" in (shop.folder / "out/report.html").read_text("utf-8")


def test_many_runs_are_promoted_at_once_masked_and_with_their_failure_modes(shop):
    shop.write("mine.py", "def kind(run): return {'passed': False, 'reason': run.asked, 'mode': 'rude'}")
    shop.write("release.yaml", "graders: {kind: 'mine:kind'}")
    said = ["I am ann@example.org, order Z-9.", "No.", "Write to ann@example.org.", "No."]
    talk = [{"role": role, "content": text} for role, text in zip(["user", "assistant"] * 2, said, strict=True)]
    shop.jsonl(
        [{"id": "a", "messages": talk}, {"id": "again", "messages": talk}, trace(id="b"), trace(id="c", input="Hi")]
    )
    assert json.loads(shop("eval", "--runs", "in.jsonl", "--out", "out", "--json").out)["failures"]["by_mode"] == {
        "rude": 4
    }
    assert [shop("promote", "out", *words).code for words in (["b", "nope"], [])] == [2, 2]
    assert shop.json("promote", "out", "b", "c")["cases"] == ["regression-b", "regression-c"]
    options = ["--all", "--mode", "curt", "--redact-pattern", r"Z-\d"]
    assert [shop.json("promote", "out", *options)["cases"] for _ in range(2)] == [["regression-a"], []]
    case = read_cases("cases.yaml")["regression-a"]
    assert (case.turns, case.tags) == (("Write to [email 1].",), ("failure mode: rude", "failure mode: curt"))
    assert not any(secret in (shop.folder / "cases.yaml").read_text() for secret in ("ann@", "Z-9"))


def test_runs_for_review_are_masked_in_a_project_that_masks(shop):
    shop.ok("import", shop.jsonl([{"id": "x", "output": "bo@example.org"}]), "--redact")
    shop.write("cases.yaml", "- {id: a, expected: {final_answer_contains: sent}}")
    shop.jsonl([{"id": "ann@example.org", "case_id": "a", "output": "I lost ann@example.org"}])
    shop(*EVAL), shop.ok("review", "out")
    stored = json.dumps(shop.exported("items"))
    assert "I lost [email 1]" in stored and "ann@" not in stored
