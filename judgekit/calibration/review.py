"""Which items the verdicts split on, and how well a judge does when experts review those first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Floats, Ints
from judgekit.agreement.ratings import Pairs, Ratings
from judgekit.calibration.checks.decision import MIN_ITEMS
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.core.scale import Scale
from judgekit.core.selection import DOUBT_PRIORITY, Doubt

TARGET = 0.8

_MUCH_DISSENT = 0.3
_SCORE_TOLERANCE = 0.1
_SHARES = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class ReviewPoint:
    """The gate's metric of agreement when a share of the items takes the experts' label in place of the verdict."""

    share: float
    doubtful_first: float
    at_random: float


@dataclass(frozen=True)
class ReviewCurve:
    """Agreement against the share reviewed. It holds totals only, so it names no item."""

    points: list[ReviewPoint]
    """They start at the share that the judge leaves unanswered, since those items need an expert in any order."""
    target: float
    share_needed: float
    share_needed_at_random: float
    summary: str


def doubt_of(study: Study) -> Ints:
    """Return each item's `Doubt`, as its place in that enum. A claim has its item's.

    It goes by the share of the item's samples, from all judges and orders, that give no value or differ from the
    usual one, averaged over the dimensions.
    """
    place = {item.id: at for at, item in enumerate(study.items)}
    owner = np.array([place.get(item.whole_id, at) for at, item in enumerate(study.items)], int)
    dissenting, asked = np.zeros((2, len(owner)))
    rows = study.verdicts.loc[study.verdicts["answer"] != Answer.NOT_APPLICABLE, ["dimension", "item", "value"]]
    for name, own in rows.groupby("dimension"):
        item = own["item"].to_numpy()
        differs = _differs(study.rubric.by_name[str(name)].scale, item, own["value"].to_numpy(), len(owner))
        dissenting += np.bincount(owner[item], differs / np.bincount(item)[item], len(owner))
        asked += np.bincount(owner[np.unique(item)], minlength=len(owner))
    dissent = (dissenting / np.maximum(asked, 1))[owner]
    return (dissent > 0).astype(np.int64) + (dissent >= _MUCH_DISSENT)


def review_curve(evidence: Evidence, doubt: Ints) -> ReviewCurve | None:
    """Return the agreement to expect as experts review more items, or None if there are too few labels to say.

    The order is that of the app's queue under `plan --doubtful`. A reviewed item is taken to get the consensus label.
    """
    experts, verdicts = evidence.experts, evidence.verdicts
    keep = (experts.standard.count > 0) & (verdicts.answer != Answer.MISSING)
    if evidence.compared.sum() < MIN_ITEMS:
        return None
    item, label, verdict, part = evidence.pairs(keep)
    weight = experts.weight[keep] / experts.weight[keep].mean()
    priority = np.array([DOUBT_PRIORITY[each] for each in Doubt], float)[doubt[keep]]
    cell = np.zeros(len(item), np.int64)
    for values in (label, verdict, priority[item]):
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        cell = cell * len(distinct) + codes
    _, one, cell = np.unique(cell, return_index=True, return_inverse=True)
    mass, answered, priority = np.bincount(cell, weight[item] * part), ~np.isnan(verdict[one]), priority[item[one]]
    label, verdict = label[one], np.where(answered, verdict[one], label[one])
    open_mass = np.where(answered, mass, 0)
    chances = [_chances(order, open_mass) for order in (priority, np.ones(len(mass)))]
    reviewed = mass[:, None] * np.hstack(chances)

    # Each cell is two pairs, reviewed and not. Each point of the curves weighs them as one draw of a bootstrap would.
    each = np.arange(2 * len(mass))
    weights = Bootstrap(each, np.ones(len(each)), np.vstack([reviewed, mass[:, None] - reviewed]), 1, repeats=0)
    pairs = Pairs(each, np.tile(label, 2), np.concatenate([label, verdict]), np.ones(len(each)))
    curves = experts.coefficient.series(Comparison(pairs, weights)).reshape(2, -1)
    least = float(mass[~answered].sum() / mass.sum())
    shares = least + (1 - least) * _SHARES
    if not np.isfinite(curves).all():
        return None
    target = max(TARGET, evidence.bars.min_agreement)
    first, at_random = (_share_reaching(target, shares, curve) for curve in curves)
    points = [ReviewPoint(*point) for point in np.column_stack([shares, *curves]).round(4).tolist()]
    goal = f"{experts.coefficient.name} {target:.2f}"
    return ReviewCurve(points, target, first, at_random, _summary(goal, first, at_random, least))


def _differs(scale: Scale, item: Ints, value: Floats, items: int) -> Floats:
    """Return 1 for each sample that has no value, or another than the usual one for its item, and 0 for the rest."""
    given = Ratings(item[~np.isnan(value)], value[~np.isnan(value)], items)
    if scale.ordered:
        usual = given.lower_median()
    else:
        usual, top = np.full(items, np.nan), given.most_frequent()
        usual[top.item] = top.value
    tolerance = 0 if scale.levels else _SCORE_TOLERANCE * (scale.high - scale.low)
    return np.where(np.abs(value - usual[item]) <= tolerance, 0.0, 1.0)


def _chances(priority: Floats, mass: Floats) -> Floats:
    """Return each cell's chance of review, in proportion to its priority up to 1, at each of `_SHARES`."""
    times = np.append(0, np.sort(1 / np.unique(priority)))
    reached = np.minimum(np.outer(times, priority), 1) @ mass / mass.sum()
    result: Floats = np.minimum(np.outer(priority, np.interp(_SHARES, reached, times)), 1)
    return result


def _share_reaching(target: float, shares: Floats, curve: Floats) -> float:
    if not (reached := np.flatnonzero(curve >= target)).size:
        return 1.0
    around = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return round(float(np.interp(target, curve[around], shares[around])), 4)


def _summary(goal: str, first: float, at_random: float, unanswered: float) -> str:
    def percent(share: float) -> str:
        return f"{max(share, 0.01):.0%}"

    if not first:
        return f"On these labels it reaches {goal} with no review."
    opening = f"Experts who review about {percent(min(first, at_random))} of the items would bring it to {goal}"
    if first <= unanswered + 1e-4:
        return f"{opening}: just those that it leaves unanswered."
    if first > at_random - 0.01:
        return f"{opening}, in random order. Taking doubtful items first saves nothing here."
    return f"{opening}, taking doubtful items first; in random order it takes {percent(at_random)}."
