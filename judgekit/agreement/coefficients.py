"""Agreement coefficients with bootstrap intervals.

Two-rater functions take two sequences with an entry for each item. The others take items × raters. None and NaN are
missing, and an item counts when it has two values or more. All take the keywords of `BootstrapOptions`, and give an
`Estimate`, or an `Undefined` with its reason where the data do not define the coefficient.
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
    """A confusion matrix with the rates of each class.

    Attributes:
        counts: The number of items, with the true value in the rows and the judged value in the columns.
        classes: Recall and precision, by value.
        n: The number of items that have both values.
    """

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
    """Compute Cohen's kappa, the agreement of two raters beyond chance.

    kappa = 1 − Σ w·observed / Σ w·expected, over the confusion matrix. Expected counts come from each rater's
    own marginals, and w is the cost of a disagreement.

    Args:
        first: One rater's value for each item.
        second: The other rater's value for each item.
        weights: With None, every disagreement costs 1. With "linear" it costs its distance on the scale, and with
            "quadratic" the square of that.
        **options: See `BootstrapOptions`.

    Returns:
        Kappa, from −1 to 1, where 1 is perfect and 0 is chance. Undefined if only one value occurs.

    References:
        Cohen (1960), "A coefficient of agreement for nominal scales"; Cohen (1968), "Weighted kappa".
    """
    if weights not in (None, "linear", "quadratic"):
        raise ValueError('weights must be None, "linear" or "quadratic"')
    table = prepare([first, second], options, ordered=weights is not None, categorical=weights != "quadratic")
    comparison = _two_sided(table)
    return comparison.figure(comparison.kappa(weights or "nominal"), table.confidence)


def fleiss_kappa(ratings: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """Compute Fleiss' kappa, the agreement of many raters on categories beyond chance.

    kappa = (P − Σp²) / (1 − Σp²), where P is the mean proportion of agreeing pairs in an item and p is each category's
    proportion of the ratings.

    Args:
        ratings: Items × raters. Items may have different numbers of raters.
        **options: See `BootstrapOptions`.

    Returns:
        Kappa, from −1 to 1, where 1 is perfect and 0 is chance. Undefined if only one value occurs.

    References:
        Fleiss (1971), "Measuring nominal scale agreement among many raters".
    """
    table = prepare(list(columns_of(ratings).values()), options, ordered=False, categorical=True)
    comparison = Comparison.within(Ratings.of_matrix(table.values), table.bootstrap, by_rating=False)
    return comparison.figure(comparison.kappa(pooled=True), table.confidence)


def krippendorff_alpha(ratings: Any, *, level: Level, **options: Unpack[BootstrapOptions]) -> Figure:
    """Compute Krippendorff's alpha, the agreement of any number of raters, with missing values allowed.

    alpha = 1 − Do / De, where Do is the mean distance between two values of one item, and De that of any two.

    Args:
        ratings: Items × raters.
        level: The distance: 0 or 1 for "nominal", the squared difference of mid-ranks for "ordinal", and the squared
            difference of values for "interval".
        **options: See `BootstrapOptions`.

    Returns:
        Alpha, from −1 to 1, where 1 is perfect and 0 is chance. Undefined if only one value occurs.

    References:
        Krippendorff (2011), "Computing Krippendorff's alpha-reliability".
    """
    _check_level(level)
    nominal = level == "nominal"
    table = prepare(list(columns_of(ratings).values()), options, ordered=not nominal, categorical=nominal)
    given = Ratings.of_matrix(table.values)
    comparison = Comparison.within(given, table.bootstrap, by_rating=True, interval=level == "interval")
    return comparison.figure(comparison.alpha(level), table.confidence)


def gwet_ac1(ratings: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """Compute Gwet's AC1, an agreement coefficient that stays high when one class is rare.

    AC1 = (P − e) / (1 − e), with e = Σp(1 − p) / (q − 1). P and p are as in `fleiss_kappa`, and q is the number of
    `levels`, or else of the values seen.

    Args:
        ratings: Items × raters.
        **options: See `BootstrapOptions`.

    Returns:
        AC1, from −1 to 1, where 1 is perfect. Undefined if there is only one category.

    References:
        Gwet (2008), "Computing inter-rater reliability and its variance in the presence of high agreement".
    """
    table = prepare(list(columns_of(ratings).values()), options, ordered=False, categorical=True)
    comparison = Comparison.within(Ratings.of_matrix(table.values), table.bootstrap, by_rating=False)
    return comparison.figure(comparison.ac1(len(table.levels)), table.confidence)


def raw_agreement(first: Any, second: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """Compute the proportion of items on which two raters give the same value.

    Returns:
        The proportion, from 0 to 1. It is not corrected for chance.
    """
    table = prepare([first, second], options, ordered=False, categorical=False)
    comparison = _two_sided(table)
    return comparison.figure(comparison.raw(), table.confidence)


def rank_correlation(first: Any, second: Any, **options: Unpack[BootstrapOptions]) -> Figure:
    """Compute Spearman's rho: the Pearson correlation of two raters' ranks, with ties at their mean rank.

    Returns:
        Rho, from −1 to 1. Undefined if either rater gives every item the same value.

    References:
        Spearman (1904), "The proof and measurement of association between two things".
    """
    table = prepare([first, second], options, ordered=True, categorical=False)
    return _two_sided(table).rank_correlation(table.confidence)


def confusion_table(reference: Any, judged: Any, **options: Unpack[BootstrapOptions]) -> Confusion:
    """Compute the confusion matrix, with each class's recall, TP / (TP + FN), and precision, TP / (TP + FP).

    Args:
        reference: The value taken as true for each item, such as the consensus label.
        judged: The judge's value for each item.
        **options: See `BootstrapOptions`.
    """
    table = prepare([reference, judged], options, ordered=False, categorical=True)
    truth, predicted = table.values.T.astype(np.int64)
    counts = confusion_counts(truth, predicted, len(table.levels), table.bootstrap)
    rates = class_rates(truth, predicted, len(table.levels), table.bootstrap, table.confidence)
    rows, columns = (pd.Index(table.levels, name=name) for name in ("reference", "judged"))
    return Confusion(
        pd.DataFrame(counts, rows, columns), dict(zip(table.levels, rates, strict=True)), int(counts.sum())
    )


def each_against_the_rest(ratings: Any, *, level: Level, **options: Unpack[BootstrapOptions]) -> dict[Hashable, Figure]:
    """Compute each rater's kappa against the other raters of the same items.

    Args:
        ratings: Items × raters.
        level: With "nominal", kappa is unweighted. With "ordinal" or "interval", it has quadratic weights.
        **options: See `BootstrapOptions`.

    Returns:
        Kappa, from −1 to 1, by rater. Undefined for a rater who shares no item.
    """
    _check_level(level)
    raters = columns_of(ratings)
    distance: Distance = "nominal" if level == "nominal" else "quadratic"
    table = prepare(list(raters.values()), options, ordered=level != "nominal", categorical=level == "nominal")
    given, rater_of = Ratings.of_matrix(table.values), np.nonzero(~np.isnan(table.values))[1]
    kappas: dict[Hashable, Figure] = {}
    for column, name in enumerate(raters):
        rows = np.flatnonzero(rater_of == column)
        item, whole = given.item[rows], table.bootstrap
        comparison = Comparison(
            given.against_the_rest(rows), replace(whole, pool=whole.pool[item], weight=whole.weight[item])
        )
        kappa = comparison.figure(comparison.kappa(distance), table.confidence)
        kappas[name] = kappa if len(rows) else Undefined("no other rater shares an item")
    return kappas


def _two_sided(table: RatingTable) -> Comparison:
    return Comparison(Pairs.of(table.values[:, 0], table.values[:, 1]), table.bootstrap)


def _check_level(level: str) -> None:
    if level not in get_args(Level):
        raise ValueError('level must be "nominal", "ordinal" or "interval"')
