"""The formulas that can be fitted for one dimension, and how well each does on items that it has not seen."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Bools, Floats, Ints
from judgekit.calibration.evidence import Experts
from judgekit.calibration.scores import best_cut, shortest_between
from judgekit.core.rubric import Dimension
from judgekit.core.thresholds import Thresholds
from judgekit.judging.formula import JudgeSamples, apply, blend
from judgekit.judging.spec import Formula
from judgekit.judging.voting import Verdicts, across_orders

FOLDS = 5
AS_IT_IS, MAJORITY, THRESHOLD, MAPPED = "as it is", "majority", "fitted threshold", "mapped to the experts' scale"

# Coverage is gated on its lower bound, so abstaining must stop well short of the bar.
_COVERAGE_ROOM = 0.1
# Towards equal weights, which a hundred labels can seldom beat.
_SHRINKAGE = 5
_QUANTILES = np.linspace(0, 1, 21)
# The width of a threshold's step. Blends are rounded to ten times this.
_STEP = 1e-10


class Fitted(NamedTuple):
    """A formula, how it was found, and how well it does."""

    method: str
    formula: Formula
    agreement: float
    """With single experts, out of fold."""
    orders: list[Verdicts]
    """On every item; out of fold on those that were fitted on."""
    peak: bool = False
    """Its threshold is the one with the highest kappa."""


@dataclass(frozen=True)
class Problem:
    """One dimension's labels and samples, to fit a formula on."""

    dimension: Dimension
    bars: Thresholds
    experts: Experts
    said: Sequence[Mapping[str, JudgeSamples]]
    """For each order, by judge."""
    scorers: Collection[str] = ()
    """The judges that give scores in place of verdicts. They are of no use without a threshold."""
    held: Bools | None = None
    """Items whose labels are not to be looked at."""

    @cached_property
    def labelled(self) -> Bools:
        labelled: Bools = self.experts.opinions.count > 0
        return labelled if self.held is None else labelled & ~self.held

    @cached_property
    def groups(self) -> int:
        """The number of unrelated items with a label."""
        return len(np.unique(self.experts.group[self.labelled]))

    @property
    def varied(self) -> bool:
        """Whether there are labels enough to split, and they are not all the same."""
        opinions = self.experts.opinions
        return self.groups >= FOLDS and len(set(opinions.value[self.labelled[opinions.item]])) > 1

    @property
    def luck(self) -> float:
        """The gain that a choice found by search must beat. It is 0.03 on 100 items, and more on fewer."""
        return max(0.3 / math.sqrt(max(self.groups, 1)), 0.02)

    def among(self, keep: Bools) -> Problem:
        """Return the same problem on the kept items alone, numbered from 0."""
        own = self.experts
        ratings, standard, opinions = (each.among(keep) for each in (own.ratings, own.standard, own.opinions))
        group, weight, reference = own.group[keep], own.weight[keep], own.reference[keep]
        original = None if own.original is None else own.original[keep]
        experts = Experts(own.coefficient, group, weight, ratings, reference, standard, opinions, original)
        said = [{judge: each.among(keep) for judge, each in order.items()} for order in self.said]
        return replace(self, experts=experts, said=said)

    def verdicts(self, formula: Formula) -> list[Verdicts]:
        """Return a formula's verdicts on every item, for each order."""
        return [apply(formula, self.dimension, said) for said in self.said]

    def raw(self, members: Sequence[str]) -> Fitted:
        """Return the members' plain verdict, or their majority."""
        formula = Formula(weights=dict.fromkeys(members, 1.0))
        orders = self.verdicts(formula)
        return Fitted(MAJORITY if members[1:] else AS_IT_IS, formula, self.agreement(orders), orders)

    def best(self, members: Sequence[str]) -> Fitted:
        """Return the members' plain verdict, unless something fitted does better."""
        best, scale = self.raw(members), self.dimension.scale
        if members[1:] and not self._covers(best.orders):  # jurors who split say unknown, which flatters the rest
            best = best._replace(agreement=-1)
        if not self.varied:
            return best
        scores = any(member in self.scorers for member in members)
        if scale.ranked or scores:
            mapped = self._cross_validated(members, peak=False)
            if self._two_levels and not members[1:] and len(np.unique(self.said[0][members[0]].mean)) > 3:
                peak = self._cross_validated(members, peak=True)
                mapped = peak if peak.agreement > mapped.agreement + self.luck else mapped
            if scores or mapped.agreement > best.agreement + (0 if mapped.method == MAPPED else self.luck):
                return mapped
        shares = np.unique([said[members[0]].share[self.labelled] for said in self.said])
        for share in () if members[1:] else shares[shares > 0.5][1:]:
            formula = Formula(weights={members[0]: 1}, min_share=float(share) - 1e-9)
            orders = self.verdicts(formula)
            if self._covers(orders) and (agreement := self.agreement(orders)) > best.agreement + self.luck:
                best = Fitted(f"unknown unless {share:.0%} of samples agree", formula, agreement, orders)
        return best

    def agreement(self, orders: list[Verdicts]) -> float:
        """Return how well some verdicts agree with single experts, or -1 if none has a label."""
        verdicts, experts = together(orders), self.experts
        keep = self.labelled & verdicts.answered
        if not keep.any():
            return -1
        bootstrap = Bootstrap.over(experts.group[keep], experts.weight[keep], draws=1)
        comparison = Comparison(experts.opinions.among(keep).against(verdicts.value[keep]), bootstrap)
        # Leaving more items unanswered than the gate allows is no way to agree.
        answered = min(keep.sum() / self.labelled.sum() / max(self.bars.min_coverage, 1e-9), 1)
        return float(np.nan_to_num(experts.coefficient.series(comparison)[0]) * answered)

    def share_changed(self, one: Fitted, other: Fitted) -> float:
        """Return the share of labelled items on which two sets of verdicts differ by over a twentieth of the scale."""
        scale, values = self.dimension.scale, [together(each.orders).value[self.labelled] for each in (one, other)]
        return float(np.mean(~np.isclose(values[0], values[1], atol=(scale.high - scale.low) / 20, equal_nan=True)))

    def mapping(self, members: Sequence[str], train: Bools, *, peak: bool = False) -> Formula:
        """Fit a map from the members' mean samples to the experts' scale, by matching quantiles.

        Least squares would shrink every verdict to the middle, which kappa punishes. For `peak`, see `_threshold`.
        """
        said, opinions, weight = self.said[0], self.experts.opinions, self.experts.weight
        means = np.array([said[member].mean[train] for member in members]).T
        if np.isnan(means).all(0).any():
            return Formula(weights=dict.fromkeys(members, 1.0))
        signs = np.array([self._direction(member, train) for member in members])
        centres, slopes = np.zeros(1), np.ones(1)
        if members[1:]:
            centres, spreads = np.nanmean(means, 0), np.maximum(np.nanstd(means, 0), 1e-9)
            standard = np.nan_to_num(signs * (means - centres) / spreads)
            slopes = np.maximum(_ridge(standard, opinions.mean()[train], weight[train]), 1e-9)
            slopes = slopes / slopes.sum() / spreads
        formula = Formula(
            weights=dict(zip(members, (signs * slopes).tolist(), strict=True)),
            centres=dict(zip(members, centres.tolist(), strict=True)),
        )
        blended = blend(formula, said).round(9)
        rows = train[opinions.item] & ~np.isnan(blended[opinions.item])
        if not rows.any():
            return Formula(weights=dict.fromkeys(members, 1.0))
        item = opinions.item[rows]
        x, y, mass = blended[item], opinions.value[rows], weight[item] / opinions.count[item]
        knots = _threshold(x, y, mass, peak) if self._two_levels else _matched(x, y, mass)
        return formula.model_copy(update={"knots": knots})

    @property
    def _two_levels(self) -> bool:
        return len(self.dimension.scale.levels) == 2

    def _direction(self, member: str, train: Bools) -> int:
        """Return -1 for a score that falls as the label rises, such as toxicity against passing, and else 1."""
        if member not in self.scorers:
            return 1
        score, experts = self.said[0][member].mean, self.experts
        keep = train & experts.referenced & ~np.isnan(score)
        cut = best_cut(score[keep], experts.reference[keep] == 1, experts.weight[keep])
        return -1 if cut and not cut.rising else 1

    @cached_property
    def _folds(self) -> list[Bools]:
        return list(folds(self.experts.group, self.labelled))

    def _cross_validated(self, members: Sequence[str], *, peak: bool) -> Fitted:
        formula = self.mapping(members, self.labelled, peak=peak)
        orders = self.verdicts(formula)
        for held in self._folds:
            orders = spliced(orders, held, self.verdicts(self.mapping(members, self.labelled & ~held, peak=peak)))
        return Fitted(THRESHOLD if self._two_levels else MAPPED, formula, self.agreement(orders), orders, peak)

    def _covers(self, orders: list[Verdicts]) -> bool:
        answered, reference = together(orders).answered, self.experts.reference
        values = np.unique(reference[self.labelled & self.experts.referenced]) if self.dimension.scale.levels else ()
        return bool(
            self.labelled.any()
            and answered[self.labelled].mean() >= self.bars.min_coverage + _COVERAGE_ROOM
            and all(
                answered[self.labelled & (reference == value)].mean() >= self.bars.min_class_coverage + _COVERAGE_ROOM
                for value in values
            )
        )


