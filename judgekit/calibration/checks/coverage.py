"""Does the judge answer, on every kind of item? Agreement says nothing of the items that it skips."""

import numpy as np

from judgekit.agreement.anytime import SHARE
from judgekit.agreement.estimate import Bools, Floats, Ints
from judgekit.calibration.checks.decision import Check, Measure, Sample, Status, all_of, decide, missing
from judgekit.calibration.evidence import Evidence
from judgekit.core.answers import Answer
from judgekit.core.errors import counted
from judgekit.core.rubric import Dimension
from judgekit.core.scale import TIE, Kind

MIN_CLASS = 10


def check_coverage(evidence: Evidence) -> Check:
    referenced = evidence.experts.referenced
    check = _coverage(evidence, referenced)
    ungraded = referenced & (evidence.verdicts.answer == Answer.MISSING)
    if check.status is Status.PASS or not ungraded.any():
        return check
    if _coverage(evidence, referenced & ~ungraded).status is Status.FAIL:
        return check
    summary = f"there is no verdict on {counted(int(ungraded.sum()), 'labelled item')}: {check.summary}"
    return missing(summary, "Run the judge on them.", *check.measures)


def _coverage(evidence: Evidence, keep: Bools) -> Check:
    answered, bars = evidence.verdicts.answered[keep], evidence.bars
    bootstrap = evidence.anytime(keep, SHARE)
    sample = Sample(len(answered), bootstrap.groups, evidence.risk)
    checks = [decide(Measure("coverage", bootstrap.share(answered), bars.min_coverage, percent=True), sample)]
    if not sample.items:
        return checks[0]
    names, classes = _classes(evidence.dimension, evidence.experts.reference[keep])
    for name, figure in zip(names, bootstrap.shares(classes, answered, len(names)), strict=True):
        measure = Measure(f"coverage of {name}", figure, bars.min_class_coverage, percent=True)
        if name and figure.n >= MIN_CLASS:
            check = decide(measure, sample)
            # A smaller class passes if it has no miss, so one more answered item must not take the pass away.
            if figure.value != 1 or check.status is not Status.INCONCLUSIVE:
                checks.append(check)
        elif name and figure.value is not None and figure.value < 1 and bars.min_class_coverage:
            # Too few to prove anything, but a judge that dodges the rare failures must not pass for that.
            more = MIN_CLASS - figure.n
            checks.append(
                missing(
                    str(measure), f"There are only {figure.n}: label {more} more of them.", measure, more_labels=more
                )
            )
    return all_of(*checks)


def measured_levels(evidence: Evidence) -> list[str] | None:
    """Return the levels of a nominal scale with enough labels to show that the judge does not dodge them.

    Other kinds of scale give None: their classes are all held to coverage, however rare.
    """
    if evidence.dimension.kind is not Kind.NOMINAL:
        return None
    levels, reference = evidence.dimension.scale.levels, evidence.experts.reference[evidence.experts.referenced]
    counts = np.bincount(reference.astype(np.int64), minlength=len(levels))
    return [level for level, count in zip(levels, counts, strict=True) if count >= MIN_CLASS]


def _classes(dimension: Dimension, reference: Floats) -> tuple[list[str], Ints]:
    """The name of each reference class, empty for one that is exempt, and the class of each item."""
    scale = dimension.scale
    if not scale.ordered:
        names = [f"items labelled {level}" for level in scale.levels]
        if scale.kind is Kind.PAIRWISE and dimension.ties:
            names[TIE] = ""
        return names, reference.astype(np.int64)
    if dimension.pass_value is not None:
        return ["failing items", "passing items"], (reference >= dimension.pass_value).astype(np.int64)
    return ["lower-rated items", "higher-rated items"], upper_half(reference).astype(np.int64)


def upper_half(values: Floats) -> Bools:
    """Above the median; or at it, where the median is also the highest value."""
    median = np.median(values)
    result: Bools = values > median if median < values.max() else values >= median
    return result
