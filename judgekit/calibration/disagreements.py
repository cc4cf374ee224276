"""The items on which a judge is furthest from the experts."""

import numpy as np
import pandas as pd

from judgekit.calibration.checks.bias import better
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.panel import Panel
from judgekit.calibration.results import Disagreement
from judgekit.core.answers import Answer
from judgekit.core.item import Item
from judgekit.core.scale import Kind

SHOWN = 10


def worst_disagreements(
    evidence: Evidence, panel: Panel, rows: pd.DataFrame, items: list[Item], most: int = SHOWN
) -> dict[int, Disagreement]:
    """By item: the widest misses first; among equals, those with most experts behind them, then the too kind."""
    scale, reference, value = evidence.dimension.scale, panel.shown.reference, evidence.verdicts.value
    missed = np.flatnonzero(panel.shown.referenced & evidence.verdicts.answered & (np.abs(reference - value) > 1e-9))
    miss = better(evidence, value[missed]) - better(evidence, reference[missed])
    if scale.kind is Kind.NOMINAL:
        miss = np.ones(len(missed))
    ratings = panel.shown.ratings
    backing = np.bincount(ratings.item, np.where(ratings.value == reference[ratings.item], 1, -1), ratings.items)
    worst = missed[np.lexsort((evidence.facts.group[missed], -miss, -backing[missed], -np.abs(miss)))[:most]]

    labels: dict[int, dict[str, str]] = {item: {} for item in worst.tolist()}
    notes: dict[int, list[str]] = {item: [] for item in labels}
    given = panel.shown_labels[panel.shown_labels["item"].isin(worst)]
    for item, annotator, answer, label, note, adjudicated in zip(
        *(given[name] for name in ("item", "annotator", "answer", "value", "note", "adjudicated")), strict=True
    ):
        name = f"{annotator} (adjudicating)" if adjudicated else annotator
        labels[item][name] = scale.name(label) if answer == Answer.VALUE else Answer(answer).word
        notes[item] += [note] if note else []

    said = rows[rows["item"].isin(worst)]
    said = said[(said["value"] == value[said["item"]]) & (said["explanation"] != "")].drop_duplicates("item")
    explanations = dict(zip(said["item"], said["explanation"], strict=True))
    return {
        item: Disagreement(
            item_id=items[item].id,
            reference=scale.name(reference[item]),
            verdict=scale.name(value[item]),
            labels=dict(sorted(labels[item].items())),
            notes=notes[item],
            explanation=explanations.get(item, ""),
        )
        for item in labels
    }
