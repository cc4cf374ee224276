"""Taking an import back. This is the only code that deletes rows.

What is known of the items stays on record: which were shown or picked by hand, and which judges were tried on them.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path

from judgekit.core.errors import InputError, counted
from judgekit.core.item import Item
from judgekit.core.rubric import Rubric
from judgekit.store import events, items
from judgekit.store.current import with_claims
from judgekit.store.database import Position, Store
from judgekit.store.selection import put_in_dev, split_of


@dataclass(frozen=True)
class Undo:
    """An import, and the rows that undoing it removes."""

    number: int
    """Tells it from every other import of the project."""
    sources: list[str]
    at: str
    items: int
    """Its new items, and the texts or fields that it gave to earlier ones."""
    labels: int
    verdicts: int
    kept: int
    """Its items that stay, since someone has labelled, flagged or written on them since."""
    obstacle: str = ""
    """Why it can no longer be undone."""


@contextmanager
def recording(store: Store, sources: Sequence[object]) -> Iterator[None]:
    """Put the rows that are added inside on record as one import, if there are any."""
    with store.writing():
        before = store.position()
        yield
        if (after := store.position()) != before:
            marks = store.value("SELECT max(seq) FROM marks") or 0
            names = [Path(each).name if isinstance(each, str | PathLike) else "a table" for each in sources]
            events.add(store, [events.Imported(json.dumps(names), *before, *after, marks)])


def last_import(store: Store) -> Undo | None:
    """Return the latest import that has not been undone, if there is one. Nothing is changed."""
    found = _latest(store)
    return found and _plan(store, *found)[0]


def undo_import(store: Store, rubric: Rubric, number: int | None = None) -> Undo:
    """Remove what the latest import added, bring back what it replaced, and return the counts.

    Args:
        number: Refuse unless the latest import is still this one.
    """
    with store.writing():
        if (found := _latest(store)) is None:
            raise InputError("There is no import to undo.")
        (undo, kept), (before, after) = _plan(store, *found), _ends(found[1])
        if number not in (None, undo.number):
            raise InputError("Another import has been made or undone meanwhile.", "Nothing was undone.")
        if undo.obstacle:
            raise InputError(f"The last import can no longer be undone: {undo.obstacle}.", "Nothing was undone.")
        _keep_groups_in_dev(store, rubric)
        sql = "SELECT DISTINCT judge, edition FROM verdicts WHERE seq > ? AND seq <= ?"
        editions = store.rows(sql, before.verdicts, after.verdicts).fetchall()
        events.add(store, (events.EditionUndone(*each) for each in editions))
        store.rows("PRAGMA secure_delete = ON")  # the file may have been one that should have been masked
        _delete(store, "items", before.items, after.items, kept)
        _delete(store, "labels", before.labels, after.labels)
        _delete(store, "verdicts", before.verdicts, after.verdicts)
        events.add(store, [events.ImportUndone(undo.number, *store.position())])
    return undo


def surviving(store: Store, position: Position, taken: datetime) -> Position:
    """Return a position that was taken at some time, less the places that later undos freed for other rows."""
    for event, at in events.timeline(store, events.ImportUndone):
        if datetime.fromisoformat(at) >= taken.replace(microsecond=0):
            position = Position(*map(min, position, event[1:], strict=True))
    return position


def _latest(store: Store) -> tuple[int, events.Imported, str] | None:
    undone = {event.number for event in events.places(store, events.ImportUndone)}
    sql = "SELECT seq, subject, at FROM events WHERE kind = ? ORDER BY seq DESC"
    for number, subject, at in store.rows(sql, events.Imported.__name__).fetchall():
        if number not in undone:
            return number, events.Imported(*json.loads(subject)), at
    return None


def _ends(imported: events.Imported) -> tuple[Position, Position]:
    return Position(*imported[1:4]), Position(*imported[4:7])


def _plan(store: Store, number: int, imported: events.Imported, at: str) -> tuple[Undo, set[str]]:
    """Return what undoing an import would do, and the ids of its items that would stay."""
    before, after = _ends(imported)
    own = {id_ for (id_,) in store.rows("SELECT id FROM items WHERE seq > ? AND seq <= ?", before.items, after.items)}
    sql = "SELECT item FROM labels WHERE seq > ? UNION SELECT item FROM marks WHERE seq > ? AND kind != 'skip'"
    worked_on = {id_ for (id_,) in store.rows(sql, after.labels, imported.marks)}
    kept = own & (worked_on | {id_.rpartition("#")[0] for id_ in worked_on})

    def since(kind: type[events.Event]) -> bool:
        return any(place > number for place in events.places(store, kind).values())

    obstacle = ""
    if after.labels > before.labels and since(events.LabelsCarried):
        obstacle = "labels have since been carried over to another wording"
    elif after.verdicts > before.verdicts and (later := store.position().verdicts - after.verdicts) > 0:
        obstacle = f"{counted(later, 'later verdict')} may have been made from its own"
    elif own and (since(events.RecentSampled) or since(events.TrafficChanged)):
        obstacle = "a recheck has since counted on its items"
    counts = len(own - kept), after.labels - before.labels, after.verdicts - before.verdicts, len(kept)
    return Undo(number, json.loads(imported.sources), at, *counts, obstacle), kept


def _keep_groups_in_dev(store: Store, rubric: Rubric) -> None:
    """Put each item that is in dev for good there in its own right, since what holds it there may be removed."""
    labelled = {id_: Item(id_) for (id_,) in store.rows("SELECT DISTINCT item FROM labels")}
    split = split_of(store, (labelled | {item.id: item for item in with_claims(rubric, items.every(store))}).values())
    put_in_dev(store, (item for id_, item in split.items.items() if split.groups[id_] in split.pinned))


def _delete(store: Store, table: str, after: int, until: int, kept: Collection[str] = ()) -> None:
    """Delete a stretch of rows. The guard against that is lifted inside the transaction, so nobody else sees it."""
    guard = store.value("SELECT sql FROM sqlite_master WHERE name = ?", f"{table}_no_delete")
    store.rows(f"DROP TRIGGER {table}_no_delete")
    spared = f"{'id' if table == 'items' else 'item'} NOT IN (SELECT value FROM json_each(?))"
    store.rows(f"DELETE FROM {table} WHERE seq > ? AND seq <= ? AND {spared}", after, until, json.dumps(list(kept)))
    store.rows(guard)
