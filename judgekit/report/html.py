"""The report as one HTML file. It has no script and loads nothing, so it opens offline and is safe to share."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from judgekit.calibration.results import Results
from judgekit.report import content, plots

ENVIRONMENT = Environment(
    loader=PackageLoader("judgekit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def to_html(results: Results) -> str:
    """Return the calibration report as a self-contained HTML page."""
    return ENVIRONMENT.get_template("report.html").render(results=results, content=content, plots=plots)
