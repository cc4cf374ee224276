"""Which item each row of a sheet is."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Bools
from judgekit.core.item import SHOWN
from judgekit.core.rubric import name_key
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.tables.table import Cells, Table

# With one of these columns, an item may have a row for each of its grades.
_TELL_GRADES_APART = {
    key
    for role, names in (
        ("labels", ["dimension", "annotator", "adjudicated"]),
        ("verdicts", ["judge", "sample", "order"]),
    )
    for name in names
    for key in FIELDS[role][name]
}


class Rows(NamedTuple):
    ids: Cells
    keep: Bools
    notices: list[str]


def told_apart(sheet: Table, columns: dict[str, str], named: list[str], ids: Cells, headers: Headers) -> Rows:
    """Return an id of its own for each item, and which rows are more than a repeat.

    A row with the id, text and grades of an earlier one is a repeat. Other rows that share an id are related items,
    such as the answers to one question, and are numbered: `q1`, `q1 (2)`.
    """
    shared, keep, ids = np.flatnonzero(pd.Series(ids).duplicated(keep=False)), np.ones(len(ids), bool), ids.copy()
    if not shared.size:
        return Rows(ids, keep, [])
    others = sheet.without([*named, *columns.values()]).header
    own = {
        name_key(name) for field, name in headers.own.items() if field.split(".")[-1] in {*_TELL_GRADES_APART, "side"}
    }
    parts = (
        [columns[field] for field in (*SHOWN, "system", "system_a", "system_b") if field in columns],
        [name for name in others if name_key(name) in (own if name in headers.fixed else own | _TELL_GRADES_APART)],
        named,
    )
    texts, seats, grades = (
        list(zip(ids[shared], *(sheet.text(name)[shared] for name in names), strict=True)) for names in parts
    )
    seen, turns, items_under = set(), Counter[object](), Counter[str]()
    has_text = bool(columns.keys() & {*SHOWN, "system"})
    numbers: dict[object, int] = {}
    for row, text, seat, grade in zip(shared.tolist(), texts, seats, grades, strict=True):
        if has_text and (text, seat, grade) in seen:
            keep[row] = False
            continue
        seen.add((text, seat, grade))
        turns[text, seat] += 1
        if (item := (text, turns[text, seat])) not in numbers:
            items_under[ids[row]] += 1
            numbers[item] = items_under[ids[row]]
        ids[row] += f" ({numbers[item]})" * (numbers[item] > 1)
    notices = [] if keep.all() else [f"{int((~keep).sum()):,} rows are repeats of earlier ones, and count once."]
    if related := sum(count for count in items_under.values() if count > 1):
        notices.append(f"{related:,} rows share an id or a text with others, and are taken for related items.")
    return Rows(ids, keep, notices)
