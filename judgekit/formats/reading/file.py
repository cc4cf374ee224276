"""The one reader: a file's items, then the labels and verdicts that it holds."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from judgekit.core import remedies
from judgekit.core.errors import InputError, counted, listed, quoted
from judgekit.core.item import SHOWN
from judgekit.core.remedies import Advice, Command, Option
from judgekit.core.rubric import Rubric, name_key
from judgekit.formats.logs import chat
from judgekit.formats.logs.findings import Findings
from judgekit.formats.reading.columns import Columns, row_names
from judgekit.formats.reading.grades import Grades, grades_in
from judgekit.formats.reading.guessing import Sheet, has_grades, understand
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.inference import describe_scale, infer_rubric, refuse_other_words
from judgekit.formats.reading.items import ids_by_text, once_each
from judgekit.formats.reading.labels import as_labels
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role
from judgekit.formats.reading.logged_grades import grades_table, on_items
from judgekit.formats.reading.options import Destination, Options
from judgekit.formats.reading.sampler import Sampler
from judgekit.formats.reading.sources import Source, read_parts
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.reading.verdicts import as_verdicts
from judgekit.formats.tables.records import joined
from judgekit.formats.tables.table import Table, mapped

_ROLES = {role.name: role for role in (LABELS, VERDICTS)}
_MB = 1024**2


class NoneOfThatKind(InputError):
    """A log has none of the items, labels or verdicts that it was given for."""


class FileReader:
    """Reads one file or DataFrame into a destination. With no rubric, a sheet's scale is taken from its cells."""

    rubric: Rubric

    def __init__(self, source: Source, rubric: Rubric | None, options: Options, into: Destination) -> None:
        self._source, self._given, self._options, self._into = source, rubric, options, into
        self._found = Findings(wanted={*options.headers.own.values()})
        self._columns = Columns(options, into.shown, into.notices)
        self._scores = replace(options, human=(), judge=())
        self._waiting: Table | None = None
        self._skipped: list[str] = []
        self._taken: dict[str, list[str]] = {}
        self._labels: Grades | None = None

    def read(self) -> set[str]:
        """Read the file, and return the names in it that can be given a dimension."""
        found, columns, given = self._found, self._columns, self._named
        parts = self._parts(found, "importing")
        sheet = Sheet(next(parts), self._options, self._given, self._into.notices)
        columns.is_log = bool(found.format)
        if found.format and not sheet.table.header:
            self._scores, self._waiting = self._options, sheet.table
            self.rubric = self._given or self._inferred(sheet.table)
            return {grade.name for grade in found.grades}
        if found.format in ("", chat.FORMAT) or any(name in sheet.table.header for name in self._named):
            if self._named or (not found.format and has_grades(sheet, columns)):
                sheet.table = joined([sheet.table, *parts])
            understand(sheet, columns)
        else:
            self._scores = self._options
            sheet.set(human=(), judge=())
        first, what = sheet.table, sheet.options.what
        self._options = columns.options = sheet.options
        human, judge = (
            {column_named(first, name) for name in side} for side in (sheet.options.human, sheet.options.judge)
        )
        if human & judge and not sheet.options.rows:
            raise InputError(
                f"{first.source}: the same cells would be both labels and verdicts ({listed(human & judge)})."
            )
        self.rubric = self._given or self._inferred(first)
        if found.format:
            roles = columns.roles(first) if sheet.named else []
        else:
            roles = [_ROLES[what]] if what in _ROLES else [] if what else columns.roles(first)
        if found.format or what == "items" or (not what and columns.have_items(first)):
            self._with_items(first, parts, roles)
        elif self._options.sample:
            raise InputError(t"{first.source}: {Option('sample', '')} is for a file that holds items.")
        elif roles:
            self._table_grades(self._with_ids(first), roles)
        else:
            ways = [Command(f"import {kind}", "FILE") for kind in ("items", *_ROLES)]
            raise InputError(
                f"{first.source}: its columns ({listed(filter(None, first.header))}) do not say what it holds.",
                t"Say which: {ways[0]}, {ways[1]} or {ways[2]}. "
                t"For a text to grade, add {Option('columns', 'NAME', 'output')}.",
            )
        self._into.notices.append(self._account(first))
        return {
            *(given if sheet.named else ()),
            *sheet.named,
            *sheet.questions,
            *(grade.name for grade in found.grades),
        }

    @property
    def is_waiting(self) -> bool:
        return self._waiting is not None

    def finish(self) -> None:
        """Take a file of scores alone, which waits until the files with their traces have been read."""
        if (table := self._waiting) is not None:
            if not self._logged_grades(table.source, []):
                cause = f"{table.source}: it has no items, and no labels or verdicts on this rubric."
                raise NoneOfThatKind(remedies.joined(" ", [cause, *self._skipped]))
            self._into.notices.append(self._account(table))

    @property
    def _named(self) -> list[str]:
        return [*self._options.human, *self._options.judge]

    def _account(self, table: Table) -> str:
        """Return the line that says how the file was read."""
        source = (
            table.source
            if isinstance(self._source, pd.DataFrame)
            else table.source.removeprefix(f"{Path(self._source).parent}{os.sep}")
        )
        if self._found.format:
            return f"Read {source} as {self._found.format}."
        plain = [
            field for field, names in self._taken.items() if [*map(name_key, names)] in ([name_key(field)], ["itemid"])
        ]
        others = (
            f"{field} from {listed(map(quoted, names), 8) or 'its place'}"
            for field, names in self._taken.items()
            if field not in plain
        )
        return f"Read {source}: {'; '.join(filter(None, [', '.join(plain), *others]))}."

    def _inferred(self, sheet: Table) -> Rubric:
        if not self._options.human or self._waiting is not None:
            sides = t"{Option('labels', '')} and {Option('verdicts', '')}"
            way_out = t"Give a {Option('rubric', '')}, and the file as both {sides}."
            raise InputError(f"{sheet.source}: it is {self._found.format}, which gives no scale.", way_out)
        items = self._columns.of_items(sheet)
        pairs = not items.keys().isdisjoint(("output_b", "system_b", "length_b"))
        rubric = infer_rubric(sheet.without([items.get("reference", "")]), self._options, pairs=pairs)
        self._into.notices += map(describe_scale, rubric.dimensions)
        return rubric

    def _with_ids(self, table: Table) -> Table:
        """Return a table of grades with its ids where they are looked for. With none, its texts are matched."""
        columns = self._columns.of_items(table)
        if "id" not in columns and self._options.human and self._options.judge and not self._options.rows:
            self._taken["id"] = []
            return table.with_column("item_id", row_names(table))
        if "id" in columns or not columns.keys() & {*SHOWN} or not self._columns.have_items(table):
            headers = self._options.headers
            own = (
                {"id": columns["id"]}
                if "id" in columns and name_key(columns["id"]) not in FIELDS["items"]["id"]
                else {}
            )
            self._options = replace(self._options, headers=replace(headers, own={**own, **headers.own}))
            return table
        table, items, rest = self._columns.split(table, graded=True, some_ids=False)
        items = list(map(self._options.redactor.item, items)) if self._options.redactor else items
        ids = ids_by_text(table, items, self._into.known_items())
        if new := [item for item, id_ in zip(items, ids, strict=True) if item.id == id_ and item.gradable]:
            self._into.add_items(table, [*{item.id: item for item in new}.values()], columns, only_new=True)
            self._into.end_items(table.source)
        self._taken["items matched by their text"] = [name for field, name in columns.items() if field in SHOWN]
        return rest.with_column("item_id", ids)

    def _parts(self, found: Findings, title: str) -> Iterator[Table]:
        source, options, named = self._source, self._options, self._named
        size = Path(source).stat().st_size if isinstance(source, str | PathLike) and Path(source).is_file() else 0

        def progress(done: int) -> None:
            options.progress(f"{title}, in MB", done // _MB, size // _MB, None)

        score = options.headers.scorer(options.what, self._given.by_name if self._given else (), named)
        parts = read_parts(source, options.what or ("sheet" if named else "items"), score, found, progress)
        return map(options.headers.combined, parts)

    def _with_items(self, first: Table, parts: Iterator[Table], roles: list[Role]) -> None:
        """Read the items, and then the grades of these roles in the other columns, and those of a log."""
        options, found, notices, place = self._options, self._found, self._into.notices, 0
        chosen, taken, beside, all_empty = self._sample(), set[str](), [], True
        for whole in chain([first], parts):
            table, rows, rest = self._columns.split(whole, graded=bool(roles), some_ids=found.format == chat.FORMAT)
            if chosen is not None:
                keep = np.array([at in chosen for at in range(place, place + len(table))])
                place, table, rest = place + len(table), table.where(keep), rest.where(keep)
                rows = [item for item, kept in zip(rows, keep, strict=True) if kept]
                taken.update(item.id for item in rows)
            rows = once_each(table, rows)
            all_empty = all_empty and not any(item.gradable for item in rows)
            rows = list(map(options.redactor.item, rows)) if options.redactor else rows
            self._into.add_items(table, rows, self._columns.of_items(table), only_new=options.what in _ROLES)
            beside += [rest] if roles else []
        found.grades = [grade for grade in found.grades if chosen is None or grade.item in taken or grade.on_span]
        self._taken |= {field: [name] for field, name in self._columns.of_items(first).items()}
        told = len(notices)
        notices += found.notices
        nothing = InputError(" ".join([f"{first.source}: it has nothing to grade.", *notices[told:]]))
        if found.format and all_empty and not (roles or found.grades):
            raise nothing
        self._into.end_items(first.source)
        if roles:
            self._table_grades(joined(beside), roles)
        elif found.format in ("", chat.FORMAT) and self._into.shown is not None:
            self._columns.point_out_grades(first, self.rubric)
        if found.format and not self._logged_grades(first.source, roles) and all_empty:
            raise nothing

    def _sample(self) -> set[int] | None:
        """Return the places of the rows to take, from a first pass over the file; None for all of them."""
        if not self._options.sample:
            return None
        sampler, found = Sampler(), Findings(wanted=self._found.wanted)
        scores: dict[str, list[object]] = {}
        parts = self._parts(found, "sampling")
        for table in [joined(parts)] if self._options.human or self._options.judge else parts:
            for grade in found.grades:
                scores.setdefault(grade.item, []).append(grade.value if grade.passed is None else grade.passed)
            found.grades.clear()
            for item in self._columns.split(table, graded=False, some_ids=found.format == chat.FORMAT).items:
                sampler.see(item, map(str, scores.pop(item.id, ())))
        chosen, notice = sampler.choose(self._options.sample)
        self._into.notices.append(notice)
        return chosen

    def _table_grades(self, table: Table, roles: list[Role]) -> None:
        options, used = self._options, set[str]()
        for role in roles:
            own, rated = options.side(role, table), role._replace(default_rater=options.name or role.default_rater)
            grades = grades_in(own, rated, self.rubric, options.headers, options.columns_of(role), options.renamed)
            used |= grades.layout.columns | {column for column, _ in options.rows.values()}
            for column in grades.layout.grades:
                on = f" on {column.dimension}" * bool(column.dimension and len(self.rubric.dimensions) > 1)
                self._taken.setdefault(role.name + on, []).append(column.name)
            beside = {field.replace("item_id", "id"): [name] for field, name in grades.layout.fields.items()}
            made = (
                "id" in self._taken
                or self._taken.keys() & {*SHOWN, "items matched by their text"}
                or (options.columns_of(role) and not options.what)
            )
            self._taken |= {
                field: name for field, name in beside.items() if field != "value" and (field != "id" or not made)
            }
            self._add(grades)
        used |= {part for name in used for part in name.split("+")}
        if unused := table.without(used).filled():
            of = f"the {roles[0].name}" if len(roles) == 1 else table.source
            self._into.notices.append(f"Columns of {of} that were not used: {listed(unused)}.")

    def _logged_grades(self, source: str, done: list[Role]) -> bool:
        """Read a log's own scores and labels, and return whether any grades were taken from the file."""
        options, found, taken = self._options, self._found, bool(done)
        if options.what == "items":
            count = counted(len(found.grades), "grade")
            more = Advice(t"It also has {count}. To take those too: {Command('import', 'FILE')}")
            self._into.notices += [more] if found.grades and self._into.shown is not None else []
            return False
        if any(grade.at is not None for grade in found.grades):
            before = {*found.notices} if self._waiting is None else set()
            on_items(found, self._into.known_items(), source, only_known=self._waiting is not None)
            self._skipped = [notice for notice in found.notices if notice not in before]
            self._into.notices += self._skipped
        for role in [_ROLES[options.what]] if options.what else _ROLES.values():
            table, notices = grades_table(source, found, role, self.rubric, self._scores)
            self._into.notices += notices
            self._skipped += notices
            if table is not None:
                self._add(grades_in(table, role, self.rubric))
                taken = True
            elif options.what and not done:
                cause = f"{source}: it has no {role.name} on this rubric."
                raise NoneOfThatKind(remedies.joined(" ", [cause, *found.notices, *notices]))
        return taken

    def _add(self, grades: Grades) -> None:
        role = grades.role
        if redactor := self._options.redactor:
            names, texts = ("item_id", role.rater), (role.comment, "text")
            for column in (*names, *texts):
                grades.add(column, mapped(grades.cells(column), redactor.name if column in names else redactor.text))
        if role.name == LABELS.name:
            grades = self._labels = as_labels(grades, self.rubric)
        else:
            grades = as_verdicts(grades, self.rubric, self._labels)
        if self._given is None and role.name == VERDICTS.name:
            refuse_other_words(grades.rows, self.rubric, grades.table.source)
        self._into.add_grades(grades)
