"""What a project holds now: its items, and which of its grades still answer today's rubric and items."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.core.rubric import Rubric
from judgekit.core.selection import Selection
from judgekit.sampling.split import Split
from judgekit.sampling.strata import inclusion_weights
from judgekit.store import grades, items, marks
from judgekit.store.database import Store
from judgekit.store.grades import Label, RecordedVerdict
from judgekit.store.selection import Sampling, split_of

# In place of a digest, for a wording or a text that a grade answers and that the project never had.
EARLIER = "earlier"


def with_claims(rubric: Rubric, parents: Iterable[Item]) -> Iterator[Item]:
    """Yield each item, and after it its claims if the rubric asks about them."""
    for item in parents:
        yield item
        yield from item.claim_items() if rubric.has_claims else ()


def items_named(store: Store, rubric: Rubric, ids: Collection[str]) -> dict[str, Item]:
    """Return the items and claims with these ids. An id that the project lacks is left out."""
    return {item.id: item for item in with_claims(rubric, items.named(store, _and_parents(ids))) if item.id in ids}


class Versions:
    """Today's version of each dimension, and of some items."""

    def __init__(self, rubric: Rubric, known: Mapping[str, Item]) -> None:
        self.items, self._rubric = known, rubric
        self.wording = {dimension.name: dimension.version for dimension in rubric.dimensions}
        self._text: dict[str, str] = {}

    def of(self, store: Store, ids: Collection[str]) -> Versions:
        """Return the versions of these items. Those that are known here are not read or digested again."""
        known = {id_: item for id_, item in self.items.items() if id_ in ids}
        new = set(ids) - known.keys()
        found = Versions(self._rubric, known)
        found._text = {id_: self._text[id_] for id_ in known if id_ in self._text}
        for whole, stored in items.with_versions(store, _and_parents(new)):
            known |= {item.id: item for item in with_claims(self._rubric, [whole]) if item.id in new}
            found._text |= {whole.id: stored} if whole.id in new else {}
        return found

    def text(self, item: str) -> str:
        """Return the version of an item's text. It is empty if the project does not have that yet."""
        if item not in self._text and item in self.items:
            self._text[item] = version(self.items[item])
        return self._text.get(item, "")

    def item(self, id_: str) -> Item:
        """Return an item, with no text if the project does not have it yet."""
        return self.items.get(id_) or Item(id_)

    def stale(self, grade: Label | RecordedVerdict) -> bool:
        return not answers(grade, self.wording.get(grade.dimension), self.text(grade.item))


def answers(grade: Label | RecordedVerdict, wording: str | None, item_version: str) -> bool:
    """Return whether a grade was given under this wording, to this text."""
    return grade.wording == wording and grade.item_version == item_version


def bound[Grade: (Label, RecordedVerdict)](store: Store, rubric: Rubric, given: list[Grade]) -> list[Grade]:
    """Return the grades, with each that came before its item bound to that item's first text."""
    if not (early := {grade.item for grade in given if not grade.item_version}):
        return given
    first = {item.id: version(item) for item in with_claims(rubric, items.first_texts(store, _and_parents(early)))}

    def text(id_: str) -> str:
        return first.get(id_) or (EARLIER if rubric.has_claims and id_.rpartition("#")[0] in first else "")

    return [grade if grade.item_version else grade._replace(item_version=text(grade.item)) for grade in given]


def label_history(store: Store, rubric: Rubric) -> list[Label]:
    """Return every label ever given, oldest first. A note written in the app goes with each of its writer's labels."""
    notes = {(mark.item, mark.annotator): mark.note() for mark in marks.of_kind(store, marks.MarkKind.NOTE)}

    def noted(label: Label) -> Label:
        note = notes.get((label.item, label.annotator)) or notes.get((label.item.rpartition("#")[0], label.annotator))
        return label._replace(note=note) if note and not label.note else label

    labels = bound(store, rubric, grades.labels(store))
    return list(map(noted, labels)) if notes else labels


class Labels:
    """A project's labels as they stand, with their items.

    Args:
        known: The versions from an earlier reading, if no item and no wording has changed since.
    """

    def __init__(self, store: Store, rubric: Rubric, known: Versions | None = None) -> None:
        self._store, self.history = store, label_history(store, rubric)
        self.versions = (known or Versions(rubric, {})).of(store, {label.item for label in self.history})
        self.standing = standing(self.history, self.versions)
        """Each expert's last word on each item and dimension, even if it is stale."""
        self.current = [label for label in self.standing if not self.versions.stale(label)]

    @cached_property
    def items(self) -> list[Item]:
        """The items that have a current label."""
        known = self.versions.items
        return [known[id_] for id_ in dict.fromkeys(label.item for label in self.current) if id_ in known]

    @cached_property
    def split(self) -> Split:
        return split_of(self._store, map(self.versions.item, dict.fromkeys(label.item for label in self.history)))

    @property
    def dev_items(self) -> list[Item]:
        return [item for item in self.items if self.split.in_dev(item.id)]

    @cached_property
    def weighted(self) -> list[Label]:
        """The standing labels, with inclusion weights where some items were likelier to be labelled than others."""
        if not (sampling := Sampling(self._store)).uneven:
            return self.standing
        whole = {label.item: self.versions.item(label.item).whole_id for label in self.standing}
        labelled: dict[str, dict[str, float]] = {}
        for label in filter(is_evidence, self.current):
            labelled.setdefault(label.dimension, {})[whole[label.item]] = label.weight or 1
        weights = {name: inclusion_weights(sampling.strata, own) for name, own in labelled.items()}
        return [each._replace(weight=weights.get(each.dimension, {}).get(whole[each.item])) for each in self.standing]


def is_evidence(label: Label) -> bool:
    """Return whether a current label counts towards a rate or a certificate."""
    return label.origin != "model" and label.selection != Selection.HAND


def standing(history: Iterable[Label], versions: Versions) -> list[Label]:
    """Return the last word in each seat: its newest current label, else its newest stale one."""
    last: dict[tuple[object, ...], Label] = {}
    for label in history:
        key = (*seat(label), label.wording if label.wording.startswith(EARLIER) else "")
        if key not in last or not versions.stale(label) or versions.stale(last[key]):
            last[key] = label
    return [label for label in last.values() if label.value]


def seat(label: Label) -> tuple[object, ...]:
    """Return what a label shares with any later one that replaces it.

    An item has one adjudication, whoever made it; and beside that, one correction made in view of a verdict.
    """
    if label.adjudicated:
        return label.item, label.dimension, label.selection == Selection.HAND
    return label.item, label.dimension, label.annotator.casefold()


def recorded_now(store: Store, rubric: Rubric, judges: Collection[str]) -> list[RecordedVerdict]:
    """Return the newest edition of each of these judges' recorded verdicts, stale ones included."""
    editions = grades.editions(store)
    newest = [each for judge in judges if judge in editions for each in grades.recorded(store, judge, editions[judge])]
    return bound(store, rubric, newest)


def _and_parents(ids: Collection[str]) -> set[str]:
    return {*ids, *(id_.rpartition("#")[0] for id_ in ids if "#" in id_)}
