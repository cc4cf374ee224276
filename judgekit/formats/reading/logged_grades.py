"""A log's scores or labels, as a table of grades on the rubric's dimensions."""

from collections import Counter
from collections.abc import Mapping

from judgekit.core.answers import Answer
from judgekit.core.errors import InputError, counted, listed, quoted, suggestion
from judgekit.core.remedies import Advice, Option
from judgekit.core.rubric import Dimension, Rubric, name_key
from judgekit.core.scale import Kind
from judgekit.formats.logs.findings import Findings, Grade
from judgekit.formats.reading.layout import LABELS, Role
from judgekit.formats.tables.cells import cell_text
from judgekit.formats.tables.table import Table, objects


def grades_table(
    source: str, found: Findings, role: Role, rubric: Rubric, renamed: Mapping[str, str], name: str = ""
) -> tuple[Table | None, list[str]]:
    """Return a log's grades as a table, with notices of what went where.

    `renamed` gives the dimension for a name of the log's; `name` is the judge's.

    Where the rubric has one dimension, each scorer is taken for a judge of it: a wrong guess only gets that judge
    rejected. Of labels, only a thumb up or down, which names no quality, is taken for the one binary dimension.
    """
    are_labels = role.name == LABELS.name
    grades = [grade for grade in found.grades if bool(grade.origin) == are_labels]
    counts, noun = Counter(grade.name for grade in grades), "label" if are_labels else "score"
    homes = {name_key(each.name): each for each in rubric.dimensions}
    homes |= {name_key(theirs): rubric.named(ours) for theirs, ours in renamed.items()}
    placed = {each: homes[name_key(each)] for each in counts if name_key(each) in homes}
    if not placed and not renamed and not are_labels and len(only := rubric.dimensions) == 1:
        fitting = (each for each in grades if only[0].scale.read(_text(each, only[0]))[0] is Answer.VALUE)
        placed = {each.name: only[0] for each in fitting}
    if not placed and not renamed and are_labels and [each.kind for each in rubric.dimensions] == [Kind.BINARY]:
        placed = {each.name: rubric.dimensions[0] for each in grades if each.passed is not None}
    notices: list[str] = [
        Advice(
            t"Skipped {counted(count, noun)} named {quoted(each)}, which fits no dimension of the rubric "
            t"({listed(rubric.by_name)}). If it should: {Option('rename', 'DIMENSION', each)}"
        )
        for each, count in counts.items()
        if each not in placed
    ]
    if not (grades := [grade for grade in grades if grade.name in placed]):
        return None, notices

    # A judge has one verdict on a dimension, so two scores of one scorer that go there are two judges.
    pairs = dict.fromkeys((grade.name, grade.rater) for grade in grades)
    sharing = Counter((placed[each].name, name or rater) for each, rater in pairs)
    raters = {
        (each, rater): rater
        if are_labels
        else (name or rater) + f" {each}" * (sharing[placed[each].name, name or rater] > 1)
        for each, rater in pairs
    }
    columns = {
        "item_id": [grade.item for grade in grades],
        "dimension": [placed[grade.name].name for grade in grades],
        role.rater: [raters[grade.name, grade.rater] for grade in grades],
        "value": [_text(grade, placed[grade.name]) for grade in grades],
        role.comment: [grade.comment for grade in grades],
    }
    if are_labels:
        columns |= {"origin": [each.origin for each in grades], "adjudicated": [str(each.settles) for each in grades]}
    else:
        columns["judge_model"] = [grade.model for grade in grades]
        notices += [
            f"Took the scores named {quoted(each)} for the verdicts of the judge {judge} on {placed[each].name}."
            for (each, _), judge in raters.items()
        ]
    return Table(source, [*columns], [*map(objects, columns.values())], objects(columns["item_id"]), "item"), notices


def check_renamed(renamed: Mapping[str, str], names: set[str]) -> None:
    for theirs in renamed:
        if name_key(theirs) not in map(name_key, names):
            way_out = suggestion(theirs, sorted(names)) if names else "It is for the scores and labels in a log."
            raise InputError(t"{Option('rename', '')}: nothing is named {quoted(theirs)}.", way_out)


def _text(grade: Grade, dimension: Dimension) -> str:
    """Return a logged grade as text. A score from 0 to 1 beside a pass is no level, though 1 may look like one."""
    if grade.passed is None or (dimension.scale.ordered and (dimension.kind is Kind.SCORE or grade.value > 1)):
        return cell_text(grade.value)
    return "pass" if grade.passed else "fail"
