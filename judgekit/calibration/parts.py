"""From a study's tables to what the gate takes for each dimension and judge."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from judgekit.agreement.anytime import RISK
from judgekit.calibration.attempts import place, recorded_variant
from judgekit.calibration.evidence import Evidence, Facts, Probes
from judgekit.calibration.panel import Panel
from judgekit.calibration.scores import ScoreResult, score_result
from judgekit.calibration.study import JudgeFacts, Study
from judgekit.core.answers import Answer
from judgekit.core.families import family
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.judging.voting import Verdicts, across_orders, vote


class Judged(NamedTuple):
    """One judge on one dimension: the experts that it is held to, its rows of verdicts, and what the gate takes."""

    panel: Panel
    rows: pd.DataFrame
    evidence: Evidence
    score: ScoreResult | None
    """Where it gives scores in place of verdicts."""


@dataclass(frozen=True)
class DimensionPart:
    """The part of a study that is about one dimension. `by_dimension` makes them."""

    study: Study
    dimension: Dimension
    bars: Thresholds
    labels: pd.DataFrame
    verdicts: pd.DataFrame
    scores: pd.DataFrame
    risks: dict[tuple[str, str], float]
    _panels: dict[tuple[bool, Collection[str] | None], Panel] = field(default_factory=dict)

    def panel(self, *, with_dev: bool, only: frozenset[str] | None = None) -> Panel:
        """Return the experts on all the labelled items, or on `only` those with these ids."""
        if (key := (with_dev, only)) not in self._panels:
            study = self.study
            labels = self.labels if only is None else self.labels[study.among(only)[self.labels["item"]]]
            self._panels[key] = Panel.of(self.dimension, labels, study.facts, split=study.split, with_dev=with_dev)
        return self._panels[key]

    def judged_by(self, judge: str) -> Judged:
        """Return what is known of a judge, on the labels that are evidence for it."""
        name, known = self.dimension.name, self.study.judges.get(judge, JudgeFacts())
        panel = self.panel(with_dev=name in known.untuned, only=known.recent.get(name))
        rows, scores = (table.take(places.get(judge, [])) for table, places in self._by_judge)
        evidence = evidence_of(panel, self.bars, self.study.facts, judge, rows, known.probes.get(name))
        score = score_result(scores, self.dimension, panel.experts, panel.shown) if len(scores) else None
        return Judged(panel, rows, replace(evidence, risk=self.risks.get((name, judge), RISK)), score)

    @cached_property
    def _by_judge(self) -> list[tuple[pd.DataFrame, dict[Any, Any]]]:
        return [(table, _places(table, "judge")) for table in (self.verdicts, self.scores)]


def by_dimension(study: Study, overall: Thresholds) -> Iterator[DimensionPart]:
    """Yield the study's part for each dimension, under the rubric's thresholds and these `overall` ones."""
    tables = [(table, _places(table, "dimension")) for table in (study.labels, study.verdicts, study.scores)]
    risks = _risks(study)
    for dimension in study.rubric.dimensions:
        labels, verdicts, scores = (table.take(places.get(dimension.name, [])) for table, places in tables)
        bars = study.rubric.bars(dimension.name, overall)
        yield DimensionPart(study, dimension, bars, labels, verdicts, scores, risks)


def _places(table: pd.DataFrame, column: str) -> dict[Any, Any]:
    return table.groupby(column).indices if len(table) else {}


def measurable(study: Study) -> dict[str, dict[str, pd.DataFrame]]:
    """Return, by dimension and judge, the verdicts of each judge that gave a value on a labelled item."""
    labelled = {name: rows.to_numpy() for name, rows in study.labels["item"].groupby(study.labels["dimension"])}
    verdicts = study.verdicts[["item", "answer", "value", "order", "judge_model"]]
    found: dict[str, dict[str, pd.DataFrame]] = {}
    by_judge: dict[Any, Any] = study.verdicts.groupby(["dimension", "judge"]).indices
    for (name, judge), places in by_judge.items():
        rows = verdicts.take(places)
        if np.isin(rows["item"][rows["answer"] == Answer.VALUE], labelled.get(name, [])).any():
            found.setdefault(name, {})[judge] = rows
    return found


def _risks(study: Study) -> dict[tuple[str, str], float]:
    """Return the risk by dimension and judge. Files have no history, so their judges count as tried together."""
    on_record = {judge: facts.risks for judge, facts in study.judges.items() if facts.risks is not None}
    if on_record or study.verdicts["judge"].nunique() < 2:
        return {(name, judge): risk for judge, risks in on_record.items() for name, risk in risks.items()}
    return {
        (name, judge): risk
        for name, verdicts in measurable(study).items()
        for judge, risk in place({judge: recorded_variant(rows) for judge, rows in verdicts.items()})[0].items()
    }


def evidence_of(
    panel: Panel, bars: Thresholds, facts: Facts, judge: str, rows: pd.DataFrame, probes: Probes | None
) -> Evidence:
    def voted(samples: pd.DataFrame) -> Verdicts:
        item, answer, value = (samples[column].to_numpy() for column in ("item", "answer", "value"))
        return vote(panel.dimension, item, answer, value, len(facts.group))

    model = next(filter(None, rows["judge_model"].unique()), judge)
    if panel.dimension.kind is not Kind.PAIRWISE:
        return Evidence(panel.dimension, bars, facts, panel.experts, voted(rows), None, family(model), probes)
    orders = voted(rows[rows["order"] == "ab"]), voted(rows[rows["order"] == "ba"])
    return Evidence(panel.dimension, bars, facts, panel.experts, across_orders(*orders), orders, family(model), probes)
