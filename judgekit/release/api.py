"""`judgekit.evaluate` and `promote`: all that `judgekit eval` and `judgekit promote` do, from Python."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, cast, overload

from judgekit.core.arguments import Names, PathName, several
from judgekit.core.errors import InputError, JudgekitError
from judgekit.core.item import Item
from judgekit.core.remedies import FrontEnd, Option, in_python
from judgekit.formats.config.project import DATABASE
from judgekit.formats.config.reader import validated
from judgekit.formats.reading.redaction import Redactor
from judgekit.release import followup, report, solutions
from judgekit.release.cases import CaseSource, InjectedFault, read_cases
from judgekit.release.followup import Promoted
from judgekit.release.grading import Graders, budget_of
from judgekit.release.result import ReleaseReport
from judgekit.release.rules import read_release
from judgekit.release.runs import RUNS_FILE, RunHeaders, RunSource, read_runs
from judgekit.release.simulator import USER, Simulator
from judgekit.release.trials import Trials
from judgekit.report.progress import shown_progress
lazy from judgekit.release.reviews import read_reviews

MAX_BASELINES = 20

Baseline = RunSource | ReleaseReport


def evaluate(
    *,
    cases: CaseSource | None = None,
    runs: RunSource | None = None,
    baseline: Baseline | Sequence[Baseline] | None = None,
    release: PathName | Mapping[str, Any] | None = None,
    out: PathName | None = None,
    agent: str | Callable[..., Any] | None = None,
    trials: int = 1,
    concurrency: int = 1,
    max_steps: int = 200,
    timeout: float = 600,
    record: PathName | None = None,
    replay: PathName | None = None,
    on_miss: str = "fail",
    stale: PathName | None = None,
    inject: Mapping[str, str] | None = None,
    max_cost: float | None = None,
    check_solutions: bool = False,
    columns: Mapping[str, str] | None = None,
    front_end: FrontEnd = in_python,
) -> ReleaseReport:
    """Grade an agent's runs with code and certified judges, and return the release decision with its report.

    Give recorded `runs`, or an `agent` to run on the `cases`. It may be called inside a running event loop.

    Args:
        cases: A YAML file or a folder of them, a list of dicts, or a DataFrame.
        runs: A file or a folder in any format that can be imported, a list of dicts, or a DataFrame.
        baseline: The runs of the version to compare with, in the same forms; or the report of its evaluation.
            A list of these gives several evaluations of that version.
        release: The rules: a YAML file, or its settings as a dict, where a grader may be a function. By default
            release.yaml, if the current folder has one.
        out: A folder to write the report to. A live agent's runs are written there as each ends.
        agent: A function, plain or async, or "MODULE:FUNCTION". It takes a turn of the user's, and perhaps the case's
            fixtures. A parameter named `messages` gets the conversation so far.
        trials: Runs of each case.
        concurrency: Trials at a time.
        max_steps: Stop a trial after this many tool calls.
        timeout: Stop a trial after this many seconds.
        record: A .jsonl file in which to keep what the tools and the simulated user answer.
        replay: Answer tool calls from these recordings.
        on_miss: What a call with no recording does: "fail", "nearest" or "live".
        stale: List the recordings in this file that the live tools contradict.
        inject: Fail the first call of each tool, with "timeout" or a message: `{"get_order": "timeout"}`.
        max_cost: The most that the judges and the simulated user may cost together, in dollars.
        check_solutions: Grade the cases' reference solutions in place of any runs. It passes if all of them do.
        columns: Your own names for the runs' columns, by field: `{"output": "Answer"}`.
        front_end: Words the options and commands that the report's reasons name.

    Raises:
        InputError: Something cannot be read, or the options do not go together.
        CouldNotFinish: A file cannot be written. A judge whose key or quota fails leaves the release undecided.
    """
    if check_solutions and (cases is None or any(each is not None for each in (runs, agent, baseline))):
        raise InputError(
            t"{Option('check_solutions')} takes {Option('cases', 'FILE')}, and no runs, agent or baseline."
        )
    if not check_solutions and ((runs is None) == (agent is None) or (agent is not None and cases is None)):
        raise InputError(
            t"Give {Option('runs', 'FILE')}; or {Option('agent', 'MODULE:FUNCTION')} with {Option('cases', 'FILE')}."
        )
    live_only = {"trials": trials != 1, "record": record, "replay": replay, "stale": stale, "inject": inject}
    if agent is None and (given := next((name for name, value in live_only.items() if value), None)):
        raise InputError(
            t"{Option(given, '')} is for running an agent.", t"Leave it out, or give {Option('agent', '')}."
        )
    budget = budget_of(max_cost)
    folder, runs_path, baselines = _path(out), _path(runs), _baselines(baseline)
    baseline_paths = tuple(filter(None, map(_path, baselines)))
    if folder:
        report.insist_on_room(folder, runs_path, baseline_paths)
    suite, headers, notes = None if cases is None else read_cases(cases), RunHeaders(columns or {}), list[str]()
    settings, home = read_release(release)
    graders = Graders(settings, home, (suite or {}).values(), budget)
    old = []
    for number, source in enumerate(baselines):
        for run in read_runs(source, suite, headers, notes, baseline=True):
            run.evaluation = number
            old.append(run)
    if agent is not None and suite:
        faults = tuple(
            validated(InjectedFault, {"tool": tool, "error": error}, lambda _: "The fault to inject")
            for tool, error in (inject or {}).items()
        )
        recordings = _path(record), _path(replay), _path(stale)
        simulator = Simulator(settings.simulator, home, budget)
        live = Trials(agent, trials, concurrency, *recordings, on_miss, faults, max_steps, timeout, simulator)
        with shown_progress() as progress:
            runs = live.run(suite, folder and folder / RUNS_FILE, notes, progress)
        if stopped := simulator.stopped:
            graders.unavailable[USER] = t"The {USER} stopped. {stopped.cause} {stopped.remedy}"
            graders.interrupted = True
    new = read_runs(solutions.as_runs(suite or {}, notes) if runs is None else runs, suite, headers, notes)
    headers.check_all_used()
    for solution in new if check_solutions else ():
        solution.events_recorded = True
    found = ReleaseReport.of(graders, new, old, suite, front_end, of_solutions=check_solutions)
    found.runs_path, found.baseline_paths = runs_path, baseline_paths
    if Path(DATABASE).exists():
        try:
            found.reviews = read_reviews(Path(DATABASE), found.new.results, settings.redact_patterns)
        except JudgekitError as error:  # the decision does not rest on them
            notes.append(f"The experts' marks are left out. {error}")
    found.advice += notes
    if folder:
        report.save(found, folder, with_runs=runs_path is None and agent is None)
    return found


@overload
def promote(results: PathName | ReleaseReport, run: str, cases: PathName = ..., **options: Any) -> Promoted: ...
@overload
def promote(
    results: PathName | ReleaseReport, run: Sequence[str] | None = None, cases: PathName = ..., **options: Any
) -> list[Promoted]: ...
def promote(  # type: ignore[misc]
    results: PathName | ReleaseReport,
    run: str | Sequence[str] | None = None,
    cases: PathName = "cases.yaml",
    *,
    mode: Names = (),
    redact: bool = True,
    redact_pattern: Names = (),
) -> Promoted | list[Promoted]:
    """Add failed runs to the cases as regression cases, and return each case's id and file.

    That is a list, unless `run` is one id.

    Args:
        results: What `evaluate` returned, or a folder that it wrote.
        run: The id of a failed run outside the holdout, or a list of them. None takes one run of each failed case that
            is not a regression case yet.
        cases: A YAML file, or a folder of them. It is made if it is not there.
        mode: Failure modes to tag the cases with, besides those that the runs are known to have.
        redact: Mask e-mail addresses, and phone and card numbers; and `redact_pattern`, these expressions too.

    Raises:
        InputError: There is no such failed run, or it has been promoted already. Nothing is added then.
    """
    redactor = Redactor(several(redact_pattern), secrets.token_bytes()) if redact or redact_pattern else None
    runs, source = (
        None if run is None else several(run),
        results if isinstance(results, ReleaseReport) else Path(results),
    )
    added = [] if runs == [] else followup.promote(source, runs, Path(cases), several(mode), redactor)
    return added[0] if isinstance(run, str) else added


def _baselines(given: Baseline | Sequence[Baseline] | None) -> list[RunSource]:
    """Return the runs of each evaluation. A list is of several evaluations unless its entries are runs."""
    several = isinstance(given, list | tuple) and given and not any(isinstance(each, Mapping | Item) for each in given)
    sources: list[Any] = [] if given is None else list(cast(Sequence[Baseline], given)) if several else [given]
    if len(sources) > MAX_BASELINES:
        raise InputError(t"{Option('baseline', '')} takes up to {MAX_BASELINES} evaluations.", "Give the latest ones.")
    places = [
        (path / RUNS_FILE if path.is_dir() else path).resolve() if (path := _path(each)) else id(each)
        for each in sources
    ]
    if len(set(places)) < len(places):
        raise InputError(t"{Option('baseline', '')} names one evaluation twice.", "Give each once.")
    return [
        [result.run.item for result in each.new.results] if isinstance(each, ReleaseReport) else each
        for each in sources
    ]


def _path(given: object) -> Path | None:
    return Path(given) if isinstance(given, str | PathLike) else None
