"""judgekit eval, promote and review"""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from judgekit.cli.options import AsJson, Columns, Many, pairs
from judgekit.cli.output import prints_aside, say
from judgekit.core.errors import InputError, counted
lazy from judgekit.formats.config.reader import read_settings
lazy from judgekit.formats.reading.headers import Headers
lazy from judgekit.project import Project
lazy from judgekit.release import followup, report
lazy from judgekit.release.cases import InjectedFault, read_cases
lazy from judgekit.release.decision import BLOCKED, PASSES
lazy from judgekit.release.evaluation import evaluate
lazy from judgekit.release.grading import Graders
lazy from judgekit.release.rules import FILE, Release
lazy from judgekit.release.runs import RUNS_FILE, read_runs
lazy from judgekit.release.trials import Live
lazy from judgekit.report.progress import shown_progress
lazy from judgekit.report.terminal import console

File = Path | None
Results = Annotated[Path, Argument(help="The folder that judgekit eval wrote.")]


class OnMiss(StrEnum):
    FAIL = "fail"
    NEAREST = "nearest"
    LIVE = "live"


def eval_(
    runs: Annotated[File, Option(metavar="FILE|DIR", help="Recorded runs, in any form that import reads.")] = None,
    cases: Annotated[File, Option(metavar="FILE|DIR", help="Cases, in YAML.")] = None,
    baseline: Annotated[File, Option(metavar="FILE|DIR", help="The runs of the version to compare with.")] = None,
    release: Annotated[File, Option(metavar="FILE", help="[default: release.yaml, if it is there]")] = None,
    out: Annotated[File, Option(metavar="DIR", help="[default: a new folder in reports/]")] = None,
    agent: Annotated[str | None, Option(metavar="MODULE:FUNCTION", help="Run this agent on the cases.")] = None,
    trials: Annotated[int, Option(min=1, max=1000, help="Runs of each case.")] = 1,
    concurrency: Annotated[int, Option(min=1, max=256, help="Trials at a time.")] = 1,
    max_steps: Annotated[int, Option(min=1, help="Stop a trial after this many tool calls.")] = 200,
    timeout: Annotated[float, Option(min=0, max=86400, help="Stop a trial after this many seconds.")] = 600,
    record: Annotated[File, Option(metavar="FILE", help="Keep what the tools answer, in a .jsonl file.")] = None,
    replay: Annotated[File, Option(metavar="FILE", help="Answer tool calls from these recordings.")] = None,
    on_miss: Annotated[OnMiss, Option(help="What a call with no recording does.")] = OnMiss.FAIL,
    stale: Annotated[File, Option(metavar="FILE", help="List the recordings that the live tools contradict.")] = None,
    inject: Annotated[
        Many, Option(metavar="TOOL=timeout|MESSAGE", help="Fail a tool's first call. Repeatable.")
    ] = None,
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Grade agent runs with code and certified judges, and decide the release.

    Exits with 0 if it passes, 1 if it is blocked, and 3 if it is undecided.
    """
    if (runs is None) == (agent is None) or (agent and not cases):
        raise InputError("Give --runs FILE; or --agent MODULE:FUNCTION with --cases.")
    if runs and (record or replay or stale or inject or trials > 1):
        raise InputError("--trials, --record, --replay, --stale and --inject are for --agent.")
    out = out or Path("reports", f"eval-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3])
    if agent and baseline and baseline.resolve() in (out.resolve(), (out / RUNS_FILE).resolve()):
        raise InputError("--out would replace the baseline's runs. Choose another folder.")
    report.insist_on_room(out, runs)
    release = release or (Path(FILE) if Path(FILE).exists() else None)
    suite, headers, notes = read_cases(cases) if cases else None, Headers(pairs("--column", column)), list[str]()
    with prints_aside(), shown_progress() as progress:
        rules, home = (read_settings(release, Release), release.parent) if release else (Release(), Path())
        graders = Graders(rules, home.resolve(), (suite or {}).values())
        old = read_runs(baseline, suite, headers, notes, others=True) if baseline else None
        if agent and suite:
            faults = tuple(InjectedFault(tool=tool, error=error) for tool, error in pairs("--inject", inject).items())
            live = Live(agent, trials, concurrency, record, replay, stale, on_miss, faults, max_steps, timeout)
            notes += live.run(suite, out / RUNS_FILE, lambda done, total: progress("trials", done, total, None))
        found = evaluate(graders, read_runs(runs or out, suite, headers, notes), old, suite)
    found.advice.extend(notes)
    report.save(found, out)
    if as_json:
        say([], found.to_dict() | {"folder": out})
    else:
        report.show(found, console())
        undecided = found.decision not in (PASSES, BLOCKED)
        failed = f" Keep a failure as a case with: judgekit promote {out} RUN" if found.failed else ""
        step = "settle what is marked Open above, and run this again. The details are in" if undecided else "open"
        say([f"Next: {step} {out / 'report.html'}.{'' if undecided else failed}"])
    raise Exit(0 if found.decision == PASSES else 1 if found.decision == BLOCKED else 4 if graders.stopped else 3)


def promote(
    results: Results,
    run: Annotated[str, Argument(help="The id of a failed run.")],
    cases: Annotated[Path, Option(metavar="FILE|DIR", help="Where the case goes.")] = Path("cases.yaml"),
) -> None:
    """Turn a failed run into a regression case."""
    say(
        [
            f"Added regression-{run} to {followup.promote(results, run, cases)}.",
            "Next: check its fixtures and what it expects. From now on, judgekit eval wants runs of it.",
        ]
    )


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
