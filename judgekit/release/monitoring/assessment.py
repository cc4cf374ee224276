"""From the table of graded runs to a report: the windows, the alerts, and why it may not be called steady."""

from collections.abc import Iterator, Sequence

import pandas as pd

from judgekit.core.errors import InputError, listed
from judgekit.core.remedies import Option, Text
from judgekit.release.monitoring.alerts import Watcher
from judgekit.release.monitoring.result import MonitorReport
from judgekit.release.monitoring.rows import column, dimensions_in
from judgekit.release.monitoring.windows import Accuracy, Every, in_windows, windows_of
from judgekit.release.rules import Release
from judgekit.release.wording import percent

FEWEST_RUNS = 20


def windowed(frame: pd.DataFrame, every: Every, parts: Sequence[str], since: float) -> tuple[pd.DataFrame, list[str]]:
    """Return what `in_windows` does, of the runs from a time on. A run that is there twice counts once."""
    frame = frame[(frame["time"] >= since) & ~frame["key"].duplicated()]
    if frame.empty:
        raise InputError(t"There is no run from that time on. Give an earlier {Option('since', '')}.")
    return in_windows(frame, every, parts)


def assess(watcher: Watcher, every: Every, release: Release, accuracy: Accuracy) -> MonitorReport:
    """Return the report on the watcher's runs."""
    frame, alerts = watcher.frame, watcher.alerts()
    windows = windows_of(frame, watcher.names, accuracy, release.counting & accuracy.keys())
    gaps, notes = list(_gaps(watcher, every, release.max_unknown)), list[Text]()
    gaps += (f"{each.summary} That may still be chance: more runs will tell." for each in watcher.suspicions())
    if not frame["category"].any() and not frame["names_its_case"].all():
        way_out = t"Name its column with {Option('columns', 'NAME', key='category')}."
        notes.append(t"The runs have no category, so another mix of requests can look like a decline. {way_out}")
    return MonitorReport(every, windows, alerts, watcher.changes_of_mix(), gaps, notes)


def _gaps(watcher: Watcher, every: Every, max_unknown: float) -> Iterator[Text]:
    """Yield each lack of runs or verdicts for which no alert would not mean that all is well."""
    frame = watcher.frame
    dimensions, latest = dimensions_in(frame), frame[frame["window"] == frame["window"].max()]
    graded = [each for each in watcher.metrics if each.name in ("success", *dimensions)]
    if len(latest) == len(frame):
        yield f"All the runs are in one {every}, so there is nothing to compare it with."
    elif (share := watcher.share_unlike()) > 0.5:
        yield f"{percent(share)} of the latest runs are of new categories or cases, with nothing to compare them with."
    elif thin := [each.name for each in graded if watcher.compared(each) < FEWEST_RUNS]:
        yield f"Comparing {listed(thin)} takes {FEWEST_RUNS} graded runs up to the latest {every}, and as many before."
    if not graded:
        yield t"Nothing was graded. Give {Option('cases', '')}, or graders or certificates in release.yaml."
    if frame["success"].max() == 0:
        yield "No run succeeds, so success cannot fall. Check the graders."
    if (share := latest["ungraded"].mean()) > max_unknown:
        yield f"{percent(share)} of the latest runs could not be graded."
    for name in dimensions:
        unknown = latest[column(name, "unknown")] > 0
        if (share := unknown[latest["judged"]].mean()) > max_unknown:
            yield f"{name} is unknown on {percent(share)} of the latest runs that were judged."
