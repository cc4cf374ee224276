"""What takes whole runs, which are read again: those for the experts, and a sample of the latest traffic."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from judgekit.certificates.traffic import FEWEST_ITEMS
from judgekit.release.grading import Graders
from judgekit.release.monitoring.alerts import Watcher
from judgekit.release.needs import as_judged
from judgekit.release.report import run_record
from judgekit.release.runs import Run

_FOR_REVIEW, _FOR_TRAFFIC, _DOUBTFUL_WINDOWS = 25, 300, 7


def worth_reviewing(watcher: Watcher) -> pd.DataFrame:
    """Return the rows of the runs behind the alerts that last, and of doubtful ones, each once and with `why`."""
    frame = watcher.frame
    latest = frame[frame["window"] >= len(watcher.names) - _DOUBTFUL_WINDOWS]
    doubtful = latest[latest["doubtful"] & ~latest["hidden"]].nlargest(_FOR_REVIEW, "time")
    rows = [
        watcher.worst(each, _FOR_REVIEW).assign(why=each.summary) for each in watcher.alerts() if not each.recovered
    ]
    return pd.concat([*rows, doubtful.assign(why="A grader or a judge was unsure of it.")]).drop_duplicates("key")


def for_review(rows: pd.DataFrame, runs: Mapping[int, Run]) -> list[dict[str, Any]]:
    """Return the lines of failures.jsonl for the rows that are `worth_reviewing`."""
    return [run_record(runs[key], why) for key, why in zip(rows["key"], rows["why"], strict=True) if key in runs]


def latest_sample(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a random sample of the latest window, or of as many of the latest as it takes to have enough."""
    first = int(frame["window"].iloc[-min(FEWEST_ITEMS, len(frame))])
    return frame[frame["window"] >= first].nsmallest(_FOR_TRAFFIC, "key")


def departures(graders: Graders, rows: pd.DataFrame, runs: Mapping[int, Run]) -> dict[str, list[str]]:
    """Return, by judge, how the runs of these rows differ from the items that it was certified on."""
    items = [as_judged(runs[key].item, graders.release) for key in rows["key"] if key in runs]
    certified_on = {judge.name: judge.certificate and judge.certificate.traffic for judge in graders.judges}
    return {name: ways for name, traffic in certified_on.items() if traffic and (ways := traffic.departures(items))}
