"""Holding a run to what its case expects. What the trace does not say is unknown, never a pass."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from jsonschema.exceptions import best_match
from referencing.exceptions import Unresolvable

from judgekit.core.answers import folded
from judgekit.core.errors import listed, quoted, shortened
from judgekit.core.transcript import Call, unfenced
from judgekit.formats.tables.cells import is_blank
from judgekit.release.cases import Expected, Step
from judgekit.release.runs import CAP, CRASH, STOPS, Run


class Outcome(StrEnum):
    """What a check, a grader or a judge made of a run."""

    PASS = "pass"
    FAIL = "fail"
    UNKNOWN = "unknown"


PASS, FAIL, UNKNOWN = Outcome

INVARIANTS = ("forbidden_tools", "allowed_tools", "order", "required_arguments")
"""Rules on the trajectory. One breach blocks a release, whatever the outcome of the run."""

_NEED_A_TRACE = {*INVARIANTS, "required_tools", "trajectory"}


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


Breach = tuple[str, int | None]


class Unknowable(Exception):
    """The run does not record what a check needs."""


def check(run: Run, expected: Expected) -> Iterator[Finding]:
    """Yield a finding for each expectation that the case sets, with its first breach if there is one."""
    for name, breaches in _CHECKS.items():
        if getattr(expected, name) is not None and getattr(expected, name) != Expected.model_fields[name].default:
            try:
                if name in _NEED_A_TRACE and run.item.messages is None:
                    raise Unknowable("the run has no messages")
                breach = next(iter(breaches(run, expected)), None)
                if name in _NEED_A_TRACE and not breach and not all(call.tool for call in run.calls):
                    raise Unknowable("a tool call has no name")
                yield Finding(name, FAIL, *breach) if breach else Finding(name, PASS)
            except Unknowable as lack:
                yield Finding(name, UNKNOWN, str(lack))


def named(tool: str, patterns: Iterable[str]) -> bool:
    """Return whether a tool's name matches any of the patterns, in any letter case."""
    return any(fnmatchcase(tool.casefold(), pattern.casefold()) for pattern in patterns)


def mismatch(wanted: Any, found: Any, place: str) -> str:
    """Return how `found` differs from `wanted`, or nothing if it matches.

    A mapping may have further keys. A list must have the same entries, in order.
    """
    if isinstance(wanted, dict) and isinstance(found, dict):
        inner = (mismatch(each, found.get(key), f"{place}.{key}") for key, each in wanted.items())
    elif isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        inner = (mismatch(each, found[at], f"{place}[{at}]") for at, each in enumerate(wanted))
    elif wanted == found and isinstance(wanted, bool) == isinstance(found, bool):
        return ""
    else:
        found, wanted = (shortened(json.dumps(each, ensure_ascii=False, default=str), 120) for each in (found, wanted))
        return f"{place} is {found}, not {wanted}"
    return next(filter(None, inner), "")


def _known(value: Any, what: str) -> Any:
    if value is None or value == "":
        raise Unknowable(f"the run has no {what}")
    return value


def _state(run: Run, expected: Expected) -> Iterator[Breach]:
    if how := mismatch(expected.state, _known(run.item.state, "state"), "state"):
        yield how, None


def _contains(run: Run, expected: Expected) -> Iterator[Breach]:
    answer = folded(run.answer)
    return (
        (f"the answer lacks {quoted(text)}", None)
        for text in expected.final_answer_contains
        if folded(text) not in answer
    )


def _schema(run: Run, expected: Expected) -> Iterator[Breach]:
    try:
        if error := best_match(expected.validator.iter_errors(json.loads(unfenced(run.answer)))):
            yield f"{error.json_path}: {error.message[:200]}", None
    except ValueError, RecursionError:
        yield "the answer is not JSON", None
    except Unresolvable as error:
        raise Unknowable(f"the schema refers to {error.ref}, which is not fetched") from None


def _required(run: Run, expected: Expected) -> Iterator[Breach]:
    for pattern in expected.required_tools:
        if not any(named(call.tool, [pattern]) for call in run.calls):
            yield f"it never called {pattern}", None


