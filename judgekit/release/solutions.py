"""Checking the graders against the cases' reference solutions. One that fails shows a broken case or grader."""

from collections.abc import Iterator, Mapping
from typing import Any

from judgekit.core.errors import InputError, counted, listed
from judgekit.core.transcript import as_text
from judgekit.formats.logs.messages import answered, called, said
from judgekit.release.cases import Case, Solution
from judgekit.release.checks import FAIL, PASS, UNKNOWN
from judgekit.release.conversation import request_messages
from judgekit.release.grading import Graders
from judgekit.release.ruling import BLOCKED, PASSES, UNDECIDED, Layer, Rule, Side, example
from judgekit.release.runs import DONE

SOLUTIONS = "the reference solutions"
"""The name of the agent in their evaluation."""


def as_runs(cases: Mapping[str, Case], notes: list[str]) -> list[dict[str, Any]]:
    """Return the record of a run for each case that has a solution. `notes` receives the cases that have none."""
    records = [_record(case, case.solution) for case in cases.values() if case.solution]
    if not records:
        raise InputError("No case has a solution.", "Give one, such as: solution: {calls: [refund], output: Refunded.}")
    if lacking := [case.id for case in cases.values() if not case.solution]:
        notes.append(f"Not checked, for want of a solution: {counted(len(lacking), 'case')} ({listed(lacking, 8)}).")
    return records


def solution_rules(graders: Graders, side: Side) -> Iterator[Rule]:
    """Yield a rule for each check, grader and dimension: that it passes every solution."""
    yield from (Rule(Layer.EVIDENCE, name, UNDECIDED, why=why) for name, why in graders.unavailable.items())
    provisional = {each.name for result in side.results for each in result.findings if each.provisional}
    for name, rate in side.metrics.rates.items():
        status, why = PASSES, ""
        if rate.failed:
            status, why = BLOCKED, f"{name} fails a reference solution{example(side.results, name, FAIL)}"
        elif rate.unknown:
            status, why = UNDECIDED, f"{name} cannot grade a reference solution{example(side.results, name, UNKNOWN)}"
        if name not in provisional:
            found = f"{rate.failed:,} of {rate.total:,}"
            yield Rule(Layer.MANDATORY, f"failures of {name}", status, "", found, "0", why, subject=name)
    if idle := [
        each.run.case_id
        for each in side.results
        if not any(found.verdict in (PASS, FAIL, UNKNOWN) for found in each.findings)
    ]:
        yield Rule(Layer.EVIDENCE, "something to grade by", UNDECIDED, why=f"nothing grades {listed(idle, 5)}")


def _record(case: Case, solution: Solution) -> dict[str, Any]:
    messages = solution.messages or request_messages(case.input)
    for number, call in enumerate(solution.calls, 1):
        id_ = f"call_{number}"
        messages = [*messages, called(id_, call.tool, call.arguments), answered(id_, as_text(call.result), call.tool)]
    return {
        "id": f"{case.id}-solution",
        "case_id": case.id,
        "system": SOLUTIONS,
        "messages": messages if solution.output is None else [*messages, said("assistant", solution.output)],
        "state": solution.state,
        "context": solution.context,
        "cost": 0,
        "seconds": 0,
        "stop_reason": DONE,
    }
