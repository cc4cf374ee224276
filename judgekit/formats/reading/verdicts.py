"""verdicts.csv: what the judges said, a row for each sample."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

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
    _take_orders(grades, labels)
    grades.add_field("sample", lambda text: text if number(text) is None else number(text), object, "")
    grades.add_field("judge_model", str, object, "")
    way_out = "Keep one, or tell them apart with a judge, sample or order column."
    key = ["item_id", "dimension", "judge", "order", "sample"]
    scored = _mark_raw_scores(grades, rubric)
    grades.drop_repeats(key, ["text"] if scored else ["answer", "value"], way_out)
    return grades


def _take_orders(grades: Grades, labels: Grades | None) -> None:
    """Give each column of one order its order. The swapped one may name the slot that won, and not the output.

    It does if it clearly runs against the labels, or with none, against the other order: no judge prefers the worse.
    """
    for column in (each for each in grades.layout.grades if each.order == "ba"):
        rows = grades.cells("column") == column.name
        grades.add("order", np.where(rows, "ba", grades.cells("order")).astype(object))
        own = grades.rows[rows & (grades.cells("value") < TIE)]
        first = grades.rows[(grades.cells("order") == "ab") & grades.rows["judge"].isin(own["judge"])]
        other = (labels.rows if labels else first).query(f"value < {TIE}").drop_duplicates(["item_id", "dimension"])
        both = own.merge(other, on=["item_id", "dimension"])
        by_slot = 2 * int((both["value_x"] != both["value_y"]).sum()) - len(both) > 2 * math.sqrt(len(both))
        values = grades.cells("value")
        grades.add("value", np.where(rows & by_slot & (values < TIE), 1 - values, values))
        names = "the slot that won, since it runs against the others" if by_slot else "the pair's own a and b"
        grades.notices.append(f"Took {quoted(column.name)} for the same judge on the swapped pair, naming {names}.")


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
