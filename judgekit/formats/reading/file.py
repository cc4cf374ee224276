"""The one reader: a file's items, then the labels and verdicts that it holds."""

from collections.abc import Iterator
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np

from judgekit.core import remedies
from judgekit.core.errors import InputError, counted, listed
from judgekit.core.remedies import Advice, Command, Option
from judgekit.core.rubric import Rubric
from judgekit.formats.logs import chat
from judgekit.formats.logs.findings import Findings
from judgekit.formats.reading.columns import Columns
from judgekit.formats.reading.grades import Grades, grades_in
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.inference import describe_scale, infer_rubric, refuse_other_words
from judgekit.formats.reading.items import once_each
from judgekit.formats.reading.labels import as_labels
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role
from judgekit.formats.reading.logged_grades import grades_table
from judgekit.formats.reading.options import Destination, Options
from judgekit.formats.reading.sampler import Sampler
from judgekit.formats.reading.sources import Source, read_parts
from judgekit.formats.reading.verdicts import as_verdicts
from judgekit.formats.tables.records import joined
from judgekit.formats.tables.table import Table, mapped, without_totals

_ROLES = {role.name: role for role in (LABELS, VERDICTS)}
_MB = 1024**2


class FileReader:
    """Reads one file or DataFrame into a destination. With no rubric, a sheet's scale is taken from its cells."""

    rubric: Rubric

    def __init__(self, source: Source, rubric: Rubric | None, options: Options, into: Destination) -> None:
        self._source, self._given, self._options, self._into = source, rubric, options, into
        self._found = Findings(wanted={*options.headers.own.values()})
        self._columns = Columns(options, into.shown, into.notices)

    def read(self) -> set[str]:
        """Read the file, and return the names of the scores and labels in it that can be given a dimension."""
        what, found, columns = self._options.what, self._found, self._columns
        parts = self._parts(found, "importing")
        first = next(parts)
        if named := columns.named(first) if self._options.human or self._options.judge else []:
            first = joined([first, *parts])
            if not found.format:
                first, notices = without_totals(first, named)
                self._into.notices += notices
        self.rubric = self._given or self._inferred(first)
        if what in ("", "items") and not found.format:
            columns.guess(first)
        if found.format:
            roles = columns.roles(first) if named else []
        else:
            roles = [_ROLES[what]] if what in _ROLES else [] if what else columns.roles(first)
        if found.format or what == "items" or (not what and columns.have_items(first)):
            self._with_items(first, parts, roles)
        elif self._options.sample:
            raise InputError(t"{first.source}: {Option('sample', '')} is for a file that holds items.")
        elif roles:
            self._table_grades(joined([first, *parts]), roles)
        else:
            ways = [Command(f"import {kind}", "FILE") for kind in ("items", *_ROLES)]
            raise InputError(
                f"{first.source}: its columns ({listed(filter(None, first.header))}) do not say what it holds.",
                t"Say which: {ways[0]}, {ways[1]} or {ways[2]}. "
                t"For a text to grade, add {Option('columns', 'NAME', 'output')}.",
            )
        return {*named, *(grade.name for grade in found.grades)}

    def _inferred(self, sheet: Table) -> Rubric:
        options, named = self._options, self._columns.named(sheet)
        by = options.headers.match(sheet, "labels", taken=named, only=["dimension"]).get("dimension")
        rubric = infer_rubric(sheet, named[: len(options.human)], named[len(options.human) :], by, options.levels)
        self._into.notices += map(describe_scale, rubric.dimensions)
        return rubric

    def _parts(self, found: Findings, title: str) -> Iterator[Table]:
        source, options = self._source, self._options
        named = [*options.human, *options.judge]
        size = Path(source).stat().st_size if isinstance(source, str | PathLike) and Path(source).is_file() else 0

        def progress(done: int) -> None:
            options.progress(f"{title}, in MB", done // _MB, size // _MB, None)

        score = options.headers.scorer(options.what, self._given.by_name if self._given else (), named)
        return read_parts(source, options.what or ("sheet" if named else "items"), score, found, progress)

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
        found.grades = [grade for grade in found.grades if chosen is None or grade.item in taken]
        notices += [f"Read {first.source} as {found.format}."] if found.format else []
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
        named = {role: {column_named(table, name) for name in options.columns_of(role)} for role in (LABELS, VERDICTS)}
        if both := named[LABELS] & named[VERDICTS]:
            raise InputError(f"{table.source}: the same cells would be both labels and verdicts ({listed(both)}).")
        for role in roles:
            own = table.without(named[VERDICTS if role is LABELS else LABELS])
            rated = role._replace(default_rater=options.name or role.default_rater)
            grades = grades_in(own, rated, self.rubric, options.headers, options.columns_of(role), options.renamed)
            used |= grades.layout.columns
            self._add(grades)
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
        for role in [_ROLES[options.what]] if options.what else _ROLES.values():
            table, notices = grades_table(source, found, role, self.rubric, options.renamed, options.name)
            self._into.notices += notices
            if table is not None:
                self._add(grades_in(table, role, self.rubric))
                taken = True
            elif options.what and not done:
                cause = f"{source}: it has no {role.name} on this rubric."
                raise InputError(remedies.joined(" ", [cause, *found.notices, *notices]))
        return taken

    def _add(self, grades: Grades) -> None:
        role = grades.role
        if redactor := self._options.redactor:
            names, texts = ("item_id", role.rater), (role.comment, "text")
            for column in (*names, *texts):
                grades.add(column, mapped(grades.cells(column), redactor.name if column in names else redactor.text))
        grades = as_labels(grades, self.rubric) if role.name == LABELS.name else as_verdicts(grades, self.rubric)
        if self._given is None and role.name == VERDICTS.name:
            refuse_other_words(grades.rows, self.rubric, grades.table.source)
        self._into.add_grades(grades)
