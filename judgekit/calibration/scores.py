"""A judge that gives a score where the experts give one of two labels: how well it ranks, and where to cut it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Bools, Figure, Floats, Ints, ratio
from judgekit.calibration.evidence import Experts
from judgekit.core.rubric import Dimension

_BANDS = 10

# The interval of an AUC is taken on this many ranks at most, so that its cost does not grow with distinct scores.
_RANKS = 200


class Cut(NamedTuple):
    """A threshold that turns scores into the two labels."""

    at: float
    rising: bool
    """Scores from `at` up get the upper label, such as pass. If not, those are the ones that get the lower."""
    kappa: float
    """On the rows that it was chosen on, which flatters it."""


@dataclass(frozen=True)
class ScoreBand:
    """How many items with a score from `low` to `high` the experts gave the lower and the upper label."""

    low: float
    high: float
    lower: int
    upper: int


@dataclass(frozen=True)
class ScoreResult:
    """A judge's scores against two labels. Where there is a holdout, only the AUC takes it in."""

    levels: tuple[str, str]
    """The lower and the upper label."""
    auc: Figure
    """The chance that an item with the upper label scores above one with the lower, with a 90% interval."""
    cut: float | None
    rising: bool
    kappa_at_cut: float | None
    """As in `Cut`."""
    bands: list[ScoreBand]

    @property
    def summary(self) -> str:
        """What was found, as part of a sentence."""
        lower, upper = self.levels
        words = f"it gives a score, and the experts say {upper} or {lower}: AUC {self.auc}"
        if self.cut is None:
            return words
        rule = f"{upper if self.rising else lower} from {self.cut:g} up"
        return f"{words}; a threshold, with {rule}, gives kappa {self.kappa_at_cut:.2f} on the rows it was chosen on"


def score_result(rows: pd.DataFrame, dimension: Dimension, experts: Experts, shown: Experts) -> ScoreResult:
    """Return how a judge's rows of `Study.scores` follow the labels. The cut and the bands use only those `shown`."""
    score = mean_scores(rows, len(experts.reference))
    keep = experts.referenced & ~np.isnan(score)
    auc = _auc(score[keep], experts.reference[keep] == 1, experts, keep)
    keep = shown.referenced & ~np.isnan(score)
    score, upper = score[keep], shown.reference[keep] == 1
    at, rising, kappa = best_cut(score, upper, shown.weight[keep]) or (None, True, None)
    lower_label, upper_label = dimension.scale.levels
    return ScoreResult((lower_label, upper_label), auc, at, rising, kappa, _bands(score, upper))


def mean_scores(rows: pd.DataFrame, items: int) -> Floats:
    """Return the mean of each item's samples in some rows of `Study.scores`, or NaN where it has none."""
    return rows["score"].groupby(rows["item"]).mean().reindex(range(items)).to_numpy(float)


def best_cut(score: Floats, upper: Bools, weight: Floats) -> Cut | None:
    """Return the threshold with the highest kappa, or None if the scores or the labels are all the same.

    It is the shortest number in the gap between two scores. Of several equally good gaps, it takes the middle one.
    """
    values, rank = np.unique(score, return_inverse=True)
    if len(values) < 2 or upper.all() or not upper.any():
        return None
    share = weight / weight.sum()
    below, upper_below = (np.bincount(rank, each).cumsum()[:-1] for each in (share, share * upper))
    rate = share @ upper
    covariance = below * rate - upper_below
    kappas = np.concatenate(
        [
            2 * covariance / (below * rate + (1 - below) * (1 - rate)),
            -2 * covariance / (below * (1 - rate) + (1 - below) * rate),
        ]
    )
    best = np.flatnonzero(kappas >= kappas.max() - 1e-12)
    falling, gap = divmod(int(best[len(best) // 2]), len(below))
    return Cut(shortest_between(values[gap], values[gap + 1]), not falling, float(kappas.max()))


def shortest_between(low: float, high: float) -> float:
    """Return a number with few decimals that is over `low` and no more than `high`."""
    rounded = (round(float(low + high) / 2, digits) for digits in range(16))
    return next((each for each in rounded if low < each <= high), float(high))


def _auc(score: Floats, upper: Bools, experts: Experts, keep: Bools) -> Figure:
    bootstrap = experts.bootstrap(keep)
    rank: Ints = np.unique(score, return_inverse=True)[1]
    distinct = int(rank.max(initial=0)) + 1
    ranks = min(distinct, _RANKS)
    cells = 2 * (rank * ranks // distinct) + upper
    draws = bootstrap.counts(np.arange(len(score)), cells, np.ones(len(score)), 2 * ranks) + bootstrap.pseudo(2 * ranks)
    series = _area(draws)
    series[0] = _area(np.bincount(2 * rank + upper, bootstrap.weight, 2 * distinct)[:, None])[0]
    return bootstrap.figure(series, "the labels are all the same")


def _area(counts: Floats) -> Floats:
    """Return the AUC of each column, whose rows count the lower and then the upper label at each rank."""
    lower, upper = counts[0::2], counts[1::2]
    return ratio((upper * (lower.cumsum(0) - lower / 2)).sum(0), upper.sum(0) * lower.sum(0))


def _bands(score: Floats, upper: Bools) -> list[ScoreBand]:
    if not len(score):
        return []
    edges = np.histogram_bin_edges(score, _BANDS, (0, 1) if score.min() >= 0 and score.max() <= 1 else None).round(9)
    counts = (np.bincount(np.digitize(score[each], edges[1:-1]), minlength=_BANDS) for each in (~upper, upper))
    return [
        ScoreBand(*band) for band in zip(*(each.tolist() for each in (edges[:-1], edges[1:], *counts)), strict=True)
    ]
