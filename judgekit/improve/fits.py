"""The formulas that can be fitted for one dimension, and how well each does on items that it has not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Bools, Floats, Ints
from judgekit.calibration.checks.decision import MIN_GROUPS
from judgekit.calibration.evidence import Experts
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.judging.formula import JudgeSamples, apply, blend
from judgekit.judging.spec import Formula
from judgekit.judging.voting import Verdicts, across_orders

FOLDS = 5
AS_IT_IS = "as it is"

# Coverage is gated on its lower bound, so abstaining must stop well short of the bar.
_COVERAGE_ROOM = 0.1
# A threshold or an abstention is found by search, so it can gain by luck. It must gain this much.
SURE_GAIN = 0.03
# Towards equal weights, which a hundred labels can seldom beat.
_SHRINKAGE = 5
_QUANTILES = np.linspace(0, 1, 21)

Fit = Callable[[Bools], Formula]
"""From the items to fit on."""


class Fitted(NamedTuple):
    """A formula, how it was found, and how well it does."""

    method: str
    formula: Formula
    agreement: float
    """With single experts, out of fold."""
    orders: list[Verdicts]
    """On every item; out of fold on those that were fitted on."""


@dataclass(frozen=True)
class Problem:
    """One dimension's labels and samples, to fit a formula on."""

    dimension: Dimension
    bars: Thresholds
    experts: Experts
    said: Sequence[Mapping[str, JudgeSamples]]
    """For each order, by judge."""

    @cached_property
    def labelled(self) -> Bools:
        return self.experts.opinions.count > 0

    @property
    def enough(self) -> bool:
        return (
            len(np.unique(self.experts.group[self.labelled])) >= MIN_GROUPS
            and len(set(self.experts.opinions.value)) > 1
        )

    def raw(self, members: Sequence[str]) -> Fitted:
        """Return the members' plain verdict, or their majority."""
        formula = Formula(weights=dict.fromkeys(members, 1.0))
        orders = [apply(formula, self.dimension, said) for said in self.said]
        return Fitted(AS_IT_IS if len(members) == 1 else "majority", formula, self._agreement(orders), orders)

    def best(self, members: Sequence[str]) -> Fitted:
        """Return the members' plain verdict, unless something fitted does better."""
        best = self.raw(members)
        if len(members) > 1 and not self._covers(best.orders):  # jurors who split say unknown, which flatters the rest
            best = best._replace(agreement=-1)
        if not self.enough:
            return best
        if self.dimension.scale.ranked:
            ordered = self.dimension.scale.ordered
            mapped = self._cross_validated(
                "mapped to the experts' scale" if ordered else "fitted threshold", partial(self._mapping, members)
            )
            best = mapped if mapped.agreement > best.agreement + (SURE_GAIN if not ordered else 0) else best
        if len(members) == 1 and best.method == AS_IT_IS:
            shares = np.unique(np.concatenate([said[members[0]].share for said in self.said]))
            for share in shares[shares > 0.5][1:]:
                formula = Formula(weights={members[0]: 1}, min_share=float(share) - 1e-9)
                orders = [apply(formula, self.dimension, said) for said in self.said]
                if self._covers(orders) and (agreement := self._agreement(orders)) > best.agreement + SURE_GAIN:
                    best = Fitted(f"unknown unless {share:.0%} of samples agree", formula, agreement, orders)
        return best

    @cached_property
    def _folds(self) -> list[Ints]:
        items = np.flatnonzero(self.labelled)
        return [items[held] for _, held in GroupKFold(FOLDS).split(items, groups=self.experts.group[items])]

    def _cross_validated(self, method: str, fit: Fit) -> Fitted:
        formula = fit(self.labelled)
        verdicts = apply(formula, self.dimension, self.said[0])
        for held in self._folds:
            rest = self.labelled.copy()
            rest[held] = False
            unseen = apply(fit(rest), self.dimension, self.said[0])
            for part in ("answer", "value", "lowest"):
                getattr(verdicts, part)[held] = getattr(unseen, part)[held]
        return Fitted(method, formula, self._agreement([verdicts]), [verdicts])

    def _mapping(self, members: Sequence[str], train: Bools) -> Formula:
        """Fit a map to the experts' scale by matching quantiles.

        Least squares would shrink every verdict to the middle, which kappa punishes.
        """
        said, opinions, weight = self.said[0], self.experts.opinions, self.experts.weight
        means = np.array([said[member].mean[train] for member in members]).T
        if np.isnan(means).all(0).any():
            return Formula(weights=dict.fromkeys(members, 1.0))
        centres, spreads = np.nanmean(means, 0), np.maximum(np.nanstd(means, 0), 1e-9)
        slopes = np.ones(len(members))
        if len(members) > 1:
            ridge = Ridge(alpha=train.sum() * _SHRINKAGE).fit(
                np.nan_to_num((means - centres) / spreads), opinions.mean()[train], weight[train]
            )
            slopes = np.maximum(ridge.coef_, 1e-9)
        formula = Formula(
            weights=dict(zip(members, (slopes / slopes.sum() / spreads).tolist(), strict=True)),
            centres=dict(zip(members, centres.tolist(), strict=True)),
        )
        blended = blend(formula, said)
        rows = train[opinions.item] & ~np.isnan(blended[opinions.item])
        if not rows.any():
            return Formula(weights=dict.fromkeys(members, 1.0))
        item = opinions.item[rows]
        x, y, mass = blended[item], opinions.value[rows], weight[item] / opinions.count[item]
        knots = _threshold(x, y, mass) if self.dimension.kind is Kind.BINARY else _matched(x, y, mass)
        return formula.model_copy(update={"knots": knots})

    def _agreement(self, orders: list[Verdicts]) -> float:
        verdicts, experts = together(orders), self.experts
        keep = self.labelled & verdicts.answered
        if not keep.any():
            return -1
        bootstrap = Bootstrap.over(experts.group[keep], experts.weight[keep], draws=1)
        comparison = Comparison(experts.opinions.among(keep).against(verdicts.value[keep]), bootstrap)
        # Leaving more items unanswered than the gate allows is no way to agree.
        answered = min(keep.sum() / self.labelled.sum() / max(self.bars.min_coverage, 1e-9), 1)
        return float(np.nan_to_num(experts.coefficient.series(comparison)[0]) * answered)

    def _covers(self, orders: list[Verdicts]) -> bool:
        answered, reference = together(orders).answered, self.experts.reference
        classes = (
            [reference == value for value in np.unique(reference[self.experts.referenced])]
            if self.dimension.scale.levels
            else []
        )
        return bool(answered[self.labelled].mean() >= self.bars.min_coverage + _COVERAGE_ROOM) and all(
            answered[part].mean() >= self.bars.min_class_coverage + _COVERAGE_ROOM for part in classes
        )


