"""The gate's decision on each judge and dimension, worded for someone who is watching the labels come in."""

from dataclasses import replace

import numpy as np

from judgekit.calibration.gate import Outcome, gate
from judgekit.calibration.parts import Judged
from judgekit.core.answers import Answer
from judgekit.core.errors import counted
from judgekit.core.remedies import Advice, Command
from judgekit.labeling.settling import Closeness, State
from judgekit.sampling.split import DEV_SHARE

_STATES = {Outcome.CERTIFIED: State.PASSING, Outcome.REJECTED: State.FAILING, Outcome.INCONCLUSIVE: State.OPEN}


def closeness(judged: Judged, *, holdout_only: bool, ungraded: int, way_out: str) -> Closeness:
    """Return where a judge stands on a dimension.

    Args:
        ungraded: How many labelled items lack a verdict that could be had. With any, nothing is settled.
        way_out: How to get verdicts.
    """
    evidence = judged.evidence
    figure, labelled = evidence.agreement, evidence.experts.standard.count > 0
    found = Closeness(
        State.NO_VERDICTS,
        Advice(t"It has no stored verdicts on the labelled items. {way_out}"),
        evidence.experts.metric,
        evidence.bars.min_agreement,
        figure.value,
        figure.low,
        figure.high,
        int(evidence.compared.sum()),
        holdout_only,
    )
    if not judged.score and labelled.any() and np.all(evidence.verdicts.answer[labelled] == Answer.MISSING):
        return found
    if ungraded:
        return replace(
            found, summary=Advice(t"It has no stored verdict on {counted(ungraded, 'labelled item')}. {way_out}")
        )
    decision = gate(evidence, model_labelled=judged.panel.model_labelled, score=judged.score)
    summary = decision.summary
    if holdout_only and decision.more_labels:
        in_all = round(decision.more_labels / (1 - DEV_SHARE))
        summary = Advice(t"{summary} Only the holdout counts for this judge, so that is about {in_all:,} in all.")
    return replace(
        found,
        state=_STATES[decision.status],
        summary=summary,
        more_labels=decision.more_labels,
        more_labels_range=decision.more_labels_range,
    )


def overall_summary(every: list[Closeness], *, settled: bool, waiting: str, probed: bool) -> str:
    """Return what the lead should know of them all.

    Args:
        waiting: What else the experts are needed for, if anything.
        probed: Some judge asks a model, so `calibrate` will probe it.
    """
    probes = "runs the probes, which can still reject a model judge, and " * probed
    caveat = t"This is no certificate: {Command('calibrate')} {probes}issues those."
    if not every:
        return "There is no judge to measure yet."
    if not settled:
        return Advice(t"{sum(each.settled for each in every)} of {len(every)} settled. {caveat}")
    return Advice(t"Everything is settled, {f'but {waiting}' if waiting else 'so the experts can stop'}. {caveat}")
