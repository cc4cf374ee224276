"""Matching what a run did with what its case expects: names, values, and the steps of a trajectory."""

import json
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import starmap, zip_longest
from typing import Any, NamedTuple

lazy from scipy.optimize import linear_sum_assignment

from judgekit.core.errors import shortened
from judgekit.core.transcript import Call
from judgekit.release.cases import Expected, Step


def named(tool: str, patterns: Iterable[str]) -> bool:
    """Return whether a tool's name matches any of the patterns, in any letter case."""
    return _named(tool, tuple(patterns))


@lru_cache(maxsize=4096)
def _named(tool: str, patterns: tuple[str, ...]) -> bool:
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


class Match(NamedTuple):
    """A step of the expected trajectory, and the call that stands for it."""

    expected: Step | None
    """None for a call past the end of an exact trajectory."""
    call: Call | None
    """None for a step that was missed."""

    @property
    def right_tool(self) -> bool:
        return bool(self.expected and self.call and named(self.call.tool, [self.expected.tool]))

    @property
    def fault(self) -> str:
        """How the call differs from the step. Empty if it does not."""
        if self.call is None:
            return f"the expected {self.expected and self.expected.tool} is missing or out of order"
        if self.expected is None or not self.right_tool:
            return f"this {self.call.tool} is not the expected {self.expected.tool if self.expected else 'end'}"
        return mismatch(self.expected.arguments, self.call.arguments, self.call.tool)


def matches(expected: Expected, calls: Sequence[Call]) -> list[Match]:
    """Return each step of the trajectory with its call: one that fits it, else one of the right tool."""
    steps = expected.trajectory or ()
    if expected.trajectory_match == "exact":
        return list(starmap(Match, zip_longest(steps, calls)))
    # A call that fits is worth more than any number that only have the right tool.
    worth = [[_worth(step, call, len(steps) + 1) for call in calls] for step in steps]
    places = _in_order(worth) if expected.trajectory_match == "in_order" else _in_any_order(worth)
    return [Match(step, calls[places[at]] if at in places else None) for at, step in enumerate(steps)]


def _worth(step: Step, call: Call, of_a_fit: int) -> int:
    if not named(call.tool, [step.tool]):
        return 0
    return 1 if step.arguments and mismatch(step.arguments, call.arguments, "") else of_a_fit


def _in_order(worth: list[list[int]]) -> dict[int, int]:
    """Return the position of each step's call in the common subsequence of the greatest worth."""
    steps, calls = len(worth), len(worth[0]) if worth else 0
    best = [[0] * (calls + 1) for _ in range(steps + 1)]
    for step in reversed(range(steps)):
        for call in reversed(range(calls)):
            paired = worth[step][call] + best[step + 1][call + 1]
            best[step][call] = max(paired, best[step + 1][call], best[step][call + 1])
    places, step, call = {}, 0, 0
    while step < steps and call < calls:
        if worth[step][call] and best[step][call] == worth[step][call] + best[step + 1][call + 1]:
            places[step], step, call = call, step + 1, call + 1
        elif best[step][call] == best[step][call + 1]:
            call += 1
        else:
            step += 1
    return places


def _in_any_order(worth: list[list[int]]) -> dict[int, int]:
    """Return the position of each step's call in the assignment of the greatest worth."""
    pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True) if worth and worth[0] else ()
    return {int(step): int(call) for step, call in pairs if worth[step][call]}
