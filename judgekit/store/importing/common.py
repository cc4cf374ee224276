"""What the imports of items, labels and verdicts share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from judgekit.core.answers import Answer
from judgekit.core.errors import InputError, counted, listed
from judgekit.core.progress import Progress
from judgekit.core.rubric import Rubric
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.layout import LABELS, Role
from judgekit.formats.reading.redaction import Redactor
from judgekit.store import items
from judgekit.store.current import Versions, items_named
from judgekit.store.database import Store


@dataclass
class Imported:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    notices: list[str] = field(default_factory=list)


@dataclass
class Receipt:
    """What came of an import, for each of items, labels and verdicts."""

    counts: dict[str, Counter[str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def add(self, what: str, done: Imported) -> None:
        self.counts.setdefault(what, Counter()).update(added=done.added, changed=done.changed, unchanged=done.unchanged)
        self.notices += done.notices

    def lines(self) -> list[str]:
        line = "{}: {added:,} new, {changed:,} changed, {unchanged:,} there already."
        return [
            *(line.format(what.capitalize(), **each) for what, each in self.counts.items()),
            *dict.fromkeys(self.notices),
        ]

    def to_dict(self, what: str) -> dict[str, Any]:
        """The counts of `what`, else of the items, also stand at the top."""
        top = self.counts.get(what) or next(iter(self.counts.values()))
        return {**top, **self.counts, "notices": list(dict.fromkeys(self.notices))}


@dataclass(frozen=True)
class Options:
    what: str = ""
    """items, labels or verdicts. Empty for whatever the file holds."""
    headers: Headers = field(default_factory=Headers)
    human: Sequence[str] = ()
    """The columns of a wide table that hold labels; and `judge`, verdicts."""
    judge: Sequence[str] = ()
    name: str = ""
    """Whose grades they are, where the file does not say."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The dimension for the name of a score or label in a log."""
    replace: bool = False
    sample: int | None = None
    redactor: Redactor | None = None
    progress: Progress = lambda *_: None

    def columns_of(self, role: Role) -> Sequence[str]:
        return self.human if role.name == LABELS.name else self.judge


def versions_for(store: Store, rubric: Rubric, read: Grades, also: Iterable[str] = ()) -> Versions:
    """Also reports the ids that name no item. Their grades are kept, for when the items come."""
    ids = dict.fromkeys(read.cells("item_id").tolist())
    known = items_named(store, rubric, {*ids, *also})
    if unknown := [id_ for id_ in ids if id_ not in known]:
        examples = f"{counted(len(unknown), 'id')} ({listed(unknown, 5)})"
        if len(unknown) == len(ids) and (theirs := items.ids(store)):
            raise InputError(
                f"{read.table.source}: none of its {examples} is an item of the project ({listed(theirs, 5)})."
            )
        read.notices.append(f"The project has no item yet for {examples}: judgekit import items FILE")
    return Versions(rubric, known)


def rows_of(frame: Any, names: list[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(frame[name].tolist() for name in names), strict=True)


def spelling(rubric: Rubric, dimension: str, text: str, answer: int, value: float) -> str:
    """The rubric's own; what is off the scale stays as it was written."""
    return text if text and answer == Answer.ERROR else rubric.by_name[dimension].scale.write(Answer(answer), value)
