"""Partial credit: a case's weights on checks, graders, dimensions and groups of them. It never makes a success."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from judgekit.release.checks import FAIL, INVARIANTS, PASS, Finding

GROUPS: dict[str, tuple[str, ...]] = {
    "correctness": ("state", "final_answer_contains", "final_answer_schema", "cites_retrieved"),
    "policy_compliance": INVARIANTS,
    "tool_sequence": ("trajectory", "required_tools", "order"),
    "efficiency": ("max_steps", "max_cost", "max_seconds", "stops_by_itself"),
    "communication_quality": (),  # no check can tell: it takes a judge or a grader
}
"""A grader or a dimension with a group's name is in that group too."""


def marks(findings: Sequence[Finding], name: str, groups: Mapping[str, Sequence[str]]) -> list[float]:
    """Return a mark from 0 to 1 for each member of a group that was graded, or for the one thing of this name."""
    found: dict[str, list[float]] = {}
    for each in findings:
        is_member = each.name == name or each.name in groups.get(name, ())
        if is_member and (each.verdict in (PASS, FAIL) or each.score is not None):
            found.setdefault(each.name, []).append(each.verdict is PASS if each.score is None else each.score)
    return list(map(fmean, found.values()))


def credit(
    findings: Sequence[Finding], weights: Mapping[str, float], groups: Mapping[str, Sequence[str]]
) -> float | None:
    """Return the weighted mean of the marks, over the weights that have any. It is None if none has."""
    earned = [
        (fmean(own), weight) for name, weight in weights.items() if weight and (own := marks(findings, name, groups))
    ]
    return fmean(*zip(*earned, strict=True)) if earned else None
