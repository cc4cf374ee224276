"""The figures that a report gives beside the gate's decision on a judge."""

from itertools import pairwise
from typing import TypedDict

import numpy as np
import pandas as pd

from judgekit.agreement.classes import class_rates, confusion_counts
from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Figure, Floats, Ints, Undefined
from judgekit.agreement.ratings import Pairs, Ratings
from judgekit.calibration.checks.bias import better, long_items
from judgekit.calibration.evidence import Evidence, alpha_within
from judgekit.calibration.results import A_LONGER, B_LONGER, ConfusionTable, Consistency, LengthHalf, PassFail
from judgekit.core.answers import Answer
from judgekit.core.scale import A, B, Kind, Scale

SCORE_BANDS = 5


class AgreementFigures(TypedDict):
    n: int
    kappa: Figure
    weighted_kappa: Figure
    alpha: Figure
    raw_agreement: Figure
    ac1: Figure
    rank_correlation: Figure
    confusion: ConfusionTable | None


def agreement_figures(evidence: Evidence) -> AgreementFigures:
    """On the items with a reference and a judge's value."""
    experts, scale = evidence.experts, evidence.dimension.scale
    keep = experts.referenced & evidence.verdicts.answered
    comparison = evidence.comparison
    if (keep != evidence.compared).any():
        comparison = Comparison(
            Pairs.of(experts.reference[keep], evidence.verdicts.value[keep]), experts.bootstrap(keep)
        )
    figure, score = comparison.figure, scale.kind is Kind.SCORE
    unfit = Undefined(f"it does not apply to {scale.kind} dimensions")
    return AgreementFigures(
        n=int(keep.sum()),
        kappa=unfit if score else figure(comparison.kappa()),
        weighted_kappa=figure(comparison.kappa("quadratic")) if scale.kind is Kind.ORDINAL else unfit,
        alpha=figure(comparison.alpha(experts.coefficient.level)),
        raw_agreement=unfit if score else figure(comparison.raw()),
        ac1=unfit if score else figure(comparison.ac1(len(scale.levels))),
        rank_correlation=comparison.rank_correlation() if scale.ordered else unfit,
        confusion=_confusion(comparison, scale) if keep.any() else None,
    )


def confusion_levels(scale: Scale) -> list[str]:
    """Return the names of a confusion table's rows: the levels, or a score's bands."""
    return list(scale.levels) or [f"{low:g} to {high:g}" for low, high in pairwise(_band_edges(scale))]


def confusion_classes(scale: Scale, values: Floats) -> Ints:
    """Return each value's row, or column, in a confusion table."""
    return values.astype(np.int64) if scale.levels else np.digitize(values, _band_edges(scale)[1:-1])


def _band_edges(scale: Scale) -> Floats:
    return np.linspace(scale.low, scale.high, SCORE_BANDS + 1).round(12)


def _confusion(comparison: Comparison, scale: Scale) -> ConfusionTable:
    levels, pairs = confusion_levels(scale), comparison.pairs
    rows, columns = confusion_classes(scale, pairs.first), confusion_classes(scale, pairs.second)
    table = (rows, columns, len(levels), comparison.bootstrap)
    return ConfusionTable(
        levels, confusion_counts(*table).tolist(), dict(zip(levels, class_rates(*table), strict=True))
    )


def pass_fail_rates(evidence: Evidence) -> PassFail | None:
    mark, experts = evidence.dimension.pass_mark, evidence.experts
    if mark is None:
        return None
    keep = experts.referenced & evidence.verdicts.answered
    good, passed = experts.reference[keep] >= mark, evidence.verdicts.passes(evidence.dimension)[keep]
    specificity, sensitivity = experts.bootstrap(keep).shares(good.astype(np.int64), good == passed, 2)
    return PassFail(sensitivity, specificity)


def order_figures(evidence: Evidence) -> tuple[Figure, dict[str, int]]:
    """Of the pairs answered in both orders: the share that agree, and how the others differ."""
    if evidence.orders is None:
        return Undefined("the dimension is not pairwise"), {}
    both = evidence.orders[0].answered & evidence.orders[1].answered
    if not both.any():
        return Undefined("no pair was answered in both orders"), {}
    ab, ba = (order.value[both] for order in evidence.orders)
    counts = {
        "always first": int(((ab == A) & (ba == B)).sum()),
        "consistent": int((ab == ba).sum()),
        "always second": int(((ab == B) & (ba == A)).sum()),
    }
    return evidence.experts.bootstrap(both).share(ab == ba), counts | {
        "tie in one order": len(ab) - sum(counts.values())
    }


def self_consistency(evidence: Evidence, rows: pd.DataFrame, always_drawn: int | None) -> Consistency | None:
    """Agreement between the samples of one request; the two orders of a pair are two requests."""
    rows = rows[rows["answer"] == Answer.VALUE]
    if always_drawn is not None:
        rows = rows[rows["sample"].astype(float) < always_drawn]
    request = 2 * rows["item"].to_numpy() + (rows["order"] == "ba").to_numpy()
    samples = Ratings(request, rows["value"].to_numpy(), 2 * len(evidence.facts.group))
    repeated = samples.count >= 2
    if not repeated.any():
        return None
    samples, bootstrap = samples.among(repeated), evidence.experts.bootstrap(np.flatnonzero(repeated) // 2)
    unanimous = int((np.bincount(samples.tally.item) == 1).sum())
    return Consistency(alpha_within(samples, bootstrap, evidence.experts.coefficient.level), unanimous, samples.items)


def by_length(evidence: Evidence) -> list[LengthHalf]:
    scale = evidence.dimension.scale
    keep, long = long_items(evidence)
    if scale.kind is Kind.NOMINAL or long.all() or not long.any():
        return []
    pairs, paired = evidence.pairs(keep), scale.kind is Kind.PAIRWISE
    weight = pairs.share * evidence.experts.weight[keep][pairs.item]
    halves = []
    for side, name in enumerate((A_LONGER, B_LONGER) if paired else ("shorter half", "longer half")):
        rows = long[pairs.item] == side
        means = [
            np.average(better(evidence, values[rows]), weights=weight[rows]) for values in (pairs.first, pairs.second)
        ]
        experts, judge = (float(mean - scale.low) / (1 if paired else scale.high - scale.low) for mean in means)
        halves.append(LengthHalf(name, int((long == side).sum()), experts, judge))
    return halves
