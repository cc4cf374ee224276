"""Pass rates, means and win rates, corrected for the judges' errors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.corrected import Mean, corrected_rate, powered_mean, predict
from judgekit.agreement.estimate import Bools, Estimate, Figure, Floats, Undefined
from judgekit.agreement.ratings import Ratings
from judgekit.calibration.figures import pass_fail_rates
from judgekit.calibration.panel import Panel
from judgekit.calibration.parts import evidence_of
from judgekit.calibration.results import Exclusion
from judgekit.calibration.study import Study
from judgekit.core.answers import Answer, number
from judgekit.core.errors import InputError, listed
from judgekit.core.remedies import Command, Option
from judgekit.core.rubric import Dimension
from judgekit.core.scale import TIE, A, Kind
from judgekit.core.thresholds import Thresholds

POWERED = "The labelled items must be a random sample of these very items, or carry inclusion weights."
TRANSFERRED = (
    "This assumes that the judge catches failures, and passes good items, as often here as on the labelled items. "
    "A new kind of failure breaks that."
)

_MOST_PARTS, _MOST_SYSTEMS = 100, 12


@dataclass(frozen=True)
class Corrected:
    """`value`, `low` and `high` are None where there is no estimate, and `undefined` says why."""

    quantity: str
    value: float | None
    low: float | None
    high: float | None
    undefined: str
    items: int
    labels: int
    uncorrected: dict[str, float]
    """What each judge says by itself."""
    tags: dict[str, Figure] = field(default_factory=dict)
    systems: dict[str, Figure] = field(default_factory=dict)
    differences: dict[str, Figure] = field(default_factory=dict)


@dataclass(frozen=True)
class Estimates:
    estimates: dict[str, Corrected]
    """By dimension; for a nominal one, by DIMENSION=LEVEL."""
    assumes: str
    notices: list[str]


@dataclass(frozen=True)
class _Quantity:
    key: str
    name: str
    of: Callable[[Floats], Floats]
    low: float = 0
    high: float = 1


def estimate_study(study: Study, *, other_items: bool = False) -> Estimates:
    """Return the corrected estimates of each dimension.

    With `other_items`, the labels are from a calibration, and the estimate is of the items that have none.
    """
    if study.labels.empty or study.verdicts.empty:
        way_out = t"Get them with {Command('label')} and {Command('run')}."
        raise InputError("An estimate takes labels and verdicts.", way_out)
    found: dict[str, Corrected] = {}
    for dimension in study.rubric.dimensions:
        labels, verdicts = (table[table["dimension"] == dimension.name] for table in (study.labels, study.verdicts))
        panel = Panel.of(dimension, labels, study.facts, split=False, with_dev=True)
        if panel.model_labelled:
            raise InputError(f"The labels on {dimension.name} were made by a model, so they can correct nothing.")
        if len(labels) or len(verdicts):
            found |= _transferred(study, panel, verdicts) if other_items else _powered(study, panel, verdicts)
    return Estimates(found, TRANSFERRED if other_items else POWERED, study.notices)


def _quantities(dimension: Dimension) -> Iterator[_Quantity]:
    name, scale, mark = dimension.name, dimension.scale, dimension.pass_mark
    if mark is not None:
        yield _Quantity(name, "pass rate", lambda values: (values >= mark).astype(float))
    elif dimension.kind is Kind.PAIRWISE:
        yield _Quantity(name, "win rate of a", lambda values: (values == A) + (values == TIE) / 2)
    elif dimension.kind is Kind.NOMINAL:
        for place, level in enumerate(scale.levels):
            yield _Quantity(f"{name}={level}", "share", _lookup(np.eye(len(scale.levels))[place]))
    elif dimension.kind is Kind.SCORE:
        yield _Quantity(name, "mean", lambda values: values, scale.low, scale.high)
    else:
        written = [number(level) for level in scale.levels]
        numbered = None not in written
        worth = np.array(written if numbered else range(1, len(written) + 1), float)
        yield _Quantity(
            name, "mean" if numbered else "mean place on the scale", _lookup(worth), worth.min(), worth.max()
        )


def _lookup(table: Floats) -> Callable[[Floats], Floats]:
    return lambda values: table[values.astype(np.int64)]


def _powered(study: Study, panel: Panel, verdicts: pd.DataFrame) -> dict[str, Corrected]:
    experts, count = panel.experts, len(study.items)
    samples = {
        str(judge): Ratings(rows["item"].to_numpy(), rows["value"].to_numpy(), count)
        for judge, rows in verdicts[verdicts["answer"] == Answer.VALUE].groupby("judge")
    }
    # Where experts said unknown or n/a there is no rate, so a judge's n/a leaves an unlabelled item out likewise.
    applies = np.bincount(verdicts["item"][verdicts["answer"] != Answer.NOT_APPLICABLE], minlength=count) > 0
    keep = (experts.standard.count > 0) | (applies & ~panel.unusable[Exclusion.EXPERTS_UNSURE])
    keep &= ~panel.unusable[Exclusion.HAND_PICKED]
    systems = _systems(study, panel.dimension, keep)

    def corrected(quantity: _Quantity) -> Corrected:
        def mean(ratings: Ratings) -> Floats:
            return Ratings(ratings.item, quantity.of(ratings.value), count).mean()

        labels, said = mean(experts.standard), {judge: mean(ratings) for judge, ratings in samples.items()}
        guess = predict(labels, np.array([*said.values()]).reshape(len(said), count).T, experts.weight)
        span = quantity.high - quantity.low

        def among(part: Bools, flipped: Bools | bool = False) -> Mean:
            label, guessed = (np.where(flipped, 1 - values, values) for values in (labels, guess))
            return powered_mean(label, guessed, experts.weight, experts.group, keep & part, span)

        overall, means = among(keep), {name: among(*parts) for name, parts in systems.items()}
        compared = [] if panel.dimension.kind is Kind.PAIRWISE or len(means) > _MOST_SYSTEMS else combinations(means, 2)
        return _corrected(
            quantity.name,
            overall.figure(quantity.low, quantity.high),
            int(keep.sum()),
            overall.labels,
            {judge: float(np.nanmean(values)) for judge, values in said.items()},
            tags={tag: among(part).figure(quantity.low, quantity.high) for tag, part in _tags(study, keep).items()},
            systems={name: found.figure(quantity.low, quantity.high) for name, found in means.items()},
            differences={
                f"{other} - {one}": (means[other] - means[one]).figure(-span, span) for one, other in compared
            },
        )

    return {quantity.key: corrected(quantity) for quantity in _quantities(panel.dimension)}


def _transferred(study: Study, panel: Panel, verdicts: pd.DataFrame) -> dict[str, Corrected]:
    dimension, judges = panel.dimension, verdicts["judge"].unique()
    if len(judges) > 1:
        raise InputError(t"{Option('other_items')} corrects one judge.", f"Name one of: {listed(judges)}.")
    if dimension.pass_mark is None or not len(judges):
        lack = "it takes a binary dimension, or one with pass_at" if len(judges) else "there are no verdicts"
        return {dimension.name: _corrected("pass rate", Undefined(lack), 0, 0, {})}
    evidence = evidence_of(panel, Thresholds(), study.facts, judges[0], verdicts, None)
    rates, passes = pass_fail_rates(evidence), evidence.verdicts.passes(dimension)
    keep = evidence.verdicts.answered & (np.bincount(panel.labels["item"], minlength=len(passes)) == 0)
    keep &= ~panel.unusable[Exclusion.HAND_PICKED]
    assert rates

    def among(part: Bools) -> Figure:
        return corrected_rate(
            Bootstrap.over(study.facts.group[keep & part]).share(passes[keep & part]),
            rates.sensitivity,
            rates.specificity,
        )

    found = _corrected(
        "pass rate",
        among(keep),
        int(keep.sum()),
        rates.sensitivity.n + rates.specificity.n,
        {judges[0]: float(passes[keep].mean())} if keep.any() else {},
        tags={tag: among(part) for tag, part in _tags(study, keep).items()},
        systems={name: among(part) for name, (part, _) in _systems(study, dimension, keep).items()},
    )
    return {dimension.name: found}


def _corrected(
    quantity: str, figure: Figure, items: int, labels: int, said: dict[str, float], **parts: dict[str, Figure]
) -> Corrected:
    reason = "" if isinstance(figure, Estimate) else figure.reason
    return Corrected(quantity, figure.value, figure.low, figure.high, reason, items, labels, said, **parts)


def _tags(study: Study, keep: Bools) -> dict[str, Bools]:
    """The commonest."""
    tags = sorted(study.facts.tags.items(), key=lambda entry: -keep[entry[1]].sum())[:_MOST_PARTS]
    return {tag: np.bincount(items, minlength=len(keep)) > 0 for tag, items in tags if keep[items].any()}


def _systems(study: Study, dimension: Dimension, keep: Bools) -> dict[str, tuple[Bools, Bools]]:
    """Each system's items, and among pairs those where it wrote b."""
    sides = ("system_a", "system_b") if dimension.kind is Kind.PAIRWISE else ("system",)
    wrote = np.array([[getattr(item, side) or "" for item in study.items] for side in sides], object)
    names = pd.Series(wrote[:, keep].ravel()).value_counts().index.drop("", errors="ignore")[:_MOST_PARTS]
    return {name: ((wrote == name).sum(0) == 1, (wrote[1:] == name).any(0)) for name in sorted(names)}
