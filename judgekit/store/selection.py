"""How a project's items are chosen for labeling, and which of them are in dev."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from judgekit.core.item import Item
from judgekit.core.rubric import OVERALL, Rubric
from judgekit.core.selection import PICKED, Doubt, Selection
from judgekit.sampling.split import Split, text_digest
from judgekit.sampling.strata import DOUBTFUL, UNPLANNED, doubt_in
from judgekit.store import events, items
from judgekit.store.database import Store


class Sampling:
    """All that makes some items likelier to be labelled than others."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.planned = dict(events.places(store, events.Planned).keys())
        """Each planned item's stratum."""
        self.picked = {event.item for event in events.places(store, events.Picked)}
        self.queued = {event.item for event in events.places(store, events.Queued)}
        self._cuts = sorted({place for event in events.places(store, events.RecentSampled) for place in event})

    @property
    def uneven(self) -> bool:
        """Whether the labels need inclusion weights."""
        return bool(self.planned or self._cuts)

    @cached_property
    def strata(self) -> dict[str, Hashable]:
        """The stratum of every item that could be drawn: its place in the plan, and between which rechecks it came."""
        return {
            id_: (self.planned.get(id_, UNPLANNED), bisect_left(self._cuts, place))
            for id_, place in items.arrivals(self._store).items()
            if id_ not in self.picked
        }

    def of(self, item: str) -> Selection:
        """Return how an item comes to be labelled now."""
        if item in self.picked:
            return Selection.HAND
        if item in self.queued:
            return Selection.RECENT
        if item in self.planned:
            doubt = doubt_in(stratum := self.planned[item])
            doubtful = DOUBTFUL in stratum if doubt is None else doubt is not Doubt.NONE
            return Selection.DOUBTFUL if doubtful else Selection.STRATUM
        return Selection.RANDOM

    def plan(self, strata: Mapping[str, str]) -> Counter[str]:
        """Put items in strata, and return the size of each. An item is planned once: its weight rests on that."""
        new = {id_: stratum for id_, stratum in strata.items() if id_ not in self.planned}
        turn = len({stratum.partition(":")[0] for stratum in self.planned.values()}) + 1
        events.add(self._store, (events.Planned(id_, f"{turn}: {stratum}") for id_, stratum in new.items()))
        return Counter(new.values())

    def plan_by_doubt(self, strata: Mapping[str, str]) -> Counter[str]:
        """Put items in strata of doubt, and return the size of each.

        An item of an earlier plan gets a part of its old stratum. The labels there are a random sample of each part
        too, so their weights stay right.
        """
        divided = {
            id_: stratum for id_, stratum in strata.items() if id_ in self.planned and not doubt_in(self.planned[id_])
        }
        events.add(self._store, (events.Planned(id_, f"{self.planned[id_]}; {part}") for id_, part in divided.items()))
        return self.plan(strata) + Counter(divided.values())

    @property
    def reviewing(self) -> bool:
        """Whether the queue serves doubtful items first."""
        return any(map(doubt_in, set(self.planned.values())))


def pick(store: Store, picked: list[Item]) -> int:
    """Add items that were picked for their grades, at the head of the queue. Return how many are new."""
    with store.writing():
        known = {item.id for item in items.named(store, [item.id for item in picked])}
        events.add_once(store, events.Picked, (events.Picked(item.id) for item in picked))
        events.add_once(store, events.Queued, (events.Queued(item.id) for item in picked))
        items.add(store, (tagged(item) for item in picked if item.id not in known))
    return len(picked) - len(known)


def tagged(item: Item) -> Item:
    """Return the item with the tag that says it was picked."""
    return item if PICKED in item.tags else replace(item, tags=(*item.tags, PICKED))


def split_of(store: Store, among: Iterable[Item]) -> Split:
    """Return the split of these items. They should include all that have labels, which may tie groups together."""
    dev, holdout = events.places(store, events.InDev), events.places(store, events.InHoldout)
    texts = {event.text for event in dev} - {""}
    in_dev = {event.item for event in dev} | read_without_a_rubric(store)
    return Split(among, in_dev, texts, {event.item for event in holdout})


def shown_in_dev(store: Store, rubric: Rubric, among: Collection[str], to_show: Collection[str]) -> set[str]:
    """Return which of some items are in dev. Those of them that are in `to_show` stay there for good.

    For speed, copies are told by their versions. One that differs in white space alone is missed, and follows its
    twin into dev when that is shown.
    """
    kept = {event.item for event in events.places(store, events.InDev)}
    dev = kept | read_without_a_rubric(store)
    if not dev.issuperset(among):
        labelled = {item for (item,) in store.rows("SELECT DISTINCT item FROM labels")}
        dev |= {*among} - labelled if rubric.is_first_reading else set()  # a note with no answer is a reading too
        holdout = {event.item for event in events.places(store, events.InHoldout)}
        dev |= set(filter(Split(items.stand_ins(store, {*labelled, *among}), dev, (), holdout).in_dev, among))
    if new := dev.intersection(to_show) - kept:
        put_in_dev(store, list(items.named(store, new)))
    return dev.intersection(among)


def read_without_a_rubric(store: Store) -> set[str]:
    """Return the items that were marked good or bad before there was a rubric. All are dev, since it rests on them."""
    if not store.value("SELECT 1 FROM wordings WHERE version = ?", OVERALL.version):
        return set()
    return {item for (item,) in store.rows("SELECT item FROM labels WHERE wording = ?", OVERALL.version)}


def put_in_dev(store: Store, chosen: Iterable[Item]) -> None:
    """Keep these items in dev, whatever becomes of their groups and ids."""
    events.add_once(store, events.InDev, (events.InDev(item.id, text_digest(item)) for item in chosen))