def folds(group: Ints, among: Bools, count: int = FOLDS) -> Iterator[Bools]:
    """Yield the items of each fold, drawn by lot from those `among`. A group is in one fold as a whole."""
    # As scikit-learn's GroupKFold deals them, whose import would take half of an alignment's time.
    for held in np.array_split(np.random.RandomState(0).permutation(np.unique(group[among])), count):
        yield among & np.isin(group, held)


def together(orders: Sequence[Verdicts]) -> Verdicts:
    """Return the verdicts of one order, or those on which the two orders of a pair agree."""
    return across_orders(*orders) if len(orders) > 1 else orders[0]


def spliced(orders: Sequence[Verdicts], where: Bools, others: Sequence[Verdicts]) -> list[Verdicts]:
    """Return each order's verdicts, with those of `others` on some items."""
    return [
        Verdicts(*(np.where(where, getattr(other, part), getattr(own, part)) for part in ("answer", "value", "lowest")))
        for own, other in zip(orders, others, strict=True)
    ]


def threshold_of(formula: Formula) -> tuple[float, bool] | None:
    """Return a lone member's threshold, and whether the upper level is from there up; or None if there is none."""
    if len(formula.weights) > 1 or [value for _, value in formula.knots] != [0, 1]:
        return None
    [weight] = formula.weights.values()
    return round((formula.knots[1][0] + _STEP) / weight, 9), weight > 0


