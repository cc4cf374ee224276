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
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role, holds_grades, is_comment, prose_columns
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.sheet_rows import told_apart
from judgekit.formats.reading.spellings import EITHER_RATER, FIELDS, words
from judgekit.formats.tables.table import Cells, Table, objects

_WHOLE = {"messages", "output_a", "state", "length"}
"""With one of these, an item needs no `output`."""

_GRADED = ("output", "messages", "output_a", "output_b")
_FOR_READERS = ("id", "input", "reference", "context", "state", "tags", "length", "metadata", "claims")
_RATERS = {role.name: set(FIELDS[role.name][role.rater]) for role in (LABELS, VERDICTS)}
_OF_GRADES = {key for role in _RATERS for keys in FIELDS[role].values() for key in keys}
_SHARED_ID = re.compile(
    "(q|question|prompt|query|problem|doc|document|article|conversation|conv|dialog|dialogue|thread|ticket|sample"
    "|instance|test|response|answer|pair)(id|no)"
)
_TWINS = (("a", "b"), ("1", "2"), ("left", "right"), ("first", "second"))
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
        self.options, self._shown, self._notices = options, shown, notices
        self._guessed: dict[str, str] = {}
        self.is_log = False
        """A log's metadata is always read: it says which spans' scores are of the whole trace."""

    @property
    def _is_sheet(self) -> bool:
        return not self.options.what and bool(self.options.human or self.options.judge)

    def named(self, table: Table) -> list[str]:
        """Return the columns that the user says hold grades."""
        return [column_named(table, name) for name in (*self.options.human, *self.options.judge)]

    def of_items(self, table: Table) -> dict[str, str]:
        """Return the column of each field of the items."""
        passing = (
            self._is_sheet and self._shown is None
        ) or self.options.what in _RATERS  # a column that no metric rests on need not be asked about
        first = FIELDS["items"] if self.options.what in _RATERS else _FOR_READERS * passing
        found = self.options.headers.match(table, "items", taken=self.named(table), first=first)
        unread = [*["metadata"] * (not self.is_log), "claims", *["length"] * bool(found.keys() & _GRADED)] * passing
        guessed = {field: name for field, name in self._guessed.items() if field not in self.options.headers.own}
        return {field: name for field, name in found.items() if field not in unread} | guessed

    def guess(self, sheet: Table) -> None:
        """Find, for each field that a sheet lacks, the one column whose name means it; and one that looks like ids."""
        known, sheet = self.of_items(sheet), sheet.without([*self.named(sheet), *self.options.headers.fixed])
        if self.options.what and "id" in known and known.keys() & {*_GRADED, *_WHOLE}:
            return
        row_for_each_grade = not {LABELS.rater, VERDICTS.rater, "dimension"}.isdisjoint(map(name_key, sheet.header))
        graded = self.options.what in (LABELS.name, VERDICTS.name) or (row_for_each_grade and not self._is_sheet)
        if "id" not in known and (ids := _shared_id(sheet)):
            self._guessed["id"] = ids
        if graded and "id" in known | self._guessed:
            return
        meant: dict[str | None, list[str]] = {}
        for name in sheet.without([*known.values()]).header:
            field, may_be_a_dimension = likely_field(name), name_key(name) in FIELDS["labels"]["dimension"]
            if field and not ((field in _GRADED or may_be_a_dimension) and not _varies(sheet.text(name))):
                meant.setdefault(field, []).append(name)
        if not known.keys() & _GRADED and (pair := _twins([*prose_columns(sheet.without([*known.values()]))])):
            known = known | pair
            self._guessed |= pair
        for field, names in meant.items():
            if field and field not in known and len(names) == 1 and (field == "reference" or not known.keys() & _WHOLE):
                self._guessed[field] = names[0]
        spare = sheet.without([*(known | self._guessed).values()])
        if "id" not in known | self._guessed and not row_for_each_grade and not graded and (ids := id_column(spare)):
            self._guessed["id"] = ids
        if not graded and (self._shown is not None or not self.options.what):
            self._find_the_text(sheet, known | self._guessed)

    def have_items(self, table: Table) -> bool:
        """Return whether a table holds items. An `answer` with no question, and no other grades, is a grade."""
        columns = self.of_items(table)
        if self._is_sheet:
            return self._shown is None or bool(columns.keys() & {"input", "output", *_WHOLE})
        return bool(columns.keys() & {"input", *_WHOLE}) or name_key(columns.get("output", "answer")) != "answer"

    def roles(self, table: Table) -> list[Role]:
        """Return whose grades a table holds. That is never guessed: verdicts taken for labels would certify a judge."""
        if self.named(table):
            return [role for role in (LABELS, VERDICTS) if self.options.columns_of(role)]
        raters = (name for name in table.header if any(name_key(name) in keys for keys in _RATERS.values()))
        keys = {name_key(name) for name in raters if not _passes_and_fails(table.head(100).text(name))} - EITHER_RATER
        keys &= {LABELS.rater} if self.have_items(table) else keys
        return [role for role in (LABELS, VERDICTS) if keys & _RATERS[role.name]]

    def split(self, table: Table, *, graded: bool, some_ids: bool) -> Part:
        """Return each row's item. Where the table is `graded`, the item keeps no column that is about the grades.

        A table has an id in every row or in none. A sheet, or a log of replies, may have only `some_ids`.
        """
        columns = self.of_items(table)
        given = groups = ids = table.text(columns.get("id"))
        if "id" not in columns or ((some_ids or self._is_sheet) and not all(ids)):
            groups = ids = np.where(given == "", self._made_ids(table, columns), given)
        if self._is_sheet:
            ids, keep, notices = told_apart(table, columns, self.named(table), ids, self.options.headers)
            table, ids, groups, given = table.where(keep), ids[keep], groups[keep], given[keep]
            self._notices += notices
            if self._shown is None and not all(given):  # a reader finds a row sooner than a digest
                rows = dict(zip(ids[::-1], row_names(table)[::-1], strict=True))
                ids = np.where(given == "", objects(map(rows.get, ids)), ids)
        kept = self._about_the_item(table, columns, ids) if self._is_sheet and self._shown is not None else []
        own = table.only([*columns.values(), *kept]) if graded or self._shown is None else table
        items = read_items(own, columns, ids, keep_extra=True)
        for at in np.flatnonzero(groups != ids).tolist():
            items[at].group = items[at].group or groups[at]
        spent = [name for name in table.header if name in columns.values() or name_key(name) in FIELDS["items"]["id"]]
        rest = table.without({*spent, *kept} - set(self.named(table)))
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

    def _about_the_item(self, table: Table, columns: dict[str, str], ids: Cells) -> list[str]:
        """Return a sheet's other columns, less those that go with its grades or differ within an item."""
        own = {
            *_OF_GRADES,
            *(name_key(part) for name in self.options.headers.own.values() for part in (name, *name.split("+"))),
        }
        spare = table.without([*columns.values(), *self.named(table)]).header
        spare = [name for name in spare if name and spare.count(name) == 1 and name_key(name) not in own]
        count = len(set(ids))
        return [
            name for name in spare if not is_comment(name) and len({*zip(ids, table.text(name), strict=True)}) == count
        ]

    def _made_ids(self, table: Table, columns: dict[str, str]) -> Cells:
        if self._shown is None and not columns.keys() & _GRADED:
            if not self.options.what:
                return row_names(table)
            if self.options.what == "items" or "input" not in columns:
                raise no_column(table, "id")
        ids = content_ids(table.without(self.named(table)), columns)
        if self._shown is not None:
            self._notices.append("Where an item has no id, one is made from its text.")
        if self.options.redactor:
            self.options.redactor.made_from_text.update(ids)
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


