"""How files are to be read, and where what is in them goes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.headers import Headers, column_named
from judgekit.formats.reading.layout import LABELS, Role
from judgekit.formats.reading.redaction import Redactor
from judgekit.formats.tables.table import Table, mapped


@dataclass(frozen=True)
class Options:
    """What the user has said about some files."""

    what: str = ""
    """items, labels or verdicts. Empty for whatever the file holds."""
    headers: Headers = field(default_factory=Headers)
    human: Sequence[str] = ()
    """The columns of a wide table that hold labels; and `judge`, verdicts."""
    judge: Sequence[str] = ()
    name: str = ""
    """Whose grades they are, where the file does not say."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The dimension for the name of a column of grades, or of a score or label in a log."""
    levels: Sequence[str] = ()
    """The scale of a sheet that has no rubric, from low to high."""
    sample: int | None = None
    redactor: Redactor | None = None
    progress: Progress = lambda *_: None
    other_side: Sequence[str] = ()
    """In a file of labels, the names that were given as `judge`; and the other way round."""
    both: bool = False
    """The file was given as labels and as verdicts."""
    rows: Mapping[str, tuple[str, Collection[str]]] = field(default_factory=dict)
    """Where labels and verdicts are rows of one table: for each of the two, a column and its values in those rows."""

    def side(self, role: Role, table: Table) -> Table:
        """Return the part of a table that may hold the labels, or the verdicts."""
        if role.name in self.rows:
            column, values = self.rows[role.name]
            return table.where(mapped(table.text(column), values.__contains__, bool))
        others = self.judge if role.name == LABELS.name else self.human
        return table.without([column_named(table, name) for name in others])

    def columns_of(self, role: Role) -> Sequence[str]:
        return self.human if role.name == LABELS.name else self.judge


class Destination(Protocol):
    """Takes what a reader finds: a project, or a study in memory."""

    notices: list[str]

    @property
    def shown(self) -> Collection[str] | None:
        """The fields that judges will be shown, if the items are kept for good; else None.

        Kept items cannot be taken back, so where a study would guess at a column, the reader asks.
        """

    def known_items(self) -> Iterable[Item]:
        """Return the items that it has so far."""

    def add_items(self, table: Table, items: list[Item], fields: Collection[str], *, only_new: bool) -> None:
        """Take a part of a file's items, for which it has these `fields`.

        With `only_new`, they came along with grades, and those that are known already stay as they are.
        """

    def end_items(self, source: str) -> None:
        """Conclude a file's items, before its grades come."""

    def add_grades(self, grades: Grades) -> None: ...
