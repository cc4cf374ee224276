"""The command on real labels and real recorded judges."""

import json

import pytest

STATUSES = {
    "nq301": {"gpt-4": "certified", "text-davinci-003": "inconclusive"},
    "llmbar": {"gpt-4-vanilla": "certified", "gpt-4-cot": "inconclusive"},
    "pandalm": {},
    "dialogues": {},
}


def options(folder):
    files = {"rubric": "yaml", "labels": "csv", "verdicts": "csv", "items": "jsonl"}
    return [f"--{name}={folder / f'{name}.{suffix}'}" for name, suffix in files.items()]


def assert_holds(found, expected):
    if isinstance(expected, dict):
        for key, inner in expected.items():
            assert_holds(found[key], inner)
    else:
        assert (found["value"] if isinstance(found, dict) else found) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", [*STATUSES, "hanna"])
def test_the_figures_and_statuses_of_a_public_study(run, studies, name):
    report = json.loads(run("calibrate", *options(studies / name), "--json").stdout)
    assert_holds(report, json.loads((studies / name / "expected.json").read_text()))
    for judge, by_dimension in report["judges"].items():
        for result in by_dimension.values():
            if name == "hanna":
                assert (result["status"] != "certified", result["provisional"]) == (True, False)
                assert "disagree with each other" in result["summary"]
            else:
                assert result["status"] == STATUSES[name].get(judge, "rejected")


def test_the_terminal_says_that_hannas_raters_disagree(run, studies):
    assert "The experts disagree with each other on relevance" in run("calibrate", *options(studies / "hanna")).stdout


def test_a_judges_samples_are_compared_without_any_labels(run, studies):
    folder = studies / "resampled"
    done = run("calibrate", "--rubric", folder / "rubric.yaml", "--verdicts", folder / "verdicts.csv", "--json")
    result = json.loads(done.stdout)["judges"]["gpt-4"]["quality"]
    assert_holds(result, {"n": 0, "self_consistency": {"alpha": 0.781225, "unanimous": 340, "items": 640}})
    assert result["status"] == "inconclusive"
