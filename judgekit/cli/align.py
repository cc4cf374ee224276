"""judgekit align"""

from pathlib import Path
from typing import Annotated

from typer import Option

from judgekit.cli.options import AsJson, Columns, File, Files, MaxCost, pairs
from judgekit.cli.output import prints_aside, say
from judgekit.core.errors import InputError
lazy from judgekit import api
lazy from judgekit.project import Project


def align(
    rubric: File = None,
    labels: Files = None,
    verdicts: Files = None,
    items: Files = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="With files: for verdicts.csv. [default: aligned]")] = None,
    max_cost: MaxCost = None,
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Fit judges to the experts' labels, and form a jury. In a project, or on files."""
    if any([rubric, labels, verdicts, items]):
        out, columns = out or Path("aligned"), pairs("--column", column)
        found = api.align(rubric=rubric, labels=labels, verdicts=verdicts, items=items, columns=columns, out=out)
        next_ = f"judgekit calibrate --verdicts {out / 'verdicts.csv'}, against labels that were not used here."
    elif out:
        raise InputError("--out is for files.", "In a project, use judgekit export verdicts afterwards.")
    else:
        with prints_aside():
            found = Project().align(max_cost=max_cost)
        next_ = "judgekit calibrate, which gates those that helped on the holdout."
    say([repr(found), f"\nNext: {next_}"], found.to_dict() if as_json else None)
