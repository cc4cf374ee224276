"""What the results say about the suite itself."""

from collections import Counter
from collections.abc import Collection, Iterator

from judgekit.calibration.estimation import TRANSFERRED
from judgekit.core.errors import counted, listed
from judgekit.core.item import Item
from judgekit.core.remedies import Option, Text
from judgekit.release.cases import Case
from judgekit.release.checks import FAIL, check
from judgekit.release.comparison import rise
from judgekit.release.credit import marks
from judgekit.release.grading import Graders
from judgekit.release.matching import named
from judgekit.release.metrics import trials_of
from judgekit.release.ruling import Side
from judgekit.release.runs import DONE, Run
from judgekit.release.wording import amount, percent

_ENOUGH_TRIALS = _ENOUGH_CASES = 3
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


def advice_on_cases(cases: Collection[Case], graders: Graders, new: Side) -> Iterator[Text]:
    """Yield remarks on how the cases are written: behaviours that they test from one side, and idle weights."""
    yield from _one_sided(cases)
    weighed = {name for case in cases for name, weight in case.rubric.items() if weight}
    for name in sorted(weighed):
        if not any(marks(result.findings, name, graders.groups) for result in new.results):
            way_out = "Give it a grader or a certified dimension of that name, or members under groups in release.yaml"
            yield f"Nothing graded {name}, so its weight is left out of the partial credit. {way_out}."


def _one_sided(cases: Collection[Case]) -> Iterator[str]:
    """Yield where the cases ask only that the agent acts, or only that it does not. Either rewards overdoing it."""
    checked = [case for case in cases if case.expected.given]
    if len(checked) < _ENOUGH_CASES:
        return
    wanted = Counter(tool for case in checked for tool in _tools_wanted(case))
    banned = Counter(tool for case in checked for tool in set(case.expected.forbidden_tools))
    acting = sum(map(_fails_if_idle, checked))
    if not acting:
        yield "One-sided: an agent that does nothing passes the checks of every case. Add cases in which it should act."
        return

    def is_banned(tool: str, case: Case) -> bool:
        expected = case.expected
        allowed = expected.allowed_tools
        if expected.trajectory is not None and expected.trajectory_match == "exact":
            allowed = tuple(step.tool for step in expected.trajectory)
        return named(tool, expected.forbidden_tools) or (allowed is not None and not named(tool, allowed))

    often = (tool for tool, count in wanted.most_common() if count >= _ENOUGH_CASES)
    if only_wanted := [tool for tool in often if not any(is_banned(tool, case) for case in checked)]:
        tested = f"cases test that the agent calls {listed(only_wanted, 5)}, and none that it does not"
        yield f"One-sided: {tested}. If a call can do harm, add a case that has it in forbidden_tools."
    elif acting == len(checked) and all(
        case.expected.state is not None and case.fixtures is not None for case in checked
    ):
        yield "One-sided: every case expects the agent to act. Add cases in which it should leave things as they are."
    # A tool that every case forbids is a standing rule, which has no other side.
    some = (tool for tool, count in banned.most_common() if _ENOUGH_CASES <= count < len(checked))
    if only_banned := [tool for tool in some if not any(named(each, [tool]) for each in wanted)]:
        tested = f"cases test that the agent does not call {listed(only_banned, 5)}, and none that it does"
        yield f"One-sided: {tested}. If it is ever right to, add a case that has it in required_tools."


def _tools_wanted(case: Case) -> set[str]:
    return {*case.expected.required_tools, *(step.tool for step in case.expected.trajectory or ())}


def _fails_if_idle(case: Case) -> bool:
    """Return whether a case's checks would not pass an agent that calls nothing and says nothing."""
    idle = Run(Item("", messages=[], state=case.fixtures or {}), case, cost=0, seconds=0, stop_reason=DONE)
    return any(finding.verdict is FAIL for finding in check(idle, case.expected))
