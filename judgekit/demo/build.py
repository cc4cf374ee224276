"""Building a demo project in a folder."""

from collections.abc import Callable
from pathlib import Path

import yaml

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.core.remedies import Option
from judgekit.demo import notes, support
from judgekit.demo.download import public_studies
from judgekit.demo.examples import booking, research
from judgekit.demo.public import CONVERTERS
from judgekit.formats.config.project import RUBRIC, SETTINGS
from judgekit.formats.text import read_bytes
from judgekit.project import Project
from judgekit.project.start import ignore_private_files

BUNDLED, NOTES = "support", "notes"

_BUNDLED = {BUNDLED: support, NOTES: notes, "booking": booking, "research": research}

RELEASES = {"booking": booking.COMMANDS, "research": research.COMMANDS}
"""For the examples of a release decision, the commands that show it."""


def build(name: str, folder: Path, mirror: str | None, progress: Callable[[str], None]) -> tuple[Project, str]:
    """Build a demo, and return its project and the credit for its data. The imported files stay beside it."""
    files, credit = (
        (_BUNDLED[name].files(), _BUNDLED[name].CREDIT) if name in _BUNDLED else _download(name, mirror, progress)
    )
    _write(folder, {SETTINGS: f"rubric: {RUBRIC}\n"} | files)
    ignore_private_files(folder)
    project = Project(folder)
    for table in filter(files.__contains__, ["items.jsonl", "labels.csv", "verdicts.csv"]):
        project.import_files(folder / table, what=Path(table).stem)
    return project, credit


def _download(name: str, mirror: str | None, progress: Callable[[str], None]) -> tuple[dict[str, str], str]:
    studies = public_studies()
    if name not in studies:
        raise InputError(f"There is no demo study {quoted(name)}. {suggestion(name, [*_BUNDLED, *studies])}")
    study = studies[name]
    progress(f"Downloading {len(study.files)} files of {study.repository} at {study.commit[:8]}…")
    upstream = {path: study.fetch(path, mirror) for path in study.files}
    extras = {"rubric.yaml": yaml.safe_dump(study.rubric, sort_keys=False), "LICENSE": upstream["LICENSE"]}
    return CONVERTERS[name](upstream) | extras, study.credit


def _write(folder: Path, files: dict[str, str]) -> None:
    """Write the files. One that someone has edited is never replaced."""
    contents = {folder / name: text.encode() for name, text in files.items()}
    for path, content in contents.items():
        if path.exists() and read_bytes(path) != content:
            way_out = t"Choose another folder with {Option('out', '')}, or run judgekit calibrate in this one."
            raise InputError(f"{path} is not the demo's own file, so it was left alone.", way_out)
    for path, content in contents.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
