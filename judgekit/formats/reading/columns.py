"""Which columns of a table hold its items, and which hold grades."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.item import SHOWN, Item
from judgekit.core.naming import likely_field
from judgekit.core.remedies import Advice, Command, Option, joined
from judgekit.core.rubric import Rubric, name_key
from judgekit.formats.reading.headers import column_named, no_column
from judgekit.formats.reading.items import content_ids, id_column, read_items
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role, holds_grades, prose_columns
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.sheet_rows import told_apart
from judgekit.formats.reading.spellings import EITHER_RATER, FIELDS
from judgekit.formats.tables.table import Cells, Table, objects

_WHOLE = {"messages", "output_a", "state", "length"}
"""With one of these, an item needs no `output`."""

_GRADED = ("output", "messages", "output_a", "output_b")
_FOR_READERS = ("id", "input", "reference", "context", "state", "tags", "length", "metadata", "claims")
_RATERS = {role.name: set(FIELDS[role.name][role.rater]) for role in (LABELS, VERDICTS)}
_WORDS = re.compile(r"[^\W\d]{2}\W* \W*\w|[^\x00-\u02ff]{2}")


class Part(NamedTuple):
    """Some rows of a table: the item of each, and the other columns under its id."""

    table: Table
    items: list[Item]
    rest: Table


class Columns:
    """The columns of one file. What is taken for granted goes into `notices`.

    `shown` is as in `Destination`: None if the items are not kept.
    """

    def __init__(self, options: Options, shown: Collection[str] | None, notices: list[str]) -> None:
        self._options, self._shown, self._notices = options, shown, notices
        self._guessed: dict[str, str] = {}
        self._is_sheet = not options.what and bool(options.human or options.judge)

    def named(self, table: Table) -> list[str]:
        """Return the columns that the user says hold grades."""
        return [column_named(table, name) for name in (*self._options.human, *self._options.judge)]

    def of_items(self, table: Table) -> dict[str, str]:
        """Return the column of each field of the items."""
        passing = self._is_sheet and self._shown is None  # a column that no metric rests on need not be asked about
        found = self._options.headers.match(table, "items", taken=self.named(table), first=_FOR_READERS * passing)
        unread = ["metadata", "claims", *["length"] * bool(found.keys() & _GRADED)] * passing
        return {field: name for field, name in found.items() if field not in unread} | self._guessed

    def guess(self, sheet: Table) -> None:
        """Find, for each field that a sheet lacks, the one column whose name means it; and one that looks like ids."""
        known, sheet = self.of_items(sheet), sheet.without([*self.named(sheet), *self._options.headers.fixed])
        if self._options.what and known.keys() & {*_GRADED, *_WHOLE}:
            return
        row_for_each_grade = not {LABELS.rater, VERDICTS.rater, "dimension"}.isdisjoint(map(name_key, sheet.header))
        if row_for_each_grade and not self._is_sheet:
            return
        meant: dict[str | None, list[str]] = {}
        for name in sheet.without([*known.values()]).header:
            if (field := likely_field(name)) and (field not in _GRADED or _varies(sheet.text(name))):
                meant.setdefault(field, []).append(name)
        for field, names in meant.items():
            if field and field not in known and len(names) == 1 and (field == "reference" or not known.keys() & _WHOLE):
                self._guessed[field] = names[0]
        spare = sheet.without([*(known | self._guessed).values()])
        if "id" not in known and not row_for_each_grade and (ids := id_column(spare)):
            self._guessed["id"] = ids
        if self._shown is not None or not self._options.what:
            self._find_the_text(sheet, known | self._guessed)
        if taken := ", ".join(f"{quoted(name)} for the {field}" for field, name in self._guessed.items()):
            self._notices.append(f"Took the column {taken}.")

    def have_items(self, table: Table) -> bool:
        """Return whether a table holds items. An `answer` with no question, and no other grades, is a grade."""
        columns = self.of_items(table)
        if self._is_sheet:
            return self._shown is None or bool(columns.keys() & {"input", "output", *_WHOLE})
        return bool(columns.keys() & {"input", *_WHOLE}) or name_key(columns.get("output", "answer")) != "answer"

    def roles(self, table: Table) -> list[Role]:
        """Return whose grades a table holds. That is never guessed: verdicts taken for labels would certify a judge."""
        if self.named(table):
            return [role for role in (LABELS, VERDICTS) if self._options.columns_of(role)]
        keys = set(map(name_key, table.header)) - EITHER_RATER
        keys &= {LABELS.rater} if self.have_items(table) else keys
        return [role for role in (LABELS, VERDICTS) if keys & _RATERS[role.name]]

    def split(self, table: Table, *, graded: bool, some_ids: bool) -> Part:
        """Return each row's item. Where the other columns are `graded`, the item does not keep them.

        A table has an id in every row or in none. A sheet, or a log of replies, may have only `some_ids`.
        """
        columns = self.of_items(table)
        given = groups = ids = table.text(columns.get("id"))
        if "id" not in columns or ((some_ids or self._is_sheet) and not all(ids)):
            groups = ids = np.where(given == "", self._made_ids(table, columns), given)
        if self._is_sheet:
            ids, keep, notices = told_apart(table, columns, self.named(table), ids, self._options.headers)
            table, ids, groups, given = table.where(keep), ids[keep], groups[keep], given[keep]
            self._notices += notices
            if self._shown is None and not all(given):  # a reader finds a row sooner than a digest
                rows = dict(zip(ids[::-1], _row_names(table)[::-1], strict=True))
                ids = np.where(given == "", objects(map(rows.get, ids)), ids)
        own = table.only([*columns.values()]) if graded or self._shown is None else table
        items = read_items(own, columns, ids, keep_extra=True)
        for at in np.flatnonzero(groups != ids).tolist():
            items[at].group = items[at].group or groups[at]
        spent = [name for name in table.header if name in columns.values() or name_key(name) in FIELDS["items"]["id"]]
        rest = table.without(set(spent) - set(self.named(table)))
        rest = Table(table.source, ["item_id", *rest.header], [ids, *rest.columns], table.numbers, table.unit)
        return Part(table, items, rest)

    def point_out_grades(self, table: Table, rubric: Rubric) -> None:
        """Add a notice of the columns that were kept with the items and look like grades."""
        spare = table.without([*self.of_items(table).values()]).header
        named_once = (name for name in spare if spare.count(name) == 1)
        if graded := [name for name in named_once if holds_grades(table, name, name, rubric, 0.7)]:
            human = Command("import", "FILE", Option("human", "COLUMN"))
            ways = t"{human} (your experts') or {Option('judge', 'COLUMN')}"
            self._notices.append(Advice(t"These columns look like grades: {listed(graded)}. To take them: {ways}"))

    def _made_ids(self, table: Table, columns: dict[str, str]) -> Cells:
        if self._options.what and self._shown is None and not columns.keys() & _GRADED:
            raise no_column(table, "id")
        if self._shown is None and not columns.keys() & _GRADED:
            return _row_names(table)
        ids = content_ids(table.without(self.named(table)), columns)
        if self._shown is not None:
            self._notices.append("Where an item has no id, one is made from its text.")
        if self._options.redactor:
            self._options.redactor.made_from_text.update(ids)
        return ids

    def _find_the_text(self, sheet: Table, columns: dict[str, str]) -> None:
        """Take the longest column of prose for the output; or, if the items are kept, ask about what is lacking."""
        prose = prose_columns(sheet.without([*columns.values()]))
        if self._shown is None:
            texts = [name for name in prose if _is_prose(sheet.text(name))]
            outputs = [name for name in texts if any(key in name_key(name) for key in FIELDS["items"]["output"])]
            if texts and not columns.keys() & {*_GRADED, "length"}:
                self._guessed["output"] = max(outputs or texts, key=prose.__getitem__)
            found = [quoted(name) for field, name in (columns | self._guessed).items() if field in (*_GRADED, "length")]
            self._notices.append(f"Text: column {' and '.join(found)}." if found else _NO_TEXT)
            return
        needed = {"output", *self._shown} & {"input", "output", "context", "reference"}
        lacking, names = [field for field in SHOWN if field in needed - columns.keys()], list(prose)
        if lacking and names and not columns.keys() & _WHOLE:
            options = joined(" ", (Option("columns", "NAME", field) for field in lacking))
            choice = quoted(names[0]) if len(names) == 1 else f"one of: {listed(names)}"
            otherwise = " Or take it out of the judge's prompt." * (lacking != ["output"])
            raise InputError(
                f"{sheet.source}: nothing says which column holds the {' and the '.join(lacking)}.",
                t"Add {options}, with {choice}.{otherwise}",
            )


_NO_TEXT = Advice(t"Text: no column found. Name it with {Option('text', '')}.")


def _row_names(table: Table) -> Cells:
    return objects(f"{table.unit} {number}" for number in table.numbers)


def _varies(cells: Cells) -> bool:
    """Return whether a column could hold outputs. A setting has one value, or a few."""
    return len(set(cells)) >= min(len(cells), max(2, min(len(cells) // 10, 10)))


def _is_prose(cells: Cells) -> bool:
    """Return whether a column holds running text, and not settings, times or ids."""
    some = cells[:: max(len(cells) // 200, 1)]
    return _varies(cells) and sum(bool(_WORDS.search(cell)) for cell in some) > 0.3 * len(some)