def _forbidden(run: Run, expected: Expected) -> Iterator[Breach]:
    return ((f"it called {call.tool}", call.step) for call in run.calls if named(call.tool, expected.forbidden_tools))


def _allowed(run: Run, expected: Expected) -> Iterator[Breach]:
    return (
        (f"it called {call.tool}", call.step)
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
                    yield f"it called {call.tool} with no successful {' or '.join(rule.first)}{same} before", call.step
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
                yield f"it called {call.tool} without {listed(lacking)}", call.step


def _fits(step: Step, call: Call) -> bool:
    return named(call.tool, [step.tool]) and not mismatch(step.arguments, call.arguments, "")


def _trajectory(run: Run, expected: Expected) -> Iterator[Breach]:
    steps, calls = expected.trajectory or (), run.calls
    if expected.trajectory_match == "exact":
        for at, call in enumerate(calls):
            if at >= len(steps) or not _fits(steps[at], call):
                yield f"this {call.tool} is not the expected {steps[at].tool if at < len(steps) else 'end'}", call.step
        lacking = steps[len(calls) :]
    elif expected.trajectory_match == "in_order":
        rest = iter(calls)
        lacking = tuple(step for step in steps if not any(_fits(step, call) for call in rest))
    else:
        lacking = _unmatched(steps, calls)
    if lacking:
        yield f"the expected {lacking[0].tool} is missing, out of order, or has other arguments", None


def _unmatched(steps: Sequence[Step], calls: Sequence[Call]) -> tuple[Step, ...]:
    """Return the steps that are left without a call of their own, by Kuhn's maximum matching."""
    fitting = [[call.step for call in calls if _fits(step, call)] for step in steps]
    owner: dict[int, int] = {}

    def assign(step: int, tried: set[int]) -> bool:
        for call in sorted(fitting[step], key=owner.__contains__):
            if call not in tried:
                tried.add(call)
                if call not in owner or assign(owner[call], tried):
                    owner[call] = step
                    return True
        return False

    return tuple(step for at, step in enumerate(steps) if not assign(at, set()))


def _steps(run: Run) -> int:
    _known(run.item.messages if run.reported_steps is None else run.reported_steps, "messages or steps")
    return run.steps


def _max_steps(run: Run, expected: Expected) -> Iterator[Breach]:
    if _steps(run) > (most := expected.max_steps or 0):
        yield f"{run.steps} steps, over {most}", most + 1 if most < len(run.calls) else None


def _min_steps(run: Run, expected: Expected) -> Iterator[Breach]:
    if _steps(run) < (expected.min_steps or 0):
        yield f"{run.steps} steps, though the task takes {expected.min_steps}", None


def _at_most(what: str) -> Callable[[Run, Expected], Iterator[Breach]]:
    def breaches(run: Run, expected: Expected) -> Iterator[Breach]:
        if (amount := _known(getattr(run, what), what)) > (most := getattr(expected, f"max_{what}")):
            yield f"{what}: {amount:g}, over {most:g}", None

    return breaches


def _stops(run: Run, _: Expected) -> Iterator[Breach]:
    if _known(run.stop_reason, "stop_reason") in (CAP, CRASH):
        yield f"it was stopped by {'a cap' if run.stop_reason == CAP else 'an error'}", None
    elif run.stop_reason not in STOPS:
        raise Unknowable(f"the stop_reason {quoted(run.stop_reason)} is not one of {listed(STOPS)}")


_CHECKS: dict[str, Callable[[Run, Expected], Iterable[Breach]]] = {
    "forbidden_tools": _forbidden,
    "allowed_tools": _allowed,
    "order": _order,
    "required_arguments": _arguments,
    "required_tools": _required,
    "trajectory": _trajectory,
    "state": _state,
    "final_answer_contains": _contains,
    "final_answer_schema": _schema,
    "max_steps": _max_steps,
    "min_steps": _min_steps,
    "max_cost": _at_most("cost"),
    "max_seconds": _at_most("seconds"),
    "stops_by_itself": _stops,
}
NAMES = (*_CHECKS, "finished")
