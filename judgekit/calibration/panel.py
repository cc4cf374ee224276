"""The experts of one dimension: which of their labels are evidence, and how well they agree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from judgekit.agreement.comparison import Comparison
from judgekit.agreement.estimate import Bools, Estimate, Figure, Undefined
from judgekit.agreement.ratings import Ratings
from judgekit.calibration.checks.agreement import experts_disagree
from judgekit.calibration.evidence import Experts, Facts
from judgekit.calibration.results import Exclusion, ExpertResult
from judgekit.core.answers import Answer
from judgekit.core.errors import counted
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind
from judgekit.core.selection import Selection
from judgekit.core.thresholds import Thresholds


@dataclass(frozen=True)
class Panel:
    dimension: Dimension
    labels: pd.DataFrame
    """The labels that are evidence."""
    experts: Experts
    shown_labels: pd.DataFrame
    """The labels whose disagreements may be shown: those of dev, where there is a split."""
    shown: Experts
    model_labelled: bool
    left_out: dict[str, int]
    unusable: dict[Exclusion, Bools]
    """By reason, the labelled items that have no reference."""

    @classmethod
    def of(cls, dimension: Dimension, labels: pd.DataFrame, facts: Facts, *, split: bool, with_dev: bool) -> Panel:
        """Return the panel of these labels.

        `split` hides the holdout even where no label is in dev. `with_dev` counts dev as evidence.
        """

        def items_of(rows: pd.DataFrame) -> Bools:
            return np.bincount(rows["item"], minlength=len(facts.group)) > 0

        current = labels[~labels["stale"]]
        by_model = current["origin"] == "model"
        model_labelled = bool(len(current) and by_model.all())
        usable = current if model_labelled else current[~by_model]
        dev = items_of(labels[labels["dev"]])
        in_dev = dev[usable["item"]]
        by_hand = (usable["selection"] == Selection.HAND).to_numpy()
        sampled = usable[~by_hand] if by_hand.any() else usable
        evidence = sampled if with_dev else usable[~in_dev & ~by_hand]
        experts = _experts(dimension, evidence, facts)
        shown = (
            (usable[in_dev], _experts(dimension, usable[in_dev], facts)) if split or dev.any() else (evidence, experts)
        )
        left_out = {
            "stale": len(labels) - len(current),
            "made by a model": len(current) - len(usable),
            "picked by hand": len(usable) - len(sampled),
            "in the dev split": len(sampled) - len(evidence),
        }
        unusable = {
            Exclusion.STALE: items_of(labels) & ~items_of(current),
            Exclusion.MODEL_LABELS: items_of(current) & ~items_of(usable),
            Exclusion.HAND_PICKED: items_of(usable) & ~items_of(sampled),
            Exclusion.DEV: items_of(sampled) & ~items_of(evidence),
            Exclusion.TIE: experts.standard.count > 1,
            Exclusion.EXPERTS_UNSURE: items_of(evidence) & (experts.standard.count == 0),
        }
        return cls(dimension, evidence, experts, *shown, model_labelled, nonzero(left_out), unusable)

    def result(self, bars: Thresholds) -> ExpertResult:
        experts = self.experts
        fleiss: Figure = experts.alpha
        raw: Figure = experts.alpha
        if self.dimension.kind is Kind.SCORE:
            fleiss = raw = Undefined("scores are not categories")
        elif experts.overlap.any():
            bootstrap = experts.bootstrap(experts.overlap)
            comparison = Comparison.within(experts.ratings.among(experts.overlap), bootstrap, by_rating=False)
            fleiss, raw = (comparison.figure(comparison.kappa(pooled=True)), comparison.figure(comparison.raw()))
        disagree = experts_disagree(experts, bars)
        return ExpertResult(
            alpha=experts.alpha,
            fleiss_kappa=fleiss,
            raw_agreement=raw,
            disagree=disagree,
            summary=_summary(experts.alpha, disagree, bars),
            items=int(experts.referenced.sum()),
            origins=nonzero({str(origin): count for origin, count in self.labels["origin"].value_counts().items()}),
            against_the_rest=self._against_the_rest(),
            labels_left_out=self.left_out,
        )

    def _against_the_rest(self) -> dict[str, Figure]:
        experts, figures = self.experts, {}
        annotators = _independent(self.labels)["annotator"].reset_index(drop=True)[
            experts.overlap[experts.ratings.item]
        ]
        for name, own in annotators.groupby(annotators):
            rows = own.index.to_numpy()
            comparison = Comparison(
                experts.ratings.against_the_rest(rows), experts.bootstrap(experts.ratings.item[rows])
            )
            figures[str(name)] = comparison.figure(experts.coefficient.series(comparison))
        return dict(sorted(figures.items()))


def nonzero[Key](counts: dict[Key, int]) -> dict[Key, int]:
    return {name: int(count) for name, count in counts.items() if count}


def _independent(labels: pd.DataFrame) -> pd.DataFrame:
    return labels[(labels["answer"] == Answer.VALUE) & ~labels["adjudicated"]]


def _experts(dimension: Dimension, labels: pd.DataFrame, facts: Facts) -> Experts:
    def ratings(rows: pd.DataFrame) -> Ratings:
        return Ratings(rows["item"].to_numpy(), rows["value"].to_numpy(), len(facts.group))

    weight, weighted = np.ones(len(facts.group)), labels[labels["weight"].notna()]
    weight[weighted["item"]] = weighted["weight"]
    adjudicated = labels[labels["adjudicated"]]
    adjudicated = adjudicated.sort_values("selection", key=lambda how: how != Selection.HAND).drop_duplicates("item")
    return Experts.of(
        dimension.kind, ratings(_independent(labels)), ratings(adjudicated), facts.group, weight, facts.original
    )


def _summary(alpha: Figure, disagree: bool, bars: Thresholds) -> str:
    if not isinstance(alpha, Estimate):
        return f"Agreement between experts is not known: {alpha.reason}."
    reading = f"alpha {alpha} on {counted(alpha.n, 'shared item')}"
    if disagree:
        return f"The experts disagree with each other: {reading}, needs {bars.min_expert_agreement:.2f}."
    return f"Agreement between experts: {reading}."
