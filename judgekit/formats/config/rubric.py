"""Find and read a rubric: a user's file, or a ready-made one."""

from os import PathLike
from pathlib import Path

from judgekit.core.bundled import RUBRICS
from judgekit.core.errors import InputError, listed
from judgekit.core.rubric import Rubric
from judgekit.formats.config.reader import read_settings


def ready_made() -> dict[str, Path]:
    """Return the paths of the bundled rubrics, by name."""
    return {path.stem: path for path in sorted(RUBRICS.glob("*.yaml"))}


def rubric_path(name_or_path: str | PathLike[str]) -> Path:
    """Return the path if it is a file, or else that of the ready-made rubric of this name."""
    path, bundled = Path(name_or_path), ready_made()
    if path.is_file():
        return path
    if str(path) not in bundled:
        raise InputError(f"{path}: no such file, and not a ready-made rubric ({listed(bundled)}).")
    return bundled[str(path)]


def read_rubric(name_or_path: str | PathLike[str]) -> Rubric:
    """Read a rubric from its YAML file, or a ready-made one by name. Raise `InputError` if it is not valid."""
    return read_settings(rubric_path(name_or_path), Rubric)
