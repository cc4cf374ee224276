"""What labels and verdicts share: any layout, into one row a grade."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from judgekit.agreement.estimate import Bools
from judgekit.core.answers import Answer, folded
from judgekit.core.errors import InputError, counted, listed, quoted, suggestion
from judgekit.core.rubric import Rubric, name_key
from judgekit.core.scale import Kind
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.layout import GradeColumn, Layout, Role, find_layout
from judgekit.formats.reading.values import ABSENT, are_picks, reader_of
from judgekit.formats.tables.table import Cells, Table, constant, mapped


@dataclass
class Grades:
    """A table's labels or verdicts, one to a row.

    `rows` has: row and column (its cell in the table), item_id, dimension, the rater, the comment, text
    (the grade as written), answer and value.
    """

    table: Table
    role: Role
    layout: Layout
    rows: pd.DataFrame
    notices: list[str] = field(default_factory=list)

    def cells(self, name: str) -> NDArray[Any]:
        return self.rows[name].to_numpy()

    def add(self, name: str, values: NDArray[Any]) -> None:
        self.rows[name] = pd.Series(values, self.rows.index, values.dtype, copy=False)

    def add_field(self, name: str, read: Callable[[str], Any], dtype: Any, expected: str) -> None:
        """Add an optional column. `read` takes a cell's folded text, and gives None for what it cannot read."""
        if name not in self.layout.fields:
            self.add(name, np.repeat(np.array([read("")], dtype), len(self.rows)))
            return
        texts = self.table.text(self.layout.fields[name])[self.cells("row")]
        values = mapped(texts, lambda text: read("" if folded(text) in ABSENT else folded(text)))
        if (unread := np.flatnonzero(np.equal(values, np.array(None)))).size:
            way_out = f"Write {expected}; or rename the column, if it means something else."
            self.table.refuse(self.cells("row")[unread[0]], f"{quoted(texts[unread[0]])} is no {name}. {way_out}")
        self.add(name, values.astype(dtype))

    def refuse_first(self, faulty: Bools, cause: Callable[[Any], str]) -> None:
        """Raise an error that names the first faulty row, and counts the others."""
        if faulty.any():
            first = self.rows[faulty].sort_values("row", kind="stable").iloc[0]
            others = f" {counted(int(faulty.sum()) - 1, 'other')} like it." if faulty.sum() > 1 else ""
            self._refuse(first, cause(first) + others)

    def drop_repeats(self, key: Sequence[str], same: Sequence[str], way_out: str) -> None:
        """Count a grade that is written twice once, and refuse two that differ: neither is the better guess."""
        if (repeats := self.rows.duplicated([*key]).to_numpy()).any():
            self.refuse_conflicts(self.rows, key, same, way_out)
            self.notices.append(
                f"The {self.role.name} have {counted(int(repeats.sum()), 'repeated row')}, counted once."
            )
            self.rows = self.rows[~repeats].reset_index(drop=True)

    def refuse_conflicts(self, rows: pd.DataFrame, key: Sequence[str], same: Sequence[str], way_out: str) -> None:
        """Raise an error if two rows with the same `key` differ in the columns `same`."""
        distinct = rows.drop_duplicates([*key, *same])
        clashes = distinct[distinct.duplicated([*key])]
        if len(clashes):
            second = clashes.iloc[0]
            first = distinct[(distinct[[*key]] == second[[*key]]).all(axis=1)].iloc[0]
            shown = "text" if "value" in same else same[0]
            self._refuse(
                second,
                f"conflicting duplicate for item {quoted(second['item_id'])} on {second['dimension']}: "
                f"{second[self.role.rater]} has {quoted(second[shown])} here, and {first[self.role.rater]} has "
                f"{quoted(first[shown])} in {self.table.unit} {self.table.numbers[first['row']]}"
                f"{f' ({len(clashes):,} conflicts in all)' if len(clashes) > 1 else ''}. {way_out}",
            )

    def _refuse(self, grade: Any, cause: str) -> NoReturn:
        self.table.refuse(
            grade["row"], f"in column {quoted(grade['column'])}, {cause}" if len(self.layout.grades) > 1 else cause
        )


