"""Doubtful items first, with simulated judges: the queue, the weights, and the report's curve."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import judgekit
from judgekit.agreement.corrected import powered_mean, predict
from judgekit.core.selection import Doubt
from judgekit.labeling.service import LabelingService
from judgekit.sampling.strata import inclusion_weights, places
from tests.tabs import Tab
from tests.workshop import sums, truth


def wavering(count, doubtful=lambda n: n % 10 in (0, 3), wrong=lambda n: n % 10 == 0 or n % 20 == 3):
    """Three samples of each item. They split where `doubtful`, and their majority is mistaken where `wrong`."""
    return [
        {"id": f"s{n}", "judge": "j", "sample": k, "correct": n % 2 ^ wrong(n) ^ (doubtful(n) and k == 2)}
        for n in range(count)
        for k in range(3)
    ]


def review(shop, count):
    tab = Tab.at(LabelingService(shop.folder), shop.json("invite", "e2")["link"])
    done = tab.label(count, lambda task: truth(task["item"].input, task["item"].output))
    return [int(task["item"].id[1:]) for task in done]


def test_the_queue_serves_split_items_first_and_the_labels_say_so(shop):
    shop.add("items", sums(1000))
    shop.add("verdicts", wavering(1000))
    assert shop.json("plan", "--doubtful")["strata"] == {Doubt.MUCH: 200, Doubt.NONE: 800}
    assert shop("plan", "--doubtful").code == 2
    served = review(shop, 100)
    assert sum(n % 10 in (0, 3) for n in served) == 80
    for row in shop.exported("labels"):
        split = int(row["item_id"][1:]) % 10 in (0, 3)
        assert (row["selection"], float(row["weight"])) == (("doubtful", 2.5) if split else ("stratum", 40))
    found = shop.json("estimate")["estimates"]["correct"]
    assert found["low"] < 0.5 < found["high"]


def test_doubt_divides_the_strata_of_an_earlier_plan_and_the_weights_still_add_up(shop):
    shop.add("items", sums(1000))
    shop.add("verdicts", wavering(1000))
    shop.ok("plan")
    review(shop, 40)
    assert sum(shop.json("plan", "--doubtful")["strata"].values()) == 1000
    assert sum(n % 10 in (0, 3) for n in review(shop, 60)) > 45
    assert sum(float(row["weight"]) for row in shop.exported("labels")) == pytest.approx(1000)


def test_one_sample_of_one_judge_shows_no_doubt_and_nothing_is_planned(shop):
    shop.add("items", sums(50))
    shop.add("verdicts", wavering(50)[::3])
    done = shop("plan", "--doubtful")
    assert (done.code, "several samples" in done.err) == (2, True)
    assert sum(shop.json("plan")["strata"].values()) == 50


def test_the_estimate_is_unbiased_in_doubtful_order_and_would_not_be_without_the_weights():
    rng, count = np.random.default_rng(0), 1500
    doubt = rng.choice(3, count, p=[0.75, 0.15, 0.1])
    label = (rng.random(count) < np.array([0.85, 0.6, 0.3])[doubt]).astype(float)
    said = np.where(rng.random(count) < np.array([0.2, 0.5, 0.8])[doubt], 1, label)  # it passes failures
    strata = {str(at): f"1: {list(Doubt)[level]}" for at, level in enumerate(doubt)}
    errors = []
    for _ in range(600):
        order = rng.permutation(count)
        head = order[np.argsort(places(list(map(str, order)), strata), kind="stable")[:120]]
        known, weight = np.full(count, np.nan), np.ones(count)
        known[head], weight[head] = label[head], [*inclusion_weights(strata, dict.fromkeys(map(str, head), 1)).values()]
        means = (
            powered_mean(known, predict(known, said[:, None], each), each, np.arange(count), np.ones(count, bool), 1)
            for each in (weight, np.ones(count))
        )
        errors.append([mean.value - label.mean() for mean in means])
    (weighted, unweighted), error = np.mean(errors, 0), np.std(errors, 0)[0] / np.sqrt(len(errors))
    assert abs(weighted) < 3 * error < 0.005
    assert unweighted < -0.1


def test_the_curve_runs_from_the_judge_alone_to_the_experts_and_names_no_item(shop):
    shop.study(400)
    shop.add("verdicts", wavering(400, wrong=lambda n: n % 10 in (0, 3), doubtful=lambda n: n % 10 in (0, 3)))
    done = shop("calibrate", "--gate", "min_agreement=0.79")
    assert "with review: Experts who review about" in done.out
    result = json.loads((shop.folder / "reports/report.json").read_text())["judges"]["j"]["correct"]
    curve = result["review"]
    assert result["status"] == "rejected"
    assert curve["points"][0] == pytest.approx({"share": 0, "doubtful_first": 0.6, "at_random": 0.6})
    assert curve["points"][-1] == {"share": 1, "doubtful_first": 1, "at_random": 1}
    # Half of the misses must be mended. Four of five reviewed items are doubtful, and those are the misses.
    assert (curve["share_needed"], curve["share_needed_at_random"]) == pytest.approx((0.125, 0.5))
    assert set(curve) == {"points", "target", "share_needed", "share_needed_at_random", "summary"}
    assert curve["summary"] in (shop.folder / "reports/report.html").read_text()


def test_a_point_of_the_curve_is_the_kappa_of_the_reviewed_work_and_unanswered_items_count_as_reviewed():
    rng = np.random.default_rng(1)
    label = rng.integers(1, 6, 300)
    said, unanswered = np.clip(label + rng.integers(-2, 3, 300), 1, 5), np.arange(300) < 30
    sheet = pd.DataFrame({"expert": label, "model": np.where(unanswered, "unknown", said)})
    [result] = judgekit.calibrate(sheet, human="expert", judge="model").judges["model"].values()
    first, halfway = result.review.points[0], result.review.points[10]
    mended = np.where(unanswered, label, said)
    assert first.share == 0.1
    assert first.at_random == pytest.approx(cohen_kappa_score(label, mended, weights="quadratic"), abs=1e-4)
    both = np.tile(label, 2), np.concatenate([label, mended])
    assert halfway.at_random == pytest.approx(cohen_kappa_score(*both, weights="quadratic"), abs=1e-4)
