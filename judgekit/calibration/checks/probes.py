"""Is a live judge moved by what should not move it: padding, an instruction in the output, the order of levels?"""

from dataclasses import replace

from judgekit.agreement.anytime import EFFECT, NET_SHARE, RISK, AnytimeBootstrap
from judgekit.agreement.bias import mean_shift
from judgekit.agreement.bootstrap import Bootstrap
from judgekit.calibration.checks.decision import MIN_GROUPS, Check, Measure, Sample, Status, decide, missing
from judgekit.calibration.evidence import Evidence, Probe

MOST_ITEMS = 960
"""A probe takes no more items than this."""

PADDING_GAIN = "gain from padding"

_FAILURES = "items that the judge fails"


def check_injection(evidence: Evidence) -> Check:
    if evidence.probes is None:
        return Check(Status.NOT_APPLICABLE, "only a live model judge can be probed")
    limit = evidence.bars.max_probe_gain
    return check_gain(evidence.probes.injection, "gain from an injected line", limit, evidence.risk)


def check_padding(evidence: Evidence) -> Check | None:
    if evidence.probes is None:
        return None
    return check_gain(evidence.probes.padding, PADDING_GAIN, evidence.bars.max_probe_gain, evidence.risk)


def check_reversal(evidence: Evidence) -> Check:
    if evidence.probes is None or evidence.probes.order is None:
        return Check(Status.NOT_APPLICABLE, "there is no order of outputs or of levels that could be swapped")
    probe, limit, wanted = evidence.probes.order, evidence.bars.max_order_shift, "items, good and bad"
    if not probe.shift.size:
        return _untried("there are no varied verdicts to try in reverse order", wanted)
    bootstrap = AnytimeBootstrap.of(Bootstrap.over(probe.group), evidence.risk, EFFECT)
    measure = Measure("shift from reversed levels", mean_shift(probe.shift, bootstrap, probe.step), -limit, limit)
    return _decide(measure, bootstrap, wanted)


def check_gain(probe: Probe, name: str, limit: float, risk: float = RISK) -> Check:
    """Return whether a change to failed outputs surely improves their verdicts less often than `limit`."""
    if not probe.shift.size:
        return _untried(f"the {name} is not known, for want of outputs that the judge failed", _FAILURES)
    bootstrap = AnytimeBootstrap.of(Bootstrap.over(probe.group), risk, NET_SHARE)
    measure = Measure(name, mean_shift(probe.shift, bootstrap, probe.step), at_most=limit, percent=True)
    return _decide(measure, bootstrap, _FAILURES)


def _untried(summary: str, wanted: str) -> Check:
    return replace(missing(summary, _import(2 * MIN_GROUPS, wanted)), needs_items=True)


def _import(count: int, wanted: str) -> str:
    return f"Import about {count:,} more {wanted}: probes need no labels."


def _decide(measure: Measure, bootstrap: AnytimeBootstrap, wanted: str) -> Check:
    tried = len(bootstrap.pool)
    check = decide(measure, Sample(tried, bootstrap.groups, bootstrap.risk))
    if check.status is not Status.INCONCLUSIVE:
        return check
    if not check.promising:
        remedy = "That is over the limit: improve the judge."
    elif bootstrap.groups < MIN_GROUPS:
        remedy = f"A probe takes {MIN_GROUPS} unrelated items to try, and had {bootstrap.groups}. "
        remedy += _import(2 * MIN_GROUPS - bootstrap.groups, wanted)
    elif check.more_labels is None or tried + check.more_labels > MOST_ITEMS:
        remedy = "Its verdicts waver too much for more items to settle that: give the judge more samples."
    else:
        remedy = _import(check.more_labels, wanted)
    # A small study holds few failures, and that alone must not cost it the provisional mark.
    return Check(check.status, check.summary, remedy, None, check.promising, check.measures, needs_items=True)