def _ridge(x: Floats, y: Floats, weight: Floats) -> Floats:
    """Return the slopes of a ridge regression. A search fits thousands, and scikit-learn's checks would triple it."""
    x = x - np.average(x, 0, weight)
    slopes: Floats = np.linalg.solve((x.T * weight) @ x + len(y) * _SHRINKAGE * np.eye(x.shape[1]), (x.T * weight) @ y)
    return slopes


def _matched(x: Floats, y: Floats, mass: Floats) -> tuple[tuple[float, float], ...]:
    """Return knots that take each stretch of the judge's scores to the mean of the labels that rank there."""
    values, place = np.unique(x, return_inverse=True)
    edges = np.append(0, np.cumsum(np.bincount(place, mass)))
    order = np.argsort(y)
    below = np.interp(edges, np.append(0, np.cumsum(mass[order])), np.append(0, np.cumsum((y * mass)[order])))
    kept = np.unique(np.searchsorted(edges[1:], _QUANTILES * edges[-1] - 1e-9))
    return tuple(zip(values[kept].tolist(), (np.diff(below) / np.diff(edges))[kept].round(9).tolist(), strict=True))


def _threshold(x: Floats, y: Floats, mass: Floats, peak: bool) -> tuple[tuple[float, float], ...]:
    """Return the knots of the cut at which the judge passes about as many items as the experts do.

    With `peak`, it is the cut with the highest kappa. That varies more, and on few labels does worse on other items.
    """
    values, place = np.unique(x, return_inverse=True)
    if len(values) == 1:
        return ((float(values[0]), float(np.average(y, weights=mass))),)
    gap = int(np.abs(np.cumsum(np.bincount(place, mass))[:-1] - mass[y == 0].sum()).argmin())
    if peak and (best := best_cut(x, y == 1, mass)) and best.rising:
        gap = int(np.searchsorted(values, best.at)) - 1
    quarter = (values[gap + 1] - values[gap]) / 4
    cut = shortest_between(values[gap] + quarter, values[gap + 1] - quarter)
    return (cut - 2 * _STEP, 0.0), (cut - _STEP, 1.0)
