"""What `judgekit.calibrate` returns."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

lazy import pandas as pd

from judgekit.calibration.ranking import recommended
from judgekit.calibration.results import Results
from judgekit.core.drafts import write_text
from judgekit.report.data import plain, rows_of
from judgekit.report.html import framed
from judgekit.report.markdown import to_markdown
from judgekit.report.page import to_html
from judgekit.report.steps import next_step
from judgekit.report.terminal import to_text


@dataclass(frozen=True, repr=False)
class Report(Results):
    """The result of a calibration. In a notebook it shows itself as its page.

    `report.judges[judge][dimension].status` is "certified", "rejected" or "inconclusive".
    """

    @property
    def recommended(self) -> dict[str, str | None]:
        """For each dimension, the cheapest certified judge, or None."""
        return recommended(self)

    @property
    def next(self) -> str:
        """The one thing to do next."""
        return next_step(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON data."""
        data: dict[str, Any] = plain(self)
        return data | {"recommended": self.recommended, "next": self.next}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)

    def to_markdown(self) -> str:
        """Return the report as Markdown that fits a GitHub comment."""
        return to_markdown(self)

    def to_html(self) -> str:
        """Return the report as one page that opens offline."""
        return to_html(self)

    def to_dataframe(self) -> pd.DataFrame:
        """Return a row for each judge and dimension. An undefined metric is missing."""
        return pd.DataFrame(rows_of(self))

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write report.json, report.md and report.html, and return the path of the last."""
        forms = {"report.json": self.to_json(), "report.md": self.to_markdown(), "report.html": self.to_html()}
        for name, text in forms.items():
            write_text(Path(folder, name), text)
        return Path(folder, "report.html")

    def __repr__(self) -> str:
        return to_text(self)

    def _repr_html_(self) -> str:
        return framed(self.to_html(), "Calibration report", "allow-scripts allow-downloads")
