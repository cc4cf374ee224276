"""judgekit monitor"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from judgekit.cli.options import AsJson, Columns, pairs
from judgekit.cli.output import prints_aside, say
from judgekit.core.remedies import in_terminal, worded
lazy from judgekit.release.monitoring import api
lazy from judgekit.release.monitoring.result import PAGE, Status

File = Path | None


def monitor(
    runs: Annotated[Path, Option(metavar="FILE|DIR", help="Runs with a timestamp, or a folder of evaluations.")],
    every: Annotated[
        Literal["hour", "day", "week", "evaluation"] | None,
        Option(help="The window.  [default: day; for a folder of evaluations, evaluation]"),
    ] = None,
    cases: Annotated[File, Option(metavar="FILE|DIR", help="Cases, in YAML.")] = None,
    release: Annotated[File, Option(metavar="FILE", help="[default: release.yaml, if it is there]")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Leave out earlier runs.")] = None,
    sample: Annotated[int, Option(min=1, help="Runs of each category and window that the judges grade.")] = 100,
    max_cost: Annotated[float | None, Option(min=0, metavar="DOLLARS", help="A hard cap.  [default: 10]")] = None,
    verdicts: Annotated[File, Option(metavar="FILE|DIR", help="Verdicts in Parquet, as from Dask.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="For the report and the judges' verdicts.")] = Path(
        "reports", "monitor"
    ),
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Follow an agent's runs over time, and alert when it gets worse.

    Exits with 0 if it is steady, 1 while an alert lasts, and 3 if it cannot be called either.
    """
    with prints_aside():
        found = api.monitor(
            runs,
            every=every,
            cases=cases,
            release=release,
            since=since,
            sample=sample,
            max_cost=max_cost,
            verdicts=verdicts,
            out=out,
            columns=pairs("--column", column),
            front_end=in_terminal,
        )
    next_step = f"Next: open {out / PAGE}. {worded(found.next_step, in_terminal)}".strip()
    say([*found.lines(), next_step], found.to_dict() if as_json else None)
    raise Exit({Status.STEADY: 0, Status.ALERT: 1, Status.UNDECIDED: 3}[found.status])
