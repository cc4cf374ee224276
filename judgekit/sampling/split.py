"""Dev and holdout. Disagreements are shown on dev only, so that the holdout can still test a judge tuned on them."""

from collections.abc import Collection, Iterable

from judgekit.calibration.copies import group_names, text_key
from judgekit.core.digest import digest
from judgekit.core.item import Item

DEV_SHARE = 0.3


class Split:
    """Which of some items are in dev. A group is on one side as a whole, and copies are one group.

    Args:
        dev: The ids of the items that were shown or put in dev. Each takes its group along.
        dev_texts: The `text_digest` that those had then.
        holdout: The ids that a file put in the holdout. Any other group goes by a stable hash of its name.
    """

    def __init__(
        self, items: Iterable[Item], dev: Collection[str], dev_texts: Collection[str], holdout: Collection[str]
    ) -> None:
        self.items = {item.id: item for item in items}
        self.groups = dict(zip(self.items, group_names([*self.items.values()])[0], strict=True))
        self.pinned = {
            self.groups[id_]
            for id_, item in self.items.items()
            if id_ in dev or (dev_texts and text_digest(item) in dev_texts)
        }
        """The groups that are in dev for good."""
        self._holdout = {self.groups[id_] for id_ in holdout if id_ in self.groups}

    def in_dev(self, item: str) -> bool:
        group = self.groups[item]
        return group in self.pinned or (group not in self._holdout and _lot(group) < DEV_SHARE)

    def drawn(self, ids: Collection[str], count: int) -> list[str]:
        """Return those of the items that are in `count` holdout groups, drawn by lot.

        Moving just the items that a judge got wrong to dev would flatter it on the rest.
        """
        chosen = set(sorted({self.groups[id_] for id_ in ids if not self.in_dev(id_)}, key=_lot)[:count])
        return [id_ for id_ in ids if self.groups[id_] in chosen]


def text_digest(item: Item) -> str:
    """Return a digest that copies share. It is empty for an item whose text is not known."""
    return "" if (key := text_key(item)) is None else digest(key, 16)


def _lot(group: str) -> float:
    return int(digest(["split", group], 12), 16) / 16**12
