"""The calibration report as one HTML file."""

import json
from datetime import UTC, datetime
from urllib.parse import urlencode

from markupsafe import Markup

from judgekit.calibration.gate import FAULTS
from judgekit.calibration.results import Results
from judgekit.core.errors import counted
from judgekit.core.remedies import Advice, Command, Option
from judgekit.report import answer, content, plots, terms
from judgekit.report.html import ENVIRONMENT, script
from judgekit.report.listing import MOST_CHARACTERS, MOST_ROWS, Listing
from judgekit.report.steps import next_step

_DOUBTFUL_FIRST = Advice(t"To serve the items in this order: {Command('plan', option=Option('doubtful'))}")

ENVIRONMENT.filters["cost"] = answer.cost


def to_html(results: Results) -> str:
    """Return the calibration report as a self-contained HTML page."""
    listing = Listing.of(results)
    data = json.dumps(listing.data(results), ensure_ascii=False, separators=(",", ":"))
    judges, dimensions = ({name: at for at, name in enumerate(names)} for names in (results.judges, results.dimensions))
    return ENVIRONMENT.get_template("report.html").render(
        results=results,
        choices=answer.choices(results),
        next_step=next_step(results),
        listing=listing,
        limits=(MOST_ROWS, MOST_CHARACTERS),
        data=Markup(data.replace("<", "\\u003c")),  # so that no text can end the element that holds it
        script=script("explorer.js"),
        today=datetime.now(UTC),
        doubtful_first=_DOUBTFUL_FIRST if results.in_project else "",
        anchor=lambda name, judge=None: f"d{dimensions[name]}" + ("" if judge is None else f"-j{judges[judge]}"),
        query=lambda **filters: urlencode(filters, errors="replace"),
        counted=counted,
        faults=FAULTS,
        answer=answer,
        content=content,
        plots=plots,
        terms=terms,
    )
