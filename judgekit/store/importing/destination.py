"""A project as the place where the reader puts what it finds."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from judgekit.core.errors import InputError, quoted
from judgekit.core.item import Item
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.file import FileReader
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.layout import LABELS
from judgekit.formats.reading.logged_grades import check_names
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.sources import Source
from judgekit.formats.tables.table import Table
from judgekit.store.database import Store
from judgekit.store.importing.common import Receipt, refuse_own_labels
from judgekit.store.importing.items import ItemImport
from judgekit.store.importing.labels import import_labels
from judgekit.store.importing.masking import refuse_if_unmasked
from judgekit.store.importing.verdicts import import_verdicts
from judgekit.store.items import every


def import_files(
    config: ProjectConfig, store: Store, sources: Sequence[Source], options: Options, *, replace: bool = False
) -> Receipt:
    """Add files to a project, and return what came of it. With `replace`, a file wins where the two differ."""
    into, names = _Project(config, store, replace), set[str]()
    try:
        with store.writing():
            before = store.position()
            waiting = []
            for source in sources:
                names |= (reader := FileReader(source, config.rubric, options, into)).read()
                waiting += [reader] * reader.is_waiting
            for reader in waiting:
                reader.finish()
            options.headers.check_all_used()
            check_names(options, names)
            if options.redactor:
                with store.as_of(before):
                    refuse_if_unmasked(store, options.redactor)
    except InputError as error:
        raise error.amended(after="Nothing was imported.") from None
    except UnicodeEncodeError as error:
        cause = f"{quoted(error.object)} holds half of a character (a lone surrogate)"
        raise InputError(f"The text {cause}.", "Nothing was imported.") from None
    if options.redactor:
        counts = ", ".join(f"{kind} {count:,}" for kind, count in options.redactor.counts.items())
        into.notices.append(f"Masked: {counts or 'nothing was found'}.")
    return into.receipt


class _Project:
    def __init__(self, config: ProjectConfig, store: Store, replace: bool) -> None:
        self._config, self._store, self._replace = config, store, replace
        self.receipt = Receipt()
        self.notices = self.receipt.notices
        self._items = ItemImport(store, replace=replace)

    @cached_property
    def shown(self) -> set[str]:
        fields = set()
        for name in self._config.settings.judges:
            with suppress(InputError):  # a half-written judge need not stop an import
                fields |= self._config.judge(name).spec.shown_by_name
        return fields

    def add_items(self, table: Table, items: list[Item], fields: Collection[str], *, only_new: bool) -> None:
        self._items.add(table, items, fields, only_new=only_new)

    def known_items(self) -> Iterable[Item]:
        return every(self._store)

    def end_items(self, source: str) -> None:
        self.receipt.add("items", self._items.finish(source))
        self._items = ItemImport(self._store, replace=self._replace)

    def add_grades(self, grades: Grades) -> None:
        if grades.role.name == LABELS.name:
            done = import_labels(self._config.rubric, self._store, grades, self._replace)
        else:
            done = import_verdicts(self._config, self._store, grades, self._replace)
        if grades.role.rater in grades.layout.fields:
            refuse_own_labels(self._config.rubric, self._store, grades)
        self.receipt.add(grades.role.name, done)
