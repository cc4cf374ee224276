"""From a study's tables to what is fitted for each dimension, and from fitted formulas back to verdicts."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Bools
from judgekit.calibration.panel import Panel
from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.core.errors import InputError
from judgekit.core.remedies import Command, Option
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.improve.fits import Fitted, Problem
from judgekit.judging.formula import JudgeSamples

# With 50 labelled items in all, dev has fewer than this in under 1% of projects.
MIN_GROUPS = 8

GRADED = "graded"
"""A column that a study's verdicts may have: each sample's expected value, where it has token probabilities."""

VERDICT_HEADER = ["item_id", "dimension", "judge", "value", "order"]


def dev_panel(study: Study, dimension: Dimension) -> Panel:
    """Return a dimension's panel, whose `shown` labels are the only ones that may be fitted on."""
    labels = study.labels[study.labels["dimension"] == dimension.name]
    return Panel.of(dimension, labels, study.facts, split=study.split, with_dev=False)


def problems_of(study: Study, overall: Thresholds) -> dict[str, Problem]:
    """Return the problem of each dimension, with the samples of the judges that grade it."""
    table = pd.concat([study.verdicts, _as_verdicts(study.scores)], ignore_index=True)
    item, answer, value, graded, order = (
        table[name].to_numpy() for name in ("item", "answer", "value", GRADED, "order")
    )
    by_judge: dict[Any, Any] = table.groupby(["dimension", "judge"]).indices
    found = {}
    for dimension in study.rubric.dimensions:
        name, size = dimension.name, len(study.items)
        said = [
            {
                judge: JudgeSamples.of(dimension, item[own], answer[own], value[own], size, graded[own])
                for (asked, judge), rows in by_judge.items()
                if asked == name
                for own in [rows[order[rows] == shown]]
            }
            for shown in (("ab", "ba") if dimension.kind is Kind.PAIRWISE else ("ab",))
        ]
        scorers = set(study.scores["judge"][study.scores["dimension"] == name])
        bars = study.rubric.bars(name, overall)
        found[name] = Problem(dimension, bars, dev_panel(study, dimension).shown, said, scorers)
    return found


def insist_on_labels(study: Study, problems: Mapping[str, Problem]) -> None:
    """Raise `InputError` unless some dimension has labels enough to fit on."""
    if not any(each.groups >= MIN_GROUPS and each.varied for each in problems.values()):
        most, where = max((each.groups for each in problems.values()), default=0), " in dev" * study.split
        have = "these are all the same" if most >= MIN_GROUPS else f"there are {most}"
        move = t", or move some of the holdout to dev: {Command('calibrate', '', Option('reveal', '10'))}"
        raise InputError(
            f"Aligning takes varied labels on {MIN_GROUPS} unrelated items{where}, and {have}.",
            t"Label more{move if study.pooled else '.'}",
        )


def labelled_in(problems: Mapping[str, Problem]) -> Bools:
    """Return the items that have a label on any of the dimensions."""
    labelled: Bools = np.any([each.labelled for each in problems.values()], axis=0)
    return labelled


def verdict_rows(study: Study, judge: str, fitted: Mapping[str, Fitted]) -> Iterator[dict[str, Any]]:
    """Yield a fitted judge's verdicts on all of a study's items, as rows of a verdicts file."""
    for name, own in fitted.items():
        scale = study.rubric.by_name[name].scale
        for order, verdicts in zip(("ab", "ba") if own.orders[1:] else ("",), own.orders, strict=True):
            for at in np.flatnonzero(verdicts.answer != Answer.MISSING).tolist():
                value = scale.write(Answer(verdicts.answer[at]), verdicts.value[at])
                yield dict(zip(VERDICT_HEADER, (study.items[at].id, name, judge, value, order), strict=True))


def _as_verdicts(scores: pd.DataFrame) -> pd.DataFrame:
    """Return scores as the verdicts that a cut in the middle gives: at 0.5, or else halfway across those seen."""
    score, by_judge = scores["score"], scores["score"].groupby([scores["dimension"], scores["judge"]])
    low, high = by_judge.transform("min"), by_judge.transform("max")
    middle = ((low + high) / 2).mask((low >= 0) & (high <= 1), 0.5)
    return scores.assign(value=(score >= middle).astype(float).where(score.notna()), **{GRADED: score})
