"""Stratified labeling: the queue takes more of the rare strata, and inclusion weights undo that in every figure."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from judgekit.store import events, items
from judgekit.store.database import Store

UNPLANNED = ""

# A stratum's share of the labels goes as its size to this power. Equal shares would starve the big one, which hides
# the failures that the judge misses.
POWER = 0.4


def strata_of(store: Store) -> dict[str, str]:
    """Each planned item's stratum."""
    pairs = (subject.partition("\t") for subject in events.latest(store, events.Event.STRATUM))
    return {item: stratum for stratum, _, item in pairs}


def places(ids: Sequence[str], strata: Mapping[str, str]) -> list[float]:
    """For items in random order, where each comes in the queue. Within a stratum the order stays as it was."""
    sizes, seen = Counter(strata.get(id_, UNPLANNED) for id_ in ids), Counter[str]()
    found = []
    for id_ in ids:
        stratum = strata.get(id_, UNPLANNED)
        found.append(seen[stratum] / sizes[stratum] ** POWER)
        seen[stratum] += 1
    return found


def inclusion_weights(store: Store, labelled: Mapping[str, Collection[str]]) -> dict[tuple[str, str], float]:
    """By dimension and labelled item: how many items of its stratum it stands for. Empty where there is no plan."""
    if not (strata := strata_of(store)):
        return {}
    sizes, weights = Counter(strata.get(id_, UNPLANNED) for id_, *_ in items.outlines(store)), {}
    for dimension, ids in labelled.items():
        taken = Counter(strata.get(id_, UNPLANNED) for id_ in ids)
        for id_ in ids:
            stratum = strata.get(id_, UNPLANNED)
            weights[dimension, id_] = max(sizes[stratum] / taken[stratum], 1)
    return weights
