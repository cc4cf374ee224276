"""judgekit status"""

import sys
from dataclasses import asdict
from typing import Annotated

from typer import Option

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
from judgekit.core.remedies import in_terminal, worded
lazy from judgekit.project import Project
lazy from judgekit.project.status_text import status_lines


def status(
    brief: Annotated[bool, Option("--brief", help="Leave out how close each judge is, which takes longer.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say where the project stands, how close the labels are to settling each judge, and what to do next."""
    found = Project().status(brief=brief)
    lines = status_lines(found, only_ascii=not (sys.stdout.encoding or "").lower().startswith("utf"))
    say((worded(line, in_terminal) for line in lines), asdict(found) if as_json else None)
