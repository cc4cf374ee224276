"""What went wrong in each run that has a failure: which failure matters most, where it was, and of what kind."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from judgekit.core.rubric import MODE_TAG
from judgekit.release.checks import FAIL, UNKNOWN, Finding
from judgekit.release.grading import Result
from judgekit.release.ruling import BLOCKED, PASSES, Rule

NO_STAGE, NO_MODE = "not located", "no mode"


class Review(NamedTuple):
    """What the project's experts found in a run."""

    step: str = ""
    """The anchor of the first wrong step, such as "step 3" or "reply 1"."""
    stage: str = ""
    modes: tuple[str, ...] = ()


@dataclass
class Failure:
    """A run that failed a check, a grader or a judged dimension."""

    result: Result
    findings: list[Finding]
    """Those that failed: first one that blocks the release, then one that fails the run, then by step."""
    blocks: bool
    review: Review

    @property
    def title(self) -> str:
        """The failure that matters most, in one line."""
        first = self.findings[0]
        return f"{first.name}{f' at step {first.step}' * bool(first.step)}{f': {first.reason}' * bool(first.reason)}"

    @property
    def first_wrong_step(self) -> tuple[str, str]:
        """The anchor of the step, and who found it. Both are empty unless an expert or a check named a step."""
        if self.review.step:
            return self.review.step, "an expert"
        located = self._located
        return (f"step {located.step}", located.name) if located else ("", "")

    @property
    def stage(self) -> str:
        """The stage at which it first went wrong: by an expert, else by the earliest check that can tell."""
        found = (each.stage for each in [*filter(None, [self._located]), *self.findings])
        return self.review.stage or next(filter(None, found), NO_STAGE)

    @property
    def modes(self) -> list[str]:
        """Its failure modes: from the experts, the graders, and the tags of the run and its case."""
        run = self.result.run
        tags = [*run.item.tags, *(run.case.tags if run.case else ())]
        tagged = (tag.removeprefix(MODE_TAG) for tag in tags if tag.startswith(MODE_TAG))
        return list(dict.fromkeys([*self.review.modes, *(each.mode for each in self.findings if each.mode), *tagged]))

    @property
    def _located(self) -> Finding | None:
        return min((each for each in self.findings if each.step), key=lambda each: each.step or 0, default=None)


def failures_among(results: Iterable[Result], rules: Collection[Rule], reviews: Mapping[str, Review]) -> list[Failure]:
    """Return the runs with a failure, holdout included: first those that break a rule, and one of each case."""
    objections = {rule.subject: rule.status for rule in rules if rule.subject and rule.status is not PASSES}
    objections |= {rule.subject: BLOCKED for rule in rules if rule.subject and rule.status is BLOCKED}

    def weight(result: Result, finding: Finding) -> tuple[bool, ...]:
        status = objections.get(finding.name)
        return status is not BLOCKED, finding is not result.deciding, status is None, finding.provisional

    found, trials = [], Counter[str]()
    for result in results:
        if findings := sorted(result.failures, key=lambda each: weight(result, each)):
            blocks, review = objections.get(findings[0].name) is BLOCKED, reviews.get(result.run.item.id, Review())
            order = weight(result, findings[0]), trials[result.run.case_id]
            found.append((order, Failure(result, findings, blocks, review)))
            trials[result.run.case_id] += 1
    return [failure for _, failure in sorted(found, key=lambda each: each[0])]


def totals(failures: Collection[Failure]) -> dict[str, Any]:
    """Return the `failures` of report.json. The holdout's runs are counted, but not broken down."""
    shown = [each for each in failures if not each.result.run.hidden]

    def tally(names: Iterable[str]) -> dict[str, int]:
        return dict(Counter(names).most_common())

    return {
        "runs": len(failures),
        "unsuccessful": sum(each.result.verdict is FAIL for each in failures),
        "cases": len({each.result.run.case_id for each in failures}),
        "holdout": len(failures) - len(shown),
        "by_check": tally(name for each in shown for name in dict.fromkeys(found.name for found in each.findings)),
        "by_stage": tally(each.stage for each in shown),
        "by_mode": tally(mode for each in shown for mode in each.modes or [NO_MODE]),
        "by_category": tally(each.result.run.category for each in shown if each.result.run.category),
    }


def not_graded(result: Result) -> str:
    """Return what could not be graded in a run and why, in one line. It is empty if everything was."""
    reasons: dict[str, str] = {}
    for each in result.findings:
        if each.verdict is UNKNOWN and not each.provisional:
            reasons.setdefault(each.name, each.reason)
    return "; ".join(f"{name}: {reason or 'unknown'}" for name, reason in reasons.items())
