"""One file of an import: its items, then the labels and verdicts that it holds."""

from collections.abc import Iterator
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np

from judgekit.core.errors import InputError, counted, listed
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.logs import chat
from judgekit.formats.logs.findings import Findings
from judgekit.formats.reading.columns import Columns
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.items import once_each
from judgekit.formats.reading.labels import as_labels
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role
from judgekit.formats.reading.logged_grades import grades_table
from judgekit.formats.reading.sampler import Sampler
from judgekit.formats.reading.sources import Source, read_parts
from judgekit.formats.reading.study import grades_in
from judgekit.formats.reading.verdicts import as_verdicts
from judgekit.formats.tables.records import joined
from judgekit.formats.tables.table import Table, mapped, without_totals
from judgekit.store.database import Store
from judgekit.store.importing.common import Options, Receipt
from judgekit.store.importing.items import ItemImport
from judgekit.store.importing.labels import import_labels
from judgekit.store.importing.verdicts import import_verdicts

_ROLES = {role.name: role for role in (LABELS, VERDICTS)}
_MB = 1024**2


class FileImport:
    def __init__(
        self, project: ProjectConfig, store: Store, source: Source, options: Options, receipt: Receipt
    ) -> None:
        self._project, self._store, self._source = project, store, source
        self._options, self._receipt, self._notices = options, receipt, receipt.notices
        self._found = Findings(wanted={*options.headers.own.values()})
        self._columns = Columns(project, options, receipt.notices)

    def run(self) -> set[str]:
        """Gives the names of the scores and labels in it, if it is a log."""
        what, found, columns = self._options.what, self._found, self._columns
        parts = self._parts(found, "importing")
        first = next(parts)
        if first.unit == "row" and not found.format and (named := columns.named(first)):
            first, notices = without_totals(first, named)
            self._notices += notices
        if not what and not found.format:
            columns.guess(first)
        if found.format:
            roles = columns.roles(first) if columns.named(first) else []
        else:
            roles = [_ROLES[what]] if what in _ROLES else [] if what else columns.roles(first)
        if found.format or what == "items" or (not what and columns.have_text(first)):
            self._with_items(first, parts, roles)
        elif self._options.sample:
            raise InputError(f"{first.source}: --sample is for a file that holds items.")
        elif roles:
            self._table_grades(joined([first, *parts]), roles)
        else:
            raise InputError(
                f"{first.source}: its columns ({listed(filter(None, first.header))}) do not say what it holds. Say "
                "which: judgekit import items|labels|verdicts FILE. For a text to grade, add --column output=NAME."
            )
        return {grade.name for grade in found.grades}

    def _parts(self, found: Findings, title: str) -> Iterator[Table]:
        source, options = self._source, self._options
        role, also = options.what or "items", [*options.human, *options.judge, *self._project.rubric.by_name]
        size = Path(source).stat().st_size if isinstance(source, str | PathLike) and Path(source).is_file() else 0

        def progress(done: int) -> None:
            options.progress(f"{title}, in MB", done // _MB, size // _MB, None)

        return read_parts(source, role, options.headers.scorer(options.what, also), found, progress)

    def _with_items(self, first: Table, parts: Iterator[Table], roles: list[Role]) -> None:
        """`roles` are those of the grades in its other columns."""
        options, found, place = self._options, self._found, 0
        chosen, taken, beside = self._sample(), set[str](), []
        items = ItemImport(self._store, replace=options.replace, only_new=options.what in _ROLES)
        for table in chain([first], parts):
            rows, rest = self._columns.split(table, graded=bool(roles), some_ids=found.format == chat.FORMAT)
            if chosen is not None:
                keep = np.array([at in chosen for at in range(place, place + len(table))])
                place, table, rest = place + len(table), table.where(keep), rest.where(keep)
                rows = [item for item, kept in zip(rows, keep, strict=True) if kept]
                taken.update(item.id for item in rows)
            rows = once_each(table, rows)
            items.add(table, list(map(options.redactor.item, rows)) if options.redactor else rows)
            beside += [rest] if roles else []
        found.grades = [grade for grade in found.grades if chosen is None or grade.item in taken]
        self._notices += [f"Read {first.source} as {found.format}."] if found.format else []
        told = len(self._notices)
        self._notices += found.notices
        self._receipt.add("items", items.finish(first.source))
        if roles:
            self._table_grades(joined(beside), roles)
        elif found.format in ("", chat.FORMAT):
            self._columns.point_out_grades(first)
        if found.format and not self._logged_grades(first.source, roles) and items.all_empty:
            raise InputError(" ".join([f"{first.source}: it has nothing to grade.", *self._notices[told:]]))

    def _sample(self) -> set[int] | None:
        if not self._options.sample:
            return None
        sampler, found = Sampler(), Findings(wanted=self._found.wanted)
        scores: dict[str, list[object]] = {}
        for table in self._parts(found, "sampling"):
            for grade in found.grades:
                scores.setdefault(grade.item, []).append(grade.value if grade.passed is None else grade.passed)
            found.grades.clear()
            for item in self._columns.split(table, graded=False, some_ids=found.format == chat.FORMAT)[0]:
                sampler.see(item, map(str, scores.pop(item.id, ())))
        chosen, notice = sampler.choose(self._options.sample)
        self._notices.append(notice)
        return chosen

    def _table_grades(self, table: Table, roles: list[Role]) -> None:
        options = self._options
        for role in roles:
            others = options.columns_of(VERDICTS if role is LABELS else LABELS)
            own = table.without([column_named(table, name) for name in others])
            rated = role._replace(default_rater=options.name or role.default_rater)
            self._add(role, grades_in(own, rated, self._project.rubric, options.headers, options.columns_of(role)))

    def _logged_grades(self, source: str, done: list[Role]) -> bool:
        """Whether any grades were taken."""
        options, found, taken = self._options, self._found, bool(done)
        if options.what == "items":
            more = f"It also has {counted(len(found.grades), 'grade')}. To take those too: judgekit import FILE"
            self._notices += [more] if found.grades else []
            return False
        for role in [_ROLES[options.what]] if options.what else _ROLES.values():
            table, notices = grades_table(source, found, role, self._project.rubric, options.renamed, options.name)
            self._notices += notices
            if table is not None:
                self._add(role, grades_in(table, role, self._project.rubric))
                taken = True
            elif options.what and not done:
                raise InputError(" ".join([f"{source}: it has no {role.name} to import.", *found.notices, *notices]))
        return taken

    def _add(self, role: Role, read: Grades) -> None:
        project, options = self._project, self._options
        if redactor := options.redactor:
            names, texts = ("item_id", role.rater), (role.comment, "text")
            for column in (*names, *texts):
                read.add(column, mapped(read.cells(column), redactor.name if column in names else redactor.text))
        if role is LABELS:
            done = import_labels(project.rubric, self._store, as_labels(read, project.rubric), options.replace)
        else:
            done = import_verdicts(project, self._store, as_verdicts(read), options.replace)
        self._receipt.add(role.name, done)
