"""`judgekit.monitor`: all that `judgekit monitor` does, from Python."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from judgekit.certificates.traffic import FEWEST_ITEMS
from judgekit.core.arguments import PathName
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.remedies import FrontEnd, Option, Text, in_python
from judgekit.judging.costs import Budget, CapReached
from judgekit.release.cases import CaseSource, read_cases
from judgekit.release.grading import Graders
from judgekit.release.monitoring import history
from judgekit.release.monitoring.alerts import Watcher
from judgekit.release.monitoring.result import MonitorReport, insist_on_room
from judgekit.release.monitoring.rows import column, dimensions_in, moment
from judgekit.release.monitoring.stream import RunStream, StreamGraders
from judgekit.release.monitoring.verdicts import Memory
from judgekit.release.monitoring.windows import Accuracy, Every, in_windows, windows_of
from judgekit.release.rules import Release, read_release
from judgekit.release.runs import RunSource
from judgekit.release.wording import percent
from judgekit.report.progress import shown_progress

FOLDER = Path("reports", "monitor")
MAX_COST = 10.0
FEWEST_RUNS = 20

_FOR_REVIEW, _FOR_TRAFFIC = 25, 300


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
        columns: Your own names for the runs' columns, by field: `{"timestamp": "Sent"}`.
        front_end: Words the options and commands that the report names.

    Raises:
        InputError: Something cannot be read, or there are no runs.
    """
    if every not in (None, *get_args(Every.__value__)):
        raise InputError(t"{Option('every', '')} is hour, day, week or evaluation, not {quoted(every)}.")
    if out is not None:
        insist_on_room(Path(out))
    first, (settings, home) = _earliest(since), read_release(release)
    if isinstance(runs, str | PathLike) and history.is_history(Path(runs)):
        found = _of_history(Path(runs), every or "evaluation", first, settings)
    else:
        suite = None if cases is None else read_cases(cases)
        graders, budget = (
            Graders(settings, home, (suite or {}).values()),
            Budget(MAX_COST if max_cost is None else max_cost),
        )
        memory = _memory(Path(out or FOLDER) / "verdicts", verdicts, graders)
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
    found, _ = _report(*_windowed(history.history_frame(lines), every, names, first), every, release, {}, drifts=False)
    found.noise_floor = history.noise_floor([line for line in lines if moment(line["date"]) >= first])
    return found


def _of_runs(stream: RunStream, grading: StreamGraders, every: Every, first: float, sample: int) -> MonitorReport:
    graders = grading.graders
    with shown_progress() as progress:
        parts = [grading.rows(part) for part in stream.parts() if part]
        if not parts:
            raise InputError("There are no runs to monitor.")
        frame, names = _windowed(pd.concat(parts, ignore_index=True), every, stream.files, first)
        del parts
        frame = grading.with_sample(frame, stream, sample, progress)
    frame = frame.sort_values("window", kind="stable", ignore_index=True)
    found, watcher = _report(frame, names, every, graders.release, graders.accuracy, drifts=every != "evaluation")
    found.cost = grading.budget.spent
    found.gaps += graders.unavailable.values()
    for error in {str(judge.stopped): judge.stopped for judge in grading.judges if judge.stopped}.values():
        if isinstance(error, CapReached):
            found.notes.append(t"The judges stopped at the cap. Run it again, or raise {Option('max_cost', '')}.")
        else:
            found.gaps.append(error.text)
    found.notes += stream.notes

    # Only the rows were kept, so the runs that are needed whole are read again, all in one go.
    latest = frame[frame["window"] > len(names) - 8]
    reasons = [(alert.summary, watcher.worst(alert, _FOR_REVIEW)) for alert in found.alerts if alert.recovered is None]
    doubtful = latest[latest["doubtful"] & ~latest["hidden"]].nlargest(_FOR_REVIEW, "time")
    reasons.append(("A grader or a judge was unsure of it.", doubtful))
    recent = _recent(frame) if graders.judges else frame[:0]
    whole = {each.place[0]: each.run for each in stream.fetch(pd.concat([recent, *(rows for _, rows in reasons)]))}
    for key, why in {key: why for why, rows in reversed(reasons) for key in rows["key"] if key in whole}.items():
        case = whole[key].case
        described = case and case.model_dump(mode="json", exclude_defaults=True)
        found.for_review.append({"run": whole[key].item.row(), "case": described, "failure": why})
    items = [whole[key].item for key in recent["key"] if key in whole]
    for judge in graders.judges:
        if (traffic := judge.certificate and judge.certificate.traffic) and (ways := traffic.departures(items)):
            found.moved[judge.name] = ways
    return found


def _recent(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a random sample of the latest window, or of as many of the latest as it takes to have enough."""
    first = int(frame["window"].iloc[-min(FEWEST_ITEMS, len(frame))])
    return frame[frame["window"] >= first].nsmallest(_FOR_TRAFFIC, "key")


def _windowed(frame: pd.DataFrame, every: Every, parts: Sequence[str], first: float) -> tuple[pd.DataFrame, list[str]]:
    frame = frame[(frame["time"] >= first) & ~frame["key"].duplicated()]
    if frame.empty:
        raise InputError(t"There is no run from that time on. Give an earlier {Option('since', '')}.")
    return in_windows(frame, every, parts)


def _report(
    frame: pd.DataFrame, names: list[str], every: Every, release: Release, accuracy: Accuracy, *, drifts: bool
) -> tuple[MonitorReport, Watcher]:
    windows = windows_of(frame, names, accuracy, release.counting & accuracy.keys())
    watcher = Watcher(frame, names, drifts=drifts)
    gaps = list(_gaps(frame, watcher, every, release.max_unknown))
    no_category = t"The runs have no category, so another mix of requests can look like a decline. Give each one."
    notes: list[Text] = [no_category] * (not frame["category"].any() and not frame["names_its_case"].all())
    return MonitorReport(every, windows, watcher.alerts(), watcher.changes_of_mix(), gaps, notes), watcher


def _gaps(frame: pd.DataFrame, watcher: Watcher, every: Every, max_unknown: float) -> Iterator[Text]:
    """Yield each reason why no alert would not mean that all is well."""
    dimensions, latest = dimensions_in(frame), frame[frame["window"] == frame["window"].max()]
    graded = [each for each in watcher.metrics if each.name in ("success", *dimensions)]
    if len(latest) == len(frame):
        yield f"All the runs are in one {every}, so there is nothing to compare it with."
    elif thin := [each.name for each in graded if watcher.compared(each) < FEWEST_RUNS]:
        yield f"Comparing {listed(thin)} takes {FEWEST_RUNS} graded runs up to the latest {every}, and as many before."
    if not graded:
        yield t"Nothing was graded. Give {Option('cases', '')}, or graders or certificates in release.yaml."
    if (share := latest["ungraded"].mean()) > max_unknown:
        yield f"{percent(share)} of the latest runs could not be graded."
    for name in dimensions:
        unknown = latest[column(name, "unknown")] > 0
        if (share := unknown[latest["judged"]].mean()) > max_unknown:
            yield f"{name} is unknown on {percent(share)} of the latest runs that were judged."
