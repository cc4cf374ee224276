import json

import pytest

import judgekit
from judgekit.labeling.service import LabelingService
from tests.tabs import Tab
from tests.workshop import fair, number, sums, truth


def expert(shop, count):
    tab = Tab.at(LabelingService(shop.folder), shop.json("invite", "e2")["link"])
    return [task["item"] for task in tab.label(count, lambda task: truth(task["item"].input, task["item"].output))]


def slipping(on):
    return lambda call: {"correct": "pass"} if on(number(call)) else fair(call)


def rechecked(shop):
    done = shop("recheck", "--json")
    return done.code, json.loads(done.out)["judges"]["j"]


@pytest.fixture
def certified(shop, server):
    shop.study(120)
    shop.judges({"overlap": {"first": 0, "share": 0}}, j=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    server.calls.clear()


def test_an_unchanged_judge_is_renewed_on_fresh_samples(certified, shop, server):
    code, found = rechecked(shop)
    assert (code, found["status"], len(server.calls) > 120) == (0, "renewed", True)
    assert "Agreement over time" in (shop.folder / "reports/recheck-j/report.html").read_text("utf-8")


def test_a_renewal_keeps_the_bars_and_waivers_of_the_certificate(certified, shop):
    shop.ok("calibrate", "--gate", "min_agreement=0.8", "--waive", "injection")
    assert rechecked(shop)[0] == 0
    standing = judgekit.load("certificates/j.json").certificate.dimensions["correct"]
    assert (standing.evidence["bars"]["min_agreement"], standing.waived) == (0.8, ("injection",))


def test_a_changed_model_is_revoked(certified, shop, server):
    server.answer = slipping(lambda n: n % 6 == 0)
    code, found = rechecked(shop)
    assert (code, "the model has changed" in found["summary"]) == (1, True)
    with pytest.raises(judgekit.NotCertified, match="Revoked"):
        judgekit.load("certificates/j.json")
    assert shop("recheck").code == 2


@pytest.mark.parametrize("harder", [True, False])
def test_changed_traffic_is_told_from_a_changed_model(certified, shop, server, harder):
    shop.add("items", sums(600))
    server.answer = slipping(lambda n: harder and n >= 120 and n % 4 == 0)
    code, found = rechecked(shop)
    assert (code, "Label 80 more" in found["summary"]) == (3, True)
    assert judgekit.load("certificates/j.json")
    expert(shop, 100)
    code, found = rechecked(shop)
    assert [(each["cause"], each["now"]["n"], each["dropped"]) for each in found["drifts"]] == [
        ("model", 120, False),
        ("traffic", 100, harder),
    ]
    assert (code, "the traffic has changed" in found["summary"]) == (int(harder), harder)
    assert shop.result()["n"] == (100 if harder else 220)


def test_recent_items_that_come_with_labels_are_traffic_too_and_one_label_hides_none(certified, shop, server):
    shop.add("items", sums(300))
    server.answer = slipping(lambda n: n >= 120 and n % 4 == 0)
    labels = [{"id": f"s{n}", "annotator": "e1", "correct": n % 2} for n in range(120, 300)]
    shop.add("labels", labels[-1:])
    assert rechecked(shop)[0] == 3
    shop.add("labels", labels)
    assert "the traffic has changed" in rechecked(shop)[1]["summary"]


def test_a_plan_serves_rare_failures_and_doubts_sooner_and_the_weights_undo_it(shop):
    items = sums(2000, wrong_every=20)
    shop.add("items", items)
    said = [(item["id"], truth(item["input"], item["output"]), n % 50 == 1) for n, item in enumerate(items)]
    rows = [
        {"id": id_, "judge": "j", "sample": k, "correct": "unknown" if doubt and k == 2 else value}
        for id_, value, doubt in said
        for k in range(3)
    ]
    shop.add("verdicts", rows)
    assert len(shop.json("plan")["strata"]) == 4
    assert shop("plan").code == 2
    served = [int(item.id[1:]) for item in expert(shop, 150)]
    assert sum(n % 20 == 0 for n in served) > 18
    assert sum(n % 50 == 1 for n in served) > 8
    labels = shop.exported("labels")
    assert sum(float(row["weight"]) for row in labels) == pytest.approx(2000)
    assert sum(float(row["weight"]) for row in labels if row["value"] == "fail") == pytest.approx(100, abs=45)
    assert shop.json("import", "labels", "out.csv")["unchanged"] == 150
    assert shop.json("estimate")["estimates"]["correct"]["value"] == pytest.approx(0.95, abs=0.005)


def test_status_says_how_many_more_labels_a_dimension_needs(shop):
    shop.study(50)
    shop.add(
        "verdicts",
        [{"id": f"s{n}", "judge": "j", "correct": int(n % 2 or n in (0, 10, 20, 30))} for n in range(50)],
    )
    shop.ok("calibrate", "--gate", "min_agreement=0.75")
    assert "more items should settle it" in shop.ok("status")


def test_the_report_of_a_revoked_judge_does_not_recommend_it(certified, shop, server):
    server.answer = lambda call: {"correct": "pass"} if number(call) % 3 == 0 else fair(call)
    assert rechecked(shop)[1]["status"] == "revoked"
    report = json.loads((shop.folder / "reports/recheck-j/report.json").read_text("utf-8"))
    assert report["recommended"] == {"correct": None} and report["next"].startswith("Stop using j on correct.")
