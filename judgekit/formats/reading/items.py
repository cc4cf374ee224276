"""items.jsonl: what was graded."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import fields
from itertools import repeat
from typing import Any, NoReturn

import pandas as pd

from judgekit.calibration.copies import text_key
from judgekit.core.answers import number
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.item import SHOWN, Item
from judgekit.core.remedies import Option
from judgekit.core.rubric import name_key
from judgekit.core.transcript import as_text
from judgekit.formats.reading.item_fields import complete_outputs, read_field
from judgekit.formats.tables.cells import is_blank
from judgekit.formats.tables.table import Cells, Table, objects

_PROSE = ("input", "output", "output_a", "output_b", "reference", "context")
_TWO = t"If the id is in two columns, add {Option('columns', 'ONE+OTHER', 'id')}."


def read_items(table: Table, columns: dict[str, str], ids: Cells, *, keep_extra: bool = False) -> list[Item]:
    """Return an item for each row. `columns` names the column of each field."""
    values = [_column(table, columns.get(field.name), field.name, field.default) for field in fields(Item)[1:]]
    items = list(map(Item, ids.tolist(), *values, strict=False))
    for row, item in enumerate(items):
        if not item.id:
            table.refuse(row, "the id is empty.")
        try:
            complete_outputs(item, columns)
        except ValueError as error:
            table.refuse(row, f"{error}.")
    for name in [name for name in table.header if keep_extra and name and name not in columns.values()]:
        for item, cell in zip(items, table.cells(name).tolist(), strict=True):
            if not is_blank(cell):
                item.extra = {**(item.extra or {}), name: cell}
    return items


def once_each(table: Table, items: list[Item]) -> list[Item]:
    """Return the items, with one that is there twice kept once."""
    first: dict[str, int] = {}
    for row, item in enumerate(items):
        if (earlier := first.setdefault(item.id, row)) != row and item != items[earlier]:
            refuse_duplicate(table, row, item.id, f"{table.unit} {table.numbers[earlier]}")
    return items if len(first) == len(items) else [items[row] for row in first.values()]


def refuse_duplicate(table: Table, row: int, id_: str, other: str) -> NoReturn:
    table.refuse(row, f"conflicting duplicate: {other} has the id {quoted(id_)} too, for another item.", _TWO)


def content_ids(table: Table, columns: dict[str, str]) -> Cells:
    """Return ids made from each row's text, so that they last when rows are moved or added.

    Not where another column looks like the ids, since labels would later come under those.
    """
    if name := "id" not in columns and id_column(table.without([*columns.values()])):
        way_out = t"If it is {quoted(name)}, add: {Option('columns', name, 'id')}"
        raise InputError(f"{table.source}: no column is named as the id.", way_out)
    texts = [table.text(columns[field]) for field in (*SHOWN, "system") if field in columns]
    if not texts:
        raise InputError(
            f"{table.source}: no column holds an id or a text to grade.",
            t"Name one: {Option('columns', 'NAME', 'output')}.",
        )
    return objects(digest([cell for cell in row if cell], 12) for row in zip(*texts, strict=True))


def ids_by_text(table: Table, items: list[Item], known: Iterable[Item]) -> Cells:
    """Return for each item the id of the known one with its text, else its own. Only fields that both have count."""
    fields = [name for name in SHOWN if any(getattr(item, name) for item in items)]
    ids: dict[tuple[str, ...], dict[tuple[str, ...], dict[Hashable, str]]] = {}

    def texts(item: Item, names: Sequence[str]) -> tuple[str, ...]:
        values = (
            item.asked if name == "input" else item.answer if name == "output" else getattr(item, name)
            for name in names
        )
        return tuple(" ".join(as_text(value or "").split()) for value in values)

    for old in known:
        if shared := tuple(name for name, text in zip(fields, texts(old, fields), strict=True) if text):
            ids.setdefault(shared, {}).setdefault(texts(old, shared), {}).setdefault(text_key(old), old.id)
    found, claimed = [], dict[str, str]()
    for row, item in enumerate(items):
        graded = (names for names in ids if set(names) - {"input", "reference", "context"} or names == tuple(fields))
        same = [id_ for names in graded for id_ in ids[names].get(texts(item, names), {}).values()]
        if len(same) > 1 or (same and claimed.setdefault(same[0], item.id) != item.id):
            cause = f"it has no id, and its text does not tell it from another item ({listed(same, 3)})"
            table.refuse(row, f"{cause}. Give each file the same columns of text, or a column of ids.")
        found.append(same[0] if same else item.id)
    return objects(found)


def id_column(table: Table) -> str | None:
    names = (name for name in table.header if name and table.header.count(name) == 1)
    return next((name for name in names if _look_like_ids(name, table.text(name).tolist())), None)


def _look_like_ids(name: str, cells: list[str]) -> bool:
    single = all(0 < len(cell) <= 64 and " " not in cell and (cell.isdigit() or number(cell) is None) for cell in cells)
    return single and len(set(cells)) == len(cells) and (len(cells) >= 10 or name_key(name).endswith("id"))


def _column(table: Table, column: str | None, field: str, default: Any) -> Any:
    if column is None:
        return repeat(default)
    cells = table.cells(column)
    if field in _PROSE and set(map(type, cells)) == {str}:
        return [cell or default for cell in cells.tolist()]
    values, blank = [], ("",) if field in SHOWN else ("", "nan", "NaN")
    for row, (cell, absent) in enumerate(zip(cells.tolist(), pd.isna(cells).tolist(), strict=True)):
        try:
            values.append(default if absent or (isinstance(cell, str) and cell in blank) else read_field(field, cell))
        except ValueError as error:
            table.refuse(row, f"{error}.")
    return values
