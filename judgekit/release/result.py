"""What `judgekit.evaluate` returns."""

import json
from dataclasses import dataclass
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import NoReturn

import pandas as pd
from rich.console import Console

from judgekit.release import page, report
from judgekit.release.evaluation import Evaluation
from judgekit.report.html import framed


@dataclass(repr=False)
class ReleaseReport(Evaluation):
    """A release decision with its report. `decision` is "pass", "blocked" or "undecided", and `reasons` says why."""

    runs_path: Path | None = None
    """Where the runs were read from, unless they were given in memory or made by an agent."""
    baseline_paths: tuple[Path, ...] = ()

    def to_json(self) -> str:
        """Return `to_dict()` as JSON."""
        return json.dumps(self.to_dict(), indent=1)

    def to_markdown(self) -> str:
        """Return the report for a pull request."""
        return report.to_markdown(self)

    def to_html(self) -> str:
        """Return the report as one page, with the failed transcripts."""
        return page.to_html(self)

    def to_dataframe(self) -> pd.DataFrame:
        """Return a row for each run, with the columns of results.jsonl."""
        return pd.DataFrame(map(self.row, self.new.results))

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the files that `judgekit eval` writes, and return the path of report.html.

        Runs that came from no file are written too, so that the folder can be a later evaluation's baseline.

        Raises:
            InputError: The folder holds the baseline's runs, or files that no evaluation wrote.
        """
        report.insist_on_room(Path(folder), self.runs_path, self.baseline_paths)
        return report.save(self, Path(folder), with_runs=self.runs_path is None)

    def __bool__(self) -> NoReturn:
        raise TypeError("A release may be blocked or undecided, so its report is neither true nor false. Use .passed.")

    def __repr__(self) -> str:
        report.show(self, Console(file=(text := StringIO()), width=120, force_jupyter=False, color_system=None))
        return text.getvalue()

    def _repr_html_(self) -> str:
        return framed(self.to_html(), "Release report")
