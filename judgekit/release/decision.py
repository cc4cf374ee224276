"""The release decision: rules in layers, never an average."""

from collections.abc import Collection, Iterator

from judgekit.core.errors import counted
from judgekit.release.comparison import Change, Compared, drops, rise
from judgekit.release.evidence import evidence_rules
from judgekit.release.grading import Graders
from judgekit.release.limits import failure_limits
from judgekit.release.rules import DROP_RISK, RISE_RISK, Release
from judgekit.release.ruling import BLOCKED, PASSES, UNDECIDED, Decision, Layer, Rule, Side
from judgekit.release.success import success_thresholds
from judgekit.release.wording import amount

_NEGLIGIBLE = {"cost": 0, "seconds": 0.1}  # smaller rises are the clock's noise, whatever their ratio


def rules_of(graders: Graders, new: Side, old: Side | None, cases: Collection[str]) -> list[Rule]:
    """Apply every rule of a release, and return them."""
    return [
        *failure_limits(graders, new, old),
        *success_thresholds(graders, new, old),
        *(_no_drops(graders, new, old) if old else ()),
        *_operating(graders.release, new, old),
        *evidence_rules(graders, new, old, cases),
    ]


def decision_of(rules: Collection[Rule]) -> Decision:
    """Return the decision. It is a pass only if every rule passes."""
    statuses = {rule.status for rule in rules}
    return next((status for status in (BLOCKED, UNDECIDED) if status in statuses), PASSES)


def _no_drops(graders: Graders, new: Side, old: Side) -> Iterator[Rule]:
    """Yield a rule for success, pass^k and each certified dimension against the baseline."""
    changes = drops(old.results, new.results, graders.dimensions)
    success = {change.scope: _drop_status(change) for change in changes if change.metric is Compared.SUCCESS}
    for change in changes:
        status, before, after = _drop_status(change), change.shown(change.old), change.shown(change.new)
        why = f"{change.name} fell from {before} to {after} on {change.cases:,} cases (p = {change.chance:.2g})"
        why = {BLOCKED: why, UNDECIDED: f"{why}, too few to be sure: add cases", PASSES: ""}[status]
        redundant = change.metric is Compared.PASS_HAT_K and success[change.scope] is status
        cells = (
            f"{each} on {counted(change.cases, 'shared case')}" if change.partial else each for each in (before, after)
        )
        subject = change.scope if change.metric in (Compared.PASS_RATE, Compared.MEAN) else ""
        yield Rule(
            Layer.COMPARATIVE,
            change.name,
            status,
            next(cells),
            next(cells),
            "no significant drop",
            why,
            subject,
            redundant,
            worse=change.new < change.old,
        )


def _drop_status(change: Change) -> Decision:
    """Block a significant drop. A fall to nothing on too few cases for the test is undecided."""
    if change.chance <= DROP_RISK:
        return BLOCKED
    collapsed = change.new == 0 and change.old >= 0.75 and change.cases >= 3
    return UNDECIDED if collapsed and change.metric is not Compared.PASS_HAT_K else PASSES


def _operating(release: Release, new: Side, old: Side | None) -> Iterator[Rule]:
    """Yield the rules on the mean cost and time of a run."""
    for what, slack in _NEGLIGIBLE.items():
        most, ratio = getattr(release, f"max_{what}"), getattr(release, f"max_{what}_ratio")
        mean, before = getattr(new.metrics, what), getattr(old.metrics, what) if old else None
        name, row = f"{what} of a run", (amount(what, before) if old else "", amount(what, mean))
        compared = old and (before is not None or f"max_{what}_ratio" in release.model_fields_set)
        needed = {"runs": new if most or compared else None, "baseline runs": old if compared else None}
        if lacking := [
            title for title, side in needed.items() if side and _unreported(side, what) > release.max_unknown
        ]:
            yield Rule(Layer.OPERATING, name, UNDECIDED, *row, "", f"the {lacking[0]} do not give their {what}")
            continue
        if most and mean is not None:
            why = f"{name} is {row[1]}, over {amount(what, most)}" * (mean > most)
            yield Rule(Layer.OPERATING, name, BLOCKED if why else PASSES, *row, amount(what, most), why)
        if change := old and rise(what, old.results, new.results):
            row = amount(what, change.old), amount(what, change.new)
            over = change.new > max(ratio * change.old * (1 + 1e-9), change.old + slack)
            sure = change.chance <= RISE_RISK
            why = f"{name} rose from {row[0]} to {row[1]}{'' if sure else ', which may be luck'}" * over
            status = PASSES if not over else BLOCKED if sure else UNDECIDED
            yield Rule(Layer.OPERATING, f"{what} against the baseline", status, *row, f"{ratio:g}×", why)


def _unreported(side: Side, what: str) -> float:
    """Return the share of runs that do not give their cost, or their seconds."""
    return sum(getattr(result.run, what) is None for result in side.results) / len(side.results)
