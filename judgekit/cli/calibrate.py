"""judgekit calibrate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import (
    AsJson,
    Columns,
    Details,
    ItemFiles,
    LabelFiles,
    Many,
    MaxCost,
    Renamed,
    RubricFile,
    VerdictFiles,
    pairs,
)
from judgekit.cli.output import deliver, prints_aside
from judgekit.core.errors import InputError, counted
lazy from judgekit import api
lazy from judgekit.certificates.files import certificate_path
lazy from judgekit.formats.config.project import REPORTS, SETTINGS
lazy from judgekit.project import Project
lazy from judgekit.report import Report


def calibrate(
    target: Annotated[
        str | None, Argument(metavar="[JUDGE|SHEET]", help="One judge of the project; or a table, with --human.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write report.html, .md and .json here.")] = None,
    gate: Annotated[Many, Option(metavar="NAME=VALUE", help="A threshold: min_agreement=0.7. Repeatable.")] = None,
    waive: Annotated[Many, Option(metavar="CHECK", help="Do not count this check. Repeatable.")] = None,
    max_cost: MaxCost = None,
    fresh: Annotated[bool, Option("--fresh", help="Draw new samples, in place of the stored ones.")] = False,
    reveal: Annotated[int, Option(metavar="N", min=0, help="Move N holdout groups to dev first, for good.")] = 0,
    human: Annotated[Many, Option(metavar="COLUMN", help="A column of experts' labels. Repeatable.")] = None,
    judge: Annotated[Many, Option(metavar="COLUMN", help="A column of a judge's verdicts. Repeatable.")] = None,
    text: Annotated[str | None, Option(metavar="COLUMN", help="The column of the graded text.")] = None,
    levels: Annotated[str, Option(metavar="LOW,…,HIGH", help="A sheet's scale, in order.", show_default=False)] = "",
    rubric: RubricFile = None,
    labels: LabelFiles = None,
    verdicts: VerdictFiles = None,
    items: ItemFiles = None,
    column: Columns = None,
    renamed: Renamed = None,
    as_json: AsJson = False,
    details: Details = False,
) -> None:
    """Measure judges against experts, and certify or reject each one.

    \b
    judgekit calibrate                  in a project: grades what is missing, and writes certificates/
    judgekit calibrate sheet.xlsx --human my_label --judge gpt_label
    judgekit calibrate --rubric rubric.yaml --labels labels.csv --verdicts verdicts.csv --items items.jsonl

    Tables may be CSV, TSV, xlsx or JSONL, long or wide.
    """
    is_sheet = target is not None and Path(target).is_file() and bool(Path(target).suffix)
    if not any([human, judge, text, levels, rubric, labels, verdicts, items, column, renamed, is_sheet]):
        if not Path(SETTINGS).exists():
            raise InputError(
                f"There is no {SETTINGS} here. Start a project with judgekit init; or give --rubric, --labels and "
                "--verdicts; or one sheet, with --human and --judge."
            )
        out = out or Path(REPORTS)
        with prints_aside():
            report = Project().calibrate(
                target,
                gate=pairs("--gate", gate),
                waive=waive or (),
                max_cost=max_cost,
                fresh=fresh,
                reveal=reveal,
                out=out,
            )
        deliver(report, out, as_json=as_json, details=details, written=certificates(report, Path()))
        return
    if fresh or reveal or max_cost is not None:
        raise InputError("--fresh, --reveal and --max-cost are for a project's judges, not for files.")
    report = api.calibrate(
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
        gate=pairs("--gate", gate),
        waive=waive or (),
        out=out,
    )
    written = certificates(report, out) if out and not (out / SETTINGS).exists() else ""
    deliver(report, out, as_json=as_json, details=details, written=written)


def certificates(report: Report, folder: Path) -> str:
    """Return a line that says where the certificates were written."""
    paths = [certificate_path(folder, name) for name in report.judges]
    return f"Wrote {counted(len(paths), 'certificate')} to {paths[0].parent}." if paths else ""
