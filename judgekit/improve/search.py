"""An aligned version of each judge, and a jury of a few."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count
from statistics import fmean
from typing import Any

import numpy as np

from judgekit.calibration.panel import Panel
from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.core.errors import InputError
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.improve.fits import AS_IT_IS, Fitted, Problem
from judgekit.judging.formula import JudgeSamples

SUFFIX, JURY = "+aligned", "jury"
MOST_JURORS = 5

# Averaging nearly always helps, and cross-validation on so few items is noisy. So a smaller jury must be this much
# better to be chosen; or else this far over the bar, where saving money matters more.
_CLEARLY_BETTER, _GOOD_ENOUGH = 0.02, 0.2

# What a judge of average cost gives up in the ranking of jurors. A dearer one gives up more.
_PRICE = 0.01


@dataclass(frozen=True)
class Aligned:
    """One judge or several, with the formula that was fitted for each dimension."""

    members: list[str]
    fitted: dict[str, Fitted]
    raw: dict[str, Fitted]
    """Its best member on each dimension, as it is."""

    @property
    def helps(self) -> bool:
        return len(self.members) > 1 or any(each.method != AS_IT_IS for each in self.fitted.values())

    def to_dict(self) -> dict[str, Any]:
        dimensions = {
            name: {"method": each.method, "before": self.raw[name].agreement, "after": each.agreement}
            for name, each in self.fitted.items()
        }
        return {"members": self.members, "helps": self.helps, "dimensions": dimensions}


@dataclass(frozen=True, repr=False)
class Alignment:
    """Each judge that was fitted, by its new name, whether or not that helped."""

    judges: dict[str, Aligned]

    def to_dict(self) -> dict[str, Any]:
        return {"judges": {name: judge.to_dict() for name, judge in self.judges.items()}}

    def __repr__(self) -> str:
        lines = ["Agreement with single experts, cross-validated on the fitted items. The choice flatters it a little."]
        for name, judge in self.judges.items():
            lines.append(f"\n{name}, of {', '.join(judge.members)}{'' if judge.helps else ': nothing helped'}")
            for dimension, each in judge.fitted.items() if judge.helps else ():
                lines.append(
                    f"  {dimension}: {judge.raw[dimension].agreement:.2f} to {each.agreement:.2f}, {each.method}"
                )
        return "\n".join(lines)


def align_study(
    study: Study,
    overall: Thresholds,
    costs: Mapping[str, float],
    jurors: Collection[str] | None = None,
    taken: Collection[str] = (),
) -> Alignment:
    """Fit each judge, and a jury of the `jurors`: on dev where there is a split, else on all labels.

    Args:
        costs: What is known of the judges' prices.
        taken: Names that no fitted judge may have, besides those of the study's judges.
    """
    judges = sorted(study.verdicts["judge"].unique())
    problems = {problem.dimension.name: problem for problem in _problems(study, overall, judges)}
    if not any(problem.enough for problem in problems.values()):
        where = " in dev" if study.split else ""
        raise InputError(f"Aligning takes verdicts, and varied labels on 20 unrelated items{where}. Label more.")

    def aligned(members: list[str]) -> Aligned:
        fitted, before = {}, {}
        for name, problem in problems.items():
            if able := [
                member for member in members if (problem.said[0][member].verdicts.answer != Answer.MISSING).any()
            ]:
                fitted[name], before[name] = (
                    problem.best(able),
                    max((problem.raw([each]) for each in able), key=lambda each: each.agreement),
                )
        return Aligned(members, fitted, before)

    def named(found: dict[str, Aligned]) -> Alignment:
        used = {name.casefold() for name in (*judges, *taken)}
        choices = {name: chain([name], (f"{name}-{number}" for number in count(2))) for name in found}
        return Alignment({next(n for n in choices[name] if n.casefold() not in used): found[name] for name in found})

    def agreement(found: Aligned) -> float:
        return fmean(found.fitted[name].agreement if name in found.fitted else 0 for name in problems)

    def merit(judge: str) -> float:
        return agreement(alone[judge + SUFFIX]) - _PRICE * (
            costs[judge] / fmean(costs.values()) if judge in costs else 1
        )

    alone = {judge + SUFFIX: aligned([judge]) for judge in judges}
    ranked = sorted((judge for judge in judges if jurors is None or judge in jurors), key=merit, reverse=True)
    if len(ranked) < 2:
        return named(alone)
    # The best few, not any few: a search over all sets would mostly find luck.
    juries = [aligned(ranked[:size]) for size in range(1, min(len(ranked), MOST_JURORS) + 1)]
    enough, best = (
        max(each.bars.min_agreement for each in problems.values()) + _GOOD_ENOUGH,
        max(map(agreement, juries)),
    )
    largest = [each for each in juries if agreement(each) >= max(best - _CLEARLY_BETTER, agreement(juries[0]))][-1]
    suffices = max(enough, best - _CLEARLY_BETTER)
    cheapest = next(each for each in juries if agreement(each) == agreement(largest) or agreement(each) >= suffices)
    return named(alone | {JURY: cheapest})


def raw_agreement(study: Study, judge: str) -> float:
    """Return a judge's agreement with single experts on dev, averaged over the dimensions."""
    return fmean([problem.raw([judge]).agreement for problem in _problems(study, Thresholds(), [judge])] or [0])


def verdict_rows(study: Study, judges: Mapping[str, Aligned]) -> Iterator[dict[str, Any]]:
    """Yield the fitted judges' verdicts, as rows of a verdicts file."""
    for judge, found in judges.items():
        for name, fitted in found.fitted.items():
            scale = study.rubric.by_name[name].scale
            for order, verdicts in zip(("ab", "ba") if len(fitted.orders) > 1 else ("",), fitted.orders, strict=True):
                for at in np.flatnonzero(verdicts.answer != Answer.MISSING).tolist():
                    value = scale.write(Answer(verdicts.answer[at]), verdicts.value[at])
                    yield {
                        "item_id": study.items[at].id,
                        "dimension": name,
                        "judge": judge,
                        "value": value,
                        "order": order,
                    }


def _problems(study: Study, overall: Thresholds, judges: list[str]) -> Iterator[Problem]:
    rows_of = study.verdicts.groupby(["dimension", "order", "judge"]).indices
    columns = [study.verdicts[column].to_numpy() for column in ("item", "answer", "value")]
    for dimension in study.rubric.dimensions:
        name, size = dimension.name, len(study.items)
        panel = Panel.of(
            dimension, study.labels[study.labels["dimension"] == name], study.facts, split=study.split, with_dev=False
        )
        said = []
        for order in ("ab", "ba") if dimension.kind is Kind.PAIRWISE else ("ab",):
            rows = {judge: np.asarray(rows_of.get((name, order, judge), []), int) for judge in judges}
            said.append(
                {
                    judge: JudgeSamples.of(dimension, columns[0][own], columns[1][own], columns[2][own], size)
                    for judge, own in rows.items()
                }
            )
        if (study.verdicts["dimension"] == name).any():
            yield Problem(dimension, study.rubric.bars(name, overall), panel.shown, said)
