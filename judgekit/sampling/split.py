"""Dev and holdout. Disagreements are shown on dev only, so that the holdout can still test a judge tuned on them."""

from collections.abc import Iterable, Mapping

from judgekit.core.digest import digest
from judgekit.store import events
from judgekit.store.database import Store
from judgekit.store.events import Event

DEV_SHARE = 0.3


class Split:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._dev, self._holdout = events.latest(store, Event.DEV), events.latest(store, Event.HOLDOUT)

    def in_dev(self, group: str) -> bool:
        if group in self._dev or group in self._holdout:
            return self._dev.get(group, 0) > self._holdout.get(group, 0)
        return _lot(group) < DEV_SHARE

    def declare(self, in_dev: Mapping[str, bool]) -> int:
        """Take a file's own split. Gives the number of groups that stay in dev because they may have been seen."""
        moved = [group for group, dev in in_dev.items() if dev != self.in_dev(group)]
        out = [group for group in moved if not in_dev[group]]
        shown = bool(events.latest(self._store, Event.SHOWN))
        seen = {group for group in out if shown or group in self._dev}
        events.add(self._store, Event.DEV, (group for group in moved if in_dev[group]))
        events.add(self._store, Event.HOLDOUT, (group for group in out if group not in seen))
        return len(seen)

    def reveal(self, groups: Iterable[str], count: int) -> int:
        """Move holdout groups to dev, by lot. Taking those that a judge got wrong would flatter it on the rest."""
        chosen = sorted({group for group in groups if not self.in_dev(group)}, key=_lot)[:count]
        events.add(self._store, Event.DEV, chosen)
        return len(chosen)


def saw_no_labels(store: Store, fingerprint: str) -> bool:
    """Whether the judge was fixed before anyone could have tuned it on dev."""
    if events.latest(store, Event.TUNED):
        return False
    shown = events.latest(store, Event.SHOWN).values()
    fixed = events.latest(store, Event.FIXED).get(fingerprint)
    return not shown or (fixed is not None and fixed < min(shown))


def _lot(group: str) -> float:
    return int(digest(["split", group], 12), 16) / 16**12
