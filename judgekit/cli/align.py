"""judgekit align"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import (
    AsJson,
    Columns,
    ItemFiles,
    LabelFiles,
    Many,
    MaxCost,
    Renamed,
    RubricFile,
    VerdictFiles,
    pairs,
)
from judgekit.cli.output import prints_aside, say
from judgekit.core.errors import InputError
lazy from judgekit import api
lazy from judgekit.project import Project


def align(
    target: Annotated[
        str | None, Argument(metavar="[JUDGE|SHEET]", help="One judge of the project; or a table, with --human.")
    ] = None,
    max_cost: MaxCost = None,
    rewriter: Annotated[
        str | None, Option(metavar="JUDGE|MODEL", help="The model that rewrites the prompt. [default: the judge's]")
    ] = None,
    no_rewrite: Annotated[bool, Option("--no-rewrite", help="Do not try rewriting the prompt.")] = False,
    human: Annotated[Many, Option(metavar="COLUMN", help="A column of experts' labels. Repeatable.")] = None,
    judge: Annotated[Many, Option(metavar="COLUMN", help="A column of verdicts or scores. Repeatable.")] = None,
    text: Annotated[str | None, Option(metavar="COLUMN", help="The column of the graded text.")] = None,
    levels: Annotated[str, Option(metavar="LOW,…,HIGH", help="A sheet's scale, in order.", show_default=False)] = "",
    rubric: RubricFile = None,
    labels: LabelFiles = None,
    verdicts: VerdictFiles = None,
    items: ItemFiles = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the fitted verdicts. [default: aligned]")] = None,
    column: Columns = None,
    renamed: Renamed = None,
    as_json: AsJson = False,
    details: Annotated[bool, Option("--details", help="Also list every candidate that was tried.")] = False,
) -> None:
    """Find a judge that agrees better with the experts, or as well for less.

    \b
    judgekit align                  in a project: makes the judge that it recommends, for at most $5
    judgekit align sheet.csv --human my_label --judge gpt_score
    judgekit align --rubric rubric.yaml --labels labels.csv --verdicts verdicts.csv
    """
    is_sheet = target is not None and Path(target).is_file() and bool(Path(target).suffix)
    if any([is_sheet, human, judge, text, levels, rubric, labels, verdicts, items, column, renamed]):
        if rewriter:
            raise InputError("--rewriter is for a project's judges, not for files.")
        found = api.align(
            target,
            rubric=rubric,
            labels=labels,
            verdicts=verdicts,
            items=items,
            human=human or (),
            judge=judge or (),
            text=text,
            levels=levels.split(",") if levels else (),
            columns=pairs("--column", column),
            rename=pairs("--map", renamed),
            out=out or Path("aligned"),
        )
    elif out:
        raise InputError("--out is for files.", "In a project, use judgekit export verdicts afterwards.")
    else:
        with prints_aside():
            found = Project().align(target, max_cost=max_cost, rewrite=not no_rewrite, rewriter=rewriter)
    say(found.lines(details=details), found.to_dict() if as_json else None)
