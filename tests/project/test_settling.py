"""The live status: the gate's own decision, from stored verdicts, with simulated judges."""

import json
import threading
import time

import pytest

import judgekit
from judgekit.core.errors import InputError
from judgekit.labeling.access import Denied
from judgekit.labeling.service import LabelingService
from judgekit.labeling.settling import Settling
from judgekit.labeling.watcher import Watcher
from judgekit.store import events
from judgekit.store.database import open_store
from tests.tabs import Tab, token_of
from tests.workshop import fair, number, sums, truth

STATES = {"certified": "settled: passing", "rejected": "settled: failing", "inconclusive": "open"}
RULES = "def grade(item):\n    return {'correct': int(item.input.split()[0]) % 2 == int(open('odd.txt').read())}\n"


def record(shop, count, judge="j", wrong=lambda n: False):
    shop.add("verdicts", [{"id": f"s{n}", "judge": judge, "correct": n % 2 ^ wrong(n)} for n in range(count)])


def label(shop, numbers):
    shop.add("labels", [{"id": f"s{n}", "annotator": "e1", "correct": n % 2} for n in numbers])


def live(shop, judge="j"):
    return shop.json("status")["settling"]["judges"][judge]["correct"]


def calibrated(shop):
    return {judge: own["correct"] for judge, own in json.loads(shop("calibrate", "--json").out)["judges"].items()}


def assert_same(seen, result):
    assert seen["state"] == STATES[result["status"]]
    assert [seen[end] for end in ("value", "low", "high")] == pytest.approx(
        [result["agreement"][end] for end in ("value", "low", "high")]
    )
    assert (seen["more_labels"], seen["more_labels_range"]) == (result["more_labels"], result["more_labels_range"])


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("planned", [False, True])
def test_it_says_what_calibrate_then_decides_with_copies_weights_and_a_tuned_judge(shop, planned):
    items = sums(400)
    shop.add("items", [*items[:390], *(items[n - 390] | {"id": f"s{n}"} for n in range(390, 400))])
    for name, every in {"good": 41, "close": 7, "poor": 3}.items():
        record(shop, 400, name, lambda n, every=every: n % every == 0)
    if planned:
        shop.ok("plan", "--doubtful")
    watch = judgekit.Project().watch()
    watch()
    for numbers in (range(40), [*range(40, 200), *range(390, 400)]):
        label(shop, numbers)
        seen = shop.json("status")["settling"]["judges"]
        assert watch() == judgekit.Project().status().settling
        for judge, result in calibrated(shop).items():
            assert_same(seen[judge]["correct"], result)
    assert {each["correct"]["state"] for each in seen.values()} == set(STATES.values())
    record(shop, 400, "tuned", lambda n: n % 13 == 0)
    seen = live(shop, "tuned")
    assert seen["holdout_only"]
    assert seen["items"] < 170
    assert_same(seen, calibrated(shop)["tuned"])


def test_looking_shows_no_item_issues_nothing_and_leaves_a_later_judge_all_the_labels(shop):
    shop.study(150)
    record(shop, 150, wrong=lambda n: n == 77)
    said = shop.ok("status") + shop.ok("status", "--json")
    assert "Everything is settled, so the experts can stop" in said
    assert ("certified" in said.lower(), "s77" in said) == (False, False)
    assert not list(shop.folder.glob("certificates/*"))
    with open_store(shop.folder / "judgekit.db") as store:
        assert not events.places(store, events.DisagreementsShown) | events.places(store, events.InDev)
    record(shop, 150, "later")
    assert (live(shop, "later")["holdout_only"], live(shop, "later")["items"]) == (False, 150)


def test_a_variant_that_was_only_watched_counts_as_an_attempt(shop):
    shop.study(100)
    record(shop, 100, wrong=lambda n: n % 9 == 0)
    shop.ok("status")
    rows = [{"id": f"s{n}", "judge": "j", "correct": n % 2 ^ (n % 11 == 0)} for n in range(100)]
    shop.add("verdicts", rows, "--replace")
    assert calibrated(shop)["j"]["risk"] < 0.02


