"""One evaluation, from runs to everything that its report says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from judgekit.core.remedies import FrontEnd, Text, in_python, worded
from judgekit.release import summary
from judgekit.release.advice import advice, advice_on_cases
from judgekit.release.cases import Case
from judgekit.release.checks import FAIL, PASS, UNKNOWN
from judgekit.release.decision import decision_of, rules_of
from judgekit.release.failures import Failure, Review, failures_among, not_graded, totals
from judgekit.release.grading import Graders, Result
from judgekit.release.identity import Agent, agents_of
from judgekit.release.metrics import Metrics, argument_accuracy, escalated, metrics_of, refused, tool_accuracy
from judgekit.release.ruling import BLOCKED, PASSES, Decision, Rule, Side
from judgekit.release.runs import Run
from judgekit.release.solutions import solution_rules
from judgekit.release.summary import Caveat, Kind, Reason
from judgekit.report.data import plain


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
    cases: Mapping[str, Case]
    of_solutions: bool
    """The runs are the reference solutions, so the decision is about the graders."""
    reviews: dict[str, Review] = field(default_factory=dict)
    """By run, what the project's experts found in it."""
    date: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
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
        *,
        of_solutions: bool = False,
    ) -> Self:
        """Grade the runs and decide. The baseline is graded afresh, so that both sides meet the same graders.

        With `of_solutions` the runs are the cases' reference solutions, and the only rule is that all of them pass.
        """

        def side(these: list[Run]) -> Side:
            results = graders.grade(these)
            return Side(results, metrics_of(results, graders))

        new, old = side(runs), side(baseline) if baseline else None
        cases = cases or {}
        rules = list(solution_rules(graders, new)) if of_solutions else rules_of(graders, new, old, cases)
        remarks = [*(() if of_solutions else advice(new, old)), *advice_on_cases(cases.values(), graders, new)]
        lines = [worded(line, front_end) for line in remarks]
        return cls(decision_of(rules), rules, new, old, graders, lines, front_end, cases, of_solutions)

    @property
    def passed(self) -> bool:
        """Whether the release may go ahead. False when it is blocked, and when it is undecided."""
        return self.decision is PASSES

    @property
    def headline(self) -> str:
        """The decision in one line, with how many runs failed, or with the gravest warning on a pass."""
        if self.of_solutions:
            return summary.of_solutions(self.decision, self.new.results)
        return summary.headline(self.decision, self.new.results, self.caveats)

    @property
    def reasons(self) -> list[str]:
        """What blocks the release, what leaves it undecided, and any warnings, a sentence or two each."""
        return [reason.text for reason in self.summary()]

    @cached_property
    def caveats(self) -> list[Caveat]:
        return list(summary.caveats(self.graders, self.new))

    @property
    def qualified(self) -> bool:
        """Whether it passes with a warning, or with so many failures that it should not look like a clean pass."""
        many = len(self.failures) > summary.WORTH_SAYING * self.new.metrics.runs
        return self.passed and (many or bool(self.caveats))

    @cached_property
    def agent(self) -> Agent:
        return agents_of(result.run for result in self.new.results)[0]

    @cached_property
    def baselines(self) -> list[Agent]:
        return agents_of(result.run for result in self.old.results) if self.old else []

    @cached_property
    def failures(self) -> list[Failure]:
        """The runs with any failure, the holdout's too: first those that break a rule, and one of each case."""
        return failures_among(self.new.results, self.rules, self.reviews)

    @cached_property
    def failed(self) -> list[Failure]:
        """The failures that may be shown: all but the holdout's."""
        return [failure for failure in self.failures if not failure.result.run.hidden]

    @cached_property
    def ungraded(self) -> list[tuple[Result, str]]:
        """The runs on which something is unknown, the holdout's too, each with why."""
        return [(result, why) for result in self.new.results if (why := not_graded(result))]

    def why(self, rule: Rule) -> str:
        """Return why a rule does not pass, with no full stop at the end. It is empty for one that does."""
        return self._worded(rule.why).removesuffix(".")

    def summary(self) -> list[Reason]:
        """Return the rules that object, those that block first, and then the warnings."""
        objecting = [rule for rule in self.rules if rule.status is not PASSES and not rule.redundant]
        lines = [
            Reason(f"{kind.capitalize()}: {self.why(rule)}.", kind, rule.subject)
            for rule in sorted(objecting, key=lambda rule: rule.status is not BLOCKED)
            for kind in [Kind.BLOCKS if rule.status is BLOCKED else Kind.OPEN]
        ]
        lines += (Reason(self._worded(each.text), Kind.WARNING, each.subject) for each in self.caveats)
        return list({line.text: line for line in lines}.values())

    def to_dict(self) -> dict[str, Any]:
        """Return what `judgekit eval --json` prints. It has the same keys whatever the decision."""
        cells = ("layer", "name", "status", "old", "new", "limit")
        return {
            "decision": self.decision.value,
            "headline": self.headline,
            "warnings": [self._worded(each.text) for each in self.caveats],
            "date": self.date.isoformat(),
            "agent": plain(self.agent),
            "baselines": plain(self.baselines),
            "rules": [{key: str(getattr(rule, key)) for key in cells} | {"why": self.why(rule)} for rule in self.rules],
            **_plain_metrics(self.new.metrics),
            "failures": totals(self.failures),
            "too_easy": {
                each.run.item.id: list(each.run.too_easy)
                for each in self.new.results
                if each.run.too_easy and not each.run.hidden
            },
            "not_graded": self.not_graded(),
            "baseline": self.old and _plain_metrics(self.old.metrics),
            "lacking": self.graders.lacking,
            "interrupted": self.graders.interrupted,
            "advice": self.advice,
            "folder": self.folder and str(self.folder),
        }

    def not_graded(self) -> dict[str, Any]:
        """Return the `not_graded` of report.json: the runs on which something is unknown, and the cases with no run."""
        shown = [{"run": result.run.item.id, "why": why} for result, why in self.ungraded if not result.run.hidden]
        wanted = set() if self.of_solutions else self.cases.keys()
        unrun = sorted(wanted - {result.run.case_id for result in self.new.results})
        return {"runs": shown, "holdout": len(self.ungraded) - len(shown), "cases_with_no_run": unrun}

    def row(self, result: Result) -> dict[str, Any]:
        """Return a run's line of results.jsonl. For a holdout case it has no violations or tools."""
        run, details = result.run, not result.run.hidden
        verdicts = [(each.name, each.verdict) for each in result.findings]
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
            "turns": sum(turn.speaker == "user" for turn in run.turns),
            "violations": [{"grader": each.name, "reason": each.reason, "step": each.step} for each in result.failures]
            if details
            else None,
            "tools": [call.tool for call in run.calls] if details else None,
            "tool_accuracy": tool_accuracy([run]) if run.case else None,
            "argument_accuracy": argument_accuracy([run]) if run.case else None,
            "judged": {
                name: [verdicts.count((name, each)) for each in (FAIL, PASS, UNKNOWN)]
                for name in self.graders.dimensions
            },
            "refused": refused(run),
            "escalated": escalated(run, self.graders.release),
            "failed_call": any(call.failed for call in run.calls),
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
