"""What `judgekit check` found, for a CI system."""

from dataclasses import dataclass

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.certificate import Certificate, Standing
from judgekit.calibration.gate import Outcome
from judgekit.core.errors import NotCertified
from judgekit.report.content import Table
from judgekit.report.junit import Test, to_junit
from judgekit.report.markdown import MARKS, escaped, table_lines


@dataclass(frozen=True)
class Checked:
    name: str
    certificate: Certificate | None
    """None if it cannot be trusted to say anything."""
    standings: dict[str, Standing]
    refusal: NotCertified | None

    @property
    def lapsed(self) -> str:
        """Why the certificate as a whole no longer holds."""
        return str(self.refusal) if self.refusal and self.refusal.reason not in tuple(Outcome) else ""

    def to_markdown(self) -> str:
        reason = self.refusal.reason if self.refusal else Outcome.CERTIFIED
        mark = MARKS[Outcome.REJECTED if self.lapsed else Outcome(reason)]
        parts = [f"## {mark} {escaped(self.name)}: {f'not certified ({reason})' if self.refusal else reason}"]
        parts += [escaped(self.lapsed)] if self.lapsed else []
        header = ["Dimension", "When it was issued" if self.lapsed else "Status", "Items", "Agreement", "Found"]
        parts += table_lines(Table("", header, [self._row(*each) for each in self.standings.items()]))
        if own := self.certificate:
            dates = f"Issued {own.issued:%Y-%m-%d}, valid until {own.expires:%Y-%m-%d}."
            parts.append(f"{dates} Ranges are 90% intervals. Judges tried on these labels: {own.tries}.")
        return "\n\n".join(parts) + "\n"

    def to_junit(self) -> str:
        marks = {"rejected": "failure", "inconclusive": "error"}
        tests = [Test(self.name, "current and unchanged", "failure" if self.lapsed else None, self.lapsed)]
        for name, standing in self.standings.items():
            tests.append(
                Test(self.name, name, "skipped" if self.lapsed else marks.get(standing.status), standing.summary)
            )
        return to_junit({"judgekit check": tests})

    def _row(self, name: str, standing: Standing) -> list[str]:
        figure = standing.evidence["agreement"]
        status = f"{standing.status}{' (provisional)' * standing.provisional}"
        return [
            name,
            status if self.lapsed else f"{MARKS[Outcome(standing.status)]} {status}",
            f"{standing.evidence['n']:,}",
            "–" if figure["value"] is None else str(Estimate(**figure)),
            standing.summary,
        ]
