"""Options that several commands share."""

import math
from typing import Annotated

from typer import BadParameter, Option

from judgekit.core.errors import InputError, quoted


def _amount(dollars: float | None) -> float | None:
    if dollars is not None and not 0 <= dollars < math.inf:
        raise BadParameter("write an amount in dollars, such as 2.50")
    return dollars


Many = list[str] | None
File = Annotated[str | None, Option(metavar="FILE")]
Files = Annotated[Many, Option(metavar="FILE", help="Repeatable.")]
RubricFile = Annotated[str | None, Option(metavar="FILE|NAME", help="A rubric file, or a ready-made one.")]
LabelFiles = Annotated[Many, Option(metavar="FILE", help="The experts' labels. Repeatable.")]
VerdictFiles = Annotated[Many, Option(metavar="FILE", help="The judges' verdicts. Repeatable.")]
ItemFiles = Annotated[Many, Option(metavar="FILE", help="What was graded: text, groups, tags. Repeatable.")]
AsJson = Annotated[bool, Option("--json", help="Print only JSON.")]
Details = Annotated[bool, Option("--details", help="Also print each check, table and disagreement.")]
Columns = Annotated[Many, Option("--column", metavar="FIELD=NAME", help="Your name for a column. Repeatable.")]
Renamed = Annotated[
    Many, Option("--map", metavar="NAME=DIMENSION", help="The dimension of a column, or of a log's score. Repeatable.")
]
MaxCost = Annotated[
    float | None, Option(metavar="USD", callback=_amount, help="A hard cap on what this command spends.")
]


def pairs(option: str, given: Many) -> dict[str, str]:
    """Return the values of an option that is written NAME=VALUE, by name."""
    found: dict[str, str] = {}
    for entry in given or ():
        name, equals, value = (part.strip() for part in entry.partition("="))
        if not (name and equals and value):
            raise InputError(f"{option} {quoted(entry)}: write it as NAME=VALUE.")
        if found.setdefault(name, value) != value:
            raise InputError(f"{option} is given twice for {quoted(name)}.", "Keep one.")
    return found
