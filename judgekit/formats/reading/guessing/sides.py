"""Rows of people and rows of a model, in one table."""

import re

import numpy as np

from judgekit.agreement.estimate import Bools
from judgekit.core.answers import NO, YES, folded
from judgekit.core.errors import InputError, counted, listed, quoted
from judgekit.core.remedies import Advice, Option
from judgekit.core.rubric import name_key
from judgekit.formats.reading.guessing.sheet import Sheet
from judgekit.formats.reading.layout import LABELS, VERDICTS
from judgekit.formats.reading.spellings import FIELDS, is_machine, is_person, words
from judgekit.formats.tables.cells import cell_text
from judgekit.formats.tables.table import mapped

_RATERS = {*FIELDS["labels"]["annotator"], *FIELDS["verdicts"]["judge"]}
_OF_THE_LABEL = ("label", "annot")
_OF_THE_GRADE = (*_OF_THE_LABEL, "rate", "rating", "review", "grade", "judge", "eval", "score", "verdict")
_OF_THE_OUTPUT = ("model", "system", "author", "writ", "generat", "answer", "response", "output", "role", "speaker")
_OF_THE_INPUT = ("question", "prompt", "input", "quer")
_MAX_NAMES = 200


def split_sides(sheet: Sheet) -> None:
    """Tell the experts' rows from the judges', by the names that the user gave or by a column that says which."""
    for column in sheet.given("origin"):
        _take_origin(sheet, column, mapped(sheet.table.text(column), is_machine, bool))
    options, table = sheet.options, sheet.table
    if _take_named_rows(sheet) or options.what == "items" or not (found := side_column(sheet)):
        return
    column, by_machine = found
    named = sheet.named
    grades, item = named or sheet.grade_columns(), _item_columns(sheet)
    side_by_side = bool(item) and sheet.count(*item, column) > sheet.count(*item) and not by_machine.all()
    names_raters = _names_raters(sheet, column)
    one_side = not (options.human and options.judge)
    of_the_grade = (side_by_side or names_raters) and (options.both or not _is_system(column))
    if one_side and grades and not by_machine.all() and of_the_grade:
        _take_rows(sheet, column, by_machine, ~by_machine, grades)
    elif (options.human or options.what == LABELS.name) and not _mentions(column, _OF_THE_OUTPUT + _OF_THE_INPUT):
        if names_raters or _mentions(column, _OF_THE_LABEL) or (side_by_side and _mentions(column, _OF_THE_GRADE)):
            _take_origin(sheet, column, by_machine)
        elif not by_machine.all():
            raise InputError(
                f"{table.source}: the column {quoted(column)} has both people and a model "
                f"({listed(dict.fromkeys(table.text(column)), 4)}).",
                t"If it says who gave the label, add {Option('columns', column, 'origin')}; "
                t"if who wrote the output, {Option('columns', column, 'system')}.",
            )


