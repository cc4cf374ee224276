"""What a project holds now: its items, and which of its grades still answer today's rubric and items."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from judgekit.core.answers import Answer
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.core.rubric import Rubric
from judgekit.sampling.split import Split
from judgekit.sampling.strata import inclusion_weights
from judgekit.store import grades, items, marks
from judgekit.store.database import Store
from judgekit.store.grades import Label, RecordedVerdict

# In place of a wording's digest, for a label that was already stale in the file that it came from.
EARLIER = "earlier"


def with_claims(rubric: Rubric, parents: Iterable[Item]) -> Iterator[Item]:
    for item in parents:
        yield item
        yield from item.claim_items() if rubric.has_claims else ()


def items_named(store: Store, rubric: Rubric, ids: Collection[str]) -> dict[str, Item]:
    """An id may be a claim's. One that the project lacks is left out."""
    parents = items.named(store, {*ids, *(id_.rpartition("#")[0] for id_ in ids if "#" in id_)})
    return {item.id: item for item in with_claims(rubric, parents) if item.id in ids}


class Versions:
    """Today's version of each dimension, and of some items."""

    def __init__(self, rubric: Rubric, known: Mapping[str, Item]) -> None:
        self.items = known
        self.wording = {dimension.name: dimension.version for dimension in rubric.dimensions}
        self._text: dict[str, str] = {}

    def text(self, item: str) -> str:
        if item not in self._text and item in self.items:
            self._text[item] = version(self.items[item])
        return self._text.get(item, "")

    def group(self, item: str) -> str:
        return (self.items[item].group if item in self.items else None) or item

    def stale(self, grade: Label | RecordedVerdict) -> bool:
        return not answers(grade, self.wording.get(grade.dimension), self.text(grade.item))


def answers(grade: Label | RecordedVerdict, wording: str | None, item_version: str) -> bool:
    """Whether a grade was given under this wording, to this text."""
    return grade.wording == wording and grade.item_version in ("", item_version)


def label_history(store: Store) -> list[Label]:
    """Every label ever given. A note written in the app is on the item, and so on each of its writer's labels there."""
    notes = {(mark.item, mark.annotator): mark.note() for mark in marks.of_kind(store, marks.MarkKind.NOTE)}

    def noted(label: Label) -> Label:
        note = notes.get((label.item, label.annotator)) or notes.get((label.item.rpartition("#")[0], label.annotator))
        return label._replace(note=note) if note and not label.note else label

    return list(map(noted, grades.labels(store)))


def labels_now(store: Store, rubric: Rubric) -> tuple[list[Label], Versions]:
    history = label_history(store)
    versions = Versions(rubric, items_named(store, rubric, {label.item for label in history}))
    labels = standing(history, versions)

    def parent(label: Label) -> str:
        return versions.items[label.item].whole_id if label.item in versions.items else label.item

    labelled: dict[str, set[str]] = {}
    for label in labels:
        if label.origin != "model" and not versions.stale(label):
            labelled.setdefault(label.dimension, set()).add(parent(label))
    if weights := inclusion_weights(store, labelled):
        labels = [label._replace(weight=weights.get((label.dimension, parent(label)))) for label in labels]
    return labels, versions


def dev_items(store: Store, labels: list[Label], versions: Versions) -> list[Item]:
    """Those with a current label, among what `labels_now` gave."""
    split = Split(store)
    ids = dict.fromkeys(label.item for label in labels if not versions.stale(label) and label.item in versions.items)
    return [versions.items[id_] for id_ in ids if split.in_dev(versions.group(id_))]


def standing(history: Iterable[Label], versions: Versions) -> list[Label]:
    """Each expert's last word on an item and dimension: their newest current label, else their newest stale one."""
    last: dict[tuple[object, ...], Label] = {}
    for label in history:
        key = (*seat(label), label.wording if label.wording.startswith(EARLIER) else "")
        if key not in last or not versions.stale(label) or versions.stale(last[key]):
            last[key] = label
    return [label for label in last.values() if label.value]


def seat(label: Label) -> tuple[object, ...]:
    """A later label in the same seat replaces an earlier one. An item has one adjudication, whoever made it."""
    return label.item, label.dimension, None if label.adjudicated else label.annotator.casefold()


def carry_over(
    store: Store, rubric: Rubric, name: str, old_name: str | None = None, wording: str = ""
) -> tuple[int, int]:
    """Give stale labels again under today's wording and items. Counts those carried, and those now off the scale.

    With `wording`, only those that were given under it, to the items as they are.
    """
    dimension = rubric.named(name)
    with store.writing():
        labels, versions = labels_now(store, rubric)
        taken = {seat(label) for label in labels if not versions.stale(label)}
        carried = {
            seat(moved): moved._replace(wording=dimension.version, item_version=versions.text(label.item))
            for label in labels
            if label.dimension == (old_name or dimension.name)
            and (not wording or answers(label, wording, versions.text(label.item)))
            and seat(moved := label._replace(dimension=dimension.name)) not in taken
        }
        fitting = [label for label in carried.values() if dimension.scale.read(label.value)[0] is not Answer.ERROR]
        grades.add_labels(store, rubric, fitting)
    return len(fitting), len(carried) - len(fitting)


def recorded_now(store: Store, judges: Collection[str]) -> list[RecordedVerdict]:
    """The newest edition of each of these judges' recorded verdicts, stale ones included."""
    editions = grades.editions(store)
    return [verdict for judge in judges for verdict in grades.recorded(store, judge, editions[judge])]
