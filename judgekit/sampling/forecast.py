"""How many labels a study will typically take, from how often its items fail."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from judgekit.calibration.checks.decision import MIN_ITEMS
from judgekit.calibration.forecast import labels_needed
from judgekit.calibration.panel import Panel
from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.core.rubric import Dimension
from judgekit.core.thresholds import Thresholds

KAPPAS = 0.7, 0.8, 0.9
USUAL_FAILURE_RATE = 0.2


class RateSource(StrEnum):
    """Where a failure rate comes from."""

    GIVEN = "as given"
    LABELS = "going by the labels"
    VERDICTS = "going by the verdicts"
    ASSUMED = "assumed"
    NO_PASS_MARK = "as a stand-in, since it has no pass mark"


@dataclass(frozen=True)
class LabelsNeeded:
    """The labels that one dimension typically takes, drawn at random."""

    failure_rate: float
    source: RateSource
    threshold: float
    by_kappa: dict[float, int | None]
    """The median number for a judge of each true kappa. None if that is no more than the threshold, or too close."""


def labels_for(study: Study, overall: Thresholds, failure_rate: float | None = None) -> dict[str, LabelsNeeded]:
    """Return how many labels each dimension typically takes, at this failure rate or else at the study's own."""
    found = {}
    for dimension in study.rubric.dimensions:
        rate, source = (failure_rate, RateSource.GIVEN) if failure_rate else _failure_rate(study, dimension)
        threshold = study.rubric.bars(dimension.name, overall).min_agreement
        needed = {kappa: labels_needed(kappa, rate, threshold=threshold) for kappa in KAPPAS}
        found[dimension.name] = LabelsNeeded(rate, source, threshold, needed)
    return found


def _failure_rate(study: Study, dimension: Dimension) -> tuple[float, RateSource]:
    if (mark := dimension.pass_mark) is None:
        return 0.5, RateSource.NO_PASS_MARK
    labels, verdicts = (table[table["dimension"] == dimension.name] for table in (study.labels, study.verdicts))
    panel = Panel.of(dimension, labels, study.facts, split=False, with_dev=True)
    known = panel.experts.referenced
    failed = panel.experts.reference[known] < mark
    if not panel.model_labelled and len(failed) >= MIN_ITEMS and 0 < failed.sum() < len(failed):
        return float(np.average(failed, weights=panel.experts.weight[known])), RateSource.LABELS
    said = verdicts[verdicts["answer"] == Answer.VALUE]
    by_item = (said["value"] < mark).groupby(said["item"]).mean()
    if len(by_item) >= MIN_ITEMS and 0 < (rate := float(by_item.mean())) < 1:
        return rate, RateSource.VERDICTS
    return USUAL_FAILURE_RATE, RateSource.ASSUMED
