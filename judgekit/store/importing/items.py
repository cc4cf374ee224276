"""Items into a project, a part of a file at a time."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from judgekit.core.errors import InputError, counted, listed
from judgekit.core.item import Item
from judgekit.core.remedies import Option
from judgekit.core.rendering import version
from judgekit.core.selection import PICKED
from judgekit.formats.reading.items import refuse_duplicate
from judgekit.formats.tables.table import Table
from judgekit.store import events, items
from judgekit.store.database import Store
from judgekit.store.importing.common import Imported

_EXAMPLES = 6
_OF_THE_OUTPUT = ("claims", "length", "length_a", "length_b")


class ItemImport:
    """One file's items. With `replace`, the file may give an id another text, and an empty cell erases."""

    def __init__(self, store: Store, *, replace: bool) -> None:
        self._store, self._replace = store, replace
        self._start, self._result = items.last_change(store), Imported()
        self._extra: dict[str, None] = {}
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = {"rewritten": [], "empty": []}

    def add(self, table: Table, rows: list[Item], fields: Collection[str], *, only_new: bool) -> None:
        """Store the rows that are new or changed. See `Destination.add_items`."""
        new = {item.id: item for item in rows}
        for place, old in items.placed(self._store, [*new]):
            given = new[old.id]
            item = new[old.id] = _merged(old, given, fields if self._replace else ())
            same = items.serialised(old) == items.serialised(item)
            if place > self._start and not same:
                refuse_duplicate(table, rows.index(given), item.id, f"an earlier {table.unit}")
            if only_new:
                rewritten = old.gradable and given.gradable and old.written != given.written
            else:
                other_claims = old.claims is not None and old.claims != item.claims
                rewritten = not same and (version(old) not in ("", version(item)) or other_claims)
            self._note("rewritten", item, rewritten and not self._replace)
            if same or (only_new and not rewritten):
                del new[old.id]
                self._result.unchanged += place <= self._start
            else:
                self._result.changed += 1
                self._result.added -= 1
        items.add(self._store, new.values())
        events.add(self._store, (events.Picked(item.id) for item in new.values() if PICKED in item.tags))
        self._result.added += len(new)
        for item in new.values():
            if item.extra:
                self._extra |= dict.fromkeys(item.extra)
            if not item.gradable:
                self._note("empty", item, item.length is None)

    def finish(self, source: str) -> Imported:
        """Return the counts, or refuse a file that would rewrite items unasked, or store one with nothing to grade."""
        if count := self._counts["rewritten"]:
            raise InputError(
                f"{source}: the project has another text under {counted(count, 'id')} "
                f"({listed(self._examples['rewritten'], 5)}).",
                t"Give new items new ids; or add {Option('replace')}, which makes their labels and verdicts stale.",
            )
        if count := self._counts["empty"]:
            others = f" (there are: {listed(self._extra)})" * bool(self._extra)
            raise InputError(
                f"{source}: there is nothing to grade in {counted(count, 'item')} "
                f"({listed(self._examples['empty'], 5)}).",
                t"If it is in another column{others}, add {Option('columns', 'NAME', 'output')}. "
                t"Otherwise fill those rows, or take them out.",
            )
        if self._extra:
            self._result.notices.append(f"Kept, but not shown to experts or judges: {listed(self._extra)}.")
        return self._result

    def _note(self, what: str, item: Item, applies: bool) -> None:
        if applies:
            self._counts[what] += 1
            self._examples[what] = [*self._examples[what], item.id][:_EXAMPLES]


def _merged(old: Item, given: Item, erasable: Collection[str]) -> Item:
    """Return the old item with what the file gives. Only an `erasable` field that the file leaves empty is lost."""
    if given.gradable and old.gradable and given.is_pair != old.is_pair:
        old = replace(old, output=None, output_a=None, output_b=None)
    changes = {name: getattr(given, name) for name in erasable} | given.record()
    changes["extra"] = {**(old.extra or {}), **(given.extra or {})} or None
    item = replace(old, **changes)
    if old.gradable and (old.written, old.output_a, old.output_b) != (item.written, item.output_a, item.output_b):
        return replace(item, **{name: getattr(given, name) for name in _OF_THE_OUTPUT})
    return item
