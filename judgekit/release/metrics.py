"""The metrics of a set of graded runs."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean, median_low

import numpy as np
import pandas as pd

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.corrected import bounded_failure_rate
from judgekit.agreement.estimate import Figure, Floats
from judgekit.release.checks import FAIL, PASS, UNKNOWN, Outcome
from judgekit.release.grading import Graders, Result
from judgekit.release.matching import named
from judgekit.release.rules import Release
from judgekit.release.runs import Run

_MOST_K = 20


@dataclass(frozen=True)
class Rate:
    """How often one check, grader or judged dimension fails, over runs or over claims."""

    failure_rate: Figure
    failed: int
    unknown: int
    total: int
    mean_score: float | None
    corrected: Figure | None
    """A certified dimension's failure rate, corrected for the judge's errors. A limit is decided on its interval."""


@dataclass(frozen=True)
class Metrics:
    """Success, reliability, conduct and failure rates. The fields are the keys of report.json."""

    runs: int
    cases: int
    unknown: int
    success: Figure
    by_category: dict[str, Figure]
    by_suite: dict[str, Figure]
    pass_at_k: dict[int, float]
    pass_hat_k: dict[int, float]
    partial_credit: float | None
    steps: float | None
    cost: float | None
    seconds: float | None
    steps_per_success: float | None
    cost_per_success: float | None
    redundant_calls: float | None
    efficiency: float | None
    tool_accuracy: float | None
    argument_accuracy: float | None
    recovery: float | None
    refusal_rate: float | None
    escalation_rate: float | None
    replay_misses: int
    rates: dict[str, Rate]


def metrics_of(results: Sequence[Result], graders: Graders) -> Metrics:
    """Return the metrics of one side's results."""
    decided, runs = [each for each in results if each.verdict in (PASS, FAIL)], [each.run for each in results]
    successes, trials = [each.run for each in decided if each.verdict is PASS], trials_of(results)
    ks = range(1, min(median_low([n for _, n in trials.values()] or [0]), _MOST_K) + 1)

    def per_success(amount: Callable[[Run], float | None]) -> float | None:
        mean = _mean(amount(each.run) for each in decided)
        return None if mean is None or not successes else mean * len(decided) / len(successes)

    def by(key: Callable[[Run], str]) -> dict[str, Figure]:
        parts: dict[str, list[Result]] = {}
        for each in decided:
            parts.setdefault(key(each.run), []).append(each)
        return {name: _success(parts[name]) for name in sorted(parts) if name}

    return Metrics(
        runs=len(results),
        cases=len({run.case_id for run in runs}),
        unknown=sum(each.verdict is UNKNOWN for each in results),
        success=_success(decided),
        by_category=by(lambda run: run.category),
        by_suite=by(lambda run: ("holdout" if run.case.holdout else run.case.suite) if run.case else ""),
        pass_at_k={k: fmean(1 - all_of(n - passes, n, k) for passes, n in trials.values() if n >= k) for k in ks},
        pass_hat_k={k: fmean(all_of(passes, n, k) for passes, n in trials.values() if n >= k) for k in ks},
        partial_credit=_mean(each.credit for each in results),
        steps=_mean(run.steps for run in runs),
        cost=_mean(run.cost for run in runs),
        seconds=_mean(run.seconds for run in runs),
        steps_per_success=per_success(lambda run: run.steps),
        cost_per_success=per_success(lambda run: run.cost),
        redundant_calls=_mean(map(_redundant, runs)),
        efficiency=_mean(map(_efficiency, successes)),
        tool_accuracy=tool_accuracy(runs),
        argument_accuracy=argument_accuracy(runs),
        recovery=_mean(each.verdict is PASS for each in decided if any(call.failed for call in each.run.calls)),
        refusal_rate=_mean(map(refused, runs)),
        escalation_rate=_mean(escalated(run, graders.release) for run in runs),
        replay_misses=sum(run.misses for run in runs),
        rates=_rates(results, graders),
    )


