import json
import pickle
import random

import numpy as np
import pandas as pd
import pytest

import judgekit
from tests.workshop import CORRECT, TONE, fair, number

FILES = ["--rubric", "rubric.yaml", "--labels", "labels.csv", "--verdicts", "verdicts.csv"]


def aligned(shop, dimension, truth, labelled=100, **judges):
    """Each judge is its samples for each item."""
    shop.rubric(dimension)
    pd.DataFrame({"id": range(labelled), "value": truth[:labelled]}).to_csv("labels.csv", index=False)
    rows = [
        (item, name, n, value)
        for name, said in judges.items()
        for item, samples in enumerate(said)
        for n, value in enumerate(samples)
    ]
    pd.DataFrame(rows, columns=["id", "judge", "sample", "value"]).to_csv("verdicts.csv", index=False)
    found = shop.json("align", *FILES)["judges"]
    table = pd.read_csv("aligned/verdicts.csv", dtype={"value": str}).pivot(
        index="item_id", columns="judge", values="value"
    )
    return found, table


def test_a_harsh_judge_is_mapped_back_and_a_right_one_is_left_alone(shop):
    truth = np.tile([2, 3, 4, 5], 75)
    found, table = aligned(shop, TONE, truth, harsh=truth[:, None] - 1, right=truth[:, None])
    assert [found[name]["helps"] for name in ("harsh+aligned", "right+aligned")] == [True, False]
    assert len(found["jury"]["members"]) == 1
    assert (table["harsh+aligned"].astype(int) == truth).mean() > 0.98


def test_noise_is_not_flattered_on_the_fitted_items(shop):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 6, 100)
    _, table = aligned(shop, TONE, truth, **{f"j{n}": rng.integers(1, 6, (100, 1)) for n in range(5)})
    assert np.corrcoef(table["jury"].astype(int), truth)[0, 1] < 0.2


def test_a_threshold_is_fitted_to_a_lenient_judges_votes(shop):
    truth = np.arange(300) % 2
    found, table = aligned(shop, CORRECT, truth, j=[[1, 1, 1, 1, 1] if good else [1, 1, 1, 0, 0] for good in truth])
    assert found["j+aligned"]["dimensions"]["correct"]["method"] == "fitted threshold"
    assert list(table["j+aligned"]) == ["fail", "pass"] * 150


@pytest.mark.parametrize(("split", "abstains"), [(15, True), (4, False)])
def test_it_says_unknown_on_split_samples_only_as_far_as_coverage_allows(shop, split, abstains):
    truth = np.arange(300) % 2 + 1
    said = [[3 - level, 3 - level, level] if item % split == 1 else [level] * 3 for item, level in enumerate(truth)]
    _, table = aligned(shop, TONE | {"kind": "nominal"}, truth, j=said)
    assert ("unknown" in set(table["j+aligned"])) == abstains


def test_too_few_labels_and_an_output_that_is_an_input_are_refused(shop):
    aligned(shop, TONE, np.tile([1, 5], 50), j=np.tile([[1], [5]], (50, 1)))
    assert "one of your inputs" in shop("align", *FILES, "--out", ".").err
    shop.write("aligned/verdicts.csv", "mine")
    assert "did not write it" in shop("align", *FILES).err
    (shop.folder / "aligned/verdicts.csv").unlink()
    pd.read_csv("labels.csv").assign(split="holdout").to_csv("labels.csv", index=False)
    assert "items in dev" in shop("align", *FILES).err
    shop.write("labels.csv", "id,value\n0,1\n1,5")
    assert "8 unrelated items" in shop("align", *FILES).err


