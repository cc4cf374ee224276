"""What `judgekit check` found, for a CI system."""

from collections.abc import Iterable, Iterator

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.gate import Outcome
from judgekit.certificates.certificate import Checked, DimensionStatus
from judgekit.core.remedies import in_terminal
from judgekit.report.content import ReportTable
from judgekit.report.junit import Test, to_junit
from judgekit.report.markdown import MARKS, escaped, table_lines


def as_markdown(found: Checked) -> str:
    reason, lapsed = found.status, _lapsed(found)
    mark = MARKS[Outcome.REJECTED if lapsed else Outcome(reason)]
    parts = [f"## {mark} {escaped(found.name)}: {f'not certified ({reason})' if found.refusal else reason}"]
    parts += [escaped(lapsed)] if lapsed else []
    header = ["Dimension", "When it was issued" if lapsed else "Status", "Items", "Agreement", "Found"]
    parts += table_lines(ReportTable("", header, [_row(*each, holds=not lapsed) for each in found.statuses.items()]))
    if own := found.certificate:
        dates = f"Issued {own.issued:%Y-%m-%d}, valid until {own.expires:%Y-%m-%d}."
        parts.append(f"{dates} Ranges are the bounds that decided. Judges tried on these labels: {own.tries}.")
    return "\n\n".join(parts) + "\n"


def as_junit(every: Iterable[Checked]) -> str:
    def tests(found: Checked) -> Iterator[Test]:
        lapsed, marks = _lapsed(found), {"rejected": "failure", "withdrawn": "failure", "inconclusive": "error"}
        yield Test(found.name, "current and unchanged", "failure" if lapsed else None, lapsed)
        for name, own in found.statuses.items():
            yield Test(found.name, name, "skipped" if lapsed else marks.get(own.status), own.summary)

    return to_junit({"judgekit check": [test for found in every for test in tests(found)]})


def _lapsed(found: Checked) -> str:
    """Return why the certificate as a whole no longer holds."""
    return found.refusal.message(in_terminal) if found.refusal and found.refusal.reason not in tuple(Outcome) else ""


def _row(name: str, own: DimensionStatus, *, holds: bool) -> list[str]:
    figure, status = own.evidence["agreement"], f"{own.status}{' (provisional)' * own.provisional}"
    return [
        name,
        f"{MARKS[Outcome(own.status)]} {status}" if holds else status,
        f"{own.evidence['n']:,}",
        "–" if figure["value"] is None else str(Estimate(**figure)),
        own.summary,
    ]
