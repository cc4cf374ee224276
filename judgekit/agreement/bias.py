"""Measure how far a judge's verdicts follow something other than quality, such as length or position."""

from typing import NamedTuple

import numpy as np

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.comparison import pseudo_grid
from judgekit.agreement.estimate import CONFIDENCE, Bools, Figure, Floats, ratio
from judgekit.agreement.ratings import Ratings


class Effect(NamedTuple):
    """The size of a bias, in standard deviations of the labels. Positive means that the judge favours the trait.

    Attributes:
        nearer: The smallest effect that the estimates allow, for showing that there is a bias.
        farther: The larger estimate, for showing that there is none.
    """

    nearer: Figure
    farther: Figure


def trait_effect(labels: Ratings, judged: Floats, trait: Bools, bootstrap: Bootstrap) -> Effect:
    """Return how much a trait, such as being long, moves a judge beyond what the labels explain.

    Items with the trait are often truly better, so a plain correlation would accuse fair judges. Two estimates bracket
    the truth. The slope of (judge − label) on the trait is right when labels are as noisy as the judge. The trait's
    coefficient in judge ~ label + trait is right when labels are perfect; where an item has several labels, it is also
    taken with the noise that shows between them removed.

    Args:
        labels: The experts' ratings.
        judged: The judge's value for each item.
        trait: Whether each item has the trait.
        bootstrap: The draws for the intervals.

    Returns:
        As `nearer`, the value closest to zero that the estimates span. As `farther`, the slope or the corrected
            coefficient, whichever is larger in size.
    """
    pairs, grid = labels.against(judged), pseudo_grid(labels.value, judged)
    low, span = grid[1][0], grid[1][-1] - grid[1][0]

    def terms(label: Floats, judge: Floats, x: Floats, noise: Floats) -> list[Floats]:
        label, judge = (label - low) / span, (judge - low) / span
        return [np.ones(len(x)), x, label, judge, label * label, label * x, judge * x, label * judge, noise / span**2]

    raters = labels.count[pairs.item]
    noise = (pairs.first - labels.mean()[pairs.item]) ** 2 * raters / np.maximum(raters - 1, 1)
    real = terms(pairs.first, pairs.second, trait[pairs.item].astype(float), noise)
    sides = np.repeat([0.0, 1.0], len(grid[0]))
    pseudo = np.array(terms(np.tile(grid[0], 2), np.tile(grid[1], 2), sides, np.zeros(len(sides))))
    totals = bootstrap.sums(pairs.item, [term * pairs.share for term in real]) + pseudo @ bootstrap.pseudo(len(sides))
    x, label, judge, label_label, label_x, judge_x, label_judge, noise = ratio(totals[1:], totals[0])

    var_x, var_label = x * (1 - x), label_label - label**2
    label_x, judge_x, label_judge = label_x - label * x, judge_x - judge * x, label_judge - label * judge
    sd = np.sqrt(np.where(var_label > 1e-12, var_label, np.nan))
    slope = ratio(judge_x - label_x, var_x) / sd

    def coefficient(variance: Floats) -> Floats:
        found = ratio(judge_x * variance - label_judge * label_x, var_x * variance - label_x**2) / sd
        result: Floats = np.where(np.isnan(found), slope, found)  # a trait that fixes the label cannot be told from it
        return result

    corrected = coefficient(var_label - noise)
    estimates = np.array([slope, corrected, coefficient(var_label)])
    nearer = np.clip(0, estimates.min(0), estimates.max(0))
    farther = np.where(np.abs(slope) > np.abs(corrected), slope, corrected)
    reason = "the labels are all the same"
    return Effect(bootstrap.figure(nearer, reason), bootstrap.figure(farther, reason))


def mean_shift(shift: Floats, bootstrap: Bootstrap, step: float = 1, confidence: float = CONFIDENCE) -> Figure:
    """Return the mean of the items' shifts, with its interval.

    Half of the pseudo-items have no shift, and the others move one `step` up or down.
    """
    total, weight = bootstrap.sums(np.arange(len(shift)), [shift, np.ones(len(shift))])
    pseudo = bootstrap.pseudo(4)
    return bootstrap.figure(ratio(total + step * (pseudo[0] - pseudo[1]), weight + pseudo.sum(0)), "", confidence)
