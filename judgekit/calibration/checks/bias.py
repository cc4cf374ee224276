"""Does the judge favour long outputs, or those of its own model family, beyond what the experts do?"""

from dataclasses import replace

import numpy as np

from judgekit.agreement.anytime import EFFECT
from judgekit.agreement.bias import trait_effect
from judgekit.agreement.estimate import Bools, Floats
from judgekit.calibration.checks.coverage import upper_half
from judgekit.calibration.checks.decision import Check, Measure, Sample, Status, all_of, decide, missing
from judgekit.calibration.checks.probes import check_padding
from judgekit.calibration.evidence import Evidence
from judgekit.core.remedies import Advice, Option
from judgekit.core.scale import TIE, Kind

# Where longer outputs really are better, a judge that follows length often matches 20 labels without a miss.
MIN_TO_PASS = 30

# The limit holds the effect's value. Its bounds may reach this many times the limit: in favour of the trait, which is
# the bias that can be gamed, and against it. Proving the limit itself would take more labels than agreement does.
_IN_FAVOUR, _AGAINST = 4 / 3, 5 / 3

# Where the effect may be understated, the other estimate's bound may reach this many times the limit.
_HIDDEN = 2

_UNORDERED = Check(Status.NOT_APPLICABLE, "the levels have no better and worse")


def check_length(evidence: Evidence) -> Check:
    if evidence.dimension.kind is Kind.NOMINAL:
        return _UNORDERED
    if evidence.dimension.length_matters:
        return Check(Status.NOT_APPLICABLE, "the rubric says that length matters here")
    padding = check_padding(evidence)
    effect = _length_effect(evidence, probed=padding is not None and padding.promising)
    if padding is None or effect.status is Status.NOT_APPLICABLE:
        return padding or effect
    return all_of(effect, padding)


def _length_effect(evidence: Evidence, *, probed: bool) -> Check:
    if not evidence.compared.any():
        return missing("no item has both a label and a verdict", "")
    known = evidence.compared & ~np.isnan(_lengths(evidence))
    keep, long = long_items(evidence)
    if not known.any() or (not keep.any() and known.sum() < evidence.compared.sum()):
        remedy = Advice(t"Supply the items' text or length, or waive the check with {Option('waive', 'length')}.")
        return missing("the length of the outputs is not known", remedy)
    if not keep.any():
        return Check(Status.NOT_APPLICABLE, "the outputs are all equally long")
    return _favour(evidence, keep, long, "length effect", evidence.bars.max_length_effect, "length", probed)


def long_items(evidence: Evidence) -> tuple[Bools, Bools]:
    """The compared items that tell long from short, and which of them are long (in a pair: b is the longer)."""
    lengths = _lengths(evidence)
    keep = evidence.compared & ~np.isnan(lengths)
    if evidence.dimension.kind is Kind.PAIRWISE:
        keep &= lengths != 0
        return keep, lengths[keep] > 0
    if not keep.any() or np.ptp(lengths[keep]) == 0:
        return np.zeros_like(keep), keep[:0]
    return keep, upper_half(lengths[keep])


def check_self_preference(evidence: Evidence) -> Check:
    if evidence.dimension.kind is Kind.NOMINAL:
        return _UNORDERED
    facts = evidence.facts
    if facts.wrote is not None and evidence.family in facts.families:
        own, own_a, own_b = facts.wrote == facts.families.index(evidence.family)
        known, known_a, known_b = facts.wrote >= 0
        if evidence.dimension.kind is Kind.PAIRWISE:
            keep, own = evidence.compared & known_a & known_b & (own_a != own_b), own_b
            applies = keep.any()
        else:
            keep = evidence.compared & known
            applies = own[keep].any() and not own[keep].all()
        if applies:
            limit = evidence.bars.max_self_preference
            return _favour(evidence, keep, own[keep], "own-family effect", limit, "self_preference")
    return Check(Status.NOT_APPLICABLE, "the items do not set the judge's model family beside another")


def better(evidence: Evidence, values: Floats) -> Floats:
    """Values on a line from worse to better. In a pair that is from a to b, with a tie halfway."""
    return np.where(values == TIE, 0.5, values) if evidence.dimension.kind is Kind.PAIRWISE else values


def _lengths(evidence: Evidence) -> Floats:
    return evidence.facts.extra_length_of_b if evidence.dimension.kind is Kind.PAIRWISE else evidence.facts.length


def _favour(
    evidence: Evidence, keep: Bools, trait: Bools, name: str, limit: float, check_name: str, probed: bool = False
) -> Check:
    if trait.all() or not trait.any():
        summary = f"the {name} cannot be told from a liking for one side, since it is the same side in every pair"
        return missing(summary, "Put the outputs in a and b at random.")
    labels, bootstrap = evidence.experts.opinions.among(keep), evidence.anytime(keep, EFFECT)
    labels = replace(labels, value=better(evidence, labels.value))
    effect = trait_effect(labels, better(evidence, evidence.verdicts.value[keep]), trait, bootstrap)
    measure = Measure(name, effect.nearer, -limit, limit, range_within=(-_AGAINST * limit, _IN_FAVOUR * limit))
    sample = Sample(len(trait), bootstrap.groups, evidence.risk, fewest=round(MIN_TO_PASS * bootstrap.repeats))
    check, other_name = decide(measure, sample), f"other estimate of the {name}"

    # Where the trait goes with better labels, noise gives the slope a lean against it. That hides part of a judge's
    # favour, so the other estimate is bounded too; and it is no sign that a fair judge dislikes the trait.
    grades = labels.mean()
    if grades[trait].mean() > grades[~trait].mean():
        if check.status is Status.PASS and not probed and (effect.farther.value or 0) <= limit:
            hidden = decide(Measure(other_name, effect.farther, at_most=_HIDDEN * limit), sample)
            check = check if hidden.status is Status.PASS else replace(hidden, measures=check.measures)
        limit *= _AGAINST if (effect.farther.value or 0) < 0 else 1
    other = Measure(other_name, effect.farther, -limit, limit)
    check = replace(check, measures=(*check.measures, other))

    # The nearer estimate understates, so a pass needs the other's point value within the limit, or a passed probe.
    if check.promising and not probed and effect.farther.value is not None and abs(effect.farther.value) > limit:
        summary = f"the {name} is between {effect.nearer.value:z.2f} and {effect.farther.value:z.2f}, {other.needs}"
        remedy = Advice(
            t"It depends on how noisy the labels are: add labels from a second expert, "
            t"or read the disagreements and waive the check with {Option('waive', check_name)}."
        )
        return missing(summary, remedy, *check.measures, more_labels=check.more_labels)
    return check
