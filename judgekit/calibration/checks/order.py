"""Does the judge follow the order that outputs, or levels, are shown in?"""

from judgekit.agreement.anytime import NET_SHARE
from judgekit.agreement.bias import mean_shift
from judgekit.calibration.checks.decision import Check, Measure, Sample, Status, decide, missing
from judgekit.calibration.checks.probes import check_reversal
from judgekit.calibration.evidence import Evidence
from judgekit.core.answers import Answer
from judgekit.core.errors import counted
from judgekit.core.scale import A, B


def check_order(evidence: Evidence) -> Check:
    if evidence.orders is None:
        return check_reversal(evidence)
    ab, ba = evidence.orders
    remedy = "Grade each pair in both orders, marked ab and ba in an order column."
    both = ab.answered & ba.answered
    if not both.any():
        return missing("no pair was answered in both orders", remedy)

    first, second = (ab.value == A) & (ba.value == B), (ab.value == B) & (ba.value == A)
    bootstrap, limit = evidence.anytime(both, NET_SHARE), evidence.bars.max_order_effect
    effect = mean_shift(first[both].astype(float) - second[both], bootstrap)
    measure = Measure("lean to the first slot", effect, -limit, limit, percent=True)
    check = decide(measure, Sample(int(both.sum()), bootstrap.groups, evidence.risk, "pairs graded in both orders"))

    # Agreement is certified for the two-order verdict, so it must not rest on pairs that were asked once.
    once = evidence.compared & ((ab.answer == Answer.MISSING) | (ba.answer == Answer.MISSING))
    if check.status is not Status.FAIL and once.sum() > (1 - evidence.bars.min_coverage) * evidence.compared.sum():
        return missing(f"only one order is recorded for {counted(int(once.sum()), 'labelled pair')}", remedy, measure)
    return check
