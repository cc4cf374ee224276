"""Judges in order of agreement, each set against the best on the items that both answered."""

from dataclasses import replace

from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Figure, Undefined
from judgekit.calibration.checks.decision import MIN_ITEMS
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.results import Rank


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
