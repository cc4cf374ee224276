import re
import tomllib

import judgekit
from judgekit.cli import app
from tests.docs.pages import PAGES, ROOT
from tools.site import build


def test_the_site_builds_with_no_broken_link_has_the_references_and_loads_nothing_from_the_network(tmp_path):
    (ROOT / "zensical.toml").copy_into(tmp_path)
    pages = {path.name: path.read_text("utf-8") for path in build(tmp_path).rglob("*.html")}
    assert all(f"Usage: judgekit {command.name} " in pages["commands.html"] for command in app.registered_commands)
    assert all(f'id="judgekit.{name}"' in pages["api.html"] for name in [*judgekit.__all__, "Project.calibrate"])
    assert "CERTIFIED" in pages["tutorial-notebook.html"]
    assert not re.findall(r'<(?:script|link|img)\b[^>]*"(?:https?:)?//[^>]*', "".join(pages.values()))


def test_every_page_is_in_the_sites_menu_and_the_readme():
    menu = str(tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]["nav"])
    pages = [f"docs/{name}" for name in PAGES if name != "README.md"]
    assert [page for page in pages if page not in menu or page not in PAGES["README.md"]] == []
