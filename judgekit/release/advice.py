"""What the results say about the suite itself."""

from collections.abc import Iterator

from judgekit.calibration.estimation import TRANSFERRED
from judgekit.core.errors import counted, listed
from judgekit.release.comparison import rise
from judgekit.release.decision import Side, amount
from judgekit.release.figures import trials_of

_ENOUGH_TRIALS = 3
_SATURATED, _FLAT, _CREEP = 0.95, 0.05, 1.1


def advice(new: Side, old: Side | None) -> Iterator[str]:
    """A case's record counts the baseline's trials too. No holdout case is named."""
    cases = {result.run.case_id: result.run.case for result in new.results if not result.run.hidden}
    trials = trials_of([*new.results, *(old.results if old else [])])
    known = {case: trials[case] for case in cases if trials.get(case, (0, 0))[1] >= _ENOUGH_TRIALS}
    if never := [case for case, (passes, _) in known.items() if not passes]:
        yield f"Never passed, so suspect the case or its grader: {counted(len(never), 'case')} ({listed(never, 8)})."
    capability = {id_ for id_, case in cases.items() if case and case.suite == "capability"}
    if ready := [case for case, (passes, n) in known.items() if passes == n and case in capability]:
        yield f"Always passed, and ready for suite: regression: {counted(len(ready), 'case')} ({listed(ready, 8)})."
    rate = new.figures.by_suite.get("capability")
    if rate and rate.value is not None and rate.value >= _SATURATED and len(capability) >= 10:
        yield f"The capability suite is saturated, at {rate.value:.0%}: it cannot show progress. Add harder cases."
    if any(each.corrected for each in new.figures.rates.values()):
        yield f"Corrected rates (95% intervals) allow for the judge's errors, and decide nothing. {TRANSFERRED}"
    if old is None:
        if new.figures.success.value is not None:
            yield "There is no --baseline, so no drop in success could be seen."
    elif abs((new.figures.success.value or 0) - (old.figures.success.value or 0)) <= _FLAT:
        for change in filter(None, (rise(what, old.results, new.results) for what in ("steps", "cost"))):
            if change.new > _CREEP * change.old and change.chance <= 0.05:
                moved = f"from {amount(change.name, change.old)} to {amount(change.name, change.new)}"
                yield f"At flat success, the {change.name} of a run crept {moved}."
