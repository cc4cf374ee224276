import json
import subprocess
import sys
from importlib.metadata import version

import pytest

SHEET = "Answer;My label;GPT label\n" + "".join(f"{'word ' * (n % 9)}end {n:02};{n % 2};{n % 2}\n" for n in range(80))


def test_the_version_is_printed():
    printed = subprocess.check_output([sys.executable, "-m", "judgekit", "--version"], text=True)
    assert printed == f"judgekit {version('judgekit-calibration')}\n"


def test_one_sheet_is_enough(run, write, tmp_path):
    write("sheet.csv", SHEET)
    done = run("calibrate", "sheet.csv", "--human", "my_label", "--judge", "gpt_label")
    assert (done.returncode, done.stderr) == (0, "")
    for part in ("CERTIFIED", "binary (fail, pass)", 'Text: column "Answer"'):
        assert part in done.stdout
    assert done.stdout.splitlines()[-1].startswith("Next:")
    assert [path.name for path in tmp_path.iterdir()] == ["sheet.csv"]


def test_json_is_all_that_is_printed_and_matches_the_saved_report(run, write, tmp_path):
    write("sheet.csv", SHEET)
    done = run(
        "calibrate",
        "sheet.csv",
        "--human=my label",
        "--judge=gpt label",
        "--json",
        "--out=a/b",
        "--gate=min_agreement=0.7",
    )
    report = json.loads(done.stdout)
    assert report == json.loads((tmp_path / "a/b/report.json").read_text())
    assert report["dimensions"]["label"]["bars"]["min_agreement"] == 0.7
    assert {path.name for path in (tmp_path / "a/b").iterdir()} == {
        "report.json",
        "report.md",
        "report.html",
        "certificates",
    }
    assert run("check", "a/b/certificates/GPT label.json").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--gate", "min_agrement=0.7"], 2, 'Did you mean "min_agreement"'),
        (["--gate", "0.7"], 2, "NAME=VALUE"),
        (["--waive", "agreement"], 2, "cannot be waived"),
        (["--column", "colour=x"], 2, "is not a field"),
        (["--labels", "sheet.csv"], 2, "not both"),
        (["--rubric", "missing.yaml"], 2, "no such file"),
        (["--out", "sheet.csv/report"], 4, "cannot be written"),
    ],
)
def test_a_failure_is_one_clear_line_and_an_exit_code(run, write, arguments, code, message):
    write("sheet.csv", SHEET)
    done = run("calibrate", "sheet.csv", "--human", "my_label", "--judge", "gpt_label", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
    assert message in done.stderr


def test_a_ready_made_rubric_can_be_copied_and_used(run, write):
    assert "pairwise-preference" in run("rubrics").stdout
    write("mine.yaml", run("rubrics", "research-report").stdout)
    write("labels.csv", "id,factual accuracy\n1,4\n")
    copied, named = (
        run("calibrate", "--rubric", name, "--labels", "labels.csv") for name in ("mine.yaml", "research-report")
    )
    assert (copied.returncode, copied.stdout) == (0, named.stdout)


def test_the_command_line_loads_no_heavy_library_before_it_needs_one():
    code = "import sys, judgekit.cli; print({'numpy', 'pandas', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
