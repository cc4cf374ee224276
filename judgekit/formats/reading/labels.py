"""labels.csv: the experts' answers."""

import json
import math
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from judgekit.agreement.estimate import Bools
from judgekit.core.answers import Answer, folded, number
from judgekit.core.errors import InputError
from judgekit.core.rubric import Rubric
from judgekit.core.selection import Selection
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.inference import infer_scale
from judgekit.formats.reading.spellings import WORDS

_ANOTHER_SCALE = 0.3  # more labels off the scale than this are no slips


def as_labels(grades: Grades, rubric: Rubric) -> Grades:
    """Read the labels' own columns, and refuse what an expert cannot have meant."""
    grades.add_field("origin", WORDS["origin"].get, object, "human, constructed or model")
    grades.add_field("split", WORDS["split"].get, bool, "dev or holdout")
    grades.rows = grades.rows.rename(columns={"split": "dev"})
    grades.add_field("adjudicated", WORDS["adjudicated"].get, bool, "true or false")
    grades.add_field("stale", WORDS["stale"].get, bool, "true or false")
    grades.add_field("weight", _weight, float, "a number above 0")
    grades.add_field("selection", WORDS["selection"].get, object, ", ".join(Selection))
    for name in ("wording", "item_version"):
        grades.add_field(name, str, object, "")
    grades.add("by_hand", grades.cells("adjudicated") & (grades.cells("selection") == Selection.HAND))
    grades.add("revised", _revised(grades))

    def off_scale(label: Any) -> str:
        dimension, rows = (
            rubric.by_name[label["dimension"]],
            grades.rows[grades.rows["dimension"] == label["dimension"]],
        )
        way_out = "Correct or empty the cell."
        if folded(label["text"]) in ("n/a", "na"):
            way_out = "To allow it, set allow_na: true in the rubric."
        elif (rows["answer"] == Answer.ERROR).mean() > _ANOTHER_SCALE and len(rows) >= 10:
            with suppress(InputError):
                scale = infer_scale(Counter(rows["text"].tolist()), {}, "")
                written = ", ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in scale.items())
                way_out = f"If this is your scale, give it in the rubric, from low to high: {{{written}}}."
        return f"{dimension.off_scale(label['text'])}. {way_out}"

    # A stale label answers an earlier wording, whose scale may have been another.
    stale = grades.cells("stale") | grades.cells("revised")
    grades.refuse_first((grades.cells("answer") == Answer.ERROR) & ~stale, off_scale)
    grades.add("edition", grades.cells("row") * stale - ~stale)

    cell = ["item_id", "dimension"]
    way_out = "Keep one" + ("." if "annotator" in grades.layout.fields else ", or add an annotator column.")
    grades.drop_repeats(
        [*cell, "annotator", "adjudicated", "by_hand", "edition"], ["answer", "value", "origin", "dev"], way_out
    )
    current = grades.rows[grades.rows["edition"] < 0]
    grades.refuse_conflicts(
        current[current["adjudicated"]], [*cell, "by_hand"], ["answer", "value"], "Only one can be adjudicated."
    )
    grades.refuse_conflicts(current[current["weight"].notna()], cell, ["weight"], "An item has one weight.")
    return grades


def _revised(grades: Grades) -> Bools:
    """Return which rows of an exported history a later row replaces, or take a label back."""
    if not grades.layout.is_history:
        return np.zeros(len(grades.rows), bool)
    seats = grades.rows.assign(annotator=grades.rows["annotator"].mask(grades.rows["adjudicated"], ""))
    key = ["item_id", "dimension", "annotator", "by_hand", "wording", "item_version"]
    result: Bools = seats.duplicated(key, keep="last").to_numpy() | (grades.cells("text") == "")
    return result


def _weight(text: str) -> float | None:
    weight = number(text) if text else math.nan
    return None if weight is None or weight <= 0 else weight
