"""What a report says first: the judge to use, and the next step."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import judgekit
from judgekit.calibration.ranking import Candidate, cheapest
from judgekit.report.steps import align_command
from tests.builders import balanced, flipped, result, rows, study
from tests.workshop import CORRECT, TONE, truth

LABELS = balanced(100)
RULES = "def grade(item):\n    n = int(item.input.split()[0])\n    return {'correct': n % 2 == 1, 'tone': 3}\n"


@pytest.mark.parametrize(
    ("candidates", "chosen"),
    [
        ([("dear", 5.0, True, 0.99), ("cheap", 1.0, True, 0.7)], "cheap"),
        ([("unpriced", None, True, 0.99), ("dear", 5.0, True, 0.7)], "dear"),
        ([("recorded", None, False, 0.99), ("unpriced", None, True, 0.7)], "unpriced"),
        ([("a", 0, True, 0.7), ("b", 0, True, 0.9)], "b"),
        ([], None),
    ],
)
def test_the_cheapest_judge_is_chosen_and_agreement_breaks_a_tie(candidates, chosen):
    assert cheapest(map(Candidate._make, candidates)) == chosen


def test_only_a_certified_judge_is_recommended():
    poor = rows("poor", flipped(LABELS, 2))
    assert study(LABELS, [poor, rows("good", LABELS)]).to_dict()["recommended"] == {"good": "good"}
    assert study(LABELS, [poor]).recommended == {"good": None}


@pytest.mark.parametrize(
    ("verdicts", "step"),
    [
        (LABELS, "Keep using judge. For a certificate"),
        (flipped(LABELS, 7), "more labelled items should settle it"),
        (flipped(LABELS, 3), "Read where judge disagrees"),
        (flipped(LABELS, 1), "says the opposite"),
    ],
)
def test_the_next_step_follows_the_outcome(verdicts, step):
    assert step in study(LABELS, verdicts).next


def test_the_next_step_for_a_recorded_judge_is_a_check_that_passes(shop):
    items = shop.study()
    shop.add("verdicts", [{"id": i["id"], "judge": "my gpt", "correct": truth(i["input"], i["output"])} for i in items])
    step = shop.json("calibrate")["next"]
    assert "load" not in step
    assert shop(*shlex.split(step.partition(": judgekit ")[2])).code == 0


def test_the_next_step_for_a_live_judge_loads_it_where_it_is_certified(shop):
    shop.rubric(CORRECT, TONE)
    items = shop.study()
    tones = [{"id": item["id"], "annotator": "e1", "tone": 1 + n % 5} for n, item in enumerate(items)]
    shop.add("labels", tones), shop.add("verdicts", [{"id": t["id"], "judge": "r", "tone": t["tone"]} for t in tones])
    shop.write("rules.py", RULES), shop.judges(j={"function": "rules:grade"})
    report = shop.json("calibrate")
    assert report["recommended"] == {"correct": "j", "tone": "r"}
    judge = eval(re.search(r"judgekit\.load\(.*\)", report["next"])[0], {"judgekit": judgekit})
    assert judge.grade({"input": "1 + 7?", "output": "It is 8."})["correct"].certified


def test_a_slices_check_with_no_tag_to_check_is_not_a_pass():
    found = result(LABELS, LABELS)
    assert (found.status, found.checks["slices"].status) == ("certified", "not_applicable")


def test_the_demo_prints_30_lines_of_100_columns_and_the_rest_under_details(shop):
    lines = shop.ok("demo").splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 100
    report = json.loads((shop.folder / "judgekit-demo/reports/report.json").read_text("utf-8"))
    pairs = [(judge, name, each) for judge, own in report["judges"].items() for name, each in own.items()]
    told = {line.partition(":")[0] for line in lines}
    assert all((f"{judge} on {name}" in told) == (each["status"] != "certified") for judge, name, each in pairs)
    assert all(f"Use {judge} on {name}" in told for name, judge in report["recommended"].items())
    assert lines[-1] == f"Next: {report['next']}"
    details = shop.ok("demo", "--details")
    assert all(each["summary"] in details for _, _, each in pairs)


def test_the_align_command_names_the_same_input_where_a_command_can():
    options = {"human": ["my label"], "judge": "gpt", "text": None, "columns": {"id": "Ticket"}}
    expected = "judgekit align a.csv --human 'my label' --judge gpt --column id=Ticket"
    assert align_command(Path("a.csv"), **options) == expected
    assert align_command(pd.DataFrame(), **options) == align_command("a.csv", judge=[len]) == ""
