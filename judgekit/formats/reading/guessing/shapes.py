"""Tables of other shapes, made into one with a row for each item or grade."""

import re
from collections import Counter

import numpy as np

from judgekit.core.answers import Answer, folded
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.remedies import Option
from judgekit.core.rubric import Dimension, Rubric, name_key
from judgekit.formats.reading.guessing.sheet import Sheet
from judgekit.formats.reading.item_fields import as_structure
from judgekit.formats.reading.layout import is_comment, split_name
from judgekit.formats.reading.spellings import FIELDS, is_machine, is_person, words
from judgekit.formats.reading.values import reader_of
from judgekit.formats.tables.cells import cell_text
from judgekit.formats.tables.documents import flattened
from judgekit.formats.tables.table import Table, constant, mapped, objects

_MIN_ITEMS = 5
_WHO = "annotator rater reviewer name email mail username respondent participant expert judge"
_WHEN = {"timestamp", "time", "submitted", "startdate", "date"}
_BRACKETS = re.compile(r"\[([^][]+)\]")
_NUMBERED = re.compile(r"(?:\w+[-_])*\w*\d\w*(?:-\w+)*")


def reshape(sheet: Sheet) -> None:
    """Turn a form's export on its side, spread nested grades over columns, and put the user's names for values."""
    if len(sheet.table) > 2 and cell_text(sheet.table.columns[0][1]).startswith('{"ImportId"'):
        sheet.table = sheet.table.where(np.arange(len(sheet.table)) > 1)  # Qualtrics has three rows of headings
    if is_form(sheet):
        _from_form(sheet)
    for side in ("human", "judge"):
        sheet.set(**{side: [each for name in getattr(sheet.options, side) for each in _spread(sheet, name)]})
    if any("=" in level for level in sheet.options.levels):
        meant = {folded(cell): name.strip() for name, _, cell in (each.partition("=") for each in sheet.options.levels)}
        for name in sheet.named:
            cells = mapped(sheet.table.text(name), lambda text: meant.get(folded(text), text))
            sheet.table = sheet.table.with_column(name, cells)
        names = [*dict.fromkeys(meant.values())]
        sheet.set(levels=() if set(names) <= {"a", "b", "tie"} or set(names) == {"fail", "pass"} else names)


def _spread(sheet: Sheet, name: str) -> list[str]:
    """Return the columns that a named one stands for: `human.label`, or one for each value of a list or mapping."""
    table = sheet.table
    whole = next((each for each in (name, name.partition(".")[0]) if each in table.header), None)
    first = next(filter(None, table.head(100).text(whole)), "")
    if not whole or not isinstance(as_structure(first), list | dict) or first.startswith("[["):
        return [name]
    rows = [flattened(whole, as_structure(cell)) for cell in table.cells(whole)]
    columns = [*dict.fromkeys(column for row in rows for column, cell in row.items() if cell not in (None, ""))]
    sheet.table = table.without([whole])
    for column in columns:
        sheet.table = sheet.table.with_column(column, objects(row.get(column) for row in rows))
    if name in columns or (whole in columns and name_key(name.partition(".")[2]) in FIELDS["labels"]["value"]):
        return [name if name in columns else whole]
    return [name] if name != whole else [column for column in columns if not is_comment(column)]


def is_form(sheet: Sheet) -> bool:
    """Return whether a table has a row for each rater and a column for each item."""
    table, options = sheet.table, sheet.options
    named = [name for name in (*options.human, *options.judge) if name_key(name) in map(name_key, table.header)]
    if options.what == "items" or len(table.header) < _MIN_ITEMS or named or sheet.given("value"):
        return False
    if any(map(sheet.column, ("input", "output", "output_a", "messages", "dimension"))):
        return False
    stamped, rater = any(_WHEN.intersection(words(name)) for name in table.header), _rater(table)
    if sheet.column("id") and not (stamped and (rater or len(table.header) > len(table))):
        return False
    if (rater and 5 * sheet.count(rater) < 3 * len(table)) or not (rater or options.what or options.human):
        return False
    answers = _answers(sheet)
    about_raters = sum(is_person(name) or is_machine(name) for name in answers if len(words(name)) < 4)
    wide = len(answers) > len(table) or stamped or any(map(_BRACKETS.search, answers))
    return len(answers) >= _MIN_ITEMS and wide and 2 * about_raters < len(answers)


def _rater(table: Table) -> str | None:
    """Return the column that names who filled each row."""
    short = [name for name in table.header if table.header.count(name) == 1 and len(words(name)) < 6]
    named = (name for key in _WHO.split() for name in short if key in words(name) and not any(map(str.isdigit, name)))
    first = table.columns[0][:200].tolist()
    index = [""] if table.header[0] == "" and not all(str(cell).isdigit() for cell in first) else []
    return next((name for name in (*named, *index) if all(table.text(name)) and len(set(table.text(name))) > 1), None)


