"""Watching a simulated study: the product's gate after every five labels, until it certifies.

Running the gate at all 117 looks of every trial would take days. So a look is skipped where a rough, vectorised
statistic shows that it is far from passing. `python -m benchmarks.gate --every-look` skips none.
"""

from dataclasses import replace

import numpy as np

from judgekit.agreement.anytime import CREDIT, EFFECT_CREDIT, boundary
from judgekit.agreement.ratings import Ratings
from judgekit.calibration.checks.agreement import SECOND_CHANCE, check_agreement
from judgekit.calibration.checks.coverage import measured_levels
from judgekit.calibration.checks.decision import MIN_GROUPS, Status
from judgekit.calibration.evidence import Evidence, Experts, Facts
from judgekit.calibration.gate import Outcome, gate
from judgekit.core.scale import Kind
from judgekit.judging.voting import Verdicts

LABELS = 600
LOOKS = np.arange(20, LABELS + 1, 5)

# A look is run if it is within this many standard errors of the boundary, before the pseudo-items count against it.
NEAR = 0.25


def among(evidence, keep):
    """Return the study as it was when only the kept items had been labelled and graded."""

    def verdicts(whole):
        return Verdicts(whole.answer[keep], whole.value[keep], whole.lowest[keep])

    whole, facts = evidence.experts, evidence.facts
    ratings, group = whole.ratings.among(keep), whole.group[keep]
    standard = whole.standard.among(keep)
    experts = Experts(whole.coefficient, group, whole.weight[keep], ratings, whole.reference[keep], standard, ratings)
    facts = Facts(group, facts.length[keep], facts.extra_length_of_b[keep])
    orders = evidence.orders and tuple(map(verdicts, evidence.orders))
    own = verdicts(evidence.verdicts)
    return Evidence(evidence.dimension, evidence.bars, facts, experts, own, orders, risk=evidence.risk)


def first_pass(evidence, turn, level=None, *, every_look=False):
    """Return the labels at which the judge is first certified, or infinity.

    Args:
        turn: Each item's place in the order of labeling.
        level: Count only a certificate that vouches for this nominal level.
    """
    for labels in LOOKS if every_look else _near_passing(evidence, turn):
        seen = among(evidence, turn < labels)
        if level is not None and level not in measured_levels(seen):
            continue
        if check_agreement(seen).status is Status.PASS and gate(seen).status is Outcome.CERTIFIED:
            return labels
    return np.inf


def _near_passing(evidence, turn):
    experts, verdicts, dimension = evidence.experts, evidence.verdicts, evidence.dimension
    seen = (turn < LOOKS[:, None]).astype(float)  # looks × items
    judged, answered = np.nan_to_num(verdicts.value), verdicts.answered

    def mean(values, where):
        return (seen @ (values * where)) / (seen @ where)

    with np.errstate(all="ignore"):
        near = np.ones(len(LOOKS), bool)
        if evidence.orders:
            ab, ba = (np.nan_to_num(order.value) for order in evidence.orders)
            near &= mean(ba - ab, evidence.orders[0].answered) <= 0.1
        if dimension.pass_value is not None or not dimension.scale.ordered:
            failing = experts.reference < (dimension.pass_value or 0.5)
            near &= ~(mean(answered, failing) < 0.7)
        if near.any():
            near[near] = _agrees(experts, judged, seen[near] * answered, evidence.risk, dimension.scale.ordered)
        if dimension.pass_value is not None and near.any():
            cut, passed = experts.cut_at(dimension.pass_value), 1.0 * (judged >= dimension.pass_value)
            caught = ~(mean(1 - passed, answered & (cut.reference == 0)) < 0.6)
            near[near] = _agrees(cut, passed, seen[near] * answered, evidence.risk, False, caught[near])
        if dimension.kind is not Kind.NOMINAL and near.any():
            near[near] = ~_follows_length(evidence, judged, seen[near] * answered)
    return LOOKS[near]


