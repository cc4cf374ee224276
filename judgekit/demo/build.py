"""Building a demo project in a folder."""

from collections.abc import Callable
from pathlib import Path

import yaml

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.demo import support
from judgekit.demo.download import public_studies
from judgekit.demo.examples import booking, research
from judgekit.demo.public import CONVERTERS
from judgekit.formats.config.project import RUBRIC, SETTINGS, ProjectConfig
from judgekit.formats.text import read_bytes
from judgekit.store.importing import Options, import_files

BUNDLED = "support"

_BUNDLED = {BUNDLED: support, "booking": booking, "research": research}

RELEASES = {"booking": booking.COMMANDS, "research": research.COMMANDS}
"""For the examples of a release decision, the commands that show it."""


def build(name: str, folder: Path, mirror: str | None, progress: Callable[[str], None]) -> tuple[ProjectConfig, str]:
    """Gives the project, and the credit for its data. The files that it was imported from stay beside it."""
    files, credit = (
        (_BUNDLED[name].files(), _BUNDLED[name].CREDIT) if name in _BUNDLED else _download(name, mirror, progress)
    )
    _write(folder, {SETTINGS: f"rubric: {RUBRIC}\n"} | files)
    project = ProjectConfig.at(folder)
    with project.store() as store:
        for table in filter(files.__contains__, ["items.jsonl", "labels.csv", "verdicts.csv"]):
            import_files(project, store, [folder / table], Options(Path(table).stem))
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
    """A file that someone has edited is never replaced."""
    contents = {folder / name: text.encode() for name, text in files.items()}
    for path, content in contents.items():
        if path.exists() and read_bytes(path) != content:
            way_out = "Choose another folder with --out, or run judgekit calibrate in this one"
            raise InputError(f"{path} is not the demo's own file, so it was left alone. {way_out}.")
    for path, content in contents.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
