"""verdicts.csv: what the judges said, a row for each sample."""

import math
from collections import Counter
from collections.abc import Mapping

from judgekit.core.answers import RESERVED, Answer, folded, number
from judgekit.core.rubric import Rubric, name_key
from judgekit.core.scale import RAW_SCORE, Scale
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.spellings import WORDS
from judgekit.formats.tables.table import mapped

_SLIPS = 0.05  # up to this share of numbers off the scale are a judge's errors


def as_verdicts(grades: Grades, rubric: Rubric) -> Grades:
    """Read the verdicts' own columns. A value off the scale stays an error of that judge."""
    grades.add_field("order", lambda text: WORDS["order"].get(name_key(text)), object, "ab or ba")
    grades.add_field("sample", lambda text: text if number(text) is None else number(text), object, "")
    grades.add_field("judge_model", str, object, "")
    way_out = "Keep one, or tell them apart with a judge, sample or order column."
    key = ["item_id", "dimension", "judge", "order", "sample"]
    scored = _mark_raw_scores(grades, rubric)
    grades.drop_repeats(key, ["text"] if scored else ["answer", "value"], way_out)
    return grades


def _mark_raw_scores(grades: Grades, rubric: Rubric) -> bool:
    """Mark the numbers of each judge that scores what the experts pass or fail, and return whether there is one.

    Unmarked, a score of 1 out of 5 would be read as a pass.
    """
    texts, answers, values = (grades.cells(name).copy() for name in ("text", "answer", "value"))
    if not (answers == Answer.ERROR).any():
        return False
    found = False
    for (name, judge), rows in grades.rows.groupby(["dimension", "judge"]).indices.items():  # type: ignore[misc]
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
    off_scale = sum(count for text, count in numbers.items() if scale.read(text)[0] is Answer.ERROR)
    two_levels = scale.ranked and len(scale.levels) == 2
    return two_levels and numbers.total() > said.total() / 2 and off_scale > max(1, _SLIPS * said.total())


def _number(text: str) -> float | None:
    return number(folded(text).removeprefix(RAW_SCORE).removesuffix("%").strip())
