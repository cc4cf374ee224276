"""verdicts.csv: what the judges said, a row for each sample."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from judgekit.core.answers import RESERVED, Answer, folded, number
from judgekit.core.errors import quoted
from judgekit.core.rubric import Rubric, name_key
from judgekit.core.scale import RAW_SCORE, TIE, Scale
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.spellings import WORDS
from judgekit.formats.reading.values import number_and_words, reader_of
from judgekit.formats.tables.table import mapped

_SLIPS = 0.05  # up to this share of numbers off the scale are a judge's errors


def as_verdicts(grades: Grades, rubric: Rubric, labels: Grades | None = None) -> Grades:
    """Read the verdicts' own columns. A value off the scale stays an error of that judge.

    `labels` are those of the same table, if it has any.
    """
    grades.add_field("order", lambda text: WORDS["order"].get(name_key(text)), object, "ab or ba")
    if labels:
        _read_by_legend(grades, labels)
    _take_orders(grades, labels)
    grades.add_field("sample", lambda text: text if number(text) is None else number(text), object, "")
    grades.add_field("judge_model", str, object, "")
    way_out = "Keep one, or tell them apart with a judge, sample or order column."
    key = ["item_id", "dimension", "judge", "order", "sample"]
    scored = _mark_raw_scores(grades, rubric)
    grades.drop_repeats(key, ["text"] if scored else ["answer", "value"], way_out)
    return grades


def _read_by_legend(grades: Grades, labels: Grades) -> None:
    """Where the labels are written as `0 - Pass`, a judge's bare `0` or `Pass` is that value."""
    legend: dict[tuple[str, object], set[float]] = {}
    written = labels.rows.loc[labels.cells("answer") == Answer.VALUE, ["dimension", "text", "value"]].drop_duplicates()
    for name, text, value in written.itertuples(index=False):
        for part in parts if (parts := number_and_words(text))[1] else ():
            legend.setdefault((name, part), set()).add(value)
    rows_of: dict[Any, Any] = grades.rows.groupby(["dimension", "judge"]).indices if legend else {}
    for (name, _), rows in rows_of.items():
        meant = {part: min(values) for (own, part), values in legend.items() if own == name and len(values) == 1}
        parts_given = mapped(
            grades.cells("text")[rows], lambda text: folded(text) if number(text) is None else number(text)
        )
        values = np.array([meant.get(part, math.nan) for part in parts_given])
        if (known := ~np.isnan(values)).mean() > 0.8:
            grades.rows.loc[grades.rows.index[rows[known]], "value"] = values[known]
            grades.rows.loc[grades.rows.index[rows[known]], "answer"] = int(Answer.VALUE)


def _take_orders(grades: Grades, labels: Grades | None) -> None:
    """Give each column of one order its order. Verdicts on the swapped pair may name the slot that won."""
    swapped = [each.name for each in grades.layout.grades if each.order == "ba"]
    if swapped:
        grades.add("order", np.where(grades.rows["column"].isin(swapped), "ba", grades.cells("order")).astype(object))
    elif not labels or "order" not in grades.layout.fields:
        return
    picks = grades.rows[grades.cells("value") < TIE]
    for (column, judge), own in picks[picks["order"] == "ba"].groupby(["column", "judge"]):
        first = picks[(picks["order"] == "ab") & (picks["judge"] == judge)]
        # A judge may prefer a slot, or the worse output. Neither makes its two orders mirror each other like this.
        by_slot = _association(own, first) < -2
        if by_slot and labels:
            truth = labels.rows[labels.cells("value") < TIE]
            by_slot = _association(own, truth) * _association(first, truth) < 0
        if by_slot:
            grades.rows.loc[own.index, "value"] = 1 - own["value"]
        if by_slot or swapped:
            names = "the slot that won, since it mirrors the other order" if by_slot else "the pair's own a and b"
            grades.notices.append(
                f"Took {quoted(column)} on the swapped pair for a verdict of {judge}, naming {names}."
            )


def _association(one: pd.DataFrame, other: pd.DataFrame) -> float:
    """Return the z-score of the correlation between two sets of picks, or 0 if either never varies."""
    key = ["item_id", "dimension"]
    both = one.drop_duplicates(key).merge(other.drop_duplicates(key), on=key)[["value_x", "value_y"]]
    return float(np.corrcoef(both.T)[0, 1]) * math.sqrt(len(both)) if (both.nunique() > 1).all() else 0


def _mark_raw_scores(grades: Grades, rubric: Rubric) -> bool:
    """Mark the numbers of each judge that scores what the experts pass or fail, and return whether there is one.

    Unmarked, a score of 1 out of 5 would be read as a pass.
    """
    texts, answers, values = (grades.cells(name).copy() for name in ("text", "answer", "value"))
    if not (answers == Answer.ERROR).any():
        return False
    found = False
    rows_of: dict[Any, Any] = grades.rows.groupby(["dimension", "judge"]).indices
    for (name, judge), rows in rows_of.items():
        if _are_scores(Counter(texts[rows].tolist()), rubric.by_name[name].scale):
            found, rows = True, rows[mapped(texts[rows], lambda text: _number(text) is not None, bool)]
            texts[rows] = mapped(texts[rows], lambda text: f"{RAW_SCORE}{_number(text)}".removesuffix(".0"))
            answers[rows], values[rows] = Answer.ERROR, math.nan
            grades.notices.append(f"{judge} gives scores on {name}, which has two levels, so it needs a threshold.")
    for name, cells in (("text", texts), ("answer", answers), ("value", values)):
        grades.add(name, cells)
    return found


def _are_scores(texts: Mapping[str, int], scale: Scale) -> bool:
    said = Counter({text: count for text, count in texts.items() if text and folded(text) not in RESERVED})
    numbers = Counter({text: count for text, count in said.items() if _number(text) is not None})
    read = reader_of(scale)
    off_scale = sum(count for text, count in numbers.items() if read(text)[0] is Answer.ERROR)
    two_levels = scale.ranked and len(scale.levels) == 2
    return two_levels and numbers.total() > said.total() / 2 and off_scale > max(1, _SLIPS * said.total())


def _number(text: str) -> float | None:
    return number_and_words(text.removeprefix(RAW_SCORE))[0]
