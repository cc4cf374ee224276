"""What the results say about the suite itself."""

from collections.abc import Iterator

from judgekit.calibration.estimation import TRANSFERRED
from judgekit.core.errors import counted, listed
from judgekit.core.remedies import Option, Text
from judgekit.release.comparison import rise
from judgekit.release.metrics import trials_of
from judgekit.release.ruling import Side
from judgekit.release.wording import amount, percent

_ENOUGH_TRIALS = 3
_SATURATED, _FLAT, _CREEP = 0.95, 0.05, 1.1


def advice(new: Side, old: Side | None) -> Iterator[Text]:
    """Yield remarks on the suite. A case's record counts the baseline's trials too, and no holdout case is named."""
    cases = {result.run.case_id: result.run.case for result in new.results if not result.run.hidden}
    trials = trials_of([*new.results, *(old.results if old else [])])
    known = {case: trials[case] for case in cases if trials.get(case, (0, 0))[1] >= _ENOUGH_TRIALS}
    if never := [case for case, (passes, _) in known.items() if not passes]:
        yield f"Never passed, so suspect the case or its grader: {counted(len(never), 'case')} ({listed(never, 8)})."
    capability = {id_ for id_, case in cases.items() if case and case.suite == "capability"}
    if ready := [case for case, (passes, n) in known.items() if passes == n and case in capability]:
        yield f"Always passed, and ready for suite: regression: {counted(len(ready), 'case')} ({listed(ready, 8)})."
    rate = new.metrics.by_suite.get("capability")
    if rate and rate.value is not None and rate.value >= _SATURATED and len(capability) >= 10:
        yield f"The capability suite is saturated, at {percent(rate.value)}: it cannot show progress. Add harder cases."
    if any(each.corrected for each in new.metrics.rates.values()):
        yield f"Corrected rates allow for the judge's errors, and count unknown verdicts both ways. {TRANSFERRED}"
    if old is None:
        if new.metrics.success.value is not None:
            yield t"With no {Option('baseline', '')}, no drop in success could be seen."
    elif abs((new.metrics.success.value or 0) - (old.metrics.success.value or 0)) <= _FLAT:
        for change in filter(None, (rise(what, old.results, new.results) for what in ("steps", "cost"))):
            if change.new > _CREEP * change.old and change.chance <= 0.05:
                moved = f"from {amount(change.name, change.old)} to {amount(change.name, change.new)}"
                yield f"At flat success, the {change.name} of a run crept {moved}."
