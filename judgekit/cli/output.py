"""What commands print."""

import json
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path

from judgekit.core.errors import printable
lazy from judgekit.report import Report
lazy from judgekit.report.terminal import console, show


def say(lines: Iterable[str], data: object = None) -> None:
    """Print the lines, or `data` as JSON where it is given."""
    print(printable("\n".join(lines)) if data is None else json.dumps(data, indent=1, default=str))


def prints_aside() -> AbstractContextManager[object]:
    """Send what users' code prints to standard error, so that it cannot spoil --json."""
    return redirect_stdout(sys.stderr)


def deliver(report: Report, out: Path | None, *, as_json: bool, details: bool, written: str = "") -> None:
    """Print a report, which was saved in `out` if that is given."""
    if as_json:
        print(report.to_json())
        return
    show(report, console(), details=details)
    page = f"Open {out / 'report.html'} for" if out else "Add --out DIR for a page with"
    rest = "" if details else ", or add --details"
    say(["", *filter(None, [written]), f"{page} the plots and the disagreements{rest}.", f"Next: {report.next}"])
