"""What a report says first: for each dimension, which judge to use and at what cost, or why there is none."""

from typing import NamedTuple

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.checks.decision import Status
from judgekit.calibration.gate import FAULTS, Outcome
from judgekit.calibration.ranking import recommended
from judgekit.calibration.results import Exclusion, JudgeResult, Results
from judgekit.core.errors import counted, listed
from judgekit.core.scale import Kind
from judgekit.judging.costs import dollars
from judgekit.report.content import graded

# On fewer items, a value on the wrong side of its threshold says too little to give up on a judge.
_ENOUGH_TO_DOUBT = 50

_UNANSWERED = (Exclusion.ERROR, Exclusion.FLIPPED, Exclusion.UNKNOWN, Exclusion.NOT_APPLICABLE)


class Choice(NamedTuple):
    """The judge to use on a dimension; or, where none is certified, the one that comes closest."""

    dimension: str
    judge: str
    result: JudgeResult
    certified: bool


def choices(results: Results) -> dict[str, Choice]:
    """Return the choice on each dimension that some judge grades."""
    found = {}
    for name, judge in recommended(results).items():
        if own := graded(results, name):
            chosen = judge or min(own, key=lambda each: _distance(own[each]))
            found[name] = Choice(name, chosen, own[chosen], judge is not None)
    return found


def _distance(result: JudgeResult) -> tuple[bool, bool, bool, int]:
    on_dev = result.dev_slices[0].agreed if has_only_dev(result) else 0
    return not result.provisional, not (result.n or result.score), result.status is Outcome.REJECTED, -on_dev


def has_only_dev(result: JudgeResult) -> bool:
    """Return whether all that a judge was compared on is in dev."""
    return not result.n and bool(result.dev_slices)


def best_first(results: Results) -> dict[str, dict[str, JudgeResult]]:
    """Return the judges, those with most certificates first, and then those with fewest rejections."""

    def standing(judge: str) -> tuple[int, int]:
        statuses = [result.status for result in results.judges[judge].values()]
        return -statuses.count(Outcome.CERTIFIED), statuses.count(Outcome.REJECTED)

    return {judge: results.judges[judge] for judge in sorted(results.judges, key=standing)}


def looks_poor(result: JudgeResult) -> bool:
    """Return whether a judge is rejected, or has a value that would reject it if more labels bore it out."""
    if result.status is Outcome.REJECTED:
        return True
    check = result.checks[result.cause] if result.cause else None
    missed = check and not check.promising and any(measure.missed for measure in check.measures)
    return bool(missed) and result.n >= _ENOUGH_TO_DOUBT


def in_a_sentence(results: Results) -> str:
    """Return the whole report's answer."""
    if results.revoked:
        return f"The certificate of {listed(results.judges)} is revoked on {listed(results.revoked)}."
    if not results.judges:
        return "There is no judge to measure yet, so this is about the experts alone."
    usable, total = sum(each.certified for each in choices(results).values()), len(results.dimensions)
    if not usable:
        return "No judge can stand in for your experts yet."
    where = "" if total == 1 else " on every dimension" if usable == total else f" on {usable} of {total} dimensions"
    return f"A judge can stand in for your experts{where}."


def reason(results: Results, choice: Choice) -> tuple[str, str]:
    """Return why a judge can be used or cannot, with no term of statistics; and any detail that this needs."""
    name, judge, result, _ = choice
    if choice.certified:
        some = result.levels is not None and len(result.levels) < len(result.misses.scale.levels)
        limit = f"There are enough labels to vouch only for: {listed(result.levels or ['none'])}." if some else ""
        return _track_record(results.dimensions[name].kind, result), limit
    if name in results.revoked:
        return f"Revoked: {results.revoked[name]}", ""
    if results.humans[name].disagree:
        return "The experts disagree with each other, so no judge can be certified.", f"{judge} comes closest."
    if result.score:
        (lower, upper), cut = result.score.levels, result.score.cut
        rule = "" if cut is None else f"So far the best is {upper if result.score.rising else lower} from {cut:g} up."
        return f"{judge} gives a score, which needs a threshold to become {upper} or {lower}.", rule
    if has_only_dev(result):
        dev = result.dev_slices[0]
        caught = (
            f", and caught {dev.failures_caught:,} of {dev.experts_failed:,} failures" if dev.experts_failed else ""
        )
        limit = "Those items may have shaped the rubric or the judge, so only new ones can certify it."
        return f"{judge} matched the experts on {dev.agreed:,} of {counted(dev.n, 'item')}{caught}.", limit
    if result.cause and looks_poor(result):
        fault = FAULTS[result.cause][0].lower() + FAULTS[result.cause][1:]
        if result.status is Outcome.REJECTED:
            return f"{judge} {fault}.", ""
        return f"So far, {judge} {fault}.", "There is too little evidence to reject it."
    if result.provisional:
        return f"{judge} looks good so far, but there is too little evidence to be sure.", result.remedy
    return f"There is not enough evidence to decide on {judge}.", result.summary


def _track_record(kind: Kind, result: JudgeResult) -> str:
    record = f"It agrees closely enough with the experts on {counted(result.n, 'item')}"
    if result.confusion and kind not in (Kind.ORDINAL, Kind.SCORE):
        same = sum(row[at] for at, row in enumerate(result.confusion.counts))
        record = f"It matched the experts on {same:,} of {counted(result.n, 'item')}"
    if result.pass_fail and isinstance(caught := result.pass_fail.specificity, Estimate):
        share = "all" if caught.value == 1 else f"{min(caught.value, 0.99):.0%}"
        record += f", and caught {share} of the failures"
    if unanswered := sum(result.exclusions.get(each, 0) for each in _UNANSWERED):
        record += f". It left {unanswered:,} more unanswered"
    return ". ".join([record, *(f"Checks {each}" for each in _waived(result))]) + "."


def cost(result: JudgeResult) -> list[str]:
    """Return what is known of a judge's price and speed."""
    price, seconds = result.dollars_per_1000, result.seconds_per_item
    found = [] if price is None else [f"{dollars(price)} per 1,000 items" if price else "free"]
    if seconds is not None:
        found.append(f"{seconds:,.1f} s an item" if seconds >= 0.1 else "under 0.1 s an item")
    return found


def recommendation(results: Results, choice: Choice) -> str:
    """Return a line that says to use a certified judge, with its agreement and its cost."""
    name, judge, result, _ = choice
    agreement = f"{results.dimensions[name].coefficient} {result.agreement}"
    return f"Use {judge} on {name}: {', '.join([agreement, *cost(result), *_waived(result)])}"


def _waived(result: JudgeResult) -> list[str]:
    names = [name.replace("_", "-") for name, check in result.checks.items() if check.status is Status.WAIVED]
    return [f"waived: {listed(names)}"] if names else []
