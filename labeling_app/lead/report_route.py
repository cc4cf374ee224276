"""Serving the report to a lead, with its advice in the app's words."""

import json
import re
from html import escape, unescape

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from judgekit.core.remedies import Command, Option
from judgekit.formats.config.project import REPORTS
from judgekit.labeling.access import Denied
from judgekit.labeling.service import LabelingService
from labeling_app.lead.wording import in_app

_STEP = re.compile(r'<code data-step="([^"]*)">[^<]*</code>')
_HEADERS = {
    "Cache-Control": "no-store",
    # The report's own script runs, in an origin of its own from which it can fetch nothing.
    "Content-Security-Policy": (
        "sandbox allow-scripts allow-downloads; default-src 'none'; script-src 'unsafe-inline'; "
        "style-src 'unsafe-inline'; img-src data:; font-src data:; base-uri 'none'; frame-ancestors 'self'"
    ),
}


def report_route(desk: LabelingService) -> Route:
    """Return the route of /report.html, which takes a lead's token."""

    def report(request: Request) -> Response:
        try:
            with desk.visit(request.query_params.get("token", ""), lead=True):
                page = desk.folder / REPORTS / "report.html"
        except Denied as error:
            return JSONResponse({"error": str(error)}, 403, _HEADERS)
        if not page.exists():
            return JSONResponse({"error": "There is no report yet."}, 404, _HEADERS)
        return HTMLResponse(reworded(page.read_text("utf-8")), headers=_HEADERS)

    return Route("/report.html", report)


def reworded(page: str) -> str:
    """Return a report's HTML with each option and command that it marks in the app's words."""

    def words(marked: re.Match[str]) -> str:
        kind, name, value, last = json.loads(unescape(marked[1]))
        step = Option(name, value, last) if kind == Option.__name__ else Command(name, value, last and Option(*last))
        return escape(in_app(step))

    return _STEP.sub(words, page)
