"""judgekit init"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
lazy from judgekit.core.errors import listed
lazy from judgekit.formats.text import open_text
lazy from judgekit.judging.template import meanings
lazy from judgekit.project import Project


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="[default: the current folder]", show_default=False)] = Path(),
    rubric: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="A ready-made rubric, a file to copy, or none to start from items alone."),
    ] = None,
    model: Annotated[str | None, Option(metavar="PROVIDER:NAME", help="Add a judge on this model.")] = None,
    prompt: Annotated[Path | None, Option(metavar="FILE", help="That judge's prompt, if you have one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Start a project."""
    project = Project.create(folder, rubric, model=model, prompt=prompt)
    there = "" if folder.resolve() == Path.cwd() else f"cd {folder}, "
    meant = meanings(open_text(prompt).read()) if prompt else {}
    filled = ", ".join(f"{{{name}}} is the {field}" for name, field in meant.items() if name != field)
    if project.rubric.is_first_reading:
        asked = "It has no rubric yet: experts mark each item good or bad, and write what went wrong."
        step = "judgekit import FILE, then: judgekit label"
    else:
        asked = f"Its rubric.yaml has: {listed(project.rubric.by_name)}."
        step = "make rubric.yaml say what you mean, then: judgekit import FILE"
    say(
        [
            f"Started a project in {folder.resolve()}. {asked}",
            *(f"Its judgekit.yaml has the judge {name}." for name in project.judges),
            *([f"In its prompt, {filled}."] if filled else []),
            f"Next: {there}{step}",
        ],
        {"folder": folder.resolve(), "dimensions": [*project.rubric.by_name], "judges": project.judges}
        if as_json
        else None,
    )
