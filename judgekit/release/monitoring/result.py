"""What `judgekit.monitor` returns, and its files."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from judgekit.core.arguments import PathName
from judgekit.core.digest import as_json
from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError, counted
from judgekit.core.remedies import Command, FrontEnd, Option, Text, in_python, worded
from judgekit.release.monitoring.alerts import Shift
from judgekit.release.monitoring.charts import charts_of
from judgekit.release.monitoring.history import NoiseFloor
from judgekit.release.monitoring.windows import Every, Window
from judgekit.release.report import FAILURES_FILE
from judgekit.release.wording import interval, percent
from judgekit.report.data import plain
from judgekit.report.html import ENVIRONMENT, framed

JSON_FILE, PAGE = "monitor.json", "monitor.html"


class Status(StrEnum):
    STEADY = "steady"
    ALERT = "alert"
    UNDECIDED = "undecided"


@dataclass(repr=False)
class MonitorReport:
    """An agent over time. `status` is "steady", "alert" or "undecided"."""

    every: Every
    windows: list[Window]
    alerts: list[Shift]
    """Those that last come first, and then those that it has recovered from."""
    changes: list[Shift]
    """Of the mix of requests and of tools. They are no alerts."""
    gaps: list[Text]
    """Why it cannot be called steady."""
    notes: list[Text]
    moved: dict[str, list[str]] = field(default_factory=dict)
    """By judge, how the latest traffic differs from what it was certified on."""
    noise_floor: NoiseFloor | None = None
    cost: float = 0
    """The dollars that this call spent on judges."""
    for_review: list[dict[str, Any]] = field(default_factory=list)
    """The lines of failures.jsonl: the runs behind the alerts that last, and doubtful ones."""
    front_end: FrontEnd = in_python
    folder: Path | None = None
    """Where it was last saved."""

    @property
    def status(self) -> Status:
        if any(alert.recovered is None for alert in self.alerts):
            return Status.ALERT
        return Status.UNDECIDED if self.gaps else Status.STEADY

    @property
    def headline(self) -> str:
        lasting = sum(alert.recovered is None for alert in self.alerts)
        return {
            Status.ALERT: f"Alert: {counted(lasting, 'thing')} got worse",
            Status.UNDECIDED: "Undecided: it cannot be called steady",
            Status.STEADY: "Steady: nothing is significantly worse",
        }[self.status]

    @property
    def scope(self) -> str:
        """A sentence on the runs, and on the latest window."""
        first, last, runs = self.windows[0], self.windows[-1], sum(each.runs for each in self.windows)
        span = f"{first.name} to {last.name}" if first is not last else last.name
        bounds = last.success_corrected and " to ".join(map(percent, last.success_corrected))
        corrected = f" as judged, and {bounds} corrected for the judge's errors" if bounds else ""
        success = f" Success in the latest is {interval(last.success)}{corrected}." * (last.success.value is not None)
        return f"{counted(runs, 'run')} in {counted(len(self.windows), self.every)}, {span}.{success}"

    @property
    def findings(self) -> list[tuple[str, Text]]:
        """What there is to say, the most pressing first, each with its kind."""
        floor, moved = self.noise_floor, []
        for judge, ways in self.moved.items():
            way_out = t"Import recent runs into its project, label some, and then: {Command('recheck')}"
            moved.append(t"The traffic is not what {judge} was certified on: {'; '.join(ways)}. {way_out}")
        noise = floor and (
            f"Between {floor.evaluations} evaluations that repeat a fingerprint, success has a standard deviation of "
            f"{percent(floor.standard_deviation)}. A difference of under {percent(2.8 * floor.standard_deviation)} "
            "between two may be noise."
        )
        kinds: dict[str, list[Any]] = {
            "Alert": [each.summary for each in self.alerts if each.recovered is None],
            "Open": self.gaps,
            "Beware": moved,
            "Recovered": [each.summary for each in self.alerts if each.recovered is not None],
            "Changed, no alert": [each.summary for each in self.changes if each.recovered is None],
            "Noise floor": [noise] if noise else [],
            "Note": self.notes,
        }
        return [(kind, text) for kind, texts in kinds.items() for text in texts]

    @property
    def next_step(self) -> Text:
        """What to do about it, or nothing."""
        review = t"Have experts read {counted(len(self.for_review), 'run')}: {Command('review', str(self.folder))}. "
        accept = t"If the change is meant, start the comparison after it with {Option('since', 'DATE')}."
        return t"{review if self.for_review and self.folder else ''}{accept if self.status is Status.ALERT else ''}"

    def lines(self) -> list[str]:
        """Return the summary, a line for each finding."""
        said = (f"{kind}: {worded(text, self.front_end)}" for kind, text in self.findings)
        return [f"{self.headline}.", self.scope, *said]

    def to_dict(self) -> dict[str, Any]:
        """Return what `judgekit monitor --json` prints."""
        return {
            "status": self.status.value,
            "every": self.every,
            "alerts": plain(self.alerts),
            "changes": plain(self.changes),
            "undecided": [worded(each, self.front_end) for each in self.gaps],
            "notes": [worded(each, self.front_end) for each in self.notes],
            "traffic_moved": self.moved,
            "noise_floor": self.noise_floor and self.noise_floor._asdict(),
            "cost": self.cost,
            "windows": plain(self.windows),
            "folder": self.folder and str(self.folder),
        }

    def to_dataframe(self) -> pd.DataFrame:
        """Return a row for each window, and for each category in it."""
        rows = []
        for window in self.to_dict()["windows"]:
            name, parts = window.pop("name"), window.pop("by_category")
            rows += [{"window": name, "category": key, **own} for key, own in {None: window, **parts}.items()]
        return pd.json_normalize(rows)

    def to_html(self) -> str:
        """Return the page of plots."""
        categories = sorted({name for window in self.windows for name in window.by_category})
        charts = {name: charts_of(self.windows, self.alerts + self.changes, name) for name in (None, *categories)}
        alerted = [(name, chart) for name, own in charts.items() for chart in own if chart.alerted]
        template = ENVIRONMENT.get_template("monitor.html")
        return template.render(found=self, charts=charts, alerted=alerted, counted=counted, percent=percent)

    def save(self, folder: PathName) -> Path:
        """Write monitor.html, monitor.json and failures.jsonl, and return the path of the page."""
        insist_on_room(Path(folder))
        self.folder = Path(folder)
        write_text(self.folder / JSON_FILE, json.dumps(self.to_dict(), indent=1) + "\n")
        write_text(self.folder / FAILURES_FILE, "".join(f"{as_json(each)}\n" for each in self.for_review))
        write_text(self.folder / PAGE, self.to_html())
        return self.folder / PAGE

    def __bool__(self) -> NoReturn:
        raise TypeError("A monitor's report may be undecided, so it is neither true nor false. Use .status.")

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return framed(self.to_html(), "Monitor")


def insist_on_room(folder: Path) -> None:
    """Refuse a folder in which another command's failures.jsonl would be replaced."""
    if folder.is_file() or ((folder / FAILURES_FILE).exists() and not (folder / JSON_FILE).exists()):
        raise InputError(f"{folder} holds other results.", t"Choose another folder for {Option('out', '')}.")
