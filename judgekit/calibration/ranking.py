"""Which judge to use, and the judges in order of agreement, each set against the best on the same items."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Figure, Undefined
from judgekit.calibration.checks.decision import MIN_ITEMS
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.gate import Outcome
from judgekit.calibration.results import Rank, Results


class Candidate(NamedTuple):
    """A judge that is certified on a dimension. `live` is whether judgekit can run it."""

    judge: str
    dollars_per_1000: float | None
    live: bool
    agreement: float | None


def cheapest(candidates: Iterable[Candidate]) -> str | None:
    """Return the name of the cheapest candidate, or None if there is none.

    An unknown price comes after every known one. At one price, a judge that can be run comes before recorded verdicts,
    and then the one that agrees best.
    """

    def order(each: Candidate) -> tuple[float, bool, float, str]:
        price = math.inf if each.dollars_per_1000 is None else each.dollars_per_1000
        return price, not each.live, -(each.agreement or 0), each.judge

    return next((each.judge for each in sorted(candidates, key=order)), None)


def recommended(results: Results) -> dict[str, str | None]:
    """Return the judge to use on each dimension, or None where none is certified."""
    return {
        name: cheapest(
            Candidate(judge, result.dollars_per_1000, judge in results.live, result.agreement.value)
            for judge, own in results.judges.items()
            if (result := own[name]).status is Outcome.CERTIFIED and name not in results.revoked
        )
        for name in results.dimensions
    }


class Ranking:
    """Keeps each judge's verdicts and drops its draws, so that memory does not grow with the judges."""

    def __init__(self) -> None:
        self._judges: dict[str, tuple[Figure, Evidence]] = {}

    def add(self, judge: str, evidence: Evidence) -> None:
        figure = evidence.agreement
        if figure.value is not None:
            self._judges[judge] = figure, replace(evidence, orders=None)

    def ranks(self) -> list[Rank]:
        """A judge that answered only a few items comes last, however well it did on them."""
        ordered = sorted(self._judges.items(), key=lambda entry: (entry[1][0].n < MIN_ITEMS, -(entry[1][0].value or 0)))
        return [
            Rank(judge, figure, difference(evidence, ordered[0][1][1]) if place else Undefined("this is the best"))
            for place, (judge, (figure, evidence)) in enumerate(ordered)
        ]


def agreement(evidence: Evidence) -> Figure:
    """Return the gate's metric with a 90% interval, which holds for one look and decides nothing."""
    return evidence.comparison.figure(evidence.series)


def difference(one: Evidence, best: Evidence) -> Figure:
    both = one.compared & best.compared
    bootstrap, series = one.experts.bootstrap(both), one.experts.coefficient.series
    first, second = (Comparison(judge.pairs(both), bootstrap, stream) for stream, judge in enumerate((one, best)))
    return first.figure(series(first) - series(second))