def test_a_model_judge_is_never_called_and_is_not_settled_while_a_labelled_item_lacks_its_verdict(shop, server):
    shop.study(150, labelled=120)
    shop.judges(j=server.judge())
    calls = []
    server.answer = lambda call: calls.append(number(call)) or fair(call)
    assert live(shop)["summary"] == "It has no stored verdicts on the labelled items. To get them: judgekit run"
    assert not calls
    result = calibrated(shop)["j"]
    assert_same(live(shop), result)
    assert "runs the probes" in shop.ok("status")
    shop.add("items", sums(160))
    label(shop, range(150, 153))
    calls.clear()
    assert (live(shop)["state"], shop.json("status")["settling"]["settled"]) == ("needs verdicts", False)
    assert "no stored verdict on 3 labelled items" in live(shop)["summary"]
    assert not calls
    shop.ok("run")
    assert live(shop)["state"] == "settled: passing"


def test_verdicts_of_a_function_whose_file_has_changed_do_not_count(shop):
    shop.study(120)
    shop.write("rules.py", RULES)
    shop.write("odd.txt", "1")
    shop.judges(j={"function": "rules:grade"})
    shop.ok("run")
    watch = judgekit.Project().watch()
    assert watch().judges["j"]["correct"].state == "settled: passing"
    shop.write("odd.txt", "0")
    assert (watch().settled, watch().judges["j"]["correct"].value) == (False, None)


def test_a_judge_that_cannot_be_built_keeps_it_from_being_settled(shop):
    shop.study(120)
    record(shop, 120)
    shop.judges(broken={"function": "absent:grade"})
    found = shop.json("status")["settling"]
    assert (found["settled"], found["notices"][0].startswith("broken cannot be measured")) == (False, True)


def test_import_and_a_brief_status_do_not_gate(shop, monkeypatch):
    shop.study(50)
    record(shop, 50)
    monkeypatch.setattr("judgekit.project.watching.Watch.look", lambda *_: pytest.fail("it looked"))
    assert "Next: judgekit calibrate" in shop.ok("import", "items", shop.jsonl(sums(60)))
    assert shop.json("status", "--brief")["settling"] is None


@pytest.mark.parametrize("wrong", [lambda n: False, lambda n: n % 4 < 2], ids=["passing", "failing"])
def test_an_expert_learns_that_they_are_done_and_not_which_way(shop, wrong):
    shop.add("items", sums(300))
    record(shop, 300, "secret-judge", wrong)
    desk, link = LabelingService(shop.folder, judgekit.Project().watch()), shop.json("invite", "e2")["link"]
    tab = Tab.at(desk, link)
    tab.sync()
    assert tab.reply["enough"] is False
    tab.label(100, lambda task: truth(task["item"].input, task["item"].output))
    eventually(lambda: tab.sync(0) is not None and tab.reply["enough"])
    assert set(tab.reply) == {"drop", "done", "left", "items", "refused", "enough", "tasks"}
    assert len(tab.label(3)) == 3
    with pytest.raises(Denied):
        desk.settling(token_of(link))


def test_experts_are_not_told_to_stop_in_the_middle_of_a_review(shop):
    shop.study(300, labelled=150)
    record(shop, 300, "one", lambda n: n % 4 < 2)
    record(shop, 300, "other", lambda n: n % 3 < 2)
    assert shop.json("status")["settling"]["experts_done"]
    shop.ok("plan", "--doubtful")
    found = shop.json("status")["settling"]
    assert (found["settled"], found["experts_done"]) == (True, False)


def test_waking_never_waits_for_a_look_and_many_wakings_come_to_one():
    looks, release = [], threading.Event()

    def look():
        looks.append(None)
        assert release.wait(30)
        if len(looks) > 2:
            raise InputError("The rubric is half edited.")
        return Settling({}, True, len(looks) == 2, "", [])

    watcher = Watcher(look)
    watcher.wake()
    eventually(lambda: looks)
    for _ in range(100):
        watcher.wake()
    release.set()
    eventually(lambda: watcher.experts_done)
    assert len(looks) == 2
    watcher.wake()
    eventually(lambda: not watcher.experts_done)
