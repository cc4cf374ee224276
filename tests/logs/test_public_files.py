import json

import judgekit
from judgekit.core.rendering import sections
from tests.workshop import CORRECT

DECLINED = {
    "csv_test2.json": "nothing to grade",
    "data.json": "polygonlabels",
    "csv_test2_result.csv": "any of these columns",
}
CALLS = {"browser": 4, "helm": 1, "tempo": 1}


def calls(items):
    return sum(title.startswith("Tool call") for item in items for title, _ in sections(item))


def test_every_sample_file_imports_or_is_declined_with_its_cause(shop, stored, studies):
    files = [path for path in sorted(studies.glob("formats/*/*")) if path.suffix not in ("", ".md")]
    assert len(files) >= 12
    for path in files:
        before, done = len(stored()), shop("import", path)
        assert done.code == (2 if path.name in DECLINED else 0) and DECLINED.get(path.name, "") in done.err
        assert calls(stored()[before:]) == next((n for name, n in CALLS.items() if name in path.name), 0)


def test_all_of_airlines_tool_calls_reach_the_rendering(shop, stored, studies):
    assert "look like grades" not in shop.ok("import", studies / "airline/runs.jsonl")
    assert calls(stored()) == 1164


def test_an_inspect_scorer_is_calibrated_from_its_log(shop, studies):
    [log] = studies.glob("formats/inspect/*mj7k*.eval")
    shop.ok("import", "verdicts", log)
    said = shop.exported("verdicts")
    assert [row["value"] for row in said].count("pass") == 8
    labels = shop.jsonl([{"id": row["item_id"], "correct": row["value"]} for row in said])
    assert (
        judgekit.calibrate(rubric="rubric.yaml", labels=labels, verdicts=log, items=log)
        .judges["match"]["correct"]
        .kappa.value
        == 1
    )
    assert json.loads(shop("eval", "--runs", log, "--json").out)["runs"] == 10


def test_label_studios_choices_are_read_once_they_are_mapped(shop, studies):
    shop.rubric(CORRECT, {"name": "mood", "kind": "nominal", "question": "?", "levels": ["positive", "negative"]})
    shop.ok("import", studies / "formats/label-studio/csv_test_history.json", "--map", "sentiment=mood")
    assert [(row["annotator"], row["value"]) for row in shop.exported("labels")] == [
        ("sergei@heartex.test", "positive")
    ]
