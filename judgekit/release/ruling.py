"""What every rule of a release decision takes, and what it gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from judgekit.core.remedies import Text
from judgekit.release.checks import Outcome
from judgekit.release.grading import Result
from judgekit.release.metrics import Metrics


class Decision(StrEnum):
    """The outcome of one rule, or of the release."""

    PASS = "pass"
    BLOCKED = "blocked"
    UNDECIDED = "undecided"


PASSES, BLOCKED, UNDECIDED = Decision


class Layer(StrEnum):
    MANDATORY = "mandatory"
    COMPARATIVE = "comparative"
    OPERATING = "operating"
    EVIDENCE = "evidence"


class Side(NamedTuple):
    """The graded runs of one version of the agent: the new one, or the baseline."""

    results: list[Result]
    metrics: Metrics


@dataclass(frozen=True)
class Rule:
    """One rule, as it was applied. `old`, `new` and `limit` are its cells in the report."""

    layer: Layer
    name: str
    status: Decision
    old: str = ""
    new: str = ""
    limit: str = ""
    why: Text = ""
    """For a rule that does not pass: the cause, and what would settle it."""
    subject: str = ""
    """The check, grader or dimension whose failures it limits."""
    redundant: bool = False
    """Another rule objects for the same reason, so a summary leaves this one out."""
    worse: bool = False
    """Its metric is worse than the baseline's, whether or not that is significant."""


def at_most(low: float, high: float, limit: float) -> Decision:
    """Decide a limit on a rate that is known to lie between `low` and `high`."""
    if high <= limit + 1e-12:
        return PASSES
    return BLOCKED if low > limit + 1e-12 else UNDECIDED


def example(results: Iterable[Result], name: str, verdict: Outcome) -> str:
    """Return a clause that names the first run outside the holdout with such a finding."""
    for result in results:
        for finding in result.findings if not result.run.hidden else ():
            if (finding.name, finding.verdict) == (name, verdict):
                reason = finding.reason.strip().removesuffix(".")
                return f", such as {result.run.item.id}" + (f": {reason}" if reason else "")
    return ", all in the holdout"
