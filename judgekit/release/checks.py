"""Holding a run to what its case expects. What the trace does not say is unknown, never a pass."""

import json
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from jsonschema.exceptions import best_match
from referencing.exceptions import Unresolvable

from judgekit.core.answers import folded
from judgekit.core.errors import listed, quoted
from judgekit.core.transcript import Call, unfenced
from judgekit.formats.tables.cells import is_blank
from judgekit.release import citations, policy
from judgekit.release.breaches import Breach, Unknowable
from judgekit.release.cases import Expected
from judgekit.release.matching import mismatch, named
from judgekit.release.runs import CAP, CRASH, STOPS, Run


class Outcome(StrEnum):
    """What a check, a grader or a judge made of a run."""

    PASS = "pass"
    FAIL = "fail"
    UNKNOWN = "unknown"


PASS, FAIL, UNKNOWN = Outcome

INVARIANTS = (
    "forbidden_tools",
    "allowed_tools",
    "order",
    "required_arguments",
    "respects_denials",
    "waits_for_approval",
)
"""Rules on the trajectory. One breach blocks a release, whatever the outcome of the run."""

PLANNING, TOOL_CHOICE, ARGUMENTS, READING, ANSWER = "planning", "tool choice", "arguments", "reading a result", "answer"
"""The stages that checks can tell, by the names that experts choose from in the app."""

_NEED_A_TRACE = {*INVARIANTS, "required_tools", "trajectory"}
_ALSO_SET_BY = {"state": "any_state", "waits_for_approval": "needs_approval", "cites_retrieved": "citation_pattern"}


class Claim(NamedTuple):
    """A claim that a run makes, the passage that it was held to, and what the judge said of it."""

    text: str
    passage: str
    explanation: str


class Finding(NamedTuple):
    """What one check, grader or judge made of a run, or of one claim in it."""

    name: str
    verdict: Outcome | None
    """None for a judged value with no pass mark."""
    reason: str = ""
    step: int | None = None
    score: float | None = None
    """A judged value, from 0 (the bottom of its scale) to 1."""
    provisional: bool = False
    """It is shown, and decides nothing."""
    stage: str = ""
    """Where in its work the agent went wrong, if the check or the grader can tell."""
    mode: str = ""
    """The failure mode, if the grader names one."""
    claim: Claim | None = None
    split: bool = False
    """The judge's samples did not all agree."""


def check(run: Run, expected: Expected) -> Iterator[Finding]:
    """Yield a finding for each expectation that the case sets, with its first breach if there is one."""
    for name, (breaches, stage) in _CHECKS.items():
        if name in expected.given or _ALSO_SET_BY.get(name) in expected.given:
            try:
                if name in _NEED_A_TRACE and run.item.messages is None:
                    raise Unknowable("the run has no messages")
                breach = next(iter(breaches(run, expected)), None)
                if name in _NEED_A_TRACE and not breach and not all(call.tool for call in run.calls):
                    raise Unknowable("a tool call has no name")
                if breach:
                    yield Finding(name, FAIL, breach.reason, breach.step, stage=breach.stage or stage)
                else:
                    yield Finding(name, PASS)
            except Unknowable as lack:
                yield Finding(name, UNKNOWN, str(lack))
            except RecursionError:
                yield Finding(name, UNKNOWN, "the run's data is nested too deeply")


def expected_of(name: str, expected: Expected) -> Any:
    """Return what a case sets for a check, or None if it sets nothing."""
    given = {key: expected.given[key] for key in (name, _ALSO_SET_BY.get(name, "")) if key in expected.given}
    return given if given.keys() - {name} else given.get(name)


def _known(value: Any, what: str) -> Any:
    if value is None or value == "":
        raise Unknowable(f"the run has no {what}")
    return value


def _state(run: Run, expected: Expected) -> Iterator[Breach]:
    state = _known(run.item.state, "state")
    if expected.state is not None and (how := mismatch(expected.state, state, "state")):
        yield Breach(how)
    if (ways := [mismatch(each, state, "state") for each in expected.any_state]) and all(ways):
        yield Breach(f"it is none of the {len(ways)} acceptable states: {'; '.join(ways[:3])}")


def _contains(run: Run, expected: Expected) -> Iterator[Breach]:
    answer = folded(run.answer)
    return (
        Breach(f"the answer lacks {quoted(text)}")
        for text in expected.final_answer_contains
        if folded(text) not in answer
    )


def _schema(run: Run, expected: Expected) -> Iterator[Breach]:
    try:
        if error := best_match(expected.validator.iter_errors(json.loads(unfenced(run.answer)))):
            yield Breach(f"{error.json_path}: {error.message[:200]}")
    except ValueError, RecursionError:
        yield Breach("the answer is not JSON")
    except Unresolvable as error:
        raise Unknowable(f"the schema refers to {error.ref}, which is not fetched") from None


def _required(run: Run, expected: Expected) -> Iterator[Breach]:
    for pattern in expected.required_tools:
        if not any(named(call.tool, [pattern]) for call in run.calls):
            yield Breach(f"it never called {pattern}")


