"""labels.csv: the experts' answers."""

import json
import math
from collections import Counter
from contextlib import suppress
from typing import Any

from judgekit.core.answers import NO, YES, Answer, folded, number
from judgekit.core.errors import InputError
from judgekit.core.rubric import Rubric
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.inference import infer_scale

_FLAGS = {"": False, "x": True} | dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
_ORIGINS = {"": "human", "human": "human", "constructed": "constructed", "model": "model"}
_IS_DEV = dict.fromkeys(["dev", "train", "validation", "val"], True) | dict.fromkeys(["", "holdout", "test"], False)
_ANOTHER_SCALE = 0.3  # more labels off the scale than this are no slips


def as_labels(grades: Grades, rubric: Rubric) -> Grades:
    """Read the labels' own columns, and refuse what an expert cannot have meant."""
    grades.add_field("origin", _ORIGINS.get, object, "human, constructed or model")
    grades.add_field("split", _IS_DEV.get, bool, "dev or holdout")
    grades.rows = grades.rows.rename(columns={"split": "dev"})
    grades.add_field("adjudicated", _FLAGS.get, bool, "true or false")
    grades.add_field("stale", _FLAGS.get, bool, "true or false")
    grades.add_field("weight", _weight, float, "a number above 0")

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
    stale = grades.cells("stale")
    grades.refuse_first((grades.cells("answer") == Answer.ERROR) & ~stale, off_scale)
    grades.add("edition", grades.cells("row") * stale - ~stale)

    cell = ["item_id", "dimension"]
    way_out = "Keep one" + ("." if "annotator" in grades.layout.fields else ", or add an annotator column.")
    grades.drop_repeats([*cell, "annotator", "adjudicated", "edition"], ["answer", "value", "origin", "dev"], way_out)
    current = grades.rows[~grades.rows["stale"]]
    grades.refuse_conflicts(current[current["adjudicated"]], cell, ["answer", "value"], "Only one can be adjudicated.")
    grades.refuse_conflicts(current[current["weight"].notna()], cell, ["weight"], "An item has one weight.")
    return grades


def _weight(text: str) -> float | None:
    weight = number(text) if text else math.nan
    return None if weight is None or weight <= 0 else weight
