"""What the imports of items, labels and verdicts share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from judgekit.core.answers import Answer
from judgekit.core.errors import InputError, counted, listed
from judgekit.core.remedies import Advice, Command, Option
from judgekit.core.rubric import Rubric
from judgekit.formats.reading.grades import Grades
from judgekit.store import grades, items
from judgekit.store.current import Versions, items_named, label_history, recorded_now
from judgekit.store.database import Store


@dataclass
class Imported:
    """What came of the items, the labels or the verdicts of one file."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    notices: list[str] = field(default_factory=list)


@dataclass(repr=False)
class Receipt:
    """What came of an import, for each of items, labels and verdicts."""

    counts: dict[str, Counter[str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def add(self, what: str, done: Imported) -> None:
        self.counts.setdefault(what, Counter()).update(added=done.added, changed=done.changed, unchanged=done.unchanged)
        self.notices += done.notices

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """Return the counts and the notices, for a reader."""
        line = "{}: {added:,} new, {changed:,} changed, {unchanged:,} there already."
        return [
            *(line.format(what.capitalize(), **each) for what, each in self.counts.items()),
            *dict.fromkeys(self.notices),
        ]

    def to_dict(self, what: str = "") -> dict[str, Any]:
        """Return the counts of each kind. Those of `what`, else of the first kind, also stand at the top."""
        top = self.counts.get(what) or next(iter(self.counts.values()))
        none = {kind: dict.fromkeys(top, 0) for kind in ("items", "labels", "verdicts")}
        return {**top, **none, **self.counts, "notices": list(dict.fromkeys(self.notices))}


def versions_for(store: Store, rubric: Rubric, read: Grades, also: Iterable[str] = ()) -> Versions:
    """Return the versions of a file's items, and report the ids that name none. Their grades wait for the items."""
    ids = dict.fromkeys(read.cells("item_id").tolist())
    known = items_named(store, rubric, {*ids, *also})
    if unknown := [id_ for id_ in ids if id_ not in known]:
        examples = f"{counted(len(unknown), 'id')} ({listed(unknown, 5)})"
        if len(unknown) == len(ids) and (theirs := items.ids(store)):
            raise InputError(
                f"{read.table.source}: none of its {examples} is an item of the project ({listed(theirs, 5)})."
            )
        read.notices.append(Advice(t"The project has no item yet for {examples}: {Command('import items', 'FILE')}"))
    return Versions(rubric, known)


def refuse_own_labels(rubric: Rubric, store: Store, read: Grades) -> None:
    """Refuse a file after which one rater's grades are both labels and verdicts. They would agree perfectly."""
    judges = {name.casefold(): name for name in grades.editions(store)}
    names = {name.casefold() for name in set(read.cells(read.role.rater))} & judges.keys() & grades.annotators(store)
    for name in sorted(names):
        own = (each for each in label_history(store, rubric) if each.annotator.casefold() == name)
        labels = {(each.item, each.dimension): each.value for each in own if each.origin != "model"}
        verdicts = recorded_now(store, rubric, [judges[name]])
        same = [labels[key] == each.value for each in verdicts if (key := (each.item, each.dimension)) in labels]
        if len(same) > 1 and all(same):
            sides = t"{Command('import', 'FILE', Option('human', 'NAME'))} with {Option('judge', 'NAME')}"
            raise InputError(
                f"{read.table.source}: the grades of {judges[name]} would be both labels and verdicts.",
                t"Name each side's raters: {sides}. "
                t"If the project has a judge among its experts, first undo that import on the app's Import page.",
            )


def rows_of(frame: Any, names: list[str]) -> Iterator[tuple[Any, ...]]:
    return zip(*(frame[name].tolist() for name in names), strict=True)


def spelling(rubric: Rubric, dimension: str, text: str, answer: int, value: float) -> str:
    """Return a grade in the rubric's own spelling. What is off the scale stays as it was written."""
    return text if text and answer == Answer.ERROR else rubric.by_name[dimension].scale.write(Answer(answer), value)