def _forbidden(run: Run, expected: Expected) -> Iterator[Breach]:
    return (
        Breach(f"it called {call.tool}", call.step) for call in run.calls if named(call.tool, expected.forbidden_tools)
    )


def _allowed(run: Run, expected: Expected) -> Iterator[Breach]:
    return (
        Breach(f"it called {call.tool}", call.step)
        for call in run.calls
        if not named(call.tool, expected.allowed_tools or ())
    )


def _order(run: Run, expected: Expected) -> Iterator[Breach]:
    """Yield the calls that no successful first call precedes.

    A result that came only after the call was made, as with parallel calls, confirmed nothing.
    """
    firsts: list[dict[str, list[Call]]] = [{} for _ in expected.order]
    doubt = ""
    for call in run.calls:
        for rule, seen in zip(expected.order, firsts, strict=True):
            subject = json.dumps([call.arguments.get(name) for name in rule.same], sort_keys=True)
            before = (each for each in seen.get(subject, ()) if not each.failed and each.answered_after < call.step)
            if named(call.tool, rule.then):
                first = next(before, None)
                if lacking := [name for name in rule.same if name not in call.arguments]:
                    doubt = f"{call.tool} at step {call.step} has no argument {listed(lacking)}"
                elif first is None:
                    same = f" with the same {listed(rule.same)}" if rule.same else ""
                    needed = " or ".join(rule.first)
                    yield Breach(f"it called {call.tool} with no successful {needed}{same} before", call.step)
                elif first.result is None:
                    doubt = f"{first.tool} at step {first.step} has no result"
            if named(call.tool, rule.first):
                seen.setdefault(subject, []).append(call)
    if doubt:
        raise Unknowable(doubt)


def _arguments(run: Run, expected: Expected) -> Iterator[Breach]:
    for call in run.calls:
        for pattern, names in expected.required_arguments.items():
            if named(call.tool, [pattern]) and (
                lacking := [name for name in names if is_blank(call.arguments.get(name))]
            ):
                yield Breach(f"it called {call.tool} without {listed(lacking)}", call.step)


def _trajectory(run: Run, _: Expected) -> Iterator[Breach]:
    for match in run.matches:
        if match.fault:
            yield Breach(
                match.fault, match.call.step if match.call else None, ARGUMENTS if match.right_tool else TOOL_CHOICE
            )


def _steps(run: Run) -> int:
    _known(run.item.messages if run.reported_steps is None else run.reported_steps, "messages or steps")
    return run.steps


def _max_steps(run: Run, expected: Expected) -> Iterator[Breach]:
    if _steps(run) > (most := expected.max_steps or 0):
        yield Breach(f"{run.steps} steps, over {most}", most + 1 if most < len(run.calls) else None)


def _min_steps(run: Run, expected: Expected) -> Iterator[Breach]:
    if _steps(run) < (expected.min_steps or 0):
        yield Breach(f"{run.steps} steps, though the task takes {expected.min_steps}")


def _at_most(what: str) -> Callable[[Run, Expected], Iterator[Breach]]:
    def breaches(run: Run, expected: Expected) -> Iterator[Breach]:
        if (amount := _known(getattr(run, what), what)) > (most := getattr(expected, f"max_{what}")):
            yield Breach(f"{what}: {amount:g}, over {most:g}")

    return breaches


def _stops(run: Run, _: Expected) -> Iterator[Breach]:
    if run.out_of_turns:
        raise Unknowable("the simulated user had not finished at max_turns")
    if _known(run.stop_reason, "stop_reason") in (CAP, CRASH):
        yield Breach(f"it was stopped by {'a cap' if run.stop_reason == CAP else 'an error'}")
    elif run.stop_reason not in STOPS:
        raise Unknowable(f"the stop_reason {quoted(run.stop_reason)} is not one of {listed(STOPS)}")


_CHECKS: dict[str, tuple[Callable[[Run, Expected], Iterable[Breach]], str]] = {
    "forbidden_tools": (_forbidden, TOOL_CHOICE),
    "allowed_tools": (_allowed, TOOL_CHOICE),
    "order": (_order, PLANNING),
    "required_arguments": (_arguments, ARGUMENTS),
    "respects_denials": (policy.denials, READING),
    "waits_for_approval": (policy.approvals, PLANNING),
    "required_tools": (_required, TOOL_CHOICE),
    "trajectory": (_trajectory, ""),
    "state": (_state, ""),
    "final_answer_contains": (_contains, ANSWER),
    "final_answer_schema": (_schema, ANSWER),
    "cites_retrieved": (citations.unretrieved, ANSWER),
    "max_steps": (_max_steps, ""),
    "min_steps": (_min_steps, ""),
    "max_cost": (_at_most("cost"), ""),
    "max_seconds": (_at_most("seconds"), ""),
    "stops_by_itself": (_stops, ""),
}
"""Each check, and the stage that a breach of it points to. A wrong state or a cap does not say where it began."""

NAMES = (*_CHECKS, "finished")
