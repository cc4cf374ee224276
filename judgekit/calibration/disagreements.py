"""The items on which a judge differs from the experts. Of the holdout's, only the counts are kept."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Floats, Ints
from judgekit.calibration.checks.bias import better
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.figures import confusion_classes
from judgekit.calibration.panel import Panel
from judgekit.calibration.results import Disagreement
from judgekit.core.answers import Answer
from judgekit.core.item import Item
from judgekit.core.scale import Kind, Scale

WORST = 10
"""How many disagreements of a judge on a dimension the JSON report holds."""

type Cell = tuple[int, int]
"""A row (the experts' level) and a column (the judge's) of the confusion table."""


@dataclass(frozen=True, eq=False)
class Misses:
    """Every disagreement of one judge on one dimension that may be shown.

    The widest come first; among equals, those with most experts behind them, then the too kind.

    Attributes:
        positions: Where each item is in the study.
        reference: The experts' value on each.
        verdict: The judge's value on each.
        labels: The labels that may be shown, of these items and others.
        explanations: The judge's reasons, by position in the study.
        hidden: How many more disagreements are in the holdout, by cell.
    """

    scale: Scale
    positions: Ints
    items: list[Item]
    reference: Floats
    verdict: Floats
    labels: pd.DataFrame
    explanations: dict[int, str]
    hidden: Counter[Cell]

    @classmethod
    def of(cls, evidence: Evidence, panel: Panel, rows: pd.DataFrame, items: list[Item]) -> Misses:
        """Return a judge's disagreements. `rows` are its samples on the dimension, and `items` the study's."""
        scale, reference, value = evidence.dimension.scale, panel.shown.reference, evidence.verdicts.value
        missed = np.flatnonzero(np.abs(reference - value) > 1e-9)
        miss = better(evidence, value[missed]) - better(evidence, reference[missed])
        if scale.kind is Kind.NOMINAL:
            miss = np.ones(len(missed))
        ratings = panel.shown.ratings
        backing = np.bincount(ratings.item, np.where(ratings.value == reference[ratings.item], 1, -1), ratings.items)
        missed = missed[np.lexsort((evidence.facts.group[missed], -miss, -backing[missed], -np.abs(miss)))]

        item, explanation = rows["item"].to_numpy(), rows["explanation"].to_numpy()
        said = np.flatnonzero(np.isin(item, missed) & (rows["value"].to_numpy() == value[item]))
        said = said[explanation[said] != ""][::-1]  # reversed, so that an item keeps its first
        held_out = (np.abs(panel.experts.reference - value) > 1e-9) & ~panel.shown.referenced
        hidden = _by_cell(scale, panel.experts.reference[held_out], value[held_out])
        return cls(
            scale,
            missed,
            [items[at] for at in missed.tolist()],
            reference[missed],
            value[missed],
            panel.shown_labels,
            dict(zip(item[said].tolist(), explanation[said], strict=True)),
            Counter({cell: len(each) for cell, each in hidden.items()}),
        )

    def __len__(self) -> int:
        return len(self.items)

    def by_cell(self) -> dict[Cell, Ints]:
        """Return the places in the order of each cell's disagreements."""
        return _by_cell(self.scale, self.reference, self.verdict)

    def worst(self, most: int = WORST) -> dict[int, Disagreement]:
        """Return the first few in full, by position in the study."""
        return self.described(range(min(most, len(self))))

    def described(self, ranks: Iterable[int]) -> dict[int, Disagreement]:
        """Return the disagreements at these places in the order, in full, by position in the study."""
        chosen = {int(self.positions[rank]): rank for rank in ranks}
        labels: dict[int, dict[str, str]] = {item: {} for item in chosen}
        notes: dict[int, list[str]] = {item: [] for item in chosen}
        given = self.labels[self.labels["item"].isin(chosen)]
        for item, annotator, answer, label, note, adjudicated in zip(
            *(given[name] for name in ("item", "annotator", "answer", "value", "note", "adjudicated")), strict=True
        ):
            name = f"{annotator} (adjudicating)" if adjudicated else annotator
            labels[item][name] = self.scale.name(label) if answer == Answer.VALUE else Answer(answer).word
            notes[item] += [note] if note else []
        return {
            item: Disagreement(
                item_id=self.items[rank].id,
                reference=self.scale.name(self.reference[rank]),
                verdict=self.scale.name(self.verdict[rank]),
                labels=dict(sorted(labels[item].items())),
                notes=notes[item],
                explanation=self.explanations.get(item, ""),
            )
            for item, rank in chosen.items()
        }


def worst_disagreements(
    evidence: Evidence, panel: Panel, rows: pd.DataFrame, items: list[Item], most: int = WORST
) -> dict[int, Disagreement]:
    """Return a judge's widest misses among those that may be shown, by position in the study."""
    return Misses.of(evidence, panel, rows, items).worst(most)


def _by_cell(scale: Scale, reference: Floats, verdict: Floats) -> dict[Cell, Ints]:
    rows, columns = confusion_classes(scale, reference), confusion_classes(scale, verdict)
    order = np.lexsort((columns, rows))
    starts = np.flatnonzero(np.diff(rows[order]) | np.diff(columns[order])) + 1
    return {(int(rows[each[0]]), int(columns[each[0]])): each for each in np.split(order, starts) if len(each)}
