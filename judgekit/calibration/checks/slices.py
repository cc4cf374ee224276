"""Is there a tagged kind of item on which the judge is surely poor?"""

import numpy as np

from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import CONFIDENCE, Estimate, ratio
from judgekit.calibration.checks.agreement import experts_disagree
from judgekit.calibration.checks.decision import Check, Measure, Status, missing
from judgekit.calibration.evidence import Evidence
from judgekit.core.errors import counted, quoted
from judgekit.core.rubric import MODE_TAG

MIN_SLICE = 30

# Fewer related groups than this say nothing sure about a tag, however many items they hold.
MIN_SLICE_GROUPS = 5


def check_slices(evidence: Evidence) -> Check:
    experts, bar = evidence.experts, evidence.bars.min_slice_agreement
    # A failure mode's items were chosen for what went wrong in them, and may be just those that a good judge misses.
    tags = {tag: items for tag, items in evidence.facts.tags.items() if not tag.startswith(MODE_TAG)}
    slices = {tag: items[evidence.compared[items]] for tag, items in tags.items()}
    slices = {tag: items for tag, items in slices.items() if len(items) >= MIN_SLICE}
    if not slices:
        return Check(Status.NOT_APPLICABLE, f"no tag has {MIN_SLICE} compared items")

    distance, pooled = experts.coefficient.distance, experts.coefficient.level == "interval"
    study_chance = evidence.comparison.disagreement(distance, pooled=pooled)[1][0]
    confidence = 1 - (1 - CONFIDENCE) / len(slices)
    measures, poor = [], []
    for tag, items in slices.items():
        pairs = experts.standard.take(items).against(evidence.verdicts.value[items])
        comparison = Comparison(pairs, experts.bootstrap(items))
        observed, own_chance = comparison.disagreement(distance, pooled=pooled)
        # A tag of one class has no chance agreement of its own, and a tag that gathers a study's rare
        # failures would be held to a chance level that it cannot have. So the kinder of the two counts.
        figure = comparison.figure(1 - ratio(observed, np.maximum(own_chance, study_chance)), confidence)
        measures.append(Measure(tag, figure, bar))
        if isinstance(figure, Estimate) and figure.high < bar and comparison.bootstrap.groups >= MIN_SLICE_GROUPS:
            poor.append((figure.value, tag, figure))

    if not poor:
        summary = f"not surely under {bar:.2f} on any of {counted(len(slices), 'tag')}"
        return Check(Status.PASS, summary, promising=True, measures=tuple(measures))
    _, tag, figure = min(poor)
    summary = f"{experts.coefficient.name} on the tag {quoted(tag)} {figure}, needs {bar:.2f}"
    if experts_disagree(experts, evidence.bars):
        return missing(summary, "The experts disagree too much for that to count against the judge.", *measures)
    return Check(Status.FAIL, summary, measures=tuple(measures))
