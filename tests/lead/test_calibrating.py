import asyncio

import pytest

from labeling_app.lead import working
from tests.loopback import Http
from tests.workshop import CORRECT, KEY, fair, number, sums, truth


@pytest.fixture
def judged(shop, server):
    shop.study(24)
    shop.judges(j=server.judge())
    server.answer = fair


def test_a_hanging_judge_is_explained_outlasts_the_page_and_is_stopped(judged, server, lead, monkeypatch):
    async def some_hang(call):
        await asyncio.sleep(600 * (number(call) >= 20))
        return fair(call)

    monkeypatch.setattr(working, "_STALL_SECONDS", 0)
    server.answer = some_hang
    lead.go("Report").click("Calibrate now").until(lambda job: job.done == 20)
    assert lead.widget("Calibrate now").disabled
    for said in ("j: grading, 20 of 24", " so far", "No answer has come"):
        assert said in lead.go("Team").text
    assert "Calibrating was stopped" in lead.click("Stop").finish().text
    server.answer, server.calls = fair, []
    assert "It is up to date" in lead.go("Report").click("Calibrate now").finish().text
    assert {number(call) for call in server.calls[:1]} <= {20, 21, 22, 23}


def test_a_failing_server_is_quoted_without_the_key(judged, server, lead):
    server.answer = lambda _: Http(429, {"error": {"message": f"Slow down, {KEY}"}}, {"retry-after": "30"})
    text = lead.go("Report").click("Calibrate now").until(lambda job: job.hitch).text
    lead.click("Stop").finish()
    assert "Slow down" in text
    assert KEY not in text


def test_an_error_leaves_the_last_report_in_view(judged, server, lead):
    lead.project.calibrate()
    server.answer = lambda _: Http(401)
    lead.go("Report").set("Draw fresh samples", True).click("Calibrate now").finish()
    assert "Calibrating did not finish" in lead.text
    assert "refused the key" in lead.text
    assert lead.app.get("iframe")


def test_a_model_with_no_price_runs_and_never_lifts_the_cap_of_another(shop, judged, server, lead):
    local = server.judge(model="openai:nobody-knows")
    shop.judges(local=local)
    assert "It is up to date" in lead.go("Report").click("Calibrate now").finish().text
    shop.judges(local=local, j=server.judge())
    lead.run().set("Spend at most", 0.0).click("It costs nothing", "Calibrate now").finish()
    assert "Stopped at the cap of $0" in lead.text


CHANGES = {
    "The rubric has changed on correct": lambda shop: shop.rubric(CORRECT | {"criteria": ["Exact."]}),
    "the gate's thresholds changed": lambda shop: shop.judges({"gate": {"min_agreement": 0.9}}),
    "1 new label came in": lambda shop: shop.add("labels", [{"id": "s1", "annotator": "e2", "correct": "pass"}]),
    "j is now withdrawn": lambda shop: shop.add("items", [{"id": "s1", "input": "1", "output": "2"}], "--replace"),
    "It does not cover k": lambda shop: shop.add("verdicts", [{"id": "s1", "judge": "k", "correct": "pass"}]),
}


@pytest.mark.parametrize("cause", CHANGES)
def test_a_report_that_is_out_of_date_says_why(shop, lead, cause):
    shop.study(60)
    shop.add("verdicts", [{"id": x["id"], "judge": "j", "correct": truth(x["input"], x["output"])} for x in sums(60)])
    lead.project.calibrate()
    assert "Certified on correct" in lead.go("Start").text
    CHANGES[cause](shop)
    assert "Certified" not in lead.run().text
    assert "This report is out of date" in lead.go("Report").text
    assert cause in lead.text
