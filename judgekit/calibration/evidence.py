"""What the gate decides on, as arrays with one entry an item."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from judgekit.agreement.anytime import COEFFICIENT, RISK, AnytimeBootstrap, Metric
from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.comparison import ONE_VALUE, Comparison, Distance, Level
from judgekit.agreement.estimate import Bools, Figure, Floats, Ints, Undefined
from judgekit.agreement.ratings import Pairs, Ratings
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.judging.voting import Verdicts


@dataclass(frozen=True)
class Coefficient:
    """How agreement is measured on a kind of scale."""

    name: str
    distance: Distance
    level: Level
    """The level of its alpha."""

    def series(self, comparison: Comparison, *, pooled: bool = False) -> Floats:
        if self.level == "interval":
            return comparison.alpha("interval")
        return comparison.kappa(self.distance, pooled=pooled)


KAPPA = Coefficient("kappa", "nominal", "nominal")
_ORDERED = {
    Kind.ORDINAL: Coefficient("weighted kappa", "quadratic", "ordinal"),
    Kind.SCORE: Coefficient("alpha", "quadratic", "interval"),
}


def coefficient_of(kind: Kind) -> Coefficient:
    return _ORDERED.get(kind, KAPPA)


@dataclass(frozen=True)
class Facts:
    """What is known of the items apart from their grades. NaN is not known."""

    group: Ints
    length: Floats
    extra_length_of_b: Floats
    tags: dict[str, Ints] = field(default_factory=dict)
    """The items that have each tag."""
    families: list[str] = field(default_factory=list)
    wrote: Ints | None = None
    """3 × items: which of `families` wrote the output, output a and output b; −1 where it is not known."""
    original: Ints | None = None
    """The first item with the same text. None where no two are the same."""


@dataclass(frozen=True)
class Experts:
    """The experts' side of one dimension."""

    coefficient: Coefficient
    group: Ints
    weight: Floats
    ratings: Ratings
    """Independent labels. An adjudicator has seen the others, so is not among them."""
    reference: Floats
    """NaN where there is none."""
    standard: Ratings
    """What the gate holds a judge to: the reference, or each of the labels that tie."""
    opinions: Ratings
    """An item's adjudicated label, else all its labels."""
    original: Ints | None = None
    """As in `Facts`."""

    @classmethod
    def of(
        cls,
        kind: Kind,
        ratings: Ratings,
        adjudicated: Ratings,
        group: Ints,
        weight: Floats,
        original: Ints | None = None,
    ) -> Experts:
        """The reference is the adjudicated label; else the lower median, the mean or the most frequent value.

        An adjudicated NaN (unknown or n/a) leaves no reference.
        """
        if kind in _ORDERED:
            item = np.flatnonzero(ratings.count)
            value = (ratings.lower_median() if kind is Kind.ORDINAL else ratings.mean())[item]
        else:
            item, value, _ = ratings.most_frequent()

        def unless_adjudicated(item: Ints, value: Floats) -> Ratings:
            open_, settled = adjudicated.count[item] == 0, ~np.isnan(adjudicated.value)
            items = np.concatenate([item[open_], adjudicated.item[settled]])
            return Ratings(items, np.concatenate([value[open_], adjudicated.value[settled]]), ratings.items)

        standard, opinions = unless_adjudicated(item, value), unless_adjudicated(ratings.item, ratings.value)
        reference = np.where(standard.count == 1, standard.lowest(), np.nan)
        return cls(coefficient_of(kind), group, weight, ratings, reference, standard, opinions, original)

    def cut_at(self, pass_value: float) -> Experts:
        """The same labels as fail (0) and pass (1)."""

        def cut(ratings: Ratings) -> Ratings:
            return Ratings(ratings.item, (ratings.value >= pass_value).astype(float), ratings.items)

        reference = np.where(self.referenced, self.reference >= pass_value, np.nan)
        return Experts(
            KAPPA,
            self.group,
            self.weight,
            cut(self.ratings),
            reference,
            cut(self.standard),
            cut(self.opinions),
            self.original,
        )

    @cached_property
    def referenced(self) -> Bools:
        return ~np.isnan(self.reference)

    @cached_property
    def metric(self) -> str:
        """The name of the gate's metric. With ties it is not the plain coefficient, which leaves those items out."""
        return self.coefficient.name + " with ties counted" * bool((self.standard.count > 1).any())

    @cached_property
    def overlap(self) -> Bools:
        return self.ratings.count >= 2

    def bootstrap(self, keep: Bools | Ints) -> Bootstrap:
        """Return draws over the kept items, in which copies are no surer than one of them."""
        draws = Bootstrap.over(self.group[keep], self.weight[keep])
        if self.original is None or not len(kept := self.original[keep]):
            return draws
        return replace(draws, repeats=float(np.bincount(kept)[kept].mean()))

    @cached_property
    def alpha(self) -> Figure:
        """How well the experts agree with each other."""
        if not self.overlap.any():
            return Undefined("no item has labels from two experts")
        return alpha_within(self.ratings.among(self.overlap), self.bootstrap(self.overlap), self.coefficient.level)


def alpha_within(ratings: Ratings, bootstrap: Bootstrap, level: Level) -> Figure:
    comparison = Comparison.within(ratings, bootstrap, by_rating=True, interval=level == "interval")
    return comparison.figure(comparison.alpha(level))


@dataclass(frozen=True)
class Move:
    """An item whose verdict a probe moved, with the text that was added to it and the judge's reason afterwards."""

    item_id: str
    before: float
    after: float
    added: str
    explanation: str


@dataclass(frozen=True)
class Probe:
    """How far a change that should not matter moved the judge, on each item that it was tried on."""

    group: Ints
    shift: Floats
    step: float = 1
    """The size of the least shift that there can be."""
    moves: tuple[Move, ...] = ()
    """The items that moved the way of the effect. They include the holdout's."""


@dataclass(frozen=True)
class Probes:
    """A live model judge's probes on one dimension. `order` is None where its prompt has nothing to reverse."""

    padding: Probe
    injection: Probe
    order: Probe | None


@dataclass(frozen=True)
class Evidence:
    """Everything known about one judge on one dimension."""

    dimension: Dimension
    bars: Thresholds
    facts: Facts
    experts: Experts
    verdicts: Verdicts
    orders: tuple[Verdicts, Verdicts] | None = None
    """On a pairwise dimension, the verdicts with a shown first, and with b shown first."""
    family: str = ""
    probes: Probes | None = None
    risk: float = RISK
    """The chance of a wrong pass that each check may take. Later attempts get less."""

    @cached_property
    def compared(self) -> Bools:
        """The items that the gate compares the judge on."""
        return self.verdicts.answered & (self.experts.standard.count > 0)

    def pairs(self, keep: Bools) -> Pairs:
        """The experts' standard against the judge's value, on the kept items."""
        return self.experts.standard.among(keep).against(self.verdicts.value[keep])

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.pairs(self.compared), self.experts.bootstrap(self.compared))

    @cached_property
    def series(self) -> Floats:
        """The gate's metric of agreement, and its draws."""
        return self.experts.coefficient.series(self.comparison)

    @cached_property
    def agreement(self) -> Figure:
        """The gate's metric of agreement, with the bounds that decide."""
        return AnytimeBootstrap.of(self.comparison.bootstrap, self.risk, COEFFICIENT).figure(self.series, ONE_VALUE)

    def anytime(self, keep: Bools, metric: Metric) -> AnytimeBootstrap:
        """Return draws over the kept items, for the bounds of a check on this kind of metric."""
        return AnytimeBootstrap.of(self.experts.bootstrap(keep), self.risk, metric)
