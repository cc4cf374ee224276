"""The first lines of a release report: the decision, what failed, and whatever should make a reader doubt a pass."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from judgekit.core.errors import counted, listed
from judgekit.core.remedies import Option, Text
from judgekit.release.checks import FAIL, PASS, UNKNOWN
from judgekit.release.grading import Graders, Result
from judgekit.release.ruling import BLOCKED, PASSES, Decision, Side
from judgekit.release.wording import percent

WORTH_SAYING = 0.1


class Kind(StrEnum):
    """What a line of the summary does to the release."""

    BLOCKS = "blocks"
    OPEN = "open"
    WARNING = "warning"


class Reason(NamedTuple):
    """A line of the summary."""

    text: str
    kind: Kind
    subject: str = ""
    """The check, grader or dimension whose failures it is about."""


class Caveat(NamedTuple):
    """Something that no rule objects to, and that a reader has to know."""

    clause: str
    """What follows "PASS, but" in the headline."""
    text: Text
    subject: str = ""


def caveats(graders: Graders, new: Side) -> Iterator[Caveat]:
    """Yield the warnings, the gravest first."""
    rates = sorted(new.metrics.rates.items(), key=lambda each: -(each[1].failure_rate.value or 0))
    for name, rate in rates:
        share = rate.failure_rate.value or 0
        if name in graders.dimensions and name not in graders.release.ruled and share > WORTH_SAYING:
            unit = "claim" if graders.dimensions[name].shape == "claim" else "run"
            clause = f"{name} fails on {rate.failed:,} of {counted(rate.failure_rate.n, unit)}, and no rule limits it"
            text = f"Not counted: {name} fails {percent(share)} of the time, but is in neither required nor "
            yield Caveat(clause, f"{text}max_failure_rate. Add it to one of them in release.yaml.", name)
    if easy := [result.run for result in new.results if result.run.too_easy]:
        simulated = sum(bool(result.run.case and result.run.case.user) for result in new.results)
        clause = (
            f"the simulated user was too easy in {len(easy):,} of {counted(max(simulated, len(easy)), 'conversation')}"
        )
        ways = Counter(way for run in easy for way in run.too_easy).most_common()
        how = ", ".join(f"{way} ({count:,})" for way, count in ways)
        yield Caveat(
            clause,
            f"Beware: {clause}. They {how}. Read those runs. A sharper persona or a stronger model may help.",
        )
    if cut_off := sum(result.run.out_of_turns for result in new.results):
        clause = f"{counted(cut_off, 'conversation')} reached max_turns before the simulated user had finished"
        yield Caveat(clause, f"Beware: {clause}. Each was graded as it stood. Read why it went on.")
    absent = {field: judge for result in new.results for field, judge in result.without.items()}
    for field, judge in absent.items():
        cause = f"Beware: {judge} was measured with the items' {field}, and no run has one."
        clause = f"{judge} graded without the {field} that it was measured with"
        yield Caveat(clause, t"{cause} Name it: {Option('columns', 'NAME', key=field)}")


def headline(decision: Decision, results: Sequence[Result], warnings: Sequence[Caveat]) -> str:
    """Return the decision in one line. A pass never stands alone where something failed."""
    flawless = not any(result.failures or _ungraded(result) for result in results)
    if decision is not PASSES:
        but = "a rule is broken" if decision is BLOCKED else "that is not enough to decide on"
        found = f"no run failed, but {but}" if flawless else tally(results)
        return f"{decision.upper()}: {found}."
    if warnings:
        return f"PASS, but {warnings[0].clause}."
    return f"PASS: {tally(results)}." if flawless else f"PASS: no rule objects, though {tally(results)}."


def of_solutions(decision: Decision, results: Sequence[Result]) -> str:
    """Return the headline of a check of the reference solutions, which must not read as a release."""
    passed = sum(not (result.failures or _ungraded(result)) for result in results)
    found = f"the graders pass {passed:,} of {counted(len(results), 'reference solution')}"
    return f"{decision.upper()}: {found}. No agent was run."


def _ungraded(result: Result) -> bool:
    """Return whether a run's verdict is unknown, or it has neither a verdict nor any finding that is known."""
    return result.verdict is UNKNOWN or not (
        result.verdict or any(each.verdict is not UNKNOWN for each in result.findings)
    )


def tally(results: Sequence[Result]) -> str:
    """Return how many runs failed and how many could not be graded, holdout included."""
    verdicts, runs = Counter(result.verdict for result in results), counted(len(results), "run")
    others = [result for result in results if result.failures and result.verdict not in (FAIL, UNKNOWN)]
    names = listed(dict.fromkeys(each.name for result in others for each in result.failures), 3)
    counts = [
        (verdicts[FAIL], "failed"),
        (len(others), f"failed {'only ' * bool(verdicts[PASS] or verdicts[FAIL])}on {names}"),
        (sum(map(_ungraded, results)), "could not be graded"),
    ]
    if not (said := [(count, what) for count, what in counts if count]):
        return f"{len(results):,} of {runs} {'succeeded' if verdicts[PASS] == len(results) else 'had no failure'}"
    (count, what), *rest = said
    return ", and ".join([f"{count:,} of {runs} {what}", *(f"{count:,} more {what}" for count, what in rest)])
