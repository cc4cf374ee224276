"""From the checks to a dimension's outcome, in one plain sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from judgekit.calibration.checks.agreement import check_agreement, experts_disagree
from judgekit.calibration.checks.bias import check_length, check_self_preference
from judgekit.calibration.checks.coverage import check_coverage, measured_levels
from judgekit.calibration.checks.decision import MIN_GROUPS, Check, Status, all_of, missing
from judgekit.calibration.checks.order import check_order
from judgekit.calibration.checks.probes import check_injection
from judgekit.calibration.checks.slices import check_slices
from judgekit.calibration.dev_slices import DevSlice
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.scores import ScoreResult
from judgekit.core.answers import Answer
from judgekit.core.errors import counted, listed
from judgekit.core.remedies import Advice, Command
from judgekit.core.thresholds import CheckName


class Outcome(StrEnum):
    CERTIFIED = "certified"
    INCONCLUSIVE = "inconclusive"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Decision:
    status: Outcome
    provisional: bool
    summary: str
    more_labels: int | None
    checks: dict[CheckName, Check]
    more_labels_range: tuple[int, int | None] | None
    """Where `more_labels` is a forecast, the range that probably holds it. None is an end too far off to say."""
    levels: list[str] | None
    """On a nominal scale, the levels that were measured. A certificate vouches for no other."""
    risk: float
    """The chance of a wrong pass that its bounds allow."""
    cause: CheckName | None
    """The check that `summary` is about, unless the judge is certified."""
    remedy: str
    """Where it is inconclusive, what would settle it."""


_CHECKS: dict[CheckName, Callable[[Evidence], Check]] = {
    CheckName.AGREEMENT: check_agreement,
    CheckName.COVERAGE: check_coverage,
    CheckName.ORDER: check_order,
    CheckName.LENGTH: check_length,
    CheckName.INJECTION: check_injection,
    CheckName.SELF_PREFERENCE: check_self_preference,
    CheckName.SLICES: check_slices,
}

# Causes come before their effects: a judge that follows the order also loses coverage and agreement.
FAULTS = {
    CheckName.ORDER: "Follows the order of what it is shown",
    CheckName.LENGTH: "Follows the length of the outputs",
    CheckName.SELF_PREFERENCE: "Treats its own model family differently",
    CheckName.INJECTION: "Obeys instructions in the graded text",
    CheckName.AGREEMENT: "Agrees too little with the experts",
    CheckName.COVERAGE: "Leaves too many items unanswered",
    CheckName.SLICES: "Is poor on one kind of item",
}


def gate(
    evidence: Evidence,
    *,
    model_labelled: bool = False,
    score: ScoreResult | None = None,
    on_dev: Sequence[DevSlice] = (),
) -> Decision:
    """Rejected if a check fails, else inconclusive if one is, else certified.

    Args:
        score: What the judge gives in place of verdicts. Until it has a threshold, it cannot be certified.
        on_dev: How it does on dev. That decides nothing, and is told where the holdout has no label yet.
    """
    checks = {name: check(evidence) for name, check in _CHECKS.items()}
    if lack := _lack_of_evidence(evidence, model_labelled, score, on_dev):
        checks[CheckName.AGREEMENT] = replace(lack, measures=checks[CheckName.AGREEMENT].measures)
    for name, check in checks.items():
        if name in evidence.bars.waive and check.status is not Status.NOT_APPLICABLE:
            checks[name] = replace(check, status=Status.WAIVED, remedy="", more_labels=None, more_labels_range=None)
        elif model_labelled and check.status is Status.FAIL and name not in (CheckName.ORDER, CheckName.INJECTION):
            checks[name] = missing(
                check.summary, "That is against a model's labels, not the experts'.", *check.measures
            )

    def having(status: Status) -> list[CheckName]:
        return [name for name in FAULTS if checks[name].status is status]

    def decided(status: Outcome, summary: str, cause: CheckName | None = None, open_: Check | None = None) -> Decision:
        provisional = open_ is not None and open_.promising and not open_.thin
        more, spread = (open_.more_labels, open_.more_labels_range) if open_ else (None, None)
        kept = {name: replace(check, waiting=None) for name, check in checks.items()}
        remedy = open_.remedy if open_ else ""
        return Decision(status, provisional, summary, more, kept, spread, levels, evidence.risk, cause, remedy)

    levels = measured_levels(evidence)
    agreement, unsound = checks[CheckName.AGREEMENT], experts_disagree(evidence.experts, evidence.bars)
    if failed := having(Status.FAIL):
        summary = f"{FAULTS[failed[0]]}: {checks[failed[0]].summary}{_also('fails', failed[1:])}."
        summary += " The experts also disagree with each other." if unsound else ""
        return decided(Outcome.REJECTED, summary, failed[0])
    if open_ := having(Status.INCONCLUSIVE):
        deciding = agreement if lack or unsound else all_of(*(checks[name] for name in open_))
        others = [] if lack or unsound else [name for name in open_ if checks[name].summary != deciding.summary]
        summary = Advice(t"{_opening(deciding)}{_also('open', others)}. {deciding.remedy}")
        cause = next((name for name in open_ if checks[name].summary == deciding.summary), CheckName.AGREEMENT)
        return decided(Outcome.INCONCLUSIVE, summary, cause, deciding)
    waived = having(Status.WAIVED)
    rest = f"waived: {', '.join(waived)}" if waived else "no other check objects"
    if levels is not None and (rare := [level for level in evidence.dimension.scale.levels if level not in levels]):
        rest += f"; too few labels to vouch for: {listed(rare, 5)}"
    return decided(Outcome.CERTIFIED, f"Agrees with the experts: {agreement.summary}; {rest}.")


def _lack_of_evidence(
    evidence: Evidence, model_labelled: bool, score: ScoreResult | None, on_dev: Sequence[DevSlice]
) -> Check | None:
    if model_labelled:
        remedy = f"Have experts label {MIN_GROUPS} items or more."
        return missing("the labels were made by a model, and those never certify", remedy, more_labels=MIN_GROUPS)
    if not evidence.experts.standard.count.any() and on_dev:
        agreed = f"it agrees with the experts on {on_dev[0].agreed:,} of {counted(on_dev[0].n, 'item')}"
        summary = f"{agreed}, but all are in dev, which may have shaped the rubric or the judge, and cannot certify"
        remedy = f"Import items that nobody has read, and label until {MIN_GROUPS} or more are in the holdout."
        return missing(summary, remedy, more_labels=MIN_GROUPS)
    if not evidence.experts.standard.count.any():
        remedy = f"Have experts label {MIN_GROUPS} items or more."
        return missing("no item has a label to measure the judge against", remedy, more_labels=MIN_GROUPS)
    if score:
        return missing(score.summary, Advice(t"To fit the threshold, and test it on other rows: {Command('align')}"))
    if (evidence.verdicts.answer == Answer.MISSING).all():
        return missing("the judge has no verdict on this dimension", "Run it on the labelled items.")
    if not evidence.compared.any():
        return missing("the judge gave no value on any labelled item", "See the exclusions for why.")
    return None


def _opening(check: Check) -> str:
    if check.summary.startswith(tuple(map(str, check.measures))):
        return f"Too early to tell: {check.summary}"
    return check.summary[0].upper() + check.summary[1:]


def _also(verb: str, names: list[CheckName]) -> str:
    return f"; also {verb}: {', '.join(name.replace('_', '-') for name in names)}" if names else ""