def together(orders: Sequence[Verdicts]) -> Verdicts:
    return across_orders(*orders) if len(orders) > 1 else orders[0]


def _matched(x: Floats, y: Floats, mass: Floats) -> tuple[tuple[float, float], ...]:
    """Return knots that take each stretch of the judge's scores to the mean of the labels that rank there."""
    values, place = np.unique(x.round(9), return_inverse=True)
    edges = np.append(0, np.cumsum(np.bincount(place, mass)))
    order = np.argsort(y)
    below = np.interp(edges, np.append(0, np.cumsum(mass[order])), np.append(0, np.cumsum((y * mass)[order])))
    kept = np.unique(np.searchsorted(edges[1:], _QUANTILES * edges[-1] - 1e-9))
    return tuple(zip(values[kept].tolist(), (np.diff(below) / np.diff(edges))[kept].round(9).tolist(), strict=True))


def _threshold(x: Floats, y: Floats, mass: Floats) -> tuple[tuple[float, float], ...]:
    """Return the knots of the cut at which the judge passes about as many items as the experts do."""
    values, place = np.unique(x.round(9), return_inverse=True)
    if len(values) == 1:
        return ((float(values[0]), float(np.average(y, weights=mass))),)
    cut = int(np.abs(np.cumsum(np.bincount(place, mass))[:-1] - mass[y == 0].sum()).argmin())
    return (float(values[cut]), 0.0), (float(values[cut + 1]), 1.0)
