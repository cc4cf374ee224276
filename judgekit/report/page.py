"""The calibration report as one HTML file."""

from judgekit.calibration.results import Results
from judgekit.report import content, plots
from judgekit.report.html import ENVIRONMENT


def to_html(results: Results) -> str:
    """Return the calibration report as a self-contained HTML page."""
    return ENVIRONMENT.get_template("report.html").render(results=results, content=content, plots=plots)
