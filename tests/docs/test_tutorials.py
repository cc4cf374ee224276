"""The tutorials, as a reader follows them on the practice files."""

import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from tests.docs.pages import PAGES, ROOT, UPDATE, unprinted


@pytest.fixture(scope="module")
def practice_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("practice")
    command = [sys.executable, ROOT / "docs/practice.py", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            export = next(line for line in process.stdout if line.startswith("export "))
            yield folder, dict(each.split("=") for each in export.split()[1:])
        finally:
            process.terminate()


@pytest.fixture
def practice(practice_server, monkeypatch):
    folder, variables = practice_server
    for name, value in variables.items():
        assert f"{name}=" in PAGES["tutorials.md"]
        monkeypatch.setenv(name, value)
    return folder


def test_a_sheet_and_a_prompt_become_a_better_judge_in_a_notebook(practice):
    def text(cell):
        printed = [each.text for each in cell.outputs if each.get("name") == "stdout"]
        return "".join(
            printed + [each.data["text/plain"] for each in cell.outputs if each.output_type == "execute_result"]
        )

    path = ROOT / "docs/tutorial-notebook.ipynb"
    stored, run = nbformat.read(path, 4), nbformat.read(practice / "support" / path.name, 4)
    NotebookClient(run, resources={"metadata": {"path": practice / "support"}}).execute()
    cells = [pair for pair in zip(stored.cells, run.cells, strict=True) if pair[0].cell_type == "code"]
    if UPDATE:
        for shown, ran in cells:
            shown.outputs = [nbformat.v4.new_output("stream", text=text(ran))]
        nbformat.write(stored, path)
    for shown, ran in cells:
        assert text(shown) and not unprinted(text(shown), text(ran)), text(ran)
    told = "".join(text(ran) for _, ran in cells)
    assert told.index("REJECTED") < told.index("PROVISIONAL") < told.index("CERTIFIED") < told.index("('fail', True)")
    assert "grader: grading" in str([ran.outputs for _, ran in cells])


def test_reports_with_no_rubric_get_a_judge_of_claims_and_a_release_table(follow, practice, monkeypatch):
    monkeypatch.chdir(practice / "research")
    said = follow("tutorial-team.md", {"judgekit label": str})
    assert "CERTIFIED" in said["calibrate"].out


def test_traces_become_conversations_in_ci_and_a_decline_is_caught_on_its_day(follow, practice, monkeypatch):
    monkeypatch.chdir(practice / "booking")
    monkeypatch.delitem(sys.modules, "agent", raising=False)
    said = follow("tutorial-agent.md")
    [watched] = [done.out for command, done in said.items() if command.startswith("monitor")]
    assert "1 thing got worse" in watched and "in change, since 2026-11-25" in watched
