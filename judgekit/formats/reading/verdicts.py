"""verdicts.csv: what the judges said, a row for each sample."""

from judgekit.core.answers import number
from judgekit.core.rubric import name_key
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.spellings import WORDS


def as_verdicts(grades: Grades) -> Grades:
    """Read the verdicts' own columns. A value off the scale stays an error of that judge."""
    grades.add_field("order", lambda text: WORDS["order"].get(name_key(text)), object, "ab or ba")
    grades.add_field("sample", lambda text: text if number(text) is None else number(text), object, "")
    grades.add_field("judge_model", str, object, "")
    way_out = "Keep one, or tell them apart with a judge, sample or order column."
    grades.drop_repeats(["item_id", "dimension", "judge", "order", "sample"], ["answer", "value"], way_out)
    return grades
