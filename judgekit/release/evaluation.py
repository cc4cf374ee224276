"""One evaluation, from runs to everything that its report says."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from judgekit.core.remedies import FrontEnd, Option, Text, in_python, worded
from judgekit.release.advice import advice
from judgekit.release.cases import Case
from judgekit.release.decision import decide
from judgekit.release.grading import Graders, Result
from judgekit.release.metrics import Metrics, metrics_of
from judgekit.release.ruling import BLOCKED, PASSES, Decision, Layer, Rule, Side
from judgekit.release.runs import Run
from judgekit.report.data import plain

_WORTH_SAYING = 0.1


class Reason(NamedTuple):
    """A line of the summary."""

    text: str
    blocks: bool = False


@dataclass(repr=False)
class Evaluation:
    """The decision, the rules behind it, and the graded runs of both sides."""

    decision: Decision
    rules: list[Rule]
    new: Side
    old: Side | None
    graders: Graders
    advice: list[str]
    front_end: FrontEnd
    """Words the options and commands in reasons."""
    folder: Path | None = None
    """Where the report was last saved."""

    @classmethod
    def of(
        cls,
        graders: Graders,
        runs: list[Run],
        baseline: list[Run] | None,
        cases: Mapping[str, Case] | None,
        front_end: FrontEnd = in_python,
    ) -> Self:
        """Grade the runs and decide. The baseline is graded afresh, so that both sides meet the same graders."""

        def side(these: list[Run]) -> Side:
            results = graders.grade(these)
            return Side(results, metrics_of(results, graders))

        new, old = side(runs), side(baseline) if baseline else None
        remarks = [worded(line, front_end) for line in advice(new, old)]
        return cls(*decide(graders, new, old, cases or ()), new, old, graders, remarks, front_end)

    @property
    def passed(self) -> bool:
        """Whether the release may go ahead. False when it is blocked, and when it is undecided."""
        return self.decision is PASSES

    @property
    def reasons(self) -> list[str]:
        """What blocks the release, what leaves it undecided, and any warnings, a sentence or two each."""
        return [reason.text for reason in self.summary()]

    @cached_property
    def failed(self) -> list[Result]:
        """The runs with any failure, less the holdout's: first those that break a rule, and one of each case."""
        blocking = {rule.subject for rule in self.rules if rule.layer is Layer.MANDATORY and rule.status is not PASSES}
        failed = [result for result in self.new.results if result.failures and not result.run.hidden]
        first = {result.run.case_id: result for result in reversed(failed)}
        return sorted(
            failed,
            key=lambda result: (
                blocking.isdisjoint(each.name for each in result.failures),
                first[result.run.case_id] is not result,
            ),
        )

    def why(self, rule: Rule) -> str:
        """Return why a rule does not pass, with no full stop at the end. It is empty for one that does."""
        return self._worded(rule.why).removesuffix(".")

    def summary(self) -> list[Reason]:
        """Return the rules that object, those that block first, and then the warnings."""
        objecting = [rule for rule in self.rules if rule.status is not PASSES and not rule.redundant]
        lines = [
            Reason(f"{'Blocks' if rule.status is BLOCKED else 'Open'}: {self.why(rule)}.", rule.status is BLOCKED)
            for rule in sorted(objecting, key=lambda rule: rule.status is not BLOCKED)
        ]
        reported = {rule.subject for rule in objecting if rule.layer is Layer.EVIDENCE}
        for field, judge in self.graders.lacking.items():
            if field not in reported and not any(field in result.missing for result in self.new.results):
                cause = f"Beware: {judge} was measured with the items' {field}, and no run has one."
                lines.append(Reason(self._worded(t"{cause} Name it: {Option('columns', 'NAME', key=field)}")))
        for name, rate in self.new.metrics.rates.items():
            share = rate.failure_rate.value or 0
            if name in self.graders.dimensions and name not in self.graders.release.ruled and share > _WORTH_SAYING:
                where = "is in neither required nor max_failure_rate"
                lines.append(Reason(f"Not counted: {name} fails {share:.0%} of the time, but {where}."))
        return list(dict.fromkeys(lines))

    def to_dict(self) -> dict[str, Any]:
        """Return what `judgekit eval --json` prints. It has the same keys whatever the decision."""
        cells = ("layer", "name", "status", "old", "new", "limit")
        return {
            "decision": self.decision.value,
            "rules": [{key: str(getattr(rule, key)) for key in cells} | {"why": self.why(rule)} for rule in self.rules],
            **_plain_metrics(self.new.metrics),
            "baseline": self.old and _plain_metrics(self.old.metrics),
            "lacking": self.graders.lacking,
            "interrupted": self.graders.interrupted,
            "advice": self.advice,
            "folder": self.folder and str(self.folder),
        }

    def row(self, result: Result) -> dict[str, Any]:
        """Return a run's line of results.jsonl. For a holdout case it has no violations or tools."""
        run, details = result.run, not result.run.hidden
        return {
            "run": run.item.id,
            "case": run.case_id,
            "trial": run.trial,
            "category": run.category,
            "verdict": result.verdict and result.verdict.value,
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

    def _worded(self, text: Text) -> str:
        return worded(text, self.front_end).strip()


def _plain_metrics(metrics: Metrics) -> dict[str, Any]:
    """Return the metrics as JSON values, with `undefined` present even where every one of them is defined."""
    data: dict[str, Any] = plain(metrics)
    for each in (data, *data["rates"].values()):
        each.setdefault("undefined", {})
    return data
