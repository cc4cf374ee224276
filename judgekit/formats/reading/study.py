"""Reading files or DataFrames into a study, with no project."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from judgekit.calibration.assembly import assemble
from judgekit.calibration.study import LABEL_COLUMNS, VERDICT_COLUMNS, Study, table_of
from judgekit.core.answers import folded
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.item import Item
from judgekit.core.remedies import Option
from judgekit.core.rubric import Rubric
from judgekit.formats.reading.file import FileReader, NoneOfThatKind
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.items import refuse_duplicate
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.sources import Source, Sources, each_source, files_in
from judgekit.formats.tables.table import Table, mapped
from judgekit.judging.live import SampleRow

_KEYS = {LABELS.name: ["annotator", "adjudicated", "stale"], VERDICTS.name: ["judge", "order", "sample"]}


class StudyBuilder:
    """Collects what the reader finds in one or more files."""

    shown = None

    def __init__(self, rubric: Rubric | None) -> None:
        self._rubric, self.notices = rubric, list[str]()
        self.items: dict[str, Item] = {}
        self._grades: dict[str, list[Grades]] = {LABELS.name: [], VERDICTS.name: []}

    @property
    def rubric(self) -> Rubric:
        """The one that was given, else the one that a sheet's cells imply."""
        assert self._rubric
        return self._rubric

    def read(self, source: Source, options: Options) -> None:
        reader = FileReader(source, self._rubric, options, self)
        reader.read()
        reader.finish()
        self._rubric = reader.rubric

    def read_files(self, labels: Sources, verdicts: Sources, items: Sources, options: Options) -> None:
        """Read files of each kind. `options` may name the columns of wide ones."""
        both = set(map(_identity, each_source(labels))) & set(map(_identity, each_source(verdicts)))
        for what, sources, named in (
            ("items", items, {"human": (), "judge": ()}),
            ("labels", labels, {"judge": (), "other_side": options.judge}),
            ("verdicts", verdicts, {"human": (), "other_side": options.human}),
        ):
            for source in each_source(sources):
                self._read_each(files_in(source), replace(options, what=what, both=_identity(source) in both, **named))
        options.headers.check_all_used()

    def _read_each(self, files: Sequence[Source], options: Options) -> None:
        """Read a file, or those of a folder. A platform's traces and scores are in two, so one may lack either."""
        readers, lacking = [FileReader(file, self._rubric, options, self) for file in files], []
        for step in [*(each.read for each in readers), *(each.finish for each in readers)]:
            try:
                step()
            except NoneOfThatKind as error:
                lacking.append(error)
        if lacking and len(lacking) == len(files):
            raise max(lacking, key=lambda error: len(str(error)))

    def study(self, more: Sequence[SampleRow] = ()) -> Study:
        """Return all that was read as a study, with `more` verdicts."""
        for pair in product(*self._grades.values()):
            _refuse_shared_columns(*pair)
        labels, verdicts = self._rows(LABELS, LABEL_COLUMNS), self._rows(VERDICTS, VERDICT_COLUMNS)
        if more:
            verdicts = pd.concat([verdicts, table_of(more, VERDICT_COLUMNS)], ignore_index=True)
        split = any((each.table.text(each.layout.fields.get("split")) != "").any() for each in self._grades["labels"])
        notices = list(dict.fromkeys(self.notices))
        return assemble(self.rubric, [*self.items.values()], labels, verdicts, notices, split=split)

    def add_items(self, table: Table, items: list[Item], fields: Collection[str], *, only_new: bool) -> None:
        for row, item in enumerate(items):
            if (known := self.items.setdefault(item.id, item)) is not item and known != item and not only_new:
                refuse_duplicate(table, row, item.id, f"an earlier {table.unit} or file")

    def known_items(self) -> Iterable[Item]:
        return self.items.values()

    def end_items(self, source: str) -> None:
        pass

    def add_grades(self, grades: Grades) -> None:
        if grades.role.name == LABELS.name:
            grades.rows = grades.rows[~grades.rows["revised"]].assign(in_app=False)
        self._grades[grades.role.name].append(grades)
        self.notices += grades.notices

    def _rows(self, role: Role, columns: dict[str, type]) -> pd.DataFrame:
        """Return the grades of all the files. One that is in two counts once, and two that differ are refused."""
        parts = self._grades[role.name]
        if len(parts) < 2:
            return parts[0].rows if parts else table_of([], columns)
        rows = pd.concat([each.rows.assign(file=each.table.source) for each in parts], ignore_index=True)
        spelt: dict[str, str] = {}
        rows[role.rater] = mapped(rows[role.rater].to_numpy(), lambda name: spelt.setdefault(folded(name), name))
        key = ["item_id", "dimension", *_KEYS[role.name]]
        rows = rows.drop_duplicates([*key, "answer", "value"], ignore_index=True)
        current = rows[~rows["stale"]] if role is LABELS else rows
        for _, clash in current[current.duplicated(key, keep=False)].groupby(key, sort=False):
            first = clash.iloc[0]
            raise InputError(
                f"{listed(clash['file'])}: {first[role.rater]} has {listed(clash['text'])} for item "
                f"{quoted(first['item_id'])} on {first['dimension']}.",
                f"Keep one; or if they are two {role.rater}s, give each file a column named {role.rater}.",
            )
        return rows


def read_study(rubric: Rubric, labels: Sources, verdicts: Sources, items: Sources, options: Options) -> Study:
    """Return the study in some files of labels, verdicts and items."""
    builder = StudyBuilder(rubric)
    builder.read_files(labels, verdicts, items, options)
    return builder.study()


def _identity(source: Source) -> object:
    return id(source) if isinstance(source, pd.DataFrame) else Path(source).resolve()


def _refuse_shared_columns(labels: Grades, verdicts: Grades) -> None:
    """Refuse a column that is read as both sides, since it would agree with itself perfectly."""
    one, other = labels.table, verdicts.table
    if one.header == other.header and len(one) == len(other):
        shared = {grade.name for grade in labels.layout.grades} & {grade.name for grade in verdicts.layout.grades}
        once: Iterable[str] = (name for name in one.header if one.header.count(name) == 1)
        if shared and all(np.array_equal(one.text(name), other.text(name)) for name in once):
            raise InputError(
                f"{one.source}: the same cells would be both labels and verdicts ({listed(sorted(shared))}).",
                t"Name each side's own columns, or its raters, with {Option('human', '')} and {Option('judge', '')}.",
            )
