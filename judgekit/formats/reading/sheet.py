"""One spreadsheet with a row an item, and columns that the user names as the experts' and the judges'."""

from collections import Counter
from collections.abc import Sequence

from judgekit.agreement.estimate import Bools
from judgekit.calibration.study import Study
from judgekit.core.answers import RESERVED, Answer, folded
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.rubric import Dimension, Rubric, name_key
from judgekit.core.scale import Kind
from judgekit.formats.config.reader import validated
from judgekit.formats.reading.grades import Grades, read_grades
from judgekit.formats.reading.headers import Headers, column_named
from judgekit.formats.reading.inference import infer_scale
from judgekit.formats.reading.items import read_items
from judgekit.formats.reading.labels import as_labels
from judgekit.formats.reading.layout import LABELS, VERDICTS, Layout, Role, named_column, prose_columns
from judgekit.formats.reading.sources import Source, read_table
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.reading.study import join
from judgekit.formats.reading.verdicts import as_verdicts
from judgekit.formats.tables.table import Table, mapped, objects, without_totals


def read_sheet(
    source: Source,
    human: Sequence[str],
    judge: Sequence[str],
    headers: Headers,
    rubric: Rubric | None,
    levels: Sequence[str],
) -> Study:
    named = set(map(name_key, [*human, *judge]))
    table = read_table(source, "sheet", lambda names: len(named.intersection(map(name_key, names))))
    if not human or not judge:
        way_out = "Name the experts' columns with --human, and the judges' with --judge"
        raise InputError(f"{table.source}: {way_out}. There are: {listed(filter(None, table.header), 30)}.")
    human, judge = (list(dict.fromkeys(column_named(table, name) for name in names)) for names in (human, judge))
    taken = [*human, *judge]
    table, notices = without_totals(table, taken)
    fields = headers.match(table, "labels", taken=taken, only=["dimension"])
    inferred = rubric is None
    if rubric is None:
        rubric = _rubric(table, human, judge, fields.get("dimension"), levels)
        notices += [_describe(dimension) for dimension in rubric.dimensions]

    ids = objects(f"{table.unit} {number}" for number in table.numbers)
    columns = _item_columns(table, headers, [*taken, *fields.values()])
    items = read_items(table, columns, ids)
    # Rows that share an id are related, such as the answers to one question. Groups are numbered as
    # they come, so that a title or an empty row cannot move an interval.
    groups: dict[str, int] = {}
    for item, own_id in zip(items, table.text(columns.get("id")), strict=True):
        item.group = f"#{groups.setdefault(item.group or own_id or item.id, len(groups))}"
        item.id += f" ({own_id})" if own_id else ""
    ids = objects(item.id for item in items)
    text = [
        quoted(columns[field]) for field in ("output", "messages", "output_a", "output_b", "length") if field in columns
    ]
    notices.append(f"Text: column {' and '.join(text)}." if text else "Text: no column found. Name it with --text.")

    def grades(role: Role, names: Sequence[str]) -> Grades:
        own = fields | headers.match(table, role.name, taken=taken, only=[role.comment])
        own = {field: column for field, column in own.items() if field in ("dimension", role.comment)}
        return read_grades(
            table, role, rubric, Layout(own, [named_column(table, name, role, rubric, own) for name in names]), ids
        )

    labels, verdicts = as_labels(grades(LABELS, human), rubric), as_verdicts(grades(VERDICTS, judge))
    headers.check_all_used()
    if inferred:
        _refuse_other_words(verdicts, rubric)
    return join(rubric, labels, verdicts, items, notices)


def _refuse_other_words(verdicts: Grades, rubric: Rubric) -> None:
    """A judge with no value at all on the experts' scale more likely uses other words than fails every item."""
    for column, rows in verdicts.rows.groupby("column"):
        words = [text for text in rows["text"].unique() if folded(text) not in RESERVED]
        if words and not (rows["answer"] == Answer.VALUE).any():
            scale = rubric.by_name[rows["dimension"].iloc[0]].scale.choices()
            cause = f"the column {quoted(column)} has {listed(words, 4)}, but the experts use {scale}"
            raise InputError(f"{verdicts.table.source}: {cause}. Use the same words in both.")


def _rubric(table: Table, human: Sequence[str], judge: Sequence[str], by: str | None, levels: Sequence[str]) -> Rubric:
    def cells(columns: Sequence[str], rows: Bools) -> Counter[str]:
        return Counter(text for column in columns for text in table.text(column)[rows].tolist())

    names, dimensions = table.text(by), {}
    for name in dict.fromkeys(names.tolist()) if by else [""]:
        if (name or not by) and name_key(name) not in dimensions:
            rows = mapped(names, name_key) == name_key(name)
            scale = (
                {"kind": Kind.ORDINAL, "levels": levels}
                if levels
                else infer_scale(cells(human, rows), cells(judge, rows), table.source)
            )
            question = f"What do the experts put in {listed(human)}?"
            dimensions[name_key(name)] = {"name": name or "label", "question": question, "allow_na": True, **scale}
    return validated(Rubric, {"name": "sheet", "dimensions": [*dimensions.values()]}, lambda _: table.source)


def _describe(dimension: Dimension) -> str:
    scale = dimension.scale
    what = f"{scale.kind} ({listed(scale.levels) if scale.levels else f'{scale.low:g} to {scale.high:g}'})"
    hint = (
        " With no order, length bias cannot be checked: if there is one, give --levels."
        if scale.kind is Kind.NOMINAL
        else ""
    )
    return f"Scale of {dimension.name}: {what}.{hint}"


def _item_columns(table: Table, headers: Headers, taken: list[str]) -> dict[str, str]:
    """A sheet's other columns can mean anything, so only those are read that the gate or a reader needs."""
    wanted = ["output", "output_a", "output_b", "messages", "group", "system", "system_a", "system_b"]
    columns = headers.match(table, "items", taken=taken, only=wanted)
    for field in ("id", "input", "reference", "tags", "length"):
        spellings = FIELDS["items"][field] if field != "length" or not columns.keys() & set(wanted[:4]) else []
        if found := [name for key in spellings for name in table.header if name_key(name) == key and name not in taken]:
            columns.setdefault(field, found[0])
    if not columns.keys() & {*wanted[:4], "length"}:
        prose = prose_columns(table.without([*taken, *columns.values()]))
        outputs = [name for name in prose if any(key in name_key(name) for key in FIELDS["items"]["output"])]
        if prose:
            columns["output"] = max(outputs or prose, key=prose.__getitem__)
    return columns
