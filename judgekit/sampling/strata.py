"""Stratified labeling: the queue takes more of the rare strata, and inclusion weights undo that in every metric."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from judgekit.core.selection import DOUBT_PRIORITY, Doubt

UNPLANNED, DOUBTFUL = "", "dev, judges differ or waver"

# A stratum's share of the labels goes as its size to this power. Equal shares would starve the big one, which hides
# the failures that the judge misses.
POWER = 0.4


def doubt_in(stratum: str) -> Doubt | None:
    """Return the doubt of a stratum's items, or None if they were not sorted by it."""
    return next((doubt for doubt in Doubt if stratum.endswith(doubt)), None)


def places(ids: Sequence[str], strata: Mapping[str, str]) -> list[float]:
    """Return where each of these items, in random order, comes in the queue. Within a stratum the order stays.

    Every stratum's first item is at the head, so none goes without a label. Once any is sorted by doubt, an item's
    chance goes by its doubt alone.
    """
    sizes, seen = Counter(strata.get(id_, UNPLANNED) for id_ in ids), Counter[str]()
    if any(map(doubt_in, sizes)):
        rates = {name: float(size * DOUBT_PRIORITY[doubt_in(name) or Doubt.NONE]) for name, size in sizes.items()}
    else:
        rates = {name: size**POWER for name, size in sizes.items()}
    found = []
    for id_ in ids:
        stratum = strata.get(id_, UNPLANNED)
        found.append(seen[stratum] / rates[stratum])
        seen[stratum] += 1
    return found


def inclusion_weights(strata: Mapping[str, Hashable], labelled: Mapping[str, float]) -> dict[str, float]:
    """Return how many items each labelled one stands for: one over its chance of being chosen.

    Args:
        strata: The stratum of every item, labelled or not.
        labelled: The weight that each labelled item came with, else 1. Its share of its stratum is in proportion.
    """
    sizes = Counter(strata.values())
    taken: dict[Hashable, float] = {}
    for id_, weight in labelled.items():
        taken[strata.get(id_)] = taken.get(strata.get(id_), 0) + weight
    return {
        id_: sizes[strata[id_]] * weight / taken[strata[id_]] if id_ in strata else weight
        for id_, weight in labelled.items()
    }
