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


def test_every_link_leads_to_its_page_and_heading():
    for name, text in PAGES.items():
        for target, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", text):
            assert (ROOT / ("" if name == "README.md" else "docs") / target).exists(), f"{name}: {target}"
            headings = (
                re.findall(r"^#+ (.*)", PAGES[target.rpartition("/")[2] or name], re.MULTILINE) if heading else []
            )
            assert not heading or heading in (
                re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings
            )
