"""judgekit eval, promote and review"""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from judgekit.cli.options import AsJson, Columns, Many, pairs
from judgekit.cli.output import prints_aside, say
from judgekit.core.errors import InputError, counted
from judgekit.core.remedies import in_terminal
lazy from judgekit.project import Project
lazy from judgekit.release import api, report
lazy from judgekit.release.ruling import Decision
lazy from judgekit.report.terminal import console

File = Path | None
Results = Annotated[Path, Argument(help="The folder that judgekit eval or judgekit monitor wrote.")]


def eval_(
    runs: Annotated[File, Option(metavar="FILE|DIR", help="Recorded runs, in any form that import reads.")] = None,
    cases: Annotated[File, Option(metavar="FILE|DIR", help="Cases, in YAML.")] = None,
    baseline: Annotated[
        list[Path] | None, Option(metavar="FILE|DIR", help="The runs of the version to compare with. Repeatable.")
    ] = None,
    release: Annotated[File, Option(metavar="FILE", help="[default: release.yaml, if it is there]")] = None,
    out: Annotated[File, Option(metavar="DIR", help="[default: a new folder in reports/]")] = None,
    agent: Annotated[str | None, Option(metavar="MODULE:FUNCTION", help="Run this agent on the cases.")] = None,
    trials: Annotated[int, Option(min=1, max=1000, help="Runs of each case.")] = 1,
    concurrency: Annotated[int, Option(min=1, max=256, help="Trials at a time.")] = 1,
    max_steps: Annotated[int, Option(min=1, help="Stop a trial after this many tool calls.")] = 200,
    timeout: Annotated[float, Option(min=0, max=86400, help="Stop a trial after this many seconds.")] = 600,
    record: Annotated[
        File, Option(metavar="FILE", help="Keep what tools and simulated users answer, in a .jsonl file.")
    ] = None,
    replay: Annotated[File, Option(metavar="FILE", help="Answer tool calls from these recordings.")] = None,
    on_miss: Annotated[Literal["fail", "nearest", "live"], Option(help="What a call with no recording does.")] = "fail",
    stale: Annotated[File, Option(metavar="FILE", help="List the recordings that the live tools contradict.")] = None,
    inject: Annotated[
        Many, Option(metavar="TOOL=timeout|MESSAGE", help="Fail a tool's first call. Repeatable.")
    ] = None,
    max_cost: Annotated[
        float | None, Option(min=0, metavar="USD", help="The most that judges and simulated users may cost.")
    ] = None,
    check_solutions: Annotated[
        bool, Option("--check-solutions", help="Grade the cases' reference solutions, in place of runs.")
    ] = False,
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Grade agent runs with code and certified judges, and decide the release.

    Exits with 0 if it passes, 1 if it is blocked, and 3 if it is undecided.
    """
    out = out or Path("reports", f"eval-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3])
    with prints_aside():
        found = api.evaluate(
            cases=cases,
            runs=runs,
            baseline=baseline or None,
            release=release,
            out=out,
            agent=agent,
            trials=trials,
            concurrency=concurrency,
            max_steps=max_steps,
            timeout=timeout,
            record=record,
            replay=replay,
            on_miss=on_miss,
            stale=stale,
            inject=pairs("--inject", inject),
            max_cost=max_cost,
            check_solutions=check_solutions,
            columns=pairs("--column", column),
            front_end=in_terminal,
        )
    undecided = found.decision is Decision.UNDECIDED
    if as_json:
        say([], found.to_dict())
    else:
        report.show(found, console())
        failed = (
            f" Keep a failure as a case with: judgekit promote {out} RUN"
            if found.failed and not check_solutions
            else ""
        )
        step = "settle what is marked Open above, and run this again. The details are in" if undecided else "open"
        say([found.headline, f"Next: {step} {out / 'report.html'}.{'' if undecided else failed}"])
    raise Exit(0 if found.passed else 1 if not undecided else 4 if found.graders.interrupted else 3)


def promote(
    results: Results,
    runs: Annotated[Many, Argument(help="The ids of failed runs.")] = None,
    every: Annotated[bool, Option("--all", help="One run of each failed case that is no regression case yet.")] = False,
    cases: Annotated[Path, Option(metavar="FILE|DIR", help="Where the cases go.")] = Path("cases.yaml"),
    mode: Annotated[Many, Option(metavar="NAME", help="Tag them with this failure mode. Repeatable.")] = None,
    redact: Annotated[bool, Option(help="Mask e-mail addresses, and phone and card numbers.")] = True,
    redact_pattern: Annotated[Many, Option(metavar="REGEX", help="Mask those, and this too. Repeatable.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn failed runs into regression cases."""
    if bool(runs) == every:
        raise InputError("Name the failed runs to promote, or give --all.")
    added = api.promote(
        results, runs or None, cases, mode=mode or (), redact=redact, redact_pattern=redact_pattern or ()
    )
    names, file = [each.case for each in added], added[0].file if added else None
    masks = " Any e-mail address, phone or card number in them is masked." * redact
    lines = [
        f"Added {names[0] if len(names) == 1 else counted(len(names), 'case')} to {file}.{masks}",
        "Next: check their fixtures and what they expect. From now on, judgekit eval wants runs of them.",
    ]
    found = {"case": next(iter(names), None), "cases": names, "file": file}
    say(lines if added else ["Every failed run is a regression case already."], found if as_json else None)


def review(
    results: Results,
    runs: Annotated[Many, Argument(help="[default: every failed run]")] = None,
    as_json: AsJson = False,
) -> None:
    """Send failed runs to the labeling app, where an expert can mark the first wrong step."""
    count = Project().review(results, runs or ())
    lines = [
        f"Put {counted(count, 'new run')} at the head of the queue.",
        "Next: judgekit label, and press W on a run.",
    ]
    say(lines, {"added": count} if as_json else None)
