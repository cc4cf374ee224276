import json
import time
from collections import Counter
from itertools import combinations

import pytest

from judgekit.labeling.access import Denied
from judgekit.labeling.overview import overview, remarks
from judgekit.labeling.service import LabelingService
from tests.tabs import Tab, token_of
from tests.workshop import BETTER, CORRECT, TONE, sums


@pytest.fixture
def desk(shop):
    with (service := LabelingService(shop.folder)).store():  # open throughout, as in the app
        yield service


@pytest.fixture
def join(shop, desk):
    return lambda name, *options, **settings: Tab.at(desk, shop.json("invite", name, *options)["link"], **settings)


def annotators(shop):
    found = {}
    for row in shop.exported("labels"):
        found.setdefault(row["item_id"], set()).add(row["annotator"])
    return found


def test_one_expert_gets_every_item_once_in_random_order(shop, join):
    shop.add("items", sums(120))
    tab = join("e1")
    order = [task["item"].id for task in tab.label()]
    assert sorted(order) == sorted(item["id"] for item in sums(120)) != order
    assert (tab.reply["done"], tab.reply["left"]) == (120, 0)


@pytest.mark.parametrize("at_a_time", [1, 1000])
def test_overlap_is_the_first_fifty_and_then_three_in_ten_spread_over_all_pairs(shop, join, at_a_time):
    shop.add("items", sums(250))
    tabs = [join(f"e{n}") for n in range(4)]
    first = []
    while done := [task for tab in tabs for task in tab.label(at_a_time)]:
        first += [task["item"].id for task in done]
    found = annotators(shop)
    pairs = Counter(tuple(sorted(names)) for names in found.values() if len(names) > 1)
    assert len(found) == 250
    assert set(pairs) == set(combinations([f"e{n}" for n in range(4)], 2))
    assert 50 + 42 < pairs.total() < 50 + 78
    assert max(pairs.values()) - min(pairs.values()) <= 3
    assert all(len(found[item]) == 2 for item in first[:20])


def test_an_abandoned_item_goes_to_someone_else(shop, join, monkeypatch):
    shop.judges({"overlap": {"first": 0, "share": 0}})
    shop.add("items", sums(30))
    gone, staying = join("e1"), join("e2")
    on_screen = gone.sync()[0]["item"].id
    assert {task["item"].id for task in staying.label()} == {item["id"] for item in sums(30)} - {on_screen}
    monkeypatch.setattr("judgekit.labeling.queue.monotonic", lambda: 1e12)
    assert [task["item"].id for task in staying.label()] == [on_screen]
    assert len(gone.sync()) == 1  # never the one on screen, but the rest are dropped


def test_an_absent_expert_is_not_waited_for(shop, join):
    shop.add("items", sums(40))
    tabs = [join("e1"), join("e2"), join("e3")]
    for tab in tabs[:2]:
        tab.label()
    assert any(len(names) == 1 for names in annotators(shop).values())
    shop.ok("revoke", "E3")
    for tab in tabs[:2]:
        tab.label()
    assert all(len(names) == 2 for names in annotators(shop).values())


def test_imported_labels_of_people_count_and_others_do_not(shop, join):
    shop.judges({"overlap": {"first": 0, "share": 0}})
    shop.add("items", sums(3))
    shop.add(
        "labels",
        [{"id": f"s{n}", "correct": 1, "origin": origin} for n, origin in enumerate(["human", "constructed", "model"])],
    )
    assert {task["item"].id for task in join("e1").label()} == {"s1", "s2"}
    assert [task["item"].id for task in join("e1", extra=True).label()] == ["s0"]


def test_an_outbox_sent_again_and_late_changes_nothing(shop, join):
    shop.add("items", sums(1))
    tab = join("e1")
    (task,) = tab.sync()
    tab.answer(task, "pass")
    late = list(tab.outbox)
    tab.answer(task, "fail")
    tab.sync()
    tab.outbox = late * 2
    tab.sync()
    assert [row["value"] for row in shop.exported("labels", "--history")] == ["pass", "fail"]


def test_a_label_that_is_taken_back_is_gone_and_its_item_comes_again(shop, join):
    shop.add("items", sums(1))
    tab = join("e1")
    tab.answer(tab.label()[0], "")
    assert len(tab.sync()) == 1
    assert shop.exported("labels") == []


def test_a_half_answered_item_comes_first_with_its_answers(shop, desk, join):
    shop.rubric(CORRECT, TONE)
    shop.add("items", sums(30))
    tab = join("e1")
    begun = tab.sync()[2]
    tab.answer(begun, "fail", slice(1))
    tab.sync()
    again = join("E1", replaces=tab.settings["tab"]).sync()[0]
    assert (again["key"], [question["value"] for question in again["questions"]]) == (begun["key"], ["fail", ""])