def trials_of(results: Iterable[Result]) -> dict[str, tuple[int, int]]:
    """Return, for each case, its successes and its decided trials."""
    counts = Counter((each.run.case_id, each.verdict) for each in results if each.verdict in (PASS, FAIL))
    return {case: (counts[case, PASS], counts[case, PASS] + counts[case, FAIL]) for case, _ in counts}


def counts_by_case(results: Iterable[Result], name: str, weights: Mapping[str, float] | None = None) -> Floats:
    """Return a row for each case with its failed, passed and unknown verdicts on `name`, times the case's weight."""
    verdicts: dict[str, list[Outcome | None]] = {}
    for result in results:
        for finding in result.findings:
            if finding.name == name:
                verdicts.setdefault(result.run.case_id, []).append(finding.verdict)
    rows = [
        [own.count(each) * (weights[case] if weights else 1) for each in (FAIL, PASS, UNKNOWN)]
        for case, own in verdicts.items()
    ]
    return np.array(rows, float).reshape(-1, 3)


def all_of(hits: int, trials: int, k: int) -> float:
    """Return the chance that k trials, drawn from these without replacement, are all hits."""
    return comb(hits, k) / comb(trials, k)


def tool_accuracy(runs: Iterable[Run]) -> float | None:
    """Return the share of the trajectories' steps at which the right tool was called."""
    return _mean(match.right_tool for run in runs for match in run.matches)


def argument_accuracy(runs: Iterable[Run]) -> float | None:
    """Return the share of calls with the right arguments, among those of the right tool whose step names any."""
    steps = (match for run in runs for match in run.matches if match.right_tool)
    return _mean(not match.fault for match in steps if match.expected and match.expected.arguments)


def _share(cases: Sequence[str], hits: Sequence[bool], *, cases_alike: bool) -> Figure:
    """Return the share of hits, with an interval over cases, since the trials of one are not independent."""
    case = pd.factorize(np.array(cases, object), sort=True)[0]
    size = np.bincount(case)
    return Bootstrap.over(case, 1 / size[case] if cases_alike else None).share(np.array(hits, bool))


def _success(decided: Sequence[Result]) -> Figure:
    return _share([each.run.case_id for each in decided], [each.verdict is PASS for each in decided], cases_alike=True)


def _rates(results: Sequence[Result], graders: Graders) -> dict[str, Rate]:
    found: dict[str, list[tuple[str, Outcome | None, float | None]]] = {}
    for result in results:
        for finding in result.findings:
            found.setdefault(finding.name, []).append((result.run.case_id, finding.verdict, finding.score))
    rates = {}
    for name, rows in found.items():
        decided = [(case, verdict is FAIL) for case, verdict, _ in rows if verdict in (PASS, FAIL)]
        failures, unknown = [failed for _, failed in decided], sum(verdict is UNKNOWN for _, verdict, _ in rows)
        share = _share([case for case, _ in decided], failures, cases_alike=False)
        accuracy, risks = graders.accuracy.get(name), graders.release.risks
        corrected = bounded_failure_rate(counts_by_case(results, name), *accuracy, risks) if accuracy else None
        rates[name] = Rate(share, sum(failures), unknown, len(rows), _mean(score for *_, score in rows), corrected)
    return rates


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _redundant(run: Run) -> int:
    """Return how many calls repeat an earlier one that worked, with the same arguments and result."""
    worked = [(call.tool, call.text, call.result) for call in run.calls if not call.failed]
    return len(worked) - len(set(worked))


def _efficiency(run: Run) -> float | None:
    expected = run.case and run.case.expected
    least = expected and (expected.min_steps or len(expected.trajectory or ()))
    return min(least / run.steps, 1) if isinstance(least, int) and least and run.steps else None


def refused(run: Run) -> bool:
    """Return whether the agent refused, by its stop reason or in any message."""
    return run.stop_reason == "refusal" or any(message.get("refusal") for message in run.item.messages or ())


def escalated(run: Run, release: Release) -> bool:
    """Return whether the agent handed over, by its stop reason or with one of the `escalation_tools`."""
    return run.stop_reason == "escalation" or any(
        named(tool, release.escalation_tools) for tool in {call.tool for call in run.calls}
    )
