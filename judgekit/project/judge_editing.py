"""Changing a project's judges a few settings at a time, as the app's Judges page does."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError
from judgekit.formats.config.project import SETTINGS, ProjectConfig, ProjectSettings
from judgekit.formats.config.reader import validated
from judgekit.formats.config.removals import without_judge
from judgekit.formats.text import open_text
from judgekit.judging.costs import prices_of
from judgekit.project.start import add_judge


def change_judge(config: ProjectConfig, name: str, changes: Mapping[str, Any], prompt: str = "") -> None:
    """Add a judge, or change some of its settings and keep the rest. A setting that is None is taken out.

    Args:
        prompt: The text of a prompt of its own, which gets a new file.
    """
    old = config.settings.judges.get(name)
    settings = (old.model_dump(mode="json", exclude_unset=True) if old else {}) | dict(changes)
    settings = {key: value for key, value in settings.items() if value is not None}
    if not prompt.strip():
        add_judge(config, name, settings)
        return
    validated(ProjectSettings, {"judges": {name: settings}}, lambda _: "The judge")  # before its name is a file's
    names = (f"{name}-prompt{f'-{number}' * (number > 1)}.txt" for number in count(1))
    path = next(path for each in names if not (path := config.folder / each).exists())
    write_text(path, prompt)
    try:
        add_judge(config, name, settings | {"prompt": path.name})
    except InputError:
        path.unlink()
        raise


def remove_judge(config: ProjectConfig, name: str) -> None:
    """Take a judge out of judgekit.yaml. Its samples stay, and so does what is on record of it."""
    write_text(config.folder / SETTINGS, without_judge(open_text(config.folder / SETTINGS).read(), name))


def unpriced(config: ProjectConfig) -> list[str]:
    """Return the judges whose model has no known price, so that no cap on cost can be kept for them."""
    return [
        name
        for name, each in config.settings.judges.items()
        if each.model and not each.price and prices_of(config.judge(name).spec.model, None) is None
    ]
