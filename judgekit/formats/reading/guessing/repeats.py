"""Why an item has several rows: a column names the judge, the expert or the dimension, or is more of the id."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from judgekit.core.answers import NO, YES, folded
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.item import SHOWN
from judgekit.core.remedies import Option, joined
from judgekit.core.rubric import name_key
from judgekit.formats.reading.guessing.sheet import Sheet
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.layout import LABELS, VERDICTS, is_comment
from judgekit.formats.reading.spellings import EITHER_RATER, FIELDS, WORDS, is_machine, is_person, is_quality, words
from judgekit.formats.tables.table import mapped

_SIGNS = {
    "dimension": "dimension criterion criteria metric aspect rubric attribute check property trait axis facet",
    "sample": "run trial seed repeat repetition rep attempt iteration epoch sample",
    "judge": "judge grader evaluator autorater scorer critic",
    "annotator": "annotator rater reviewer labeler labeller expert worker coder user person who email by",
    "id": "id turn step index idx position number no system model sys variant candidate",
}
_JUDGING = {*_SIGNS["judge"].split(), "judging", "grading", "scoring", "judged", "graded", "rated", "evaluated"}
_WHICH_JUDGE = {"model", "name", "id", "llm", "version", "prompt", "variant", "config", "type", "used", "by"}
_OUTPUTS = ("output", "messages", "output_a", "output_b")
_SEATS = ("dimension", "annotator", "adjudicated", "judge", "sample", "order", "wording", "stale")
_MAX_VALUES = 100


def explain_repeats(sheet: Sheet, items: Mapping[str, str]) -> None:
    """Give a field to each column that tells the rows of one item apart. `items` has the column of each item field."""
    named, what = sheet.named, sheet.options.what
    if what != LABELS.name and (sheet.options.judge or not named) and not sheet.options.name:
        _take_judges_names(sheet)
        _refuse_mixed_models(sheet, items)
    item = [name for field, name in items.items() if field in ("id", *SHOWN, "system_a", "system_b")]
    if not item or sheet.count(*item) == len(sheet.table):
        _take_judges_of_copies(sheet, items)
        return
    seats = (field for field in _SEATS if not what or field in FIELDS[what])
    sure = (name for name in map(sheet.column, seats) if name and name not in named)
    key = [*item, *(name for name in sure if name_key(name) not in EITHER_RATER or not named), *sheet.given("system")]
    key += sheet.given("side", LABELS.rater, VERDICTS.rater)
    grades = named or sheet.grade_columns()
    spare = [name for name in sheet.spare() if name not in (*key, *grades) and not is_comment(name)]
    spare += [name for name in sheet.options.headers.fixed if name not in (*key, *grades, *spare, *sheet.given())]
    spare = [name for name in spare if name in sheet.table.header and 1 < sheet.count(name) <= _MAX_VALUES]
    for column in sorted(spare, key=lambda name: (not _sign(sheet, name), sheet.count(name))):
        if grades and _tells_apart(sheet, key, column):
            if named and not what:
                _explain(sheet, key, column, items)
            else:
                _explain_in_one_side(sheet, column, items)
            key.append(column)


def _take_judges_names(sheet: Sheet) -> None:
    """Take a column such as `judge_model` for the judges' names, if it has several and no other column has them."""
    names_judges = set(FIELDS["verdicts"]["judge"]) - (EITHER_RATER if not sheet.options.what else {"model"})
    if sheet.given(VERDICTS.rater) or any(name_key(name) in names_judges for name in sheet.spare()):
        return
    for name in (name for name in sheet.spare() if name not in sheet.options.headers.fixed):
        if (own := set(words(name))) <= {*_JUDGING, *_WHICH_JUDGE, "eval"} and own & {*_JUDGING, "eval"}:
            names = set(sheet.table.text(name)) - {""}
            if 1 < len(names) <= max(2, len(sheet.table) // 4) and _names_judges(own, names):
                _add(sheet, VERDICTS.rater, name)


def _refuse_mixed_models(sheet: Sheet, items: Mapping[str, str]) -> None:
    """Ask about a judge whose items were graded by different models. Several on each item are a panel."""
    judge, model = sheet.column(VERDICTS.rater), sheet.column("judge_model")
    if not judge or not model or judge == model or "id" not in items or sheet.given(VERDICTS.rater):
        return
    known = Sheet(
        sheet.table.only([judge, model, items["id"]]).where(sheet.table.text(model) != ""), sheet.options, None, []
    )
    panel = known.count(judge, items["id"], model) > known.count(judge, items["id"])
    if known.count(judge, model) > known.count(judge) and not panel:
        models = pd.Series(known.table.text(model)).groupby(known.table.text(judge)).unique()
        name, own = next((name, own) for name, own in models.items() if len(own) > 1)
        apart, together = Option("columns", f"{judge}+{model}", "judge"), Option("columns", judge, "judge")
        raise InputError(
            f"{sheet.table.source}: {quoted(name)} has the verdicts of several models ({listed(own, 4)}).",
            t"To measure each model, add {apart}. If the judge really picks among them, add {together}.",
        )


def _names_judges(heading: set[str], cells: set[str]) -> bool:
    """`judge_model` does. `grader` and `llm_judge` may hold people or verdicts, and `evaluated_model` the systems."""
    if heading & {"judged", "graded", "rated", "evaluated"} and "by" not in heading:
        return False
    which = heading & ({"model", "llm", "prompt"} if "eval" in heading else _WHICH_JUDGE - {"llm", "by"})
    return bool(which) or heading == {"judged", "by"} or ("eval" not in heading and all(map(is_machine, cells)))


def _take_judges_of_copies(sheet: Sheet, items: Mapping[str, str]) -> None:
    """Where the ids number the rows, a judge's name is what tells apart rows with one text and one label."""
    options, texts = sheet.options, [name for field, name in items.items() if field in SHOWN]
    if options.what or options.rows or not (options.human and options.judge) or items.keys().isdisjoint(_OUTPUTS):
        return
    if sheet.column("dimension") or sheet.given(VERDICTS.rater) or sheet.count(*texts) > 0.75 * len(sheet.table):
        return
    if _constant(sheet, texts, [column_named(sheet.table, name) for name in options.human]):
        for name in sheet.spare():
            fits = _sign(sheet, name) == "judge" or _WHICH_JUDGE.issuperset(words(name))
            fits = fits and 1 < sheet.count(name) <= min(_MAX_VALUES, len(sheet.table) // 4)
            if fits and _tells_apart(sheet, texts, name) and not _is_system(sheet, name, items):
                _add(sheet, VERDICTS.rater, name)
                return


def _is_system(sheet: Sheet, column: str, items: Mapping[str, str]) -> bool:
    """Return whether a column says whose answer to a question each row holds. Two systems may answer some alike."""
    outputs = [items[field] for field in _OUTPUTS if field in items]
    questions = ([items[field]] for field in ("id", "input") if field in items and outputs)
    return any(
        sheet.count(*key) < sheet.count(*key, *outputs)
        and sheet.count(*key, column) == sheet.count(*key, column, *outputs)
        for key in questions
    )


def _tells_apart(sheet: Sheet, key: list[str], column: str) -> bool:
    """Return whether a column differs within nearly every item that has several rows, or in half if its name fits."""
    item, part = sheet.codes(*key), sheet.codes(*key, column)
    repeated = int((np.bincount(item) > 1).sum())
    varied = int((np.bincount(item[np.unique(part, return_index=True)[1]]) > 1).sum())
    if _sign(sheet, column):
        return varied > 0 and varied >= repeated / 2
    sizes = np.bincount(part)  # a column of other grades varies too, but not so evenly
    return varied >= max(5, 0.9 * repeated) and int(np.bincount(sizes).max()) >= 0.9 * len(sizes)


def _sign(sheet: Sheet, column: str) -> str:
    """Return the field that a column's name or values suggest, or nothing."""
    values, own = set(sheet.table.text(column)) - {""}, set(words(column))
    if {name_key(value) for value in values} <= WORDS["order"].keys() or _is_swap_flag(sheet, column):
        return "order"
    if all(is_quality(value) or (sheet.rubric and value in sheet.rubric.by_name) for value in values):
        return "dimension"
    if own & set(FIELDS["verdicts"]["value"]):
        return ""
    by_name = next((field for field, signs in _SIGNS.items() if own.intersection(signs.split())), "")
    return by_name or ("annotator" if is_person(column) else "id" if all(map(is_machine, values)) else "")


def _is_swap_flag(sheet: Sheet, column: str) -> bool:
    named = any(WORDS["order"].get(word) == "ba" for word in words(column))
    return named and set(map(folded, set(sheet.table.text(column)))) <= {*YES, *NO}


def _explain(sheet: Sheet, key: list[str], column: str, items: Mapping[str, str]) -> None:
    """In a sheet, the side whose grades differ within an item is the side that the column is about."""
    options, sign, has_text = sheet.options, _sign(sheet, column), bool(items.keys() & SHOWN)
    same_label, same_verdict = (
        bool(side) and not options.rows and _constant(sheet, key, [column_named(sheet.table, name) for name in side])
        for side in (options.human, options.judge)
    )
    if sign == "dimension" or (sign in ("order", "sample", "judge") and same_label and options.judge):
        field = sign
    elif sign in ("", "id") and _is_system(sheet, column, items):
        field = "system"
    elif same_label and options.judge and (not same_verdict or (sign == "id" and has_text)):
        field = "judge"
    elif options.human and (sign == "annotator" or (same_verdict and not same_label)):
        field = "annotator"
    elif sign == "judge" or (not options.human and has_text):
        field = "judge" if options.judge else "annotator"
    elif sign in ("id", "sample") or (same_label and same_verdict):
        field = "system" if (column == items.get("system") and has_text) or "id" not in items else "id"
    else:
        raise _question(sheet, column, items, ("judge", "annotator", "dimension", "sample"))
    if field == "id":
        if "group" not in items and not sheet.given("group"):
            sheet.table = sheet.table.with_column("group", sheet.table.text(items["id"]))
        sheet.take("id", sheet.options.headers.own.get("id", items["id"]))
    if field != "system" or not sheet.given("system"):
        _add(sheet, field, column)


def _explain_in_one_side(sheet: Sheet, column: str, items: Mapping[str, str]) -> None:
    """In a file of labels or of verdicts, only the name can tell. An id has to be the same in the other files."""
    rater = VERDICTS.rater if sheet.options.what == VERDICTS.name else LABELS.rater
    sign, settings = _sign(sheet, column), {"version", "prompt", "config", "llm", "engine"} & set(words(column))
    if sign == "dimension" or (sign in ("order", "sample") and rater == VERDICTS.rater):
        _add(sheet, sign, column)
    elif sheet.options.what and (sign in (LABELS.rater, VERDICTS.rater) or (rater == VERDICTS.rater and settings)):
        _add(sheet, rater, column, sheet.column(rater))
    elif sheet.options.what:
        raise _question(sheet, column, items, (rater, "dimension"))


def _constant(sheet: Sheet, key: list[str], grades: list[str]) -> bool:
    """Return whether these grades stay the same within an item, blank cells and a few slips aside."""
    filled = Sheet(sheet.table.where(sheet.table.text(grades[0]) != ""), sheet.options, None, [])
    return filled.count(*key, *grades) <= 1.02 * filled.count(*key)


def _add(sheet: Sheet, field: str, column: str, known: str | None = None) -> None:
    """Say that a column holds a field, or the rest of it if another holds a part."""
    earlier = sheet.options.headers.own.get(field) or known
    if field == "order" and _is_swap_flag(sheet, column):
        orders = mapped(sheet.table.text(column), lambda cell: "ba" if folded(cell) in YES else "ab")
        sheet.table = sheet.table.with_column(column, orders)
    if field in (LABELS.rater, VERDICTS.rater) and not earlier:
        earlier = next((name for name in sheet.spare() if name_key(name) == field and name not in sheet.named), None)
    sheet.take(field, f"{earlier}+{column}" if earlier and folded(earlier) != folded(column) else column)
    sheet.table = sheet.options.headers.combined(sheet.table)


def _question(sheet: Sheet, column: str, items: Mapping[str, str], fields: tuple[str, ...]) -> InputError:
    ways = joined(", ", (Option("columns", column, field) for field in fields))
    first = items.get("id") or (sheet.options.what and next(iter(items.values())))
    apart = Option("columns", f"{first}+{column}", "id") if first else Option("columns", column, "system")
    values = [*dict.fromkeys(sheet.table.text(column))]
    sides = t" If it tells experts from judges, name its values with {Option('human', '')} and {Option('judge', '')}."
    return InputError(
        f"{sheet.table.source}: an item has a row for each {quoted(column)} ({listed(values, 4)}), "
        "and nothing says what that is.",
        t"Add one of: {ways}. If those rows are different items: {apart}.{sides if sheet.options.what else ''}",
    )
