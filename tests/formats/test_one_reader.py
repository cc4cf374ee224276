"""A sheet, several files and an import are read by one set of rules. The files in cases/ are made up."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import judgekit
from tests.builders import balanced, flipped, rows, study

CASES = Path(__file__).with_name("cases")
SIDES = ["--human", "human", "--judge", "judge"]


def only(report):
    [by_dimension] = report["judges"].values()
    [result] = by_dimension.values()
    return result


def table(count=100, **columns):
    labels = balanced(count)
    text = {
        "question": [f"Where is lamp {n}?" for n in range(count)],
        "answer": [f"In room {n:03}." for n in range(count)],
    }
    return pd.DataFrame({**text, "human": labels, "judge": flipped(labels, 25), **columns})


def both_ways(shop, *sides):
    """The result on sheet.csv, which must be the same by itself and imported."""
    alone = shop.json("calibrate", "sheet.csv", *sides)
    shop.ok("import", "sheet.csv", *sides)
    imported = shop.json("calibrate")
    for key in ("status", "n", "kappa", "summary", "checks"):
        assert only(alone)[key] == only(imported)[key]
    return only(alone), " ".join(alone["notices"])


def test_a_models_labels_never_certify(shop):
    shutil.copy(CASES / "model-origin-sheet/sheet.csv", ".")
    result, _ = both_ways(shop, "--human", "label", "--judge", "judge")
    assert (result["status"], "made by a model" in result["summary"]) == ("inconclusive", True)


def test_rows_pasted_ten_times_count_once(shop):
    shutil.copy(CASES / "repeated-rows/sheet.csv", ".")
    result, notices = both_ways(shop, *SIDES)
    assert (result["status"], result["n"], "72 rows are repeats" in notices) == ("inconclusive", 8, True)


@pytest.mark.parametrize("ids", [range(80), [f"q{n % 40}" for n in range(80)]])
def test_copies_under_other_ids_are_one_group(shop, ids):
    pd.concat([table(8)] * 10).assign(id=ids).to_csv("sheet.csv", index=False)
    result, _ = both_ways(shop, *SIDES)
    assert (result["status"], "and there are 8" in result["summary"]) == ("inconclusive", True)


def test_a_pair_is_a_copy_in_either_order():
    pairs = {"output_a": ["x", "y"] * 40, "output_b": ["y", "x"] * 40, "input": [n // 8 for n in range(80)]}
    report = study(["a", "b"] * 40, ["a", "b"] * 40, dimension={"kind": "pairwise"}, items=pairs)
    assert "and there are 10" in report.judges["judge"]["good"].checks["agreement"].remedy


@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"split": ["dev"] * 30 + ["test"] * 70},
        {"weight": [1, 3, 3, 1] * 25},
        {"group": [n // 4 for n in range(100)]},
        {"id": [n // 2 for n in range(100)]},
        {"order": range(1000, 1100), "origin": "web", "user": "ana", "selection": "all", "rater": ["p", "q"] * 50},
    ],
    ids=lambda columns: " ".join(columns) or "plain",
)
def test_a_sheet_gives_the_same_result_as_its_import(shop, columns):
    table(**columns).to_csv("sheet.csv", index=False)
    assert both_ways(shop, *SIDES)[0]["n"] == (70 if "split" in columns else 100)


def test_every_file_of_labels_is_read(shop, monkeypatch):
    monkeypatch.chdir(CASES / "two-label-files")
    rest = ["--rubric", "rubric.yaml", "--verdicts", "verdicts.csv", "--items", "items.csv"]
    for first, second in [("rater1.csv", "rater2.csv"), ("rater2.csv", "rater1.csv")]:
        report = shop.json("calibrate", "--labels", first, "--labels", second, *rest)
        [experts] = report["humans"].values()
        assert (only(report)["status"], round(experts["alpha"]["value"], 2)) == ("inconclusive", 0.1)


def test_two_files_that_differ_on_one_experts_label_are_refused():
    labels = [rows("ana", balanced(4)), rows("Ana", ["fail"] * 4)]
    with pytest.raises(judgekit.InputError, match='ana has pass, fail for item "i0"'):
        judgekit.calibrate(rubric=judgekit.Rubric(**RUBRIC), labels=labels, verdicts=rows("j", balanced(4)))


RUBRIC = {"name": "test", "dimensions": [{"name": "good", "kind": "binary", "question": "?"}]}


@pytest.mark.parametrize(
    "twice", [["--text", "a", "--text", "b"], ["--gate", "min_agreement=0.9", "--gate", "min_agreement=0"]]
)
def test_no_repeated_option_is_dropped(shop, twice):
    table().to_csv("sheet.csv", index=False)
    done = shop("calibrate", "sheet.csv", *SIDES, *twice)
    assert (done.code, f"{twice[0]} is given" in done.err) == (2, True)


@pytest.mark.parametrize(
    "settings",
    [
        None,
        {"response_format": ["json_object_strict_v2", "plain text, no markup"] * 50},
        {"created": [f"2026-01-01 10:{n // 60:02}:{n % 60:02}" for n in range(100)]},
        {"trace": [f"0af7651916cd43dd8448eb211c80{n:04}" for n in range(100)], "id": range(100)},
    ],
)
def test_a_column_of_settings_is_not_the_text(shop, settings):
    shutil.copy(CASES / "settings-column/sheet.csv", ".")
    if settings:
        table(**settings).drop(columns="answer").to_csv("sheet.csv", index=False)
    report = shop.json("calibrate", "sheet.csv", *SIDES)
    assert (only(report)["status"], only(report)["checks"]["length"]["status"]) == ("inconclusive", "inconclusive")
    assert "Text: no column found" in " ".join(report["notices"])


def test_one_column_under_two_names_is_one_expert(shop):
    shop.study()
    shop.add("labels", [{"id": f"s{n}", "correct": n % 2} for n in range(50)], "--name", "again")
    shop.add("verdicts", [{"id": f"s{n}", "correct": n % 2} for n in range(80)])
    report = shop.json("calibrate")
    assert report["humans"]["correct"]["alpha"] is None
    assert "Every label of again on correct is also e1's" in " ".join(report["notices"])


def test_a_function_is_a_judge():
    async def slow(item):
        return {"label": int(item.output[-4:-1]) % 2 == 0}

    report = judgekit.calibrate(table(), human="human", judge=[slow, lambda item: "pass", "judge"])
    statuses = {name: each["label"].status for name, each in report.judges.items()}
    assert statuses == {"slow": "certified", "lambda": "rejected", "judge": "certified"}
    assert list(judgekit.calibrate(table(), human="human", judge=slow).judges) == ["slow"]


def test_each_metric_has_one_name_and_one_value(shop):
    table(second=flipped(balanced(100), 10, 1)).to_csv("sheet.csv", index=False)
    out = shop.ok("calibrate", "sheet.csv", *SIDES, "--human", "second", "--out", "out")
    result = only(json.loads(Path("out/report.json").read_text()))
    gated, plain = result["agreement"]["value"], result["kappa"]["value"]
    assert f"{gated:.2f}" != f"{plain:.2f}"
    assert f"kappa with ties counted {gated:.2f}" in out and f"kappa {gated:.2f}" not in out


def test_spaces_around_a_text_do_not_make_it_another(shop):
    pasted = pd.concat([table(8).assign(answer=lambda rows, n=n: rows["answer"] + " " * n) for n in range(10)])
    report = judgekit.calibrate(pasted.assign(id=range(80)), human="human", judge="judge")
    assert "and there are 8" in report.judges["judge"]["label"].summary


@pytest.mark.parametrize("origin", ["LLM", "gpt-4", "ai", "synthetic"])
def test_an_origin_that_may_mean_a_model_is_asked_about(origin):
    with pytest.raises(judgekit.InputError, match="Write human, constructed or model; or rename"):
        judgekit.calibrate(table(origin=origin), human="human", judge="judge")


def test_a_dataframe_gives_the_items_that_its_file_does(shop):
    call = {"id": "c", "type": "function", "function": {"name": "book", "arguments": "{}"}}
    messages = [{"role": "assistant", "content": "On it.", "tool_calls": [call]}]
    item = {"id": "a", "messages": messages, "context": ["p1", "p2"], "state": {"ledger": [1], "ok": True}}
    pd.DataFrame([item]).to_parquet("items.parquet")
    project = judgekit.Project()
    project.import_items("items.parquet")
    for same in (pd.read_parquet("items.parquet"), [item]):
        assert project.import_items(same).to_dict()["unchanged"] == 1


@pytest.mark.parametrize("count", [20, 26, 40])
def test_pasting_rows_under_new_ids_makes_no_judge_surer(count):
    once, pasted = (
        judgekit.calibrate(
            pd.concat([table(count)] * times).assign(id=range(count * times)), human="human", judge="judge"
        ).judges["judge"]["label"]
        for times in (1, 10)
    )
    assert pasted.agreement.low <= once.agreement.low + 0.02
    assert pasted.status != "certified" or once.status == "certified"
