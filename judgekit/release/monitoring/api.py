"""`judgekit.monitor`: all that `judgekit monitor` does, from Python."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from judgekit.core.arguments import PathName
from judgekit.core.errors import InputError, quoted
from judgekit.core.remedies import FrontEnd, Option, in_python
from judgekit.judging.costs import CapReached
from judgekit.release.cases import CaseSource, read_cases
from judgekit.release.grading import Graders, budget_of
from judgekit.release.monitoring import history, second_look
from judgekit.release.monitoring.alerts import Watcher
from judgekit.release.monitoring.assessment import assess, windowed
from judgekit.release.monitoring.result import MonitorReport, insist_on_room
from judgekit.release.monitoring.rows import moment
from judgekit.release.monitoring.stream import RunStream, StreamGraders
from judgekit.release.monitoring.verdicts import VERDICTS_FOLDER, Memory
from judgekit.release.monitoring.windows import Every
from judgekit.release.rules import Release, read_release
from judgekit.release.runs import RunSource
from judgekit.report.progress import shown_progress

FOLDER = Path("reports", "monitor")
MAX_COST = 10.0


def monitor(
    runs: RunSource,
    *,
    every: Every | None = None,
    cases: CaseSource | None = None,
    release: PathName | Mapping[str, Any] | None = None,
    since: str | date | None = None,
    sample: int = 100,
    max_cost: float | None = None,
    verdicts: PathName | None = None,
    out: PathName | None = None,
    columns: Mapping[str, str] | None = None,
    front_end: FrontEnd = in_python,
) -> MonitorReport:
    """Grade an agent's runs as `evaluate` does, group them in time, and return what got worse than before.

    Args:
        runs: A file or a folder in any format that can be imported, a list of dicts, or a DataFrame; each run with a
            `timestamp`. Or a folder of evaluations, such as reports/, whose results are taken as they were graded.
        every: The window: "hour", "day" (the default) or "week", in UTC; or "evaluation", which is the default for a
            folder of evaluations, and otherwise takes each file as one.
        cases: As for `evaluate`, but a run need not be of any.
        release: As for `evaluate`. Its graders, certificates and required dimensions are used.
        since: Leave out the runs before this time.
        sample: The judges grade this many runs of each category in each window. Code grades them all.
        max_cost: A hard cap in dollars on the judges. By default it is 10, for those whose price is known.
        verdicts: A Parquet file or folder of verdicts that are paid for already, as from a Dask cluster.
        out: A folder to write the report to. The judges' verdicts are kept there, or else in reports/monitor.
        columns: Your own names for the runs' columns, by field: `{"timestamp": "Sent", "category": "Intent"}`.
        front_end: Words the options and commands that the report names.

    Raises:
        InputError: Something cannot be read, or there are no runs.
    """
    if every not in (None, *get_args(Every.__value__)):
        raise InputError(t"{Option('every', '')} is hour, day, week or evaluation, not {quoted(every)}.")
    if not isinstance(sample, int) or sample < 1:
        raise InputError(t"{Option('sample', '')} takes a number of runs, not {quoted(sample)}.")
    budget = budget_of(MAX_COST if max_cost is None else max_cost)
    if out is not None:
        insist_on_room(Path(out))
    first, (settings, home) = _earliest(since), read_release(release)
    if isinstance(runs, str | PathLike) and history.is_history(Path(runs)):
        found = _of_history(Path(runs), every or "evaluation", first, settings)
    else:
        suite = None if cases is None else read_cases(cases)
        graders = Graders(settings, home, (suite or {}).values())
        memory = _memory(Path(out or FOLDER) / VERDICTS_FOLDER, verdicts, graders)
        stream = RunStream(runs, suite, columns or {}, timed=every != "evaluation")
        grading = StreamGraders(graders, memory, budget, capped=max_cost is not None)
        found = _of_runs(stream, grading, every or "day", first, sample)
    found.front_end = front_end
    if out is not None:
        found.save(out)
    return found


def _earliest(since: str | date | None) -> float:
    try:
        return 0 if since is None else moment(str(since))
    except ValueError as error:
        raise InputError(t"{Option('since', '')}: {error}") from None


def _memory(folder: Path, given: PathName | None, graders: Graders) -> Memory:
    memory = Memory(folder, [] if given is None else [Path(given)])
    if given is not None and memory.fingerprints[Path(given)].isdisjoint(each.fingerprint for each in graders.judges):
        raise InputError(f"{given} has no verdicts of a judge that the release file's certificates name.")
    return memory


def _of_history(folder: Path, every: Every, first: float, release: Release) -> MonitorReport:
    lines = history.updated_history(folder)
    folders = Counter(line["evaluation"] for line in lines)  # one may have been written to again and again
    names = [line["evaluation" if folders[line["evaluation"]] == 1 else "date"] for line in lines]
    watcher = Watcher(*windowed(history.history_frame(lines), every, names, first), drifts=False)
    found = assess(watcher, every, release, {})
    # What raised an alert is no noise, though the agent's code may be the same.
    alerted = watcher.frame["window"].isin([window for alert in found.alerts for window in alert.windows])
    found.noise_floor = history.noise_floor([lines[part] for part in watcher.frame["part"][~alerted].unique()])
    return found


def _of_runs(stream: RunStream, grading: StreamGraders, every: Every, first: float, sample: int) -> MonitorReport:
    graders = grading.graders
    with shown_progress() as progress:
        parts = [grading.rows(part) for part in stream.parts() if part]
        if not parts:
            raise InputError("There are no runs to monitor.")
        frame, names = windowed(pd.concat(parts, ignore_index=True), every, stream.files, first)
        del parts
        frame = grading.with_sample(frame, stream, sample, progress)
    frame = frame.sort_values("window", kind="stable", ignore_index=True)
    watcher = Watcher(frame, names, drifts=every != "evaluation")
    found = assess(watcher, every, graders.release, graders.accuracy)
    found.cost = grading.budget.spent
    found.gaps += graders.unavailable.values()
    for error in {str(judge.stopped): judge.stopped for judge in grading.judges if judge.stopped}.values():
        if isinstance(error, CapReached):
            found.notes.append(t"The judges stopped at the cap. Run it again, or raise {Option('max_cost', '')}.")
        else:
            found.gaps.append(error.text)
    found.notes += stream.notes
    to_review = second_look.worth_reviewing(watcher)
    latest = second_look.latest_sample(frame) if graders.judges else frame[:0]
    whole = {each.place[0]: each.run for each in stream.fetch(pd.concat([latest, to_review]))}
    found.for_review = second_look.for_review(to_review, whole)
    found.moved = second_look.departures(graders, latest, whole)
    return found
