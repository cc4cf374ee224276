"""`judgekit.evaluate` and `promote`: all that `judgekit eval` and `judgekit promote` do, from Python."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from judgekit.core.arguments import PathName
from judgekit.core.errors import InputError
from judgekit.core.remedies import FrontEnd, Option, in_python
from judgekit.formats.config.reader import read_settings, validated
from judgekit.formats.reading.headers import Headers
from judgekit.release import followup, report
from judgekit.release.cases import CaseSource, InjectedFault, read_cases
from judgekit.release.followup import Promoted
from judgekit.release.grading import Graders
from judgekit.release.result import ReleaseReport
from judgekit.release.rules import FILE, Release
from judgekit.release.runs import RUNS_FILE, RunSource, read_runs
from judgekit.release.trials import Trials
from judgekit.report.progress import shown_progress


def evaluate(
    *,
    cases: CaseSource | None = None,
    runs: RunSource | None = None,
    baseline: RunSource | ReleaseReport | None = None,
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
    columns: Mapping[str, str] | None = None,
    front_end: FrontEnd = in_python,
) -> ReleaseReport:
    """Grade an agent's runs with code and certified judges, and return the release decision with its report.

    Give recorded `runs`, or an `agent` to run on the `cases`. It may be called inside a running event loop.

    Args:
        cases: A YAML file or a folder of them, a list of dicts, or a DataFrame.
        runs: A file or a folder in any format that can be imported, a list of dicts, or a DataFrame.
        baseline: The runs of the version to compare with, in the same forms; or the report of its evaluation.
        release: The rules: a YAML file, or its settings as a dict, where a grader may be a function. By default
            release.yaml, if the current folder has one.
        out: A folder to write the report to. A live agent's runs are written there as each ends.
        agent: A function, plain or async, or "MODULE:FUNCTION". It takes a case's input, and perhaps its fixtures.
        trials: Runs of each case.
        concurrency: Trials at a time.
        max_steps: Stop a trial after this many tool calls.
        timeout: Stop a trial after this many seconds.
        record: A .jsonl file in which to keep what the tools answer.
        replay: Answer tool calls from these recordings.
        on_miss: What a call with no recording does: "fail", "nearest" or "live".
        stale: List the recordings in this file that the live tools contradict.
        inject: Fail the first call of each tool, with "timeout" or a message: `{"get_order": "timeout"}`.
        columns: Your own names for the runs' columns, by field: `{"output": "Answer"}`.
        front_end: Words the options and commands that the report's reasons name.

    Raises:
        InputError: Something cannot be read, or the options do not go together.
        CouldNotFinish: A file cannot be written. A judge whose key or quota fails leaves the release undecided.
    """
    if (runs is None) == (agent is None) or (agent is not None and cases is None):
        raise InputError(
            t"Give {Option('runs', 'FILE')}; or {Option('agent', 'MODULE:FUNCTION')} with {Option('cases', 'FILE')}."
        )
    live_only = {"trials": trials != 1, "record": record, "replay": replay, "stale": stale, "inject": inject}
    if agent is None and (given := next((name for name, value in live_only.items() if value), None)):
        raise InputError(
            t"{Option(given, '')} is for running an agent.", t"Leave it out, or give {Option('agent', '')}."
        )
    folder, runs_path, baseline_path = map(_path, (out, runs, baseline))
    if folder:
        report.insist_on_room(folder, runs_path, baseline_path)
    suite, headers, notes = None if cases is None else read_cases(cases), Headers(columns or {}), list[str]()
    graders = Graders(*_read_release(release), (suite or {}).values())
    if isinstance(baseline, ReleaseReport):
        baseline = [result.run.item for result in baseline.new.results]
    old = None if baseline is None else read_runs(baseline, suite, headers, notes, baseline=True)
    if agent is not None and suite:
        faults = tuple(
            validated(InjectedFault, {"tool": tool, "error": error}, lambda _: "The fault to inject")
            for tool, error in (inject or {}).items()
        )
        recordings = _path(record), _path(replay), _path(stale)
        live = Trials(agent, trials, concurrency, *recordings, on_miss, faults, max_steps, timeout)
        with shown_progress() as progress:
            runs = live.run(suite, folder and folder / RUNS_FILE, notes, progress)
    assert runs is not None
    found = ReleaseReport.of(graders, read_runs(runs, suite, headers, notes), old, suite, front_end)
    found.runs_path, found.baseline_path = runs_path, baseline_path
    found.advice += notes
    if folder:
        report.save(found, folder, with_runs=runs_path is None and agent is None)
    return found


def promote(results: PathName | ReleaseReport, run: str, cases: PathName = "cases.yaml") -> Promoted:
    """Add a failed run to the cases as a regression case, and return the case's id and its file.

    Args:
        results: What `evaluate` returned, or a folder that it wrote.
        run: The id of a failed run outside the holdout.
        cases: A YAML file, or a folder of them. It is made if it is not there.

    Raises:
        InputError: There is no such failed run, or it has been promoted already.
    """
    return followup.promote(results if isinstance(results, ReleaseReport) else Path(results), run, Path(cases))


def _path(given: object) -> Path | None:
    return Path(given) if isinstance(given, str | PathLike) else None


def _read_release(given: PathName | Mapping[str, Any] | None) -> tuple[Release, Path]:
    """Return the release settings, and the folder that their paths and modules start from."""
    if isinstance(given, Mapping):
        return validated(Release, dict(given), lambda _: "The release settings"), Path.cwd()
    if given is None and not Path(FILE).exists():
        return Release(), Path.cwd()
    path = Path(given or FILE)
    return read_settings(path, Release), path.parent.resolve()
