"""The public coefficients.

Two-rater functions take two sequences with an entry for each item. The others take items × raters. None and
NaN are missing, and an item counts when it has two values or more. All take the keywords of `BootstrapOptions`.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack, get_args

import numpy as np
import pandas as pd

from judgekit.agreement.classes import ClassRates, class_rates, confusion_counts
from judgekit.agreement.comparison import Comparison, Distance, Level
from judgekit.agreement.estimate import Figure, Undefined
from judgekit.agreement.inputs import BootstrapOptions, RatingTable, columns_of, prepare
from judgekit.agreement.ratings import Pairs, Ratings


@dataclass(frozen=True)
class Confusion:
    """`counts` has the reference in its rows and the judged value in its columns."""

    counts: pd.DataFrame
    classes: dict[Any, ClassRates]
    n: int


def cohen_kappa(
    first: Any,
    second: Any,
    *,
    weights: Literal["linear", "quadratic"] | None = None,
    **options: Unpack[BootstrapOptions],
) -> Figure:
    """Agreement of two raters beyond chance: 1 − Σ w·observed / Σ w·expected (Cohen, 1960 and 1968).

    1 is perfect, 0 is chance, −1 the least. With `weights`, a miss costs its distance on the scale, or its square.
    """
    if weights not in (None, "linear", "quadratic"):
        raise ValueError('weights must be None, "linear" or "quadratic"')
    table = prepare([first, second], options, ordered=weights is not None, categorical=weights != "quadratic")
    comparison = _two_sided(table)
    return comparison.figure(comparison.kappa(weights or "nominal"), table.confidence)


def fleiss_kappa(ratings: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """Agreement of many raters on categories: (P − Σp²) / (1 − Σp²), at most 1 (Fleiss, 1971).

    P is the mean share of agreeing pairs in an item. Items may have different numbers of raters.
    """
    table = prepare(list(columns_of(ratings).values()), options, ordered=False, categorical=True)
    comparison = Comparison.within(Ratings.of_matrix(table.values), table.bootstrap, by_rating=False)
    return comparison.figure(comparison.kappa(pooled=True), table.confidence)


def krippendorff_alpha(ratings: Any, *, level: Level, **options: Unpack[BootstrapOptions]) -> Figure:
    """Agreement of any number of raters: 1 − observed / expected disagreement (Krippendorff, 2011).

    1 is perfect and 0 is chance. `level` is "nominal", "ordinal" or "interval".
    """
    _check_level(level)
    nominal = level == "nominal"
    table = prepare(list(columns_of(ratings).values()), options, ordered=not nominal, categorical=nominal)
    given = Ratings.of_matrix(table.values)
    comparison = Comparison.within(given, table.bootstrap, by_rating=True, interval=level == "interval")
    return comparison.figure(comparison.alpha(level), table.confidence)


def gwet_ac1(ratings: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """Agreement that stays high when one class is rare: chance is Σp(1 − p) / (q − 1), at most 1 (Gwet, 2008).

    q is the number of `levels`, or else of the values seen.
    """
    table = prepare(list(columns_of(ratings).values()), options, ordered=False, categorical=True)
    comparison = Comparison.within(Ratings.of_matrix(table.values), table.bootstrap, by_rating=False)
    return comparison.figure(comparison.ac1(len(table.levels)), table.confidence)


def raw_agreement(first: Any, second: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """The share of items on which two raters give the same value, from 0 to 1."""
    table = prepare([first, second], options, ordered=False, categorical=False)
    comparison = _two_sided(table)
    return comparison.figure(comparison.raw(), table.confidence)


def rank_correlation(first: Any, second: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """Spearman's rho, from −1 to 1: the correlation of ranks, with tied values sharing their mean rank."""
    table = prepare([first, second], options, ordered=True, categorical=False)
    return _two_sided(table).rank_correlation(table.confidence)


def confusion_table(reference: Any, judged: Any, **options: Unpack[BootstrapOptions]) -> Confusion:
    """Counts of each reference value against each judged value, with recall and precision for every class."""
    table = prepare([reference, judged], options, ordered=False, categorical=True)
    truth, said = table.values.T.astype(np.int64)
    counts = confusion_counts(truth, said, len(table.levels), table.bootstrap)
    rates = class_rates(truth, said, len(table.levels), table.bootstrap, table.confidence)
    rows, columns = (pd.Index(table.levels, name=name) for name in ("reference", "judged"))
    return Confusion(
        pd.DataFrame(counts, rows, columns), dict(zip(table.levels, rates, strict=True)), int(counts.sum())
    )


def each_against_the_rest(ratings: Any, *, level: Level, **options: Unpack[BootstrapOptions]) -> dict[Hashable, Figure]:
    """For each rater, kappa against the other raters of the same items; quadratic unless `level` is nominal."""
    _check_level(level)
    raters = columns_of(ratings)
    distance: Distance = "nominal" if level == "nominal" else "quadratic"
    table = prepare(list(raters.values()), options, ordered=level != "nominal", categorical=level == "nominal")
    given, rater_of = Ratings.of_matrix(table.values), np.nonzero(~np.isnan(table.values))[1]
    figures: dict[Hashable, Figure] = {}
    for column, name in enumerate(raters):
        rows = np.flatnonzero(rater_of == column)
        item, whole = given.item[rows], table.bootstrap
        comparison = Comparison(
            given.against_the_rest(rows), replace(whole, pool=whole.pool[item], weight=whole.weight[item])
        )
        figure = comparison.figure(comparison.kappa(distance), table.confidence)
        figures[name] = figure if len(rows) else Undefined("no other rater shares an item")
    return figures


def _two_sided(table: RatingTable) -> Comparison:
    return Comparison(Pairs.of(table.values[:, 0], table.values[:, 1]), table.bootstrap)


def _check_level(level: str) -> None:
    if level not in get_args(Level):
        raise ValueError('level must be "nominal", "ordinal" or "interval"')
