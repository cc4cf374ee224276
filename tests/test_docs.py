import re
from pathlib import Path

import pytest

import judgekit
from judgekit.cli import app
from judgekit.core.bars import Bars
from judgekit.formats.settings import read_settings
from judgekit.harness.cases import Expected, read_cases
from judgekit.harness.release import Release
from judgekit.judging.settings import JudgeSettings
from judgekit.project.folder import ProjectSettings
from tests.workshop import fair

ROOT = Path(__file__).resolve().parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
MANUAL = "\n".join(PAGES.values())


def blocks(language, text=MANUAL):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("page", ["calibrating.md", "coefficients.md", "certificates.md", "estimating.md"])
def test_the_python_examples_run(page, shop, server, monkeypatch):
    server.answer = fair
    shop.study()
    shop.judges(j=server.judge())
    shop.ok("calibrate")
    shop.ok("demo")
    monkeypatch.chdir("judgekit-demo")
    shop.ok("export", "verdicts", "verdicts.csv")
    monkeypatch.chdir(shop.folder)
    examples = blocks("python", PAGES[ROOT / "docs" / page])
    assert all("assert" in example for example in examples)
    for example in examples:
        exec(example, {})


def test_the_example_rubric_is_valid(write):
    assert judgekit.read_rubric(write("r.yaml", blocks("yaml", PAGES[ROOT / "docs/rubrics.md"])[0])).name == "support"


def test_every_command_and_bar_is_in_the_manual():
    for command in app.registered_commands:
        assert f"judgekit {command.name or command.callback.__name__}" in MANUAL
    for name, field in Bars.model_fields.items():
        assert f"`{name}` | {field.default or 'none'} |" in MANUAL


def test_the_example_judges_are_valid_and_every_setting_is_in_the_manual(write):
    page = PAGES[ROOT / "docs/judges.md"]
    for example in blocks("yaml", page):
        assert "mine" in read_settings(write("judgekit.yaml", example), ProjectSettings).judges
    assert [name for name in JudgeSettings.model_fields if f"`{name}`" not in page] == []


def test_the_example_case_and_release_are_valid_and_every_setting_is_in_the_manual(write):
    page = PAGES[ROOT / "docs/releases.md"]
    cases, release = blocks("yaml", page)
    assert read_cases(write("cases.yaml", cases))["refund-1"].expected.max_steps == 6
    assert read_settings(write("release.yaml", release), Release).max_failure_rate == {"supported": 0.02}
    assert [name for name in Expected.model_fields | Release.model_fields if name not in page] == []


def test_every_link_leads_somewhere():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