def test_a_bad_action_is_refused_and_holds_up_no_other(shop, join):
    shop.add("items", sums(3))
    tab = join("e1")
    one, two, three = tab.sync()
    tab.answer(one, "7")
    tab.answer(one | {"key": "nothing"}, "pass")
    tab.answer(two, "pass")
    tab.outbox[-1]["adjudicated"] = True
    tab.outbox.append({"id": "x", "kind": "drop table"})
    tab.answer(three, "pass")
    tab.act(three, "note", "half \ud83d")
    tab.sync()
    assert len(tab.reply["refused"]) == 4
    assert [(row["item_id"], row["note"]) for row in shop.exported("labels")] == [(three["item"].id, "half ?")]


def test_an_answer_given_before_an_edit_is_kept_as_stale_and_a_broken_file_stops_nobody(shop, join):
    shop.add("items", sums(2))
    tab = join("e1")
    tab.answer(tab.sync()[0], "pass")
    shop.write("rubric.yaml", "name: [half")
    tab.answer(tab.sync()[-1], "pass")
    shop.rubric(CORRECT | {"question": "Is it exactly right?"})
    assert [task["questions"][0]["value"] for task in tab.sync()] == ["", ""]
    assert tab.rubric["dimensions"]["correct"]["question"] == "Is it exactly right?"
    assert [row["stale"] for row in shop.exported("labels")] == ["true", "true"]


def test_pairs_are_shown_in_a_recorded_random_order_and_stored_as_the_items_own(shop, join):
    shop.rubric(BETTER)
    shop.add("items", [{"id": n, "input": str(n), "output_a": "poor", "output_b": "good"} for n in range(60)])
    done = join("e1").label(value=lambda task: "a" if task["item"].output_a == "good" else "b")
    rows = {row["item_id"]: row for row in shop.exported("labels", "--history")}
    assert {row["value"] for row in rows.values()} == {"b"}
    assert all(rows[task["item"].id]["shown"] == ("ba" if task["item"].output_a == "good" else "ab") for task in done)
    assert 12 < sum(row["shown"] == "ba" for row in rows.values()) < 48


def test_claims_are_asked_with_their_passage(shop, join):
    shop.rubric(CORRECT | {"unit": "claim"})
    shop.add("items", [{"id": "r", "output": "…", "claims": [{"text": "One.", "passage": "P"}, "Two."]}])
    tab = join("e1")
    (task,) = tab.label()
    tab.act(task, "note", "Dated")
    tab.sync()
    assert task["questions"][0]["claim"] == {"number": 1, "text": "One.", "passage": "P"}
    assert [(row["item_id"], row["note"]) for row in shop.exported("labels")] == [("r#1", "Dated"), ("r#2", "Dated")]


def test_disagreements_are_adjudicated_with_no_names(shop, desk, join):
    shop.add("items", sums(6))
    one, two = join("first-expert"), join("second-expert")
    one.act(next(task for task in one.label() if task["item"].id == "s2"), "note", "Looks fine")
    one.sync()
    two.label(value=lambda task: "fail" if task["item"].id == "s2" else "pass")
    lead = join("boss", "--lead", adjudicating=True)
    (task,) = lead.label(value=lambda _: "fail")
    assert task["questions"][0]["opinions"] == [{"value": "fail", "note": ""}, {"value": "pass", "note": "Looks fine"}]
    assert "-expert" not in json.dumps(task["questions"])
    assert [(row["item_id"], row["value"]) for row in shop.exported("labels") if row["adjudicated"] == "true"] == [
        ("s2", "fail")
    ]
    with pytest.raises(Denied):
        join("first-expert", adjudicating=True).sync()


def test_skips_flags_and_notes_reach_the_lead(shop, desk, join):
    shop.add("items", sums(4))
    tab = join("e1")
    odd = tab.sync().pop(0)
    for kind in ("skip", "flag", "note"):
        tab.act(odd, kind, "Not in English")
    assert len(tab.label()) == 3
    with desk.store() as store, desk.board(store) as board:
        (worker,), (remark,) = overview(board, store, {}).workers, remarks(board)
    assert (worker.items, worker.skipped, remark.flagged, remark.note) == (3, 1, True, "Not in English")
    assert len(join("e2").label()) == 4


def test_only_a_hash_of_a_token_is_stored_and_a_revoked_one_gets_nothing(shop, desk):
    shop.add("items", sums(2))
    link = shop.json("invite", "e1")["link"]
    assert not any(token_of(link).encode() in path.read_bytes() for path in shop.folder.glob("judgekit.db*"))
    assert Tab.at(desk, link).sync()
    shop.ok("revoke", "e1")
    for dead in (link, "", "=guess"):
        with pytest.raises(Denied):
            Tab.at(desk, dead).sync()
    assert [shop(*command).code for command in (["revoke", "e1"], ["invite", " "], ["invite", "a\x1b[2J"])] == [2, 2, 2]


def test_a_lead_who_only_looks_holds_nothing_up_and_a_dead_tab_soon_lets_go(shop, desk, join, monkeypatch):
    shop.add("items", sums(12))
    one, other = join("e1"), join("e2")
    assert join("boss", "--lead").sync()
    assert len(other.label()) == 12
    join("e1").sync(1), join("e1", leaving=True).sync(1)
    assert len(one.label()) == 11
    later = time.monotonic() + 46
    monkeypatch.setattr("judgekit.labeling.queue.monotonic", lambda: later)
    assert len(one.label()) == 1
