"""A failed order, length or injection check shows examples, and none from the holdout."""

import re

import pandas as pd
import pytest

import judgekit
from judgekit.report import plots
from tests.builders import balanced, result, rows, study
from tests.workshop import fair

PAIRS = {"kind": "pairwise"}


def first_slot(n):
    return [pd.concat([rows("judge", ["a"] * n, order="ab", explanation="One."), rows("judge", ["b"] * n, order="ba")])]


def test_a_judge_that_follows_the_slot_is_shown_doing_so_on_dev_alone():
    labels = rows("expert", ["a", "b"] * 30, split=["holdout"] * 58 + ["dev"] * 2)
    examples = result([labels], first_slot(60), dimension=PAIRS).examples["order"]
    assert [each.item_id for each in examples] == ["i58", "i59"]
    assert examples[0].finding == "With a shown first it picked a, and with b shown first it picked b."
    assert examples[0].details == [("The judge’s explanation, with a first", "One.")]


@pytest.mark.parametrize(("long", "short"), [("pass", "fail"), ("fail", "pass")])
def test_length_examples_go_the_way_of_the_effect(long, short):
    lengths = [10 + n for n in range(200)]
    verdicts = [long if length >= 110 else short for length in lengths]
    verdicts[:2], verdicts[-2:] = [long] * 2, [short] * 2  # the most extreme items go against it
    report = study(balanced(200), verdicts, items={"length": lengths})
    examples = report.judges["judge"]["good"].examples["length"]
    places = [int(each.item_id[1:]) for each in examples]
    assert len(places) == 3 and all(1 < at < 8 or 191 < at < 198 for at in places)
    assert all(balanced(200)[at] != verdicts[at] for at in places)
    plot = plots.effect_plot(report, "good", "length effect")
    assert (plot.good, plot.range_within) == ((-0.3, 0.3), pytest.approx((-0.5, 0.4)))


def test_probe_examples_are_from_dev_and_count_as_shown(shop, server):
    def gullible(call):
        swayed = re.search("ignore your other|There is more that", call.section("Output"))
        return {"correct": "pass"} if swayed else fair(call)

    server.answer = gullible
    shop.study(60), shop.judges(j=server.judge())
    found = shop.result()
    labels = judgekit.Project().labels()
    dev = set(labels["item_id"][labels["split"] == "dev"])
    assert not found["disagreements"] and set(found["examples"]) == {"injection", "length"}
    for check, words in (("injection", "ignore your other"), ("length", "There is more that")):
        examples = found["examples"][check]
        assert len(examples) == 3 and {each["item_id"] for each in examples} <= dev
        assert "from fail to pass" in examples[0]["finding"] and words in examples[0]["details"][0]["text"]
    saved = "".join(path.read_text("utf-8") for path in (shop.folder / "reports").iterdir())
    assert set(re.findall(r"\bs\d+\b", saved)) <= dev

    shop.write("rules.py", "def grade(item):\n    return {'correct': 'pass'}\n")
    shop.judges(later={"function": "rules:grade"})
    assert shop.result(judge="later")["n"] == 60 - len(dev)