def side_column(sheet: Sheet) -> tuple[str, Bools] | None:
    """Return the column that tells a model's rows from people's, and which rows are the model's.

    One that says so in so many words comes before one of raters' names.
    """
    if sheet.column("origin") and not sheet.options.both:
        return None
    options, found = sheet.options, []
    only_labels = options.what == LABELS.name or (bool(options.human) and not options.judge)
    sheet.column("system")  # the way out of the question that `split_sides` asks, and so used
    for column in (*sheet.given(LABELS.rater, VERDICTS.rater), *sheet.spare()):
        some = set(map(cell_text, sheet.table.cells(column)[:: len(sheet.table) // (25 * _MAX_NAMES) + 1]))
        if (len(some) > _MAX_NAMES and not _names_raters(sheet, column)) or max(map(len, some), default=0) > 60:
            continue
        names = set(cells := sheet.table.text(column)) - {""}
        people, machines = ({name for name in names if test(name)} for test in (_says_person, _says_machine))
        if {"is", "by"} & set(words(column)) and (is_person(column) or is_machine(column)):
            yes, no = ({name for name in names if folded(name) in each} for each in (YES, NO))
            people, machines = (people | yes, machines | no) if is_person(column) else (people | no, machines | yes)
        explicit = names == people | machines and (bool(people) or _mentions(column, _OF_THE_LABEL))
        of_experts = name_key(column) in FIELDS["labels"]["annotator"] or column in sheet.given(LABELS.rater)
        of_experts &= (options.what != VERDICTS.name or options.both) and bool(names - machines or only_labels)
        if machines and (explicit or of_experts or (people and _names_raters(sheet, column))):
            machines = machines if explicit or of_experts else names - people
            found.append((not explicit, len(names), column, mapped(cells, machines.__contains__, bool)))
    return min(found, key=lambda each: each[:2])[2:] if found else None


def _says_person(cell: str) -> bool:
    """Return whether a cell says no more than `human` or `expert 2`. A judge may be named `my_expert_prompt`."""
    own = [word for word in words(cell) if len(word) > 1 and not word.isdigit()]
    return bool(own) and is_person(own[0]) and all(is_person(word) or word.startswith(_OF_THE_GRADE) for word in own)


def _says_machine(cell: str) -> bool:
    """Studies number their human judges, so `judge 2` is none; and Ai is a given name."""
    return is_machine(cell) and not re.fullmatch(r"(?i:judge[\W_]*(\d+|[a-z]))|Ai [A-Z]\w+|[A-Z]\w+ Ai", cell)


def _names_raters(sheet: Sheet, column: str) -> bool:
    return name_key(column) in _RATERS - {"model"} or column in sheet.given(LABELS.rater, VERDICTS.rater)


def _take_named_rows(sheet: Sheet) -> bool:
    """Take `human` and `judge` for values of one column, if they are that and no columns. Return whether they are."""
    options, table = sheet.options, sheet.table
    human, judge = ({*map(folded, names)} for names in (options.human, options.judge))
    if not human | judge or not {*map(name_key, human | judge)}.isdisjoint(map(name_key, table.header)):
        return False
    for column in table.header if (grades := sheet.grade_columns()) else ():
        if table.header.count(column) == 1 and human | judge <= set(cells := mapped(table.text(column), folded)):
            if human & judge:
                raise InputError(f"{table.source}: {listed(human & judge)} cannot be both an expert and a judge.")
            _take_rows(sheet, column, np.isin(cells, [*judge]), np.isin(cells, [*human]), grades)
            return True
    return False


def _take_rows(sheet: Sheet, column: str, by_machine: Bools, by_people: Bools, grades: list[str]) -> None:
    table, what = sheet.table, sheet.options.what
    cells, rows = table.text(column), {}
    others = (name for name in sheet.spare() if name_key(name) in _RATERS and name != column)
    candidates = [
        *sheet.given(LABELS.rater, VERDICTS.rater),
        *sorted(others, key=lambda name: name_key(name) == "model"),
    ]
    sheet.take("side", column)
    for role, chosen in ((LABELS, by_people), (VERDICTS, by_machine)):
        if chosen.any() and what in ("", role.name):
            rows[role.name] = (column, set(cells[chosen]))
            filled = (name for name in candidates if all(table.text(name)[chosen]))
            sheet.take(f"{role.name}.{role.rater}", next(filled, column))
    sheet.set(rows=rows, human=grades * (LABELS.name in rows), judge=grades * (VERDICTS.name in rows))
    taken = [f"{listed(sorted(values), 5)} for the {name}" for name, (_, values) in rows.items()]
    left = ~np.isin(cells, [value for _, values in rows.values() for value in values])
    rest = f" Left out {counted(int(left.sum()), 'row')} of: {listed(sorted(set(cells[left])), 5)}." * bool(left.any())
    again = (
        t" To measure a judge, give the file as {Option('verdicts', '')} too." if what == LABELS.name and rest else ""
    )
    sheet.notices.append(Advice(t"Split the rows by {quoted(column)}: {'; '.join(taken)}.{rest}{again}"))


def _take_origin(sheet: Sheet, column: str, by_machine: Bools) -> None:
    """Add a column of origins, so that a model's labels count as that."""
    cells = sheet.table.text(column)
    if column in sheet.given("origin"):
        origins = np.where(by_machine, "model", np.where(mapped(cells, is_person, bool), "human", cells))
    else:
        origins, column = np.where(by_machine, "model", "human"), f"{column} (origin)"
        sheet.notices.append(f"Took the labels of {listed(sorted(set(cells[by_machine])), 5)} for a model's.")
    sheet.table = sheet.table.with_column(column, origins.astype(object))
    sheet.take("origin", column)


def _item_columns(sheet: Sheet) -> list[str]:
    texts = [*filter(None, map(sheet.column, ("id", "input", "output", "output_a", "output_b", "messages")))]
    return texts or [name for name in sheet.spare() if words(name)[-1:] == ["id"]][:1]


def _is_system(column: str) -> bool:
    """Return whether a column says who wrote each output, as `model` beside an annotator's name does."""
    return _mentions(column, _OF_THE_OUTPUT) and not _mentions(column, _OF_THE_GRADE)


def _mentions(column: str, stems: tuple[str, ...]) -> bool:
    return any(word.startswith(stems) for word in words(column))