def grades_in(
    table: Table,
    role: Role,
    rubric: Rubric,
    headers: Headers | None = None,
    named: Sequence[str] = (),
    renamed: Mapping[str, str] = {},
) -> Grades:
    """Return a table's labels or verdicts. `named` and `renamed` are as in `find_layout`.

    A blank cell is no grade. But a blank sample of a judge is a failed one, and in a history, a label taken back.
    """
    layout = find_layout(table, role, rubric, headers or Headers(), named, renamed)
    fields, size, ids = layout.fields, len(table), table.text(layout.fields["item_id"])
    dimensions, raters = table.text(fields.get("dimension")), table.text(fields.get(role.rater))
    parts = [
        {
            "row": np.arange(size),
            "column": constant(grade.name, size),
            "item_id": ids,
            "dimension": constant(grade.dimension, size) if grade.dimension else dimensions,
            role.rater: _raters(grade, raters if role.rater in fields else None, size),
            role.comment: table.text(grade.comment),
            "text": table.text(grade.name),
        }
        for grade in layout.grades
    ]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    absent = {text for text in pd.unique(columns["text"]) if len(text) < 5 and _is_absent(text, rubric)}
    blanked = np.isin(columns["text"], [*absent]) if absent else np.zeros(0, int)
    columns["text"][blanked] = ""
    given = (columns["text"] != "") | (("sample" in fields or layout.is_history) and len(parts) == 1)
    grades = Grades(table, role, layout, pd.DataFrame(index=pd.RangeIndex(int(given.sum()))))
    for name, cells in columns.items():
        grades.add(name, cells[given])
    if not given.any():
        raise InputError(
            f"{table.source}: there are no {role.name} in {listed(grade.name for grade in layout.grades)}."
        )
    for name in ("item_id", "dimension", role.rater):
        grades.refuse_first(grades.cells(name) == "", lambda _, name=name: f"the {name} is empty.")  # type: ignore[misc]
    _one_spelling_a_rater(grades)
    _match_dimensions(grades, rubric)
    _read_values(grades, rubric)
    if absent:
        grades.notices.append(f"Took {listed(sorted(absent))} for a blank in {counted(int(blanked.sum()), 'cell')}.")
    return grades


def _raters(column: GradeColumn, in_rows: Cells | None, size: int) -> Cells:
    if in_rows is None:
        return constant(column.rater or "", size)
    return mapped(in_rows, lambda name: name and f"{name} {column.rater}") if column.rater else in_rows


def _is_absent(text: str, rubric: Rubric) -> bool:
    return folded(text) in ABSENT and all(each.scale.read(text)[0] is Answer.ERROR for each in rubric.dimensions)


def _one_spelling_a_rater(grades: Grades) -> None:
    raters = grades.rows[grades.role.rater]
    counts: Mapping[Any, int] = raters.value_counts().to_dict()
    usual = {folded(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    if len(usual) < len(counts):
        grades.add(grades.role.rater, mapped(raters.to_numpy(), lambda name: usual[folded(name)]))


def _match_dimensions(grades: Grades, rubric: Rubric) -> None:
    """Spell each dimension as the rubric does. Rows of another are left out, unless its name looks like a slip."""
    names = {name_key(dimension.name): dimension.name for dimension in rubric.dimensions}
    written = grades.cells("dimension")
    matched = mapped(written, lambda name: names.get(name_key(name), ""))
    others = sorted(set(written[matched == ""]))
    for other in others[:100]:
        near = get_close_matches(name_key(other), names, n=1, cutoff=0.8)
        if (near and re.findall(r"\d", near[0]) == re.findall(r"\d", other)) or (matched == "").all():
            cause = f"{quoted(other)} is not a dimension of the rubric. {suggestion(other, names.values())}"
            grades.table.refuse(grades.cells("row")[written == other][0], cause)
    grades.add("dimension", matched)
    if others:
        count = counted(int((matched == "").sum()), grades.role.name.removesuffix("s"))
        grades.notices.append(f"Left out {count} on dimensions that the rubric lacks: {listed(others)}.")
        grades.rows = grades.rows[matched != ""].reset_index(drop=True)


def _read_values(grades: Grades, rubric: Rubric) -> None:
    read = np.zeros(len(grades.rows), [("answer", np.int64), ("value", float)])
    rows_of = grades.rows.groupby("dimension").indices
    for dimension in rubric.dimensions:
        if (rows := rows_of.get(dimension.name)) is not None:
            distinct = pd.unique(texts := grades.cells("text")[rows])
            read[rows] = mapped(texts, reader_of(dimension.scale, distinct), read.dtype)
            if dimension.kind is Kind.PAIRWISE and are_picks(distinct):
                grades.notices.append("Pairs are picked by number: 1 is the first, 2 the second, and 0 a tie.")
    grades.add("answer", read["answer"].copy())
    grades.add("value", read["value"].copy())
