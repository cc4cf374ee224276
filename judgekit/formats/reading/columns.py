"""Which columns of a table hold its items, and which hold grades."""

from contextlib import suppress

import numpy as np

from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.item import Item
from judgekit.core.naming import likely_field
from judgekit.core.rubric import name_key
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.headers import column_named, no_column
from judgekit.formats.reading.items import content_ids, id_column, read_items
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role, holds_grades, prose_columns
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.tables.table import Table
from judgekit.store.importing.common import Options

_WHOLE = {"messages", "output_a", "state", "length"}
"""With one of these, an item needs no `output`."""

_RATERS = {role.name: set(FIELDS[role.name][role.rater]) for role in (LABELS, VERDICTS)}
_EITHER = _RATERS[LABELS.name] & _RATERS[VERDICTS.name] | {"model", "user"}


class Columns:
    """Of one file. What it takes for granted goes into `notices`."""

    def __init__(self, project: ProjectConfig, options: Options, notices: list[str]) -> None:
        self._project, self._options, self._notices = project, options, notices
        self._guessed: dict[str, str] = {}

    def named(self, table: Table) -> list[str]:
        """Those that the user says hold grades."""
        return [column_named(table, name) for name in (*self._options.human, *self._options.judge)]

    def of_items(self, table: Table) -> dict[str, str]:
        return self._options.headers.match(table, "items", taken=self.named(table)) | self._guessed

    def guess(self, sheet: Table) -> None:
        """For each field that a sheet lacks, the one column whose name means it; and one that looks like ids."""
        known, sheet = self.of_items(sheet), sheet.without(self.named(sheet))
        if not {LABELS.rater, VERDICTS.rater, "dimension"}.isdisjoint(map(name_key, sheet.header)):
            return  # it has a row for each grade, not each item
        meant: dict[str | None, list[str]] = {}
        for name in sheet.without([*known.values()]).header:
            meant.setdefault(likely_field(name), []).append(name)
        for field, names in meant.items():
            if field and field not in known and len(names) == 1 and (field == "reference" or not known.keys() & _WHOLE):
                self._guessed[field] = names[0]
        if "id" not in known and (ids := id_column(sheet.without([*(known | self._guessed).values()]))):
            self._guessed["id"] = ids
        self._insist_on_the_text(sheet, known | self._guessed)
        if taken := ", ".join(f"{quoted(name)} for the {field}" for field, name in self._guessed.items()):
            self._notices.append(f"Took the column {taken}.")

    def have_text(self, table: Table) -> bool:
        """An `answer` with no question is more likely a grade."""
        columns = self.of_items(table)
        return bool(columns.keys() & {"input", *_WHOLE}) or name_key(columns.get("output", "answer")) != "answer"

    def roles(self, table: Table) -> list[Role]:
        """Whose grades they are is never guessed: a judge's verdicts, taken for labels, would certify it."""
        if self.named(table):
            return [role for role in (LABELS, VERDICTS) if self._options.columns_of(role)]
        keys = set(map(name_key, table.header)) - _EITHER
        keys &= {LABELS.rater} if self.have_text(table) else keys
        return [role for role in (LABELS, VERDICTS) if keys & _RATERS[role.name]]

    def split(self, table: Table, *, graded: bool, some_ids: bool) -> tuple[list[Item], Table]:
        """Each row's item, and the other columns under its id. Where those are `graded`, the item does not keep them.

        A table that is said to hold items has ids. A sheet need not, and a log of replies may have only `some_ids`.
        """
        columns = self.of_items(table)
        ids = table.text(columns.get("id"))
        if "id" not in columns or (some_ids and not all(ids)):
            if (what := self._options.what) and "messages" not in columns:
                raise InputError(f"{no_column(table, 'id')} To have ids made, leave out the word {what}.")
            ids = np.where(ids == "", content_ids(table.without(self.named(table)), columns), ids)
            self._notices.append("Where an item has no id, one is made from its text.")
        spent = [name for name in table.header if name in columns.values() or name_key(name) in FIELDS["items"]["id"]]
        rest = table.without(spent)
        rest = Table(table.source, ["item_id", *rest.header], [ids, *rest.columns], table.numbers, table.unit)
        return read_items(table.only([*columns.values()]) if graded else table, columns, ids, keep_extra=True), rest

    def point_out_grades(self, table: Table) -> None:
        spare = table.without([*self.of_items(table).values()]).header
        named_once = (name for name in spare if spare.count(name) == 1)
        if graded := [name for name in named_once if holds_grades(table, name, name, self._project.rubric, 0.7)]:
            self._notices.append(
                f"These columns look like grades: {listed(graded)}. To take them: "
                "judgekit import FILE --human COLUMN (your experts') or --judge COLUMN"
            )

    def _insist_on_the_text(self, sheet: Table, columns: dict[str, str]) -> None:
        """Items cannot be taken out of a project, so a column that was plainly overlooked is asked about first."""
        needed = {"output"}
        for name in self._project.settings.judges:
            with suppress(InputError):
                needed |= self._project.judge(name).spec.shown_by_name
        lacking = [
            field for field in ("input", "output", "context", "reference") if field in needed and field not in columns
        ]
        prose = list(prose_columns(sheet.without([*columns.values()])))
        if lacking and prose and not columns.keys() & _WHOLE:
            options = " ".join(f"--column '{field}=NAME'" for field in lacking)
            raise InputError(
                f"{sheet.source}: nothing says which column holds the {' and the '.join(lacking)}. "
                f"Add {options}, with {quoted(prose[0]) if len(prose) == 1 else f'one of: {listed(prose)}'}."
                + (" Or take it out of the judge's prompt." if lacking != ["output"] else "")
            )
