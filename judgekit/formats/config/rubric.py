"""Find and read a rubric: a user's file, or a ready-made one."""

from os import PathLike
from pathlib import Path

lazy import yaml

from judgekit.core.bundled import RUBRICS
from judgekit.core.errors import InputError, listed
from judgekit.core.rubric import FIRST_READING, NO_RUBRIC, Rubric
from judgekit.formats.config.reader import read_settings
from judgekit.formats.text import read_bytes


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
    """Read a rubric from its YAML file, or a ready-made one by name. Raise `InputError` if it is not valid.

    The name "none" gives what experts are asked while there is no rubric.
    """
    return FIRST_READING if name_or_path == NO_RUBRIC else read_settings(rubric_path(name_or_path), Rubric)


def rubric_file(rubric: Rubric | str | PathLike[str]) -> bytes:
    """Return the content of a rubric.yaml for a rubric, or for the file or ready-made one of this name."""
    if isinstance(rubric, Rubric):
        written = rubric.model_dump(mode="json", exclude_defaults=True)
        return yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=120).encode()
    read_rubric(rubric)
    return read_bytes(rubric_path(rubric))
