"""What commands print."""

import json
from collections.abc import Iterable
from pathlib import Path

from judgekit.core.errors import printable
lazy from judgekit.report import Report
lazy from judgekit.report.content import next_step
lazy from judgekit.report.terminal import console, show


def say(lines: Iterable[str], data: object = None) -> None:
    """The lines, or `data` as JSON where it is given."""
    print(printable("\n".join(lines)) if data is None else json.dumps(data, indent=1, default=str))


def deliver(report: Report, out: Path | None, *, as_json: bool, details: bool, written: str = "") -> None:
    page = report.save(out) if out else None
    if as_json:
        print(report.to_json())
        return

    show(report, console(), details=details)
    more = f"Open {page} for" if page else "Add --out DIR for a page with"
    say(filter(None, [written, f"{more} the plots and the worst disagreements.", f"Next: {next_step(report)}"]))
