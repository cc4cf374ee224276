"""Build the manual as a site, in build/site. It fails on a broken link.

    python -m tools.site

The pages are first gathered in build/pages, laid out as in the repository so that the same links work in both.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from typer import Context
from typer.main import get_command

import judgekit
from judgekit.cli import app
from judgekit.improve.modes.failure_modes import FailureModes
from judgekit.improve.results import Alignment
from judgekit.improve.revision import Revision
from judgekit.release.monitoring.result import MonitorReport
from judgekit.release.result import ReleaseReport

ROOT = Path(__file__).resolve().parents[1]
_SOURCES = ("*.md", "docs/*.*", "datasets/*.yaml", "datasets/*/README.md")


def build(folder: Path) -> Path:
    """Build the site under `folder`, which has zensical.toml, and return where it is."""
    pages = folder / "build/pages"
    shutil.rmtree(pages, ignore_errors=True)
    for source in (path for pattern in _SOURCES for path in ROOT.glob(pattern)):
        target = pages / source.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".md":
            _write_page(target, source.read_text("utf-8"), *_GENERATED.get(source.name, tuple)())
        elif source.suffix == ".ipynb":
            _write_page(target.with_suffix(".md"), *_notebook(source))
        else:
            source.copy(target)
    subprocess.run([sys.executable, "-m", "zensical", "build", "--strict", "--clean"], cwd=folder, check=True)
    return folder / "build/site"


def _write_page(path: Path, *parts: str) -> None:
    path.write_text(re.sub(r"\.ipynb(?=[)#])", ".md", "\n\n".join(parts)), "utf-8")


def _notebook(path: Path) -> Iterator[str]:
    """Yield a notebook's cells and their stored text output, as Markdown."""
    for cell in json.loads(path.read_text("utf-8"))["cells"]:
        source = "".join(cell["source"])
        yield source if cell["cell_type"] == "markdown" else f"```python\n{source}\n```"
        for output in cell.get("outputs", ()):
            yield f"```text\n{''.join(output['text']).rstrip()}\n```"


def _commands() -> Iterator[str]:
    """Yield each command's --help, under its task."""
    group: Any = get_command(app)
    for task, commands in groupby(group.commands.values(), lambda command: command.rich_help_panel):
        yield f"## {task}"
        for command in commands:
            context = Context(command, info_name=f"judgekit {command.name}", terminal_width=92)
            yield f"### {command.name}\n\n```text\n{command.get_help(context)}\n```"


def _library() -> Iterator[str]:
    """Yield a directive of mkdocstrings for each public name, with Project first, and for the main results of calls."""
    for name in sorted(judgekit.__all__, key=lambda name: (name != "Project", name[0].isupper())):
        yield f"::: judgekit.{name}"
    for returned in (Alignment, FailureModes, Revision, ReleaseReport, MonitorReport):
        yield f"::: {returned.__module__}.{returned.__name__}\n    options: {{show_root_full_path: false}}"


_GENERATED = {"commands.md": _commands, "api.md": _library}

if __name__ == "__main__":
    print(f"Open {build(ROOT) / 'index.html'}")
