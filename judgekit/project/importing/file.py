"""One file of an import: its items, then the labels and verdicts that it holds."""

from collections.abc import Iterator
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np

from judgekit.core.errors import InputError, counted, listed, quoted
from judgekit.core.item import Item
from judgekit.core.rubric import name_key
from judgekit.formats.grades import Grades
from judgekit.formats.headers import column_named, no_column
from judgekit.formats.items import content_ids, once_each, read_items
from judgekit.formats.labels import as_labels
from judgekit.formats.layout import LABELS, VERDICTS, Role, holds_grades
from judgekit.formats.logged_grades import grades_table
from judgekit.formats.logs import chat
from judgekit.formats.logs.findings import Findings
from judgekit.formats.records import joined
from judgekit.formats.sources import Source, read_parts
from judgekit.formats.spellings import FIELDS
from judgekit.formats.study import grades_in
from judgekit.formats.table import Cells, Table, mapped, objects, without_totals
from judgekit.formats.verdicts import as_verdicts
from judgekit.project.folder import Project
from judgekit.project.importing.columns import guessed_columns, insist_on_the_text
from judgekit.project.importing.common import Options, Receipt
from judgekit.project.importing.item_rows import ItemImport
from judgekit.project.importing.label_rows import import_labels
from judgekit.project.importing.sampling import Sampler
from judgekit.project.importing.verdict_rows import import_verdicts
from judgekit.store.database import Store

_ROLES = {role.name: role for role in (LABELS, VERDICTS)}
_TEXTS = {"input", "messages", "output_a", "state", "length"}
_MB = 1024**2


