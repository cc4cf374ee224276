"""Does the judge agree with the experts? Either well in itself, or as well as they agree with each other."""

from dataclasses import replace

import numpy as np

from judgekit.agreement.anytime import COEFFICIENT, EFFECT, SHARE, AnytimeBootstrap
from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Estimate
from judgekit.calibration.checks.decision import (
    MIN_GROUPS,
    Check,
    Measure,
    Sample,
    Status,
    all_of,
    any_of,
    decide,
    missing,
)
from judgekit.calibration.evidence import Evidence, Experts
from judgekit.core.thresholds import Thresholds

# Under this many shared items, a low alpha between experts counts only if its whole interval is low.
MIN_OVERLAP = 10

# The second route is a second chance to pass by luck. It takes this share of the risk, to keep the two within it.
SECOND_CHANCE = 0.25


def check_agreement(evidence: Evidence) -> Check:
    dimension, experts = evidence.dimension, evidence.experts
    whole_scale = _either_route(evidence, "")
    if dimension.pass_value is None or experts_disagree(experts, evidence.bars):
        return whole_scale
    passes = evidence.verdicts.passes(dimension).astype(float)
    cut = replace(
        evidence, experts=experts.cut_at(dimension.pass_value), verdicts=replace(evidence.verdicts, value=passes)
    )
    return all_of(whole_scale, _either_route(cut, "pass/fail "))


def experts_disagree(experts: Experts, bars: Thresholds) -> bool:
    alpha = experts.alpha
    if not isinstance(alpha, Estimate):
        return False
    return (alpha.value if alpha.n >= MIN_OVERLAP else alpha.high) < bars.min_expert_agreement


def _either_route(evidence: Evidence, prefix: str) -> Check:
    experts, bars = evidence.experts, evidence.bars
    check = _against_the_reference(evidence, prefix)
    if prefix and check.status is not Status.FAIL:
        check = all_of(check, _catches_failures(evidence))
    if experts_disagree(experts, bars):
        between = Measure(f"{prefix}alpha between experts", experts.alpha, bars.min_expert_agreement)
        remedy = "No judge can be measured against these labels: sharpen the rubric and label again."
        return missing(f"the experts disagree with each other: {between}", remedy, *check.measures, between)
    if (experts.overlap & evidence.compared).any():
        second = _as_one_of_the_experts(evidence, prefix)
        if second.status is Status.PASS:
            summary = f"about as well as they agree with each other, with {second.summary}"
        else:
            summary = f"{check.summary}; or else {second.summary}"
        return any_of(check, replace(second, summary=summary))
    return check


def _against_the_reference(evidence: Evidence, prefix: str) -> Check:
    comparison, coefficient, bar = (evidence.comparison, evidence.experts.coefficient, evidence.bars.min_agreement)
    sample = Sample(int(evidence.compared.sum()), comparison.bootstrap.groups, evidence.risk)
    measure = Measure(prefix + evidence.experts.metric, evidence.agreement, bar)
    if sample.items < MIN_GROUPS or np.ptp(comparison.pairs.first) > 0:
        return decide(measure, sample)
    # Against one class kappa is 0 whatever the judge does. But it can never be more than the raw agreement.
    if coefficient.level == "nominal":
        share = evidence.anytime(evidence.compared, SHARE).figure(comparison.raw(), "")
        raw = decide(Measure(f"{prefix}raw agreement", share, bar, percent=True), sample)
        if raw.status is Status.FAIL:
            return raw
    summary = f"all {sample.items:,} compared items have the same {prefix}label"
    return missing(summary, "Label some that deserve another, ten at least.", measure, more_labels=10)


def _catches_failures(evidence: Evidence) -> Check:
    """Where failures are rare, a judge that is a level too generous can pass half of them and reach kappa 0.6."""
    failures = evidence.compared & (evidence.experts.reference == 0)
    caught = evidence.anytime(failures, SHARE).share(evidence.verdicts.value[failures] == 0)
    measure = Measure("failures caught", caught, evidence.bars.min_failures_caught, percent=True)
    return decide(measure, Sample(int(evidence.compared.sum()), evidence.comparison.bootstrap.groups, evidence.risk))


def _as_one_of_the_experts(evidence: Evidence, prefix: str) -> Check:
    experts, bars, coefficient = evidence.experts, evidence.bars, evidence.experts.coefficient

    rated = evidence.compared & (experts.ratings.count > 0)
    everywhere = Comparison(
        experts.ratings.among(rated).against(evidence.verdicts.value[rated]), evidence.anytime(rated, COEFFICIENT)
    )
    level = everywhere.figure(coefficient.series(everywhere))

    # Both sides of the gap are taken on the same items, or skipping the hard ones would close it.
    shared = evidence.compared & experts.overlap
    ratings, risk = experts.ratings.among(shared), evidence.risk * SECOND_CHANCE
    bootstrap = AnytimeBootstrap.of(experts.bootstrap(shared), risk, EFFECT)
    judge = Comparison(ratings.against(evidence.verdicts.value[shared]), bootstrap)
    peers = Comparison.within(ratings, bootstrap, by_rating=False, interval=coefficient.level == "interval", stream=1)
    gap = judge.figure(coefficient.series(judge) - coefficient.series(peers, pooled=True))

    name = prefix + coefficient.name
    return all_of(
        decide(
            Measure(f"gap to the experts' own {name}", gap, -bars.max_expert_gap),
            Sample(int(shared.sum()), bootstrap.groups, risk, "items labelled by two experts"),
        ),
        decide(
            Measure(f"{name} with single experts", level, bars.min_judge_expert),
            Sample(int(rated.sum()), everywhere.bootstrap.groups, evidence.risk),
        ),
    )
