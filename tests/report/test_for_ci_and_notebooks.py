import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml

import judgekit
from tests.workshop import CORRECT, TONE, fair

WORKFLOW = Path(__file__).resolve().parents[2] / "docs/judgekit.yml"


@pytest.fixture
def certified(shop, server):
    server.answer = fair
    shop.study()
    shop.judges(luna=server.judge())
    shop.ok("calibrate")
    return shop


def job(shop):
    """The example's step, as GitHub runs `shell: bash`."""
    [step] = [each for each in yaml.safe_load(WORKFLOW.read_text())["jobs"]["judges"]["steps"] if "shell" in each]
    env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "GITHUB_STEP_SUMMARY": shop.write("summary.md", "")}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=env, check=False, capture_output=True)
    tests = ElementTree.parse("junit.xml").iter("testcase")
    marks = {test.get("name"): [mark.tag for mark in test] for test in tests}
    return done.returncode, Path("summary.md").read_text("utf-8"), marks


def test_the_workflow_passes_fails_and_says_why(certified):
    code, summary, marks = job(certified)
    assert (code, marks) == (0, {"current and unchanged": [], "correct": []})
    assert summary.startswith("## ✅ luna: certified") and "| correct | ✅ certified | 80 | 1.00" in summary

    certified.ok("calibrate", "--gate", "min_agreement=0.99")
    code, summary, marks = job(certified)
    assert (code, marks["correct"]) == (3, ["error"]) and "not certified (inconclusive)" in summary

    certified.ok("calibrate")
    certified.rubric(CORRECT | {"question": "Is it wrong?"}, TONE)
    code, summary, marks = job(certified)
    assert (code, marks) == (1, {"current and unchanged": ["failure"], "correct": ["skipped"]})
    assert "the rubric's correct changed" in summary and "✅" not in summary

    certified.write("certificates/luna.json", "{}")
    assert job(certified)[::2] == (1, {"current and unchanged": ["failure"]})


def test_a_notebook_gets_a_data_frame():
    sheet = pd.DataFrame({"mine": [0, 1] * 40, "luna": [0, 1] * 40, "output": [f"Answer {n:02}." for n in range(80)]})
    report = judgekit.calibrate(sheet, human="mine", judge="luna")
    [row] = report.to_dataframe().itertuples()
    assert (row.judge, row.dimension, row.status, row.n, row.kappa) == ("luna", "label", "certified", 80, 1)
    assert row.kappa_low == report.judges["luna"]["label"].kappa.low and row.check_order == "not_applicable"
    assert report.to_dataframe()["weighted_kappa"].isna().all()
