"""judgekit rubrics"""

import sys
from typing import Annotated

from typer import Argument

from judgekit.core.errors import printable
lazy from judgekit.formats.config.rubric import read_rubric, ready_made, rubric_path
lazy from judgekit.formats.text import open_text


def rubrics(
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", help="Check this rubric, and print it.")] = None,
) -> None:
    """List the ready-made rubrics, or print one to copy and edit."""
    if name:
        read_rubric(name)
        sys.stdout.buffer.write(printable(open_text(rubric_path(name)).read()).encode())
        return
    for title, path in ready_made().items():
        print(f"{title:21}{', '.join(dimension.name for dimension in read_rubric(path).dimensions)}")
    print("Next: use one with --rubric NAME, or start your own from it: judgekit rubrics NAME > rubric.yaml")
