"""The evidence that a certificate rests on, as a set of facts. Adding evidence only adds facts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from judgekit.core.digest import digest
from judgekit.core.errors import counted
from judgekit.core.item import Item
from judgekit.judging.template import column_texts
from judgekit.store.current import Labels, is_evidence
from judgekit.store.database import Position, Store
from judgekit.store.grades import Label, RecordedVerdict

type Fact = tuple[str, ...]
"""What kind of thing it is about, the item, and what is so."""

_BESIDE_THE_TEXT = ("system", "system_a", "system_b", "length", "length_a", "length_b")


class Evidence:
    """The labels of each dimension, the text and groups of their items, and recorded verdicts on those items."""

    def __init__(self, labels: Labels, recorded: Iterable[RecordedVerdict]) -> None:
        versions, self._item = labels.versions, labels.versions.item
        about = cache(lambda id_: list(_about(versions.item(id_), versions.text(id_))))
        given: defaultdict[tuple[str, str], list[Label]] = defaultdict(list)
        for label in filter(is_evidence, labels.current):
            given[label.dimension, label.item].append(label)
        self._labels: defaultdict[str, set[Fact]] = defaultdict(set)
        for (dimension, item), own in given.items():
            self._labels[dimension].update(about(item), _standing(own))
        self._verdicts: defaultdict[tuple[str, str], set[Fact]] = defaultdict(set)
        for each in recorded:
            if (each.dimension, each.item) in given and not versions.stale(each):
                fact = "verdict", each.item, each.sample, each.shown, each.value, each.model
                self._verdicts[each.judge, each.dimension].add(fact)
        self._digest = cache(lambda dimension: _digest(self._labels[dimension]))

    def digest(self, judge: str, dimension: str, columns: Collection[str] = ()) -> str:
        """Return a digest of what a judge's status on a dimension rests on. Its prompt may name more `columns`."""
        return digest([self._digest(dimension), _digest(self._own(judge, dimension, columns))], 16)

    def changed_in(self, later: Evidence, judge: str, dimension: str, columns: Collection[str] = ()) -> str:
        """Return in a few words which of these facts no longer hold later. It is empty if all do."""
        lost = self._labels[dimension] - later._labels[dimension]
        lost |= self._own(judge, dimension, columns) - later._own(judge, dimension, columns)
        counts = Counter(kind for kind, _ in {fact[:2] for fact in lost})
        return ", ".join(f"the {kind} of {counted(count, 'item')}" for kind, count in sorted(counts.items()))

    def _own(self, judge: str, dimension: str, columns: Collection[str]) -> set[Fact]:
        """Return the facts that bear on one judge alone."""
        labelled = {fact[1] for fact in self._labels[dimension]} if columns else ()
        return self._verdicts[judge, dimension] | {
            (f"column {name}", id_, text or "")
            for id_ in labelled
            for name, text in column_texts(dict.fromkeys(columns, ""), self._item(id_)).items()
        }


def only_added_to(store: Store, since: Position) -> bool:
    """Return whether no row after this position could revise one before it. It reads only the later rows."""
    items = """SELECT 1 FROM items new WHERE seq > ?1 AND (
        EXISTS (SELECT 1 FROM items WHERE id = new.id AND seq <= ?1)
        OR EXISTS (SELECT 1 FROM labels WHERE item >= new.id AND item < new.id || '$' AND seq <= ?2))"""
    labels = """SELECT DISTINCT old.annotator, new.annotator, old.adjudicated OR new.adjudicated
        FROM labels new JOIN labels old USING (item, dimension) WHERE new.seq > ?1 AND old.seq <= ?1"""
    pairs = store.rows(labels, since.labels).fetchall()
    return not (
        any(settles or one.casefold() == other.casefold() for one, other, settles in pairs)
        or store.value(items, since.items, since.labels)
        or store.value("SELECT 1 FROM verdicts WHERE seq > ? AND edition > 1", since.verdicts)
    )


def _about(item: Item, text: str) -> Iterator[Fact]:
    yield "group", item.id, item.group or item.id
    yield from [("text", item.id, text)] * bool(text)
    yield from (("tags", item.id, tag) for tag in item.tags)
    yield from ((name, item.id, str(own)) for name in _BESIDE_THE_TEXT if (own := getattr(item, name)) is not None)


def _standing(labels: list[Label]) -> list[Fact]:
    """Return the facts of one item's labels. An adjudication that overrules the experts takes theirs away."""
    if len(labels) > 1 and (settled := [label for label in labels if label.adjudicated]):
        votes = Counter(label.value for label in labels if not label.adjudicated)
        labels = settled if votes[settled[0].value] < max(votes.values()) else labels
    return [
        ("label", each.item, "" if each.adjudicated else each.annotator.casefold(), each.value, str(each.weight))
        for each in labels
    ]


def _digest(facts: set[Fact]) -> str:
    return digest("\n".join(sorted(map("\t".join, facts))).encode(errors="replace"))