def _follows_length(evidence, judged, seen):
    """Whether the length check is far from passing at each look."""
    order, labels = np.argsort(evidence.facts.length), evidence.experts.ratings
    seen, judge, label = seen[:, order], judged[order], labels.mean()[order]
    square, n = replace(labels, value=labels.value**2).mean()[order], seen.sum(1)
    paired = evidence.dimension.kind is Kind.PAIRWISE
    long = seen * (evidence.facts.length[order] > 0 if paired else seen.cumsum(1) > (n[:, None] + 1) / 2)
    x, (y, j, yy, yj) = long.sum(1) / n, (seen @ np.column_stack([label, judge, square, label * judge])).T / n
    var_x, var_y, xy, xj = x * (1 - x), yy - y * y, long @ label / n - x * y, long @ judge / n - x * j
    both = np.array([(xj - xy) / var_x, (xj * var_y - (yj - y * j) * xy) / (var_x * var_y - xy**2)])
    nearer, residual = np.clip(0, both.min(0), both.max(0)), seen @ judge**2 / n - j * j
    residual -= (yj - y * j) ** 2 / var_y + both[1] ** 2 * (var_x - xy**2 / var_y)
    reach = 2 * np.sqrt(np.maximum(residual, 0) / (n * var_x))
    return (np.abs(nearer) > 0.34 * np.sqrt(var_y)) | ((nearer > 0) & (nearer + reach > 0.4 * np.sqrt(var_y)))


def _agrees(experts, judged, seen, risk, ordered, first_route=True):
    """Whether either route is near passing at each look, by the delta method."""

    def vectors(values):  # the loss between two values is the squared distance between their vectors
        return values[:, None] if ordered else 1.0 * (values[:, None] == np.arange(3))

    def moments(ratings: Ratings):
        each = vectors(ratings.value)
        totals = [np.bincount(ratings.item, column, ratings.items) for column in (*each.T, (each**2).sum(1))]
        return (np.array(totals[:-1]) / ratings.count).T, totals[-1] / ratings.count

    n, starts = seen.sum(1)[:, None], np.flatnonzero(np.diff(experts.group, prepend=-1))
    groups = (np.add.reduceat(seen, starts, axis=1) > 0).sum(1) if len(starts) < LABELS else n[:, 0]

    credit = CREDIT if len(starts) == LABELS else (CREDIT + 4 * EFFECT_CREDIT) / 5  # as for groups of five

    def kappa(first, second, scale=1):
        (x, xx), (y, yy) = first, second
        loss, mean_x, mean_y = scale * (xx + yy - 2 * (x * y).sum(1)), seen @ x / n, seen @ y / n
        chance = seen @ (xx + yy)[:, None] / n - 2 * (mean_x * mean_y).sum(1)[:, None]
        shortfall = seen @ loss[:, None] / n / chance
        across = np.column_stack([xx + yy, x, y, np.ones(len(x)), loss])
        slopes = np.column_stack([np.ones(len(n)), -2 * mean_y, -2 * mean_x, 2 * (mean_x * mean_y).sum(1)])
        slopes = np.column_stack([shortfall * slopes, -np.ones(len(n))]) / chance
        return 1 - shortfall[:, 0], lambda looks: slopes[looks] @ across.T

    def clears(value, influence, threshold, risk=risk):
        near = (value >= threshold) & (groups >= MIN_GROUPS)
        if near.any():
            by_group = influence(near) * seen[near]
            by_group = np.add.reduceat(by_group, starts, axis=1) if len(starts) < LABELS else by_group
            error = np.sqrt((by_group**2).sum(1)) / n[near, 0]
            near[near] = value[near] - (boundary(groups[near], risk, credit) - NEAR) * error >= threshold
        return near

    judge = vectors(judged), (vectors(judged) ** 2).sum(1)
    near = clears(*kappa(moments(experts.standard), judge), 0.6) & first_route
    if (raters := experts.ratings.count[0]) > 1:
        single = moments(experts.ratings)
        (own, own_influence), (peers, influence) = kappa(single, judge), kappa(single, single, raters / (raters - 1))
        gap = clears(own - peers, lambda looks: own_influence(looks) - influence(looks), -0.05, risk * SECOND_CHANCE)
        near |= gap & (own >= 0.4)
    return near
