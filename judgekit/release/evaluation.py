"""One evaluation, from runs to everything that its report says."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from judgekit.release.advice import advice
from judgekit.release.cases import Case
from judgekit.release.decision import Rule, Side, decide
from judgekit.release.figures import figures_of
from judgekit.release.grading import Graders, Result
from judgekit.release.runs import Run
from judgekit.report.data import plain


@dataclass(frozen=True)
class Evaluation:
    decision: str
    rules: list[Rule]
    new: Side
    old: Side | None
    advice: list[str]
    graders: Graders

    @cached_property
    def failed(self) -> list[Result]:
        """The runs with any failure, less the holdout's: first those that break a rule, and one of each case."""
        blocking = {
            rule.name.removeprefix("failures of ") for rule in self.rules if rule.layer == "mandatory" and rule.why
        }
        failed = [result for result in self.new.results if result.failures and not result.run.hidden]
        first = {result.run.case_id: result for result in reversed(failed)}
        return sorted(
            failed,
            key=lambda result: (
                blocking.isdisjoint(each.name for each in result.failures),
                first[result.run.case_id] is not result,
            ),
        )

    @property
    def unruled(self) -> list[str]:
        """The judged dimensions that were graded, and count towards nothing."""
        ruled = self.graders.release.ruled
        return [name for name in self.new.figures.rates if name in self.graders.dimensions and name not in ruled]

    def to_dict(self) -> dict[str, Any]:
        return {
            "decision": self.decision,
            "rules": list(map(asdict, self.rules)),
            **plain(self.new.figures),
            "baseline": self.old and plain(self.old.figures),
            "lacking": self.graders.lacking,
            "advice": self.advice,
        }

    def row(self, result: Result) -> dict[str, Any]:
        run, details = result.run, not result.run.hidden
        return {
            "run": run.item.id,
            "case": run.case_id,
            "trial": run.trial,
            "category": run.category,
            "verdict": result.verdict or None,
            "grader": result.deciding and result.deciding.name,
            "partial_credit": result.credit,
            "steps": run.steps,
            "cost": run.cost,
            "seconds": run.seconds,
            "stop_reason": run.stop_reason,
            "violations": [{"grader": each.name, "reason": each.reason, "step": each.step} for each in result.failures]
            if details
            else None,
            "tools": [call.tool for call in run.calls] if details else None,
            "replay_misses": run.misses,
            "fingerprint": self.graders.fingerprint(run.config),
        }


def evaluate(
    graders: Graders, runs: list[Run], baseline: list[Run] | None, cases: Mapping[str, Case] | None
) -> Evaluation:
    """The baseline is graded afresh, so that both sides meet the same graders."""

    def side(these: list[Run]) -> Side:
        results = graders.grade(these)
        return Side(results, figures_of(results, graders))

    new, old = side(runs), side(baseline) if baseline else None
    return Evaluation(*decide(graders, new, old, cases or ()), new, old, list(advice(new, old)), graders)
