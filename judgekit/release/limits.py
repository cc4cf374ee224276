"""The mandatory rules: invariants, critical checks and limits on failure rates."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from judgekit.agreement.corrected import bounded_failure_rate
from judgekit.agreement.estimate import Estimate, Floats
from judgekit.core.errors import counted
from judgekit.core.remedies import Command, Text
from judgekit.release.checks import FAIL, INVARIANTS, UNKNOWN
from judgekit.release.grading import Graders
from judgekit.release.metrics import Rate, counts_by_case
from judgekit.release.ruling import BLOCKED, PASSES, UNDECIDED, Decision, Layer, Rule, Side, at_most, example
from judgekit.release.wording import NONE, interval, percent, stated

_GROWTH = (1.5, 2, 3, 5, 8, 12, 20, 35, 60)


def failure_limits(graders: Graders, new: Side, old: Side | None) -> Iterator[Rule]:
    """Yield a rule for each limit on failures. An invariant or a critical check has a limit of none."""
    release = graders.release
    invariants = [name for name in INVARIANTS if name in new.metrics.rates]
    for name, limit in (dict(release.max_failure_rate) | dict.fromkeys([*invariants, *release.critical], 0.0)).items():
        rate, judged = new.metrics.rates.get(name), bool(limit) and name in graders.dimensions
        if rate is None or name in graders.unavailable:
            status, why = UNDECIDED, graders.unavailable.get(name, f"nothing was graded on {name}")
        elif judged:
            status, why = _judged_limit(name, limit, graders, new)
        else:
            status, why = _counted_limit(name, limit, new)
        shown = _as_corrected if judged else _as_counted
        cells = (
            shown(old.metrics.rates.get(name), limit) if old else "",
            shown(rate, limit),
            stated(limit) if limit else "0",
        )
        yield Rule(Layer.MANDATORY, f"failures of {name}", status, *cells, why, subject=name)


def _counted_limit(name: str, limit: float, new: Side) -> tuple[Decision, Text]:
    """Decide on the failures as they were counted, with the unknown ones taken first as passes, then as failures."""
    rate = new.metrics.rates[name]
    status = at_most(rate.failed / rate.total, (rate.failed + rate.unknown) / rate.total, limit)
    if status is BLOCKED:
        return status, f"{name} failed on {_as_counted(rate, limit)}{example(new.results, name, FAIL)}"
    if status is UNDECIDED:
        return status, f"{name} is unknown on {rate.unknown:,} of {rate.total:,}{example(new.results, name, UNKNOWN)}"
    if limit and rate.total * limit < 1:
        return UNDECIDED, f"{counted(rate.total, 'verdict')} on {name} cannot show a rate under {stated(limit)}"
    return PASSES, ""


def _judged_limit(name: str, limit: float, graders: Graders, new: Side) -> tuple[Decision, Text]:
    """Decide on the interval of the rate that is corrected for the judge's errors."""
    rate, accuracy = new.metrics.rates[name], graders.accuracy[name]
    unknown = f"{name} is unknown on {rate.unknown:,} of {rate.total:,}{example(new.results, name, UNKNOWN)}"
    if rate.unknown == rate.total:
        return UNDECIDED, unknown
    if accuracy is None or not isinstance(rate.corrected, Estimate):
        cause = f"the certificate does not say how often the judge errs on {name}, so its rate cannot be corrected"
        return UNDECIDED, t"{cause}. Label items that pass and items that fail, then: {Command('calibrate')}"
    status = at_most(rate.corrected.low, rate.corrected.high, limit)
    found = f"{name} failed on {_as_counted(rate, limit)}, {_as_corrected(rate, limit)}"
    if status is not UNDECIDED:
        return status, f"{found}, over {stated(limit)}{example(new.results, name, FAIL)}" if status is BLOCKED else ""
    counts, risks = counts_by_case(new.results, name), graders.release.risks
    step = _what_would_settle(counts, accuracy, risks, limit)
    if rate.unknown and (once_known := _what_would_settle(counts * [1, 1, 0], accuracy, risks, limit)) != step:
        step = (
            " and ".join(filter(None, ["verdicts on the unknown ones", once_known])) if once_known is not None else step
        )
    advice = f"To settle it: {step}" if step else "It is too near the limit for more cases or more labels to settle"
    return status, ". ".join(
        filter(None, [f"{found}, which may be over {stated(limit)}", unknown * bool(rate.unknown), advice])
    )


def _what_would_settle(
    counts: Floats, accuracy: tuple[Estimate, Estimate], risks: tuple[float, float], limit: float
) -> str | None:
    """Return how many more cases and labels would decide the limit, if the rates stayed as they are.

    That is empty if it is decided already, and None if it would take more than 60 times the evidence.
    """
    for growth, (more_cases, more_labels) in product((1, *_GROWTH), [(True, False), (False, True), (True, True)]):
        sensitivity, specificity = (_narrowed(each, growth) if more_labels else each for each in accuracy)
        rate = bounded_failure_rate(counts, sensitivity, specificity, risks, repeats=growth if more_cases else 1)
        if isinstance(rate, Estimate) and at_most(rate.low, rate.high, limit) is not UNDECIDED:
            wanted = [f"{_rounded(len(counts) * (growth - 1))} more cases"] * more_cases
            labels = sum(each.n for each in accuracy) * (growth - 1)
            wanted += [f"{_rounded(labels)} more labels for the judge's certificate"] * more_labels
            return f"about {' and '.join(wanted)}" if growth > 1 else ""
    return None


def _narrowed(share: Estimate, growth: float) -> Estimate:
    """Return the same share, as if it had been measured on `growth` times the labels."""
    low, high = share.value + (np.array([share.low, share.high]) - share.value) / np.sqrt(growth)
    return replace(share, low=low, high=high, n=round(share.n * growth))


def _rounded(count: float) -> str:
    return f"{float(f'{max(count, 2):.2g}'):,.0f}"


def _as_counted(rate: Rate | None, limit: float) -> str:
    if rate is None or rate.failure_rate.value is None:
        return NONE
    share = f" ({percent(rate.failure_rate.value, limit)})" if rate.failed else ""
    return f"{rate.failed:,} of {rate.failure_rate.n:,}{share}"


def _as_corrected(rate: Rate | None, limit: float) -> str:
    if rate is None or not isinstance(found := rate.corrected, Estimate):
        return _as_counted(rate, limit)
    return f"corrected {interval(found, limit)}"
