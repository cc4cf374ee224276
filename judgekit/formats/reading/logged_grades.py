"""A log's scores or labels, as a table of grades on the rubric's dimensions."""

from collections import Counter
from collections.abc import Container, Iterable

from judgekit.core.answers import Answer
from judgekit.core.errors import InputError, counted, listed, quoted, suggestion
from judgekit.core.item import Item
from judgekit.core.remedies import Advice, Option
from judgekit.core.rubric import Dimension, Rubric, name_key
from judgekit.core.scale import Kind
from judgekit.formats.logs.findings import EITHER, Findings, Grade
from judgekit.formats.logs.traces import GRADED_SPANS
from judgekit.formats.reading.layout import LABELS, Role
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.values import reader_of
from judgekit.formats.tables.cells import cell_text
from judgekit.formats.tables.table import Table, objects


def on_items(found: Findings, known: Iterable[Item], source: str, *, only_known: bool) -> None:
    """Move each score of a span to its trace, if it is of the whole trace. Then keep each rater's latest."""
    ids: dict[str, str] = {}
    for item in known:
        spans = item.metadata.get(GRADED_SPANS, ()) if isinstance(item.metadata, dict) else ()
        ids |= dict.fromkeys([item.id, *spans], item.id)
    if not ids and any(grade.on_span for grade in found.grades):
        raise InputError(f"{source}: its scores are on spans, and there are no traces yet.", "Give the spans too.")
    latest: dict[tuple[str, ...], Grade] = {}
    for grade in sorted(found.grades, key=lambda grade: grade.at or 0):
        if grade.item not in ids and (grade.on_span or (only_known and ids)):
            found.skip("score", "of one step, or of a trace that was not imported")
            continue
        key = (id_ := ids.get(grade.item, grade.item)), grade.name, grade.rater, grade.origin
        found.skip("score", "that the same rater later replaced", key in latest)
        latest[key] = grade._replace(item=id_)
    found.grades = [*latest.values()]


def grades_table(
    source: str, found: Findings, role: Role, rubric: Rubric, options: Options
) -> tuple[Table | None, list[str]]:
    """Return a log's grades as a table, with notices of what went where.

    Where the rubric has one dimension, each scorer is taken for a judge of it: a wrong guess only gets that judge
    rejected. Labels are never guessed at, but for a thumb up or down, which names no quality.
    """
    are_labels, renamed, name = role.name == LABELS.name, options.renamed, options.name
    homes = {name_key(each.name): each for each in rubric.dimensions}
    homes |= {name_key(theirs): rubric.named(ours) for theirs, ours in renamed.items()}
    vouched, only = (
        {*map(name_key, options.columns_of(role))},
        rubric.dimensions[0] if len(rubric.dimensions) == 1 else None,
    )
    homes = (dict.fromkeys(vouched, only) if only else {}) | homes
    unsure = _unsure(source, found, homes, options)
    grades = [
        grade._replace(origin="human" * are_labels) if grade.origin == EITHER else grade
        for grade in found.grades
        if (name_key(grade.name) in vouched if grade.origin == EITHER else bool(grade.origin) == are_labels)
    ]
    grades = [
        grade if grade.rater else grade._replace(rater=(are_labels and name) or role.default_rater) for grade in grades
    ]
    counts, noun = Counter(grade.name for grade in grades), "label" if are_labels else "score"
    placed = {each: homes[name_key(each)] for each in counts if name_key(each) in homes}
    if not placed and not renamed and only:
        thumbs = (each for each in grades if each.passed is not None and only.kind is Kind.BINARY)
        fitting = (
            each for each in grades if _fits(each, only) and only.scale.read(_text(each, only))[0] is Answer.VALUE
        )
        placed = {each.name: only for each in (thumbs if are_labels else fitting)}
    for grade in (each for each in grades if each.name in placed and not _fits(each, placed[each.name])):
        raise InputError(
            f"{source}: the scores named {quoted(grade.name)} run from 0 to 1, and the export does not say which "
            f"level of {placed[grade.name].name} each stands for.",
            "Make that dimension binary, or a score with the range [0, 1].",
        )
    notices: list[str] = [
        Advice(
            t"Skipped {counted(count, noun)} named {quoted(each)}, which fits no dimension of the rubric "
            t"({listed(rubric.by_name)}). If it should: {Option('rename', 'DIMENSION', each)}"
        )
        for each, count in counts.items()
        if each not in placed
    ]
    notices += unsure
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


def _unsure(source: str, found: Findings, homes: Container[str], options: Options) -> list[str]:
    """Ask about scores on a dimension that may be a person's or a machine's, and return notices of any others."""
    said, notices = {*map(name_key, (*options.human, *options.judge, *options.other_side))}, list[str]()
    for name, count in Counter(grade.name for grade in found.grades if grade.origin == EITHER).items():
        scores = f"{counted(count, 'score')} named {quoted(name)}"
        ways = t"{Option('human', name)} if they are people's, or {Option('judge', name)} if a judge's"
        if name_key(name) in homes and name_key(name) not in said:
            raise InputError(f"{source}: {scores} may or may not be experts' labels: {found.doubt}.", t"Add {ways}.")
        if name_key(name) not in said:
            notices.append(Advice(t"Skipped {scores}, of unknown origin. To take them, add {ways}."))
    return notices


def _fits(grade: Grade, dimension: Dimension) -> bool:
    """Return whether a grade can be read on a dimension. A share of 1 is the top level, and not the level 1."""
    scale = dimension.scale
    return (
        not grade.of_one
        or scale.kind is Kind.BINARY
        or (scale.kind is Kind.SCORE and (scale.low, scale.high) == (0, 1))
    )


def check_names(options: Options, names: set[str]) -> None:
    """Refuse a name that was given a dimension or a side, and is not among the `names` in any file."""
    for option, given in (("rename", options.renamed), ("human", options.human), ("judge", options.judge)):
        for theirs in given:
            if name_key(theirs) not in map(name_key, names):
                way_out = suggestion(theirs, sorted(names)) if names else "It is for grades, in a table or a log."
                raise InputError(t"{Option(option, '')}: nothing is named {quoted(theirs)}.", way_out)


def _text(grade: Grade, dimension: Dimension) -> str:
    """Return a logged grade as text. A score from 0 to 1 beside a pass is no level, though 1 may look like one."""
    if grade.number is not None:
        worded = grade.value is not None and reader_of(dimension.scale)(cell_text(grade.value))[0] is not Answer.ERROR
        by_number = grade.value is None or (not worded and dimension.kind in (Kind.BINARY, Kind.SCORE))
        return cell_text(grade.number if by_number else grade.value)
    if grade.passed is None or (dimension.scale.ordered and (dimension.kind is Kind.SCORE or grade.value > 1)):
        return cell_text(grade.value)
    return "pass" if grade.passed else "fail"
