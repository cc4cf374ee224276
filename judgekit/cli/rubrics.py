"""judgekit rubrics"""

import sys
from typing import Annotated

from typer import Argument

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
from judgekit.core.errors import printable
lazy from judgekit.formats.config.rubric import read_rubric, ready_made, rubric_path
lazy from judgekit.formats.text import open_text


def rubrics(
    name: Annotated[str | None, Argument(metavar="NAME|FILE", help="Check this rubric, and print it.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the ready-made rubrics, or print one to copy and edit."""
    found = {name: read_rubric(name)} if name else {title: read_rubric(path) for title, path in ready_made().items()}
    if as_json:
        say(
            [],
            {"rubrics": {title: each.model_dump(mode="json", exclude_defaults=True) for title, each in found.items()}},
        )
    elif name:
        sys.stdout.buffer.write(printable(open_text(rubric_path(name)).read()).encode())
    else:
        step = "Next: use one with --rubric NAME, or start your own from it: judgekit rubrics NAME > rubric.yaml"
        say([*(f"{title:21}{', '.join(each.by_name)}" for title, each in found.items()), step])
