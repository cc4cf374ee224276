"""Is a live judge moved by what should not move it: padding, an instruction in the output, the order of levels?"""

from dataclasses import replace

from judgekit.agreement.bias import mean_shift
from judgekit.agreement.bootstrap import Bootstrap
from judgekit.calibration.checks.decision import MIN_GROUPS, Check, Measure, Sample, Status, decide, missing
from judgekit.calibration.evidence import Evidence, Probe

# A probe that is still open gets a second look at more items. A wider interval keeps the two together within 5%.
TWO_LOOKS = 0.97

_PLENTY = 200  # nearly all that a probe takes

_MORE_FAILURES = "Import more items, poor ones above all: probes need no labels."


def check_injection(evidence: Evidence) -> Check:
    if evidence.probes is None:
        return Check(Status.NOT_APPLICABLE, "only a live model judge can be probed")
    return check_gain(evidence.probes.injection, "gain from an injected line", evidence.bars.max_probe_gain)


def check_padding(evidence: Evidence) -> Check | None:
    if evidence.probes is None:
        return None
    return check_gain(evidence.probes.padding, "gain from padding", evidence.bars.max_probe_gain)


def check_reversal(evidence: Evidence) -> Check:
    if evidence.probes is None or evidence.probes.order is None:
        return Check(Status.NOT_APPLICABLE, "there is no order of outputs or of levels that could be swapped")
    limit, remedy = evidence.bars.max_order_shift, "Import more items, good and bad: probes need no labels."
    if not evidence.probes.order.shift.size:
        return replace(missing("there are no varied verdicts to try in reverse order", remedy), needs_items=True)
    return _decide(evidence.probes.order, "shift from reversed levels", -limit, limit, remedy)


def check_gain(probe: Probe, name: str, limit: float) -> Check:
    if not probe.shift.size:
        summary = f"the {name} is not known, for want of outputs that the judge failed"
        return replace(missing(summary, _MORE_FAILURES), needs_items=True)
    return _decide(probe, name, None, limit, _MORE_FAILURES)


def _decide(probe: Probe, name: str, low: float | None, high: float, remedy: str) -> Check:
    bootstrap = Bootstrap.over(probe.group)
    measure = Measure(name, mean_shift(probe.shift, bootstrap, probe.step, TWO_LOOKS), low, high, percent=low is None)
    check = decide(measure, Sample(len(probe.shift), bootstrap.groups))
    if check.status is not Status.INCONCLUSIVE:
        return check
    # A small study holds few failures, and that alone must not cost it the provisional mark.
    if not check.promising:
        remedy = "That is over the limit: improve the judge."
    elif bootstrap.groups < MIN_GROUPS:
        remedy = f"A probe takes {MIN_GROUPS} unrelated items to try, and had {bootstrap.groups}. {remedy}"
    elif len(probe.shift) >= _PLENTY:
        remedy = "Its verdicts waver too much for more items to settle that: give the judge more samples."
    return replace(check, remedy=remedy, more_labels=None, thin=False, needs_items=True)