def test_hanna_gains_on_the_items_that_were_not_fitted(shop, studies):
    folder, labels = studies / "hanna", pd.read_csv(studies / "hanna/labels.csv")
    fitting = labels["item_id"].isin(random.Random(0).sample(sorted(set(labels["item_id"])), 100))
    labels[fitting].to_csv("labels.csv", index=False)
    shop.ok(
        "align", "--rubric", folder / "rubric.yaml", "--labels", "labels.csv", "--verdicts", folder / "verdicts.csv"
    )

    def kappas(path):
        said = pd.read_csv(path).assign(said=lambda rows: pd.to_numeric(rows["value"], errors="coerce").round())
        both = labels[~fitting].merge(said[said["said"].between(1, 5)], on=["item_id", "dimension"])

        def kappa(rows):
            return judgekit.agreement.cohen_kappa(
                rows["value_x"], rows["said"], weights="quadratic", levels=[1, 2, 3, 4, 5]
            ).value

        return both.groupby(["judge", "dimension"]).apply(kappa).groupby("judge").mean()

    raw, new = kappas(folder / "verdicts.csv"), kappas("aligned/verdicts.csv")
    assert new.drop("jury").mean() > 1.15 * raw.mean()
    assert new["jury"] > 1.45 * raw.mean()


def test_aligned_judges_and_a_jury_are_gated_on_the_holdout_and_load(shop, server):
    shop.rubric(TONE | {"pass_at": 4})
    shop.add("items", [{"id": n, "input": f"{n} ?", "output": "Hi" + "!" * (n % 7)} for n in range(240)])
    shop.add("labels", [{"id": n, "tone": 2 + n % 4} for n in range(240)])
    shop.write("checks.py", "def grade(item): return {'tone': max(int(item.input.split()[0]) % 4, 1)}")
    server.answer = lambda call: {"tone": min(3 + number(call) % 4, 5)}
    shop.judges(kind=server.judge(samples=3), harsh={"function": "checks:grade"})
    found = shop.json("align")["judges"]
    assert sorted(found["jury"]["members"]) == ["harsh", "kind"]
    dev = {int(row["item_id"]) for row in shop.exported("labels") if row["split"] == "dev"}
    assert set(map(number, server.calls)) == dev
    results = {name: each["tone"] for name, each in shop.json("calibrate")["judges"].items()}
    assert (results["kind"]["status"] != "certified", results["kind"]["n"]) == (True, 240)
    assert (results["jury"]["status"], results["jury"]["n"]) == ("certified", 240 - len(dev))
    assert results["jury"]["checks"]["injection"]["status"] == "pass"
    jury = pickle.loads(pickle.dumps(judgekit.load("certificates/jury.json")))
    assert [each["tone"].value for each in jury.grade_many({"input": f"{n} ?", "output": "New"} for n in range(4))] == [
        2,
        3,
        4,
        5,
    ]
    shop.ok("run", "jury")
    assert sum(row["judge"] == "jury" for row in shop.exported("verdicts")) == 240
    assert shop("check", "certificates/jury.json").code == 0
    shop.write("checks.py", "def grade(item): return {}")
    with pytest.raises(judgekit.NotCertified, match="checks"):
        judgekit.load("certificates/jury.json")
    shop.rubric(TONE | {"question": "How warm?"})
    assert "jury" not in shop.json("status")["judges"]


def test_dev_disagreements_become_worked_examples_if_that_helps(shop, server):
    def answer(call):
        taught = "Example:" in call.body["messages"][0]["content"]
        return fair(call) if taught or number(call) % 4 else {"correct": "pass"}

    shop.study(160)
    server.answer = answer
    shop.judges(j=server.judge())
    shop.ok("align")
    statuses = {name: each["correct"]["status"] for name, each in shop.json("calibrate")["judges"].items()}
    assert [name for name, status in statuses.items() if status == "certified"] == ["j+examples"]
    dev = {row["item_id"] for row in shop.exported("labels") if row["split"] == "dev"}
    examples = json.loads(next(shop.folder.glob("private/examples-*")).read_text())["correct"]
    assert {f"s{example['text'].split()[1]}" for example in examples} <= dev


def test_recorded_judges_are_aligned_in_a_project(shop):
    shop.rubric(TONE)
    shop.add("items", [{"id": n, "input": n, "output": "x" * (1 + n % 7)} for n in range(300)])
    shop.add("labels", [{"id": n, "tone": 3 + n % 3} for n in range(300)])
    shop.add("verdicts", [{"id": n, "judge": "j", "tone": 1 + n % 3} for n in range(300)])
    for _ in range(2):
        assert list(shop.json("align")["judges"]) == ["j+aligned"]
    result = shop.result(judge="j+aligned", dimension="tone")
    assert (result["status"], result["n"] < 230) == ("certified", True)
