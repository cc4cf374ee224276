"""The rules that hold success to a threshold: `min_success`, or the defaults for cases that have no baseline."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from judgekit.agreement.corrected import bounded_failure_rate
from judgekit.agreement.estimate import Estimate, Floats
from judgekit.core.errors import counted, listed
from judgekit.core.remedies import Option, Text
from judgekit.release.checks import FAIL, PASS, UNKNOWN
from judgekit.release.grading import Graders, Result
from judgekit.release.metrics import counts_by_case, trials_of
from judgekit.release.ruling import PASSES, UNDECIDED, Layer, Rule, Side, at_most
from judgekit.release.wording import NONE, percent, stated

REGRESSION_SUCCESS = 0.9


def success_thresholds(graders: Graders, new: Side, old: Side | None) -> Iterator[Rule]:
    """Yield the rule of `min_success`. Where that is not set, yield the defaults; where it is 0, nothing."""
    minimum, counting = graders.release.min_success, [result for result in new.results if result.verdict]
    if minimum:
        yield _least_success(minimum, graders, counting, new, old)
    elif minimum is None:
        compared = trials_of(old.results) if old else {}
        alone = [result for result in counting if result.run.case_id not in compared]
        if regression := [result for result in alone if result.run.suite == "regression"]:
            yield _regression_cases(regression, old is not None)
        if capability := [result for result in alone if result.run.suite != "regression"]:
            yield _capability_cases(capability, old is not None)


def _least_success(minimum: float, graders: Graders, results: list[Result], new: Side, old: Side | None) -> Rule:
    before, after = (percent(side.metrics.success.value, minimum) if side else "" for side in (old, new))
    judged = sorted(graders.release.counting & graders.dimensions.keys())
    low, high = _corrected_failures(results, judged, graders) if judged and results else _failures(results)
    status, why = at_most(low, high, 1 - minimum), f"success is {'not known' if after == NONE else after}"
    if judged and after != NONE:
        bounds = f"{percent(1 - high, minimum)} to {percent(1 - low, minimum)}"
        after += f", corrected {bounds}"
        why += f" ({bounds}, corrected for the judge's errors)"
    why += f", and must be {stated(minimum)}"
    if status is UNDECIDED:
        why += _unknown_runs(results) + ". More cases, or more labels for the judge, would narrow it" * bool(judged)
    return Rule(
        Layer.COMPARATIVE, "least success", status, before, after, stated(minimum), why * (status is not PASSES)
    )


def _regression_cases(results: list[Result], has_baseline: bool) -> Rule:
    low, high = _failures(results)
    status, found = at_most(low, high, 1 - REGRESSION_SUCCESS), percent(1 - high, REGRESSION_SUCCESS)
    lack = (
        "the baseline lacks them and there is no min_success" if has_baseline else "there is no baseline or min_success"
    )
    why = f"{_failed_cases(results, 'regression case')}. Their success is {found}, and as {lack} it must be "
    why += f"{REGRESSION_SUCCESS:.0%}{_unknown_runs(results)}"
    cells = "", found, f"{REGRESSION_SUCCESS:.0%}"
    return Rule(Layer.COMPARATIVE, "success of regression cases", status, *cells, "" if status is PASSES else why)


def _capability_cases(results: list[Result], has_baseline: bool) -> Rule:
    failed = {result.run.case_id for result in results if result.verdict is FAIL}
    noun = "capability case" if results[0].run.case else "case"
    baseline: Text = "Run the baseline on them too" if has_baseline else t"Give {Option('baseline', '')}"
    why = t"{_failed_cases(results, noun)}, and there is nothing to compare with. {baseline}, or set min_success"
    cells = "", f"{len(failed):,} of {len({result.run.case_id for result in results}):,}", "0"
    name = f"failing {noun}s with no baseline"
    return Rule(Layer.COMPARATIVE, name, UNDECIDED if failed else PASSES, *cells, why if failed else "")


def _weights(results: Sequence[Result]) -> dict[str, float]:
    """Return, by case, the weight of each of its trials. Cases count alike, and all the weights add up to 1."""
    trials = Counter(result.run.case_id for result in results)
    return {case: 1 / count / len(trials) for case, count in trials.items()}


def _failures(results: Sequence[Result]) -> tuple[float, float]:
    """Return the share of runs that fail, with the unknown ones taken as successes and as failures."""
    weight = _weights(results)
    failed, passed = (sum(weight[each.run.case_id] for each in results if each.verdict is v) for v in (FAIL, PASS))
    return failed, min(max(1 - passed, failed), 1)


def _corrected_failures(results: Sequence[Result], judged: Sequence[str], graders: Graders) -> tuple[float, float]:
    """Return `corrected_failures` of these results."""
    weight, failed, unknown, passed = _weights(results), 0.0, 0.0, []
    for result in results:
        by_code = {
            each.verdict for each in result.findings if each.name not in graders.dimensions and not each.provisional
        }
        if FAIL in by_code:
            failed += weight[result.run.case_id]
        elif UNKNOWN in by_code:
            unknown += weight[result.run.case_id]
        else:
            passed.append(result)
    dimensions = (
        (
            counts_by_case(passed, name, weight),
            max((sum(each.name == name for each in result.findings) for result in passed), default=0),
            graders.accuracy[name],
        )
        for name in judged
    )
    return corrected_failures(failed, unknown, dimensions, graders.release.risks)


def corrected_failures(
    failed: float,
    unknown: float,
    judged: Iterable[tuple[Floats, int, tuple[Estimate, Estimate] | None]],
    risks: tuple[float, float],
) -> tuple[float, float]:
    """Return bounds on the share of runs that truly fail, where success takes judged dimensions too.

    Of the runs that code passes, at least those fail that fail on one dimension, and at most those that fail on each.

    Args:
        failed: The share of runs that code fails.
        unknown: The share on which code cannot tell.
        judged: For each dimension, on the other runs: its weighted counts by case, the most verdicts that one run has,
            and its judge's accuracy.
        risks: The chance that each bound is wrong.
    """
    least, most = 0.0, 0.0
    for counts, claims, accuracy in judged:
        if len(counts):
            rate = bounded_failure_rate(counts, *accuracy, risks) if accuracy else None
            low, high = (rate.low, rate.high) if isinstance(rate, Estimate) else (0, 1)
            least, most = max(least, low * counts.sum() / claims), most + high * counts.sum()
    return failed + least, min(failed + unknown + most, 1)


def _failed_cases(results: Sequence[Result], noun: str) -> str:
    """Return how many of the cases failed, naming none of the holdout."""
    failed = {result.run.case_id: result.run.hidden for result in results if result.verdict is FAIL}
    names = listed((case for case, hidden in failed.items() if not hidden), 5)
    total = len({result.run.case_id for result in results})
    return f"{len(failed):,} of {counted(total, noun)} failed" + (f" ({names})" if names else "")


def _unknown_runs(results: Sequence[Result]) -> str:
    unknown = sum(result.verdict is UNKNOWN for result in results)
    return f". The outcome of {counted(unknown, 'run')} is unknown, and may be either" if unknown else ""