def _answers(sheet: Sheet) -> list[str]:
    """Return the headings under which most cells are grades. With no rubric, those whose cells recur in the others."""
    table, dimensions = sheet.table, sheet.rubric.dimensions if sheet.rubric else ()
    cells = {
        name: [*filter(None, map(cell_text, column[:200]))]
        for name, column in zip(table.header, table.columns, strict=True)
        if name and name_key(name) not in (name_key(each.name) for each in dimensions)
    }
    seen = Counter(text for texts in cells.values() for text in set(texts))
    readers = [reader_of(each.scale, seen) for each in dimensions]
    grades = {
        text
        for text, count in seen.items()
        if (any(read(text)[0] is not Answer.ERROR for read in readers) if readers else count > 1)
    }
    fitting = {name for name, texts in cells.items() if 2 * sum(map(grades.__contains__, texts)) > len(texts)}
    return [name for name in table.header if name in fitting]


def _from_form(sheet: Sheet) -> None:
    table, rater = sheet.table, _rater(sheet.table)
    source = f"{table.source} (a row for each rater)"
    headings = [name for name in _answers(sheet) if name not in (rater, sheet.column("id"))]
    if len(set(headings)) < len(headings):
        cause = f"{source}: it has a column for each item, but {quoted(Counter(headings).most_common(1)[0][0])} recurs."
        raise InputError(cause, "Put each item's id in its heading, in brackets: Is it correct? [q17]")
    parts = _heading_parts(headings, sheet.rubric)
    names = table.text(rater) if rater is not None else objects(f"respondent {n + 1}" for n in range(len(table)))
    columns = {
        "item_id": np.concatenate([constant(item, len(table)) for item, _ in parts.values()]),
        "rater": np.tile(names, len(parts)),
        "value": np.concatenate([table.text(name) for name in parts]),
    }
    if (dimensions := _dimensions(sheet, parts)) is not None:
        columns["dimension"] = np.repeat(objects(dimensions), len(table))
    sheet.table = Table(source, [*columns], [*columns.values()], np.tile(table.numbers, len(parts)), table.unit)
    if not (sheet.options.what or sheet.options.human or sheet.options.judge):
        sheet.set(human=["value"])
    if sheet.options.what != "verdicts":
        sheet.take("annotator", "rater")
    if unused := table.without([*parts, *([] if rater is None else [rater])]).filled():
        sheet.notices.append(f"Columns of {table.source} that were not used: {listed(unused)}.")


def _heading_parts(headings: list[str], rubric: Rubric | None) -> dict[str, tuple[str, str]]:
    """Return the item and the question of each heading. The id is in brackets, or is the number that differs."""
    known, rests = {}, {}
    for name in headings:
        asks = [each for each in rubric.dimensions if _asks(name, each)] if rubric else []
        known[name], rests[name] = split_name(name, rubric) if rubric and not asks else (None, name)
        known[name] = asks[0].name if asks else known[name]
    for pattern in (_BRACKETS, _NUMBERED):
        found = {name: pattern.findall(name if " " in name else rests[name]) for name in headings}
        counts = Counter(each for some in found.values() for each in set(some))
        varying = {
            name: min(own, key=counts.__getitem__).strip()
            for name, some in found.items()
            if (own := [each for each in some if name_key(each) != name_key(known[name] or "")])
        }
        if 2 * len(varying) > len(headings) and len(set(varying.values())) >= _MIN_ITEMS:
            questions = {
                name: name.replace(item, "", 1).replace("[]", "").strip(" -:.") for name, item in varying.items()
            }
            return {name: (item, known[name] or questions[name]) for name, item in varying.items()}
    return {name: (rests[name], known[name] or "") for name in headings}


def _asks(heading: str, dimension: Dimension) -> bool:
    return len(question := name_key(dimension.question)) > 5 and question in name_key(heading)


def _dimensions(sheet: Sheet, parts: dict[str, tuple[str, str]]) -> list[str] | None:
    """Return the dimension of each heading, or None if there is one dimension and each item is asked about once."""
    rubric, homes = sheet.rubric, {name_key(theirs): ours for theirs, ours in sheet.options.renamed.items()}
    questions = [homes.get(name_key(question), question) for _, question in parts.values()]
    if len({item for item, _ in parts.values()}) == len(parts) and (not rubric or len(rubric.dimensions) == 1):
        return None
    if rubric and rubric.by_name.keys().isdisjoint(questions):
        raise InputError(
            f"{sheet.table.source}: it has a row for each rater, and nothing says which dimension each question is.",
            t"Add {Option('rename', 'DIMENSION', questions[0])}, and the like, with: {listed(rubric.by_name)}.",
        )
    sheet.questions += [question for _, question in parts.values()]
    return questions
