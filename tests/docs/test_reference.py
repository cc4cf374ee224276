import re

from judgekit.cli import app
from judgekit.core.thresholds import Thresholds
from judgekit.judging.settings import JudgeSettings
from judgekit.release.cases import Expected
from judgekit.release.rules import Release
from tests.docs.pages import MANUAL, PAGES, ROOT


def test_every_command_and_bar_is_in_the_manual():
    for command in app.registered_commands:
        assert f"judgekit {command.name or command.callback.__name__}" in MANUAL
    for name, field in Thresholds.model_fields.items():
        assert f"`{name}` | {field.default or 'none'} |" in MANUAL


def test_every_setting_is_in_the_manual():
    assert [name for name in JudgeSettings.model_fields if f"`{name}`" not in PAGES["judges.md"]] == []
    assert [name for name in Expected.model_fields | Release.model_fields if name not in PAGES["releases.md"]] == []


def test_the_files_and_names_that_contributors_are_sent_to_exist():
    page = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    paths = re.findall(r"`((?:judgekit|labeling_app|tests|tools|benchmarks)/[\w/.]*)`", page)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
    source = "".join((ROOT / path).read_text("utf-8") for path in set(paths) if path.endswith(".py"))
    names = re.findall(r"`(_?[A-Z]\w+)`", page[page.index("## Add a check") : page.index("## Tests")])
    assert names and [name for name in names if not re.search(rf"\b{name}\b", source)] == []
