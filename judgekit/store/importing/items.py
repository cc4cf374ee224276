"""Items into a project, a part of a file at a time."""

from collections import Counter

from judgekit.core.errors import InputError, counted, listed
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.formats.reading.items import refuse_duplicate
from judgekit.formats.tables.table import Table
from judgekit.store import items
from judgekit.store.database import Store
from judgekit.store.importing.common import Imported

_EXAMPLES = 6


class ItemImport:
    """With `only_new`, the items come along with their grades, and those that the project has stay as they are."""

    def __init__(self, store: Store, *, replace: bool, only_new: bool = False) -> None:
        self._store, self._replace, self._only_new = store, replace, only_new
        self._start, self._result = items.last_change(store), Imported()
        self._extra: dict[str, None] = {}
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = {"rewritten": [], "empty": []}
        self.all_empty = True

    def add(self, table: Table, rows: list[Item]) -> None:
        given = {item.id: item for item in rows}
        new, self.all_empty = dict(given), self.all_empty and not any(item.gradable for item in rows)
        for place, old in items.placed(self._store, given):
            item = given[old.id]
            same = items.serialised(old) == items.serialised(item)
            if place > self._start and not same:
                refuse_duplicate(table, rows.index(item), item.id, f"an earlier {table.unit}")
            if self._only_new:
                rewritten = old.gradable and item.gradable and old.written != item.written
            else:
                rewritten = not same and version(old) not in ("", version(item))
            self._note("rewritten", item, rewritten and not self._replace)
            if same or (self._only_new and not rewritten):
                del new[old.id]
                self._result.unchanged += place <= self._start
            else:
                self._result.changed += 1
                self._result.added -= 1
        items.add(self._store, new.values())
        self._result.added += len(new)
        for item in new.values() if self._only_new else rows:
            self._extra |= dict.fromkeys(item.extra or ())
            self._note("empty", item, not item.gradable and item.length is None)

    def finish(self, source: str) -> Imported:
        if count := self._counts["rewritten"]:
            raise InputError(
                f"{source}: the project has another text under {counted(count, 'id')} "
                f"({listed(self._examples['rewritten'], 5)}). Give new items new ids; or add --replace, "
                "which makes their labels and verdicts stale."
            )
        if self._extra:
            self._result.notices.append(f"Kept, but not shown to experts or judges: {listed(self._extra)}.")
        if count := self._counts["empty"]:
            self._result.notices.append(
                f"No output to grade in {counted(count, 'item')} ({listed(self._examples['empty'], 5)}). "
                "If it is in another column, name that: --column output=NAME"
            )
        return self._result

    def _note(self, what: str, item: Item, applies: bool) -> None:
        if applies:
            self._counts[what] += 1
            self._examples[what] = [*self._examples[what], item.id][:_EXAMPLES]
