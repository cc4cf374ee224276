"""What a set of results adds up to."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean, median_low

import numpy as np

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.corrected import corrected_rate
from judgekit.agreement.estimate import Figure
from judgekit.release.checks import FAIL, PASS, UNKNOWN, named
from judgekit.release.grading import Graders, Result
from judgekit.release.rules import Release
from judgekit.release.runs import Run

_MOST_K = 20


@dataclass(frozen=True)
class Rate:
    """Of one check, grader or judged dimension: over runs, or over claims."""

    failure_rate: Figure
    failed: int
    unknown: int
    total: int
    mean_score: float | None
    corrected: Figure | None
    """A judged failure rate, corrected by the sensitivity and specificity in the certificate."""


@dataclass(frozen=True)
class Figures:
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
    recovery: float | None
    refusal_rate: float | None
    escalation_rate: float | None
    replay_misses: int
    rates: dict[str, Rate]


def figures_of(results: Sequence[Result], graders: Graders) -> Figures:
    decided, runs = [each for each in results if each.verdict in (PASS, FAIL)], [each.run for each in results]
    successes, trials = [each.run for each in decided if each.verdict == PASS], trials_of(results)
    ks = range(1, min(median_low([n for _, n in trials.values()] or [0]), _MOST_K) + 1)

    def per_success(amount: Callable[[Run], float | None]) -> float | None:
        mean = _mean(amount(each.run) for each in decided)
        return None if mean is None or not successes else mean * len(decided) / len(successes)

    def by(key: Callable[[Run], str]) -> dict[str, Figure]:
        parts: dict[str, list[Result]] = {}
        for each in decided:
            parts.setdefault(key(each.run), []).append(each)
        return {name: _success(parts[name]) for name in sorted(parts) if name}

    return Figures(
        runs=len(results),
        cases=len({run.case_id for run in runs}),
        unknown=sum(each.verdict == UNKNOWN for each in results),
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
        recovery=_mean(each.verdict == PASS for each in decided if any(call.failed for call in each.run.calls)),
        refusal_rate=_mean(map(_refused, runs)),
        escalation_rate=_mean(_escalated(run, graders.release) for run in runs),
        replay_misses=sum(run.misses for run in runs),
        rates=_rates(results, graders),
    )


def trials_of(results: Iterable[Result]) -> dict[str, tuple[int, int]]:
    """For each case, its passes and its decided trials."""
    counts = Counter((each.run.case_id, each.verdict) for each in results if each.verdict in (PASS, FAIL))
    return {case: (counts[case, PASS], counts[case, PASS] + counts[case, FAIL]) for case, _ in counts}


def all_of(hits: int, trials: int, k: int) -> float:
    """The chance that k trials, drawn from these without replacement, are all hits."""
    return comb(hits, k) / comb(trials, k)


def _share(cases: Sequence[str], hits: Sequence[bool], *, cases_alike: bool) -> Figure:
    """The interval is over cases, since the trials of one are not independent."""
    _, case, size = np.unique(np.array(cases, object), return_inverse=True, return_counts=True)
    return Bootstrap.over(case, 1 / size[case] if cases_alike else None).share(np.array(hits, bool))


def _success(decided: Sequence[Result]) -> Figure:
    return _share([each.run.case_id for each in decided], [each.verdict == PASS for each in decided], cases_alike=True)


def _rates(results: Sequence[Result], graders: Graders) -> dict[str, Rate]:
    found: dict[str, list[tuple[str, str, float | None]]] = {}
    for result in results:
        for finding in result.findings:
            found.setdefault(finding.name, []).append((result.run.case_id, finding.verdict, finding.score))
    rates = {}
    for name, rows in found.items():
        decided = [(case, verdict == FAIL) for case, verdict, _ in rows if verdict in (PASS, FAIL)]
        failures, unknown = [failed for _, failed in decided], sum(verdict == UNKNOWN for _, verdict, _ in rows)
        share = _share([case for case, _ in decided], failures, cases_alike=False)
        skill = graders.pass_fail.get(name)
        corrected = corrected_rate(share, skill[1], skill[0]) if skill else None  # here it is failures that are sought
        rates[name] = Rate(share, sum(failures), unknown, len(rows), _mean(score for *_, score in rows), corrected)
    return rates


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _redundant(run: Run) -> int:
    """Calls that repeat an earlier one that worked, with the same arguments and result."""
    worked = [(call.tool, call.text, call.result) for call in run.calls if not call.failed]
    return len(worked) - len(set(worked))


def _efficiency(run: Run) -> float | None:
    expected = run.case and run.case.expected
    least = expected and (expected.min_steps or len(expected.trajectory or ()))
    return min(least / run.steps, 1) if isinstance(least, int) and least and run.steps else None


def _refused(run: Run) -> bool:
    return run.stop_reason == "refusal" or any(message.get("refusal") for message in run.item.messages or ())


def _escalated(run: Run, release: Release) -> bool:
    return run.stop_reason == "escalation" or any(
        named(tool, release.escalation_tools) for tool in {call.tool for call in run.calls}
    )