class FileImport:
    def __init__(self, project: Project, store: Store, source: Source, options: Options, receipt: Receipt) -> None:
        self._project, self._store, self._source = project, store, source
        self._options, self._receipt, self._found = options, receipt, Findings(wanted={*options.headers.own.values()})
        self._named = {LABELS.name: options.human, VERDICTS.name: options.judge}
        self._guessed: dict[str, str] = {}

    def run(self) -> set[str]:
        """Gives the names of the scores and labels in it, if it is a log."""
        what, found = self._options.what, self._found
        parts = self._parts(found, "importing")
        first = next(parts)
        if first.unit == "row" and (named := self._named_in(first)):
            first, notices = without_totals(first, named)
            self._receipt.notices += notices
        if not what and not found.format and first.unit == "row":
            self._guess_columns(first)
        roles = [_ROLES[what]] if what in _ROLES else [] if what else self._roles_in(first)
        if found.format or what == "items" or (not what and self._has_text(first)):
            self._with_items(first, parts, roles)
        elif self._options.sample:
            raise InputError(f"{first.source}: --sample is for a file that holds items.")
        elif roles:
            table = joined([first, *parts])
            for role in roles:
                self._add(role, self._grades(table, role))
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

    def _guess_columns(self, table: Table) -> None:
        """A table with an annotator or a dimension on each row is not a sheet of items."""
        if {LABELS.rater, VERDICTS.rater, "dimension"}.isdisjoint(
            map(name_key, table.without(self._named_in(table)).header)
        ):
            spare = table.without(self._named_in(table))
            self._guessed = guessed_columns(spare, self._columns(table))
            insist_on_the_text(self._project, spare, self._columns(table))
        if self._guessed:
            taken = ", ".join(f"{quoted(name)} for the {field}" for field, name in self._guessed.items())
            self._receipt.notices.append(f"Took the column {taken}.")

    def _roles_in(self, table: Table) -> list[Role]:
        """Whose grades they are is never guessed: a judge's verdicts, taken for labels, would certify it."""
        keys, beside_text = set(map(name_key, table.header)), self._has_text(table)
        own = {role.name: set(FIELDS[role.name][role.rater]) for role in _ROLES.values()}
        shared = own[LABELS.name] & own[VERDICTS.name] | {"model", "user"}
        said = {name: {LABELS.rater} & each if beside_text else each - shared for name, each in own.items()}
        named = [role for role in _ROLES.values() if self._named[role.name]]
        return named or [role for role in _ROLES.values() if keys & said[role.name]]

    def _has_text(self, table: Table) -> bool:
        """An `answer` with no question is more likely a grade."""
        columns = self._columns(table)
        return bool(columns.keys() & _TEXTS) or name_key(columns.get("output", "answer")) != "answer"

    def _columns(self, table: Table) -> dict[str, str]:
        return self._options.headers.match(table, "items", taken=self._named_in(table)) | self._guessed

    def _named_in(self, table: Table) -> list[str]:
        return [column_named(table, name) for name in chain(*self._named.values())]

    def _with_items(self, first: Table, parts: Iterator[Table], roles: list[Role]) -> None:
        options, found, place = self._options, self._found, 0
        chosen, taken, beside = self._sample(), set[str](), []
        items = ItemImport(self._store, replace=options.replace, only_new=options.what in _ROLES)
        for table in chain([first], parts):
            rows, rest = self._split(table, roles)
            if chosen is not None:
                keep = np.array([at in chosen for at in range(place, place + len(table))])
                place, table, rest = place + len(table), table.where(keep), rest.where(keep)
                rows = [item for item, kept in zip(rows, keep, strict=True) if kept]
                taken.update(item.id for item in rows)
            rows = once_each(table, rows)
            items.add(table, list(map(options.redactor.item, rows)) if options.redactor else rows)
            beside += [rest] if roles and not found.format else []
        found.grades = [grade for grade in found.grades if chosen is None or grade.item in taken]
        self._receipt.notices += [f"Read {first.source} as {found.format}."] if found.format else []
        told = len(self._receipt.notices)
        self._receipt.notices += found.notices
        self._receipt.add("items", items.finish(first.source))
        for role in roles if beside else ():
            self._add(role, self._grades(joined(beside), role))
        if found.format:
            if not self._logged_grades(first.source) and items.all_empty:
                raise InputError(" ".join([f"{first.source}: it has nothing to grade.", *self._receipt.notices[told:]]))
        elif not roles:
            self._point_out_grades(first)

    def _split(self, table: Table, roles: list[Role]) -> tuple[list[Item], Table]:
        """Each row's item, and the other columns under its id. Those that hold grades are not kept in the item."""
        columns = self._columns(table)
        graded = bool(roles) and not self._found.format
        own = table.only([*columns.values()]) if graded else table
        ids = self._ids(table, columns)
        spent = [name for name in table.header if name in columns.values() or name_key(name) in FIELDS["items"]["id"]]
        rest = table.without(spent)
        rest = Table(table.source, ["item_id", *rest.header], [ids, *rest.columns], table.numbers, table.unit)
        return read_items(own, columns, ids, keep_extra=True), rest

    def _ids(self, table: Table, columns: dict[str, str]) -> Cells:
        """A table that is said to hold items has ids. A sheet or a log of a model's replies need not."""
        ids = table.text(columns.get("id"))
        if "id" in columns and (self._found.format != chat.FORMAT or all(ids)):
            return ids
        if self._options.what and "messages" not in columns:
            raise InputError(f"{no_column(table, 'id')} To have ids made, leave out the word {self._options.what}.")
        self._receipt.notices.append("Where an item has no id, one is made from its text.")
        return np.where(ids == "", content_ids(table.without(self._named_in(table)), columns), ids)

    def _sample(self) -> set[int] | None:
        if not self._options.sample:
            return None
        sampler, found = Sampler(), Findings(wanted=self._found.wanted)
        scores: dict[str, list[object]] = {}
        for table in self._parts(found, "sampling"):
            for grade in found.grades:
                scores.setdefault(grade.item, []).append(grade.value if grade.passed is None else grade.passed)
            found.grades.clear()
            for item in self._split(table, [])[0]:
                sampler.see(item, map(str, scores.pop(item.id, ())))
        chosen, notice = sampler.choose(self._options.sample)
        self._receipt.notices.append(notice)
        return chosen

    def _logged_grades(self, source: str) -> bool:
        """Whether there were any to take."""
        options, found, taken = self._options, self._found, False
        if options.what == "items":
            more = f"It also has {counted(len(found.grades), 'grade')}. To take those too: judgekit import FILE"
            self._receipt.notices += [more] if found.grades else []
            return False
        for role in [_ROLES[options.what]] if options.what else _ROLES.values():
            table, notices = grades_table(source, found, role, self._project.rubric, options.renamed, options.name)
            self._receipt.notices += notices
            if table is not None:
                self._add(role, grades_in(table, role, self._project.rubric))
                taken = True
            elif options.what:
                raise InputError(" ".join([f"{source}: it has no {role.name} to import.", *found.notices, *notices]))
        return taken

    def _point_out_grades(self, table: Table) -> None:
        spare = table.without([*self._columns(table).values()]).header
        named_once = (name for name in spare if spare.count(name) == 1)
        if graded := [name for name in named_once if holds_grades(table, name, name, self._project.rubric, 0.7)]:
            self._receipt.notices.append(
                f"These columns look like grades: {listed(graded)}. To take them: "
                "judgekit import FILE --human COLUMN (your experts') or --judge COLUMN"
            )

    def _grades(self, table: Table, role: Role) -> Grades:
        options, other = self._options, self._named[(VERDICTS if role is LABELS else LABELS).name]
        table = table.without([column_named(table, name) for name in other])
        role = role._replace(default_rater=options.name or role.default_rater)
        return grades_in(table, role, self._project.rubric, options.headers, self._named[role.name])

    def _add(self, role: Role, read: Grades) -> None:
        project, options = self._project, self._options
        if redactor := options.redactor:
            masks = {"item_id": redactor.name, role.rater: redactor.name, role.comment: redactor.text}
            for column, mask in (masks | {"text": redactor.text}).items():
                read.add(column, mapped(objects(read.cells(column)), mask))
        if role is LABELS:
            done = import_labels(project.rubric, self._store, as_labels(read, project.rubric), options.replace)
        else:
            done = import_verdicts(project, self._store, as_verdicts(read), options.replace)
        self._receipt.add(role.name, done)
