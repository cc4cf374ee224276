"""Stratified labeling: the queue takes more of the rare strata, and inclusion weights undo that in every metric."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

UNPLANNED, DOUBTFUL = "", "dev, judges differ or waver"

# A stratum's share of the labels goes as its size to this power. Equal shares would starve the big one, which hides
# the failures that the judge misses.
POWER = 0.4


def places(ids: Sequence[str], strata: Mapping[str, str]) -> list[float]:
    """Return where each of these items, in random order, comes in the queue. Within a stratum the order stays."""
    sizes, seen = Counter(strata.get(id_, UNPLANNED) for id_ in ids), Counter[str]()
    found = []
    for id_ in ids:
        stratum = strata.get(id_, UNPLANNED)
        found.append(seen[stratum] / sizes[stratum] ** POWER)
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