def _shared_id(table: Table) -> str | None:
    """Return the column named as `question_id` is, and of several the one that tells the most rows apart."""
    once = (name for name in table.header if table.header.count(name) == 1)
    names = [name for name in once if _SHARED_ID.fullmatch(name_key(name.replace("#", "no")))]
    return max(names, key=lambda name: len(set(table.text(name))), default=None)


def _twins(names: list[str]) -> dict[str, str]:
    """Return the columns of a pair of outputs, whose names differ only as `summary_1` and `summary_2` do."""
    spelt = {tuple(words(re.sub(r"\d+", r" \g<0> ", name))): name for name in names}
    for parts, name in spelt.items():
        for one, other in _TWINS:
            twin = spelt.get(tuple(other if part == one else part for part in parts))
            if one in parts and twin and likely_field(name) in (None, "output"):
                return {"output_a": name, "output_b": twin}
    return {}


def row_names(table: Table) -> Cells:
    """Return each row's place, such as "row 2", to stand for an id."""
    return objects(f"{table.unit} {number}" for number in table.numbers)


def _passes_and_fails(cells: Cells) -> bool:
    return any(cells) and set(map(name_key, cells)) <= {"", "pass", "fail", "yes", "no", "true", "false"}


def _varies(cells: Cells) -> bool:
    """Return whether a column could hold outputs. A setting has one value, or a few."""
    return len(set(cells)) >= min(len(cells), max(2, min(len(cells) // 10, 10)))


def _is_prose(cells: Cells) -> bool:
    """Return whether a column holds running text, and not settings, times or ids."""
    some = cells[:: max(len(cells) // 200, 1)]
    return _varies(cells) and sum(bool(_WORDS.search(cell)) for cell in some) > 0.3 * len(some)
