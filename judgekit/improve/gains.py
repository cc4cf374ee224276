"""How much better one judge's verdicts are than another's, by the gate's metric, with a paired interval."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.comparison import ONE_VALUE, Comparison
from judgekit.agreement.estimate import Figure, Floats
from judgekit.agreement.ratings import Pairs
from judgekit.improve.fits import Problem, together
from judgekit.judging.voting import Verdicts

type ByDimension = Mapping[str, list[Verdicts]]


@dataclass(frozen=True)
class Gain:
    """Agreement on one dimension before and after, and the difference. The intervals are at 90%."""

    metric: str
    before: Figure
    after: Figure
    gain: Figure
    errors_before: float | None
    errors_after: float | None
    """The share of items that are wrong or unanswered. None on an ordered scale, where a miss has a size."""


def gains(problems: Mapping[str, Problem], before: ByDimension, after: ByDimension) -> tuple[dict[str, Gain], Figure]:
    """Return the gain on each dimension that both sides grade, and their mean. The problems have the same items."""
    found, differences = {}, []
    for name in filter(before.__contains__, after):
        problem, experts = problems[name], problems[name].experts
        sides, draws = (
            (together(before[name]), together(after[name])),
            experts.bootstrap(np.ones_like(problem.labelled)),
        )
        old, new = (_series(problem, side, draws, stream) for stream, side in enumerate(sides))
        figures = (draws.figure(series, ONE_VALUE, n=int(problem.labelled.sum())) for series in (old, new, new - old))
        found[name] = Gain(experts.coefficient.name, *figures, *(_errors(problem, side) for side in sides))  # type: ignore[arg-type]
        differences += [new - old] * (found[name].gain.value is not None)
    experts = next(iter(problems.values())).experts
    draws = experts.bootstrap(np.ones(len(experts.group), bool))
    return found, draws.figure(np.mean(differences or [draws.draws[0] * np.nan], axis=0), ONE_VALUE)


def _series(problem: Problem, verdicts: Verdicts, draws: Bootstrap, stream: int) -> Floats:
    pairs = problem.experts.standard.against(verdicts.value)
    answered = Pairs(*(part[verdicts.answered[pairs.item]] for part in pairs))  # type: ignore[arg-type]
    return problem.experts.coefficient.series(Comparison(answered, draws, stream))


def _errors(problem: Problem, verdicts: Verdicts) -> float | None:
    experts, scale = problem.experts, problem.dimension.scale
    if (scale.ordered and len(scale.levels) != 2) or not (keep := experts.referenced).any():
        return None
    return float(np.average(verdicts.value[keep] != experts.reference[keep], weights=experts.weight[keep]))
