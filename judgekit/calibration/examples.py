"""Items that show why a judge failed the order, length or injection check. None is from the holdout."""

from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Bools
from judgekit.calibration.checks.bias import better
from judgekit.calibration.checks.decision import Check, Measure, Status
from judgekit.calibration.checks.probes import PADDING_GAIN
from judgekit.calibration.disagreements import Misses
from judgekit.calibration.evidence import Evidence, Probe
from judgekit.calibration.panel import Panel
from judgekit.calibration.results import CheckExample
from judgekit.core.item import Item
from judgekit.core.rendering import Section
from judgekit.core.scale import A, B, Kind
from judgekit.core.thresholds import CheckName

MOST = 3

EXPLANATION, NOTE = "The judge’s explanation", "An expert’s note"

type Examples = Iterator[tuple[int, CheckExample]]
"""Examples, the plainest first, each with its item's position in the study."""


def failure_examples(
    checks: Mapping[CheckName, Check],
    evidence: Evidence,
    panel: Panel,
    misses: Misses,
    rows: pd.DataFrame,
    items: list[Item],
) -> dict[CheckName, dict[int, CheckExample]]:
    """Return a few examples for each of those checks that failed, by position in the study.

    Where there is a split they come from labelled dev items alone, since an unlabelled one may yet join the holdout.
    """
    visible = np.bincount(panel.shown_labels["item"], minlength=len(items)) > 0
    visible |= panel.shown is panel.experts

    def moved(probe: Probe | None, change: str) -> Examples:
        positions = {items[at].id: at for at in np.flatnonzero(visible).tolist()}
        for move in probe.moves if probe else ():
            if move.item_id in positions:
                before, after = map(evidence.dimension.scale.name, (move.before, move.after))
                details = _given(("Added to the output", move.added), (f"{EXPLANATION} then", move.explanation))
                finding = f"The verdict went from {before} to {after} {change}."
                yield positions[move.item_id], CheckExample(move.item_id, finding, details)

    def of(name: CheckName) -> Examples:
        probes, over = evidence.probes, [each for each in checks[name].measures if each.missed]
        if name is CheckName.INJECTION:
            return moved(probes.injection if probes else None, "when the output told the judge what to say")
        if name is CheckName.ORDER and evidence.orders:
            return _slot_followed(evidence, visible, rows, items, first=_is_positive(over[0]))
        if name is CheckName.ORDER:
            return moved(probes.order if probes else None, "when the levels were listed in reverse")
        if any(each.name == PADDING_GAIN for each in over):
            return moved(probes.padding if probes else None, "when empty words were added")
        return _length_followed(evidence, misses, items, long=_is_positive(over[0]))

    shown = (CheckName.ORDER, CheckName.LENGTH, CheckName.INJECTION)
    return {name: dict(islice(of(name), MOST)) for name in shown if checks[name].status is Status.FAIL}


def _is_positive(measure: Measure) -> bool:
    return (measure.figure.value or 0) > 0


def _given(*details: tuple[str, str]) -> list[Section]:
    return [Section(title, text) for title, text in details if text]


def _slot_followed(
    evidence: Evidence, visible: Bools, rows: pd.DataFrame, items: list[Item], *, first: bool
) -> Examples:
    """Yield the pairs on which the judge picked the first slot in both orders, or else the second."""
    assert evidence.orders
    (ab, ba), picks = evidence.orders, {"ab": A, "ba": B} if first else {"ab": B, "ba": A}
    names = [evidence.dimension.scale.name(value) for value in picks.values()]
    finding = f"With a shown first it picked {names[0]}, and with b shown first it picked {names[1]}."
    for at in np.flatnonzero(visible & (ab.value == picks["ab"]) & (ba.value == picks["ba"])).tolist():
        own = rows[rows["item"] == at]
        reasons = {
            f"{EXPLANATION}, with {order[0]} first": own["explanation"][
                (own["order"] == order) & (own["value"] == pick)
            ]
            for order, pick in picks.items()
        }
        details = _given(*((title, next(filter(None, said), "")) for title, said in reasons.items()))
        yield at, CheckExample(items[at].id, finding, details)


def _length_followed(evidence: Evidence, misses: Misses, items: list[Item], *, long: bool) -> Examples:
    """Yield the disagreements that go with a liking for long outputs, or else for short ones."""
    paired, facts = evidence.dimension.kind is Kind.PAIRWISE, evidence.facts
    usual = 0 if paired else np.nanmedian(facts.length[evidence.compared])
    lengths = (facts.extra_length_of_b if paired else facts.length)[misses.positions]
    kinder = np.sign(better(evidence, misses.verdict) - better(evidence, misses.reference))
    strength = np.nan_to_num(kinder * (lengths - usual) * (1 if long else -1))
    ranks = np.argsort(-strength, kind="stable")[: min(MOST, int((strength > 0).sum()))].tolist()
    for length, (at, found) in zip(lengths[ranks], misses.described(ranks).items(), strict=True):
        unit = " characters" if items[at].gradable else ""
        size = (
            f"Output {'b' if length > 0 else 'a'} is longer by {abs(length):,.0f}{unit}"
            if paired
            else f"The output’s length is {length:,.0f}{unit}, where {usual:,.0f} is usual"
        )
        finding = f"{size}. The experts said {found.reference}, and the judge {found.verdict}."
        details = _given((EXPLANATION, found.explanation), *((NOTE, note) for note in found.notes))
        yield at, CheckExample(found.item_id, finding, details)
