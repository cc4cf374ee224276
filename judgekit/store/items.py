"""Items. An id's newest row is the item; the older ones are what earlier labels were given to."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator

from judgekit.core.digest import as_json
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.store.database import Store

_NEWEST = "NOT EXISTS (SELECT 1 FROM items later WHERE later.id = items.id AND later.seq > items.seq)"
_AMONG = "id IN (SELECT value FROM json_each(?))"
_PAGE = 500


def add(store: Store, items: Iterable[Item]) -> None:
    rows = ((item.id, version(item), item.shape if item.gradable else "", serialised(item)) for item in items)
    store.append(
        "items", ["id", "version", "shape", "body"], rows, "microseconds"
    )  # which tells one import from the next


def count(store: Store) -> int:
    return int(store.value("SELECT count(DISTINCT id) FROM items"))


def ids(store: Store) -> list[str]:
    return [id_ for (id_,) in store.rows("SELECT DISTINCT id FROM items")]


def last_change(store: Store) -> int:
    return int(store.value("SELECT max(seq) FROM items") or 0)


def end_of_import(store: Store, ids: Collection[str]) -> int:
    """Return the place in the order of the last item that came together with, or before, any of these."""
    firsts = f"SELECT min(at) AS at FROM items WHERE {_AMONG} GROUP BY id"
    sql = f"SELECT max(seq) FROM items WHERE at <= (SELECT max(at) FROM ({firsts}))"
    return int(store.value(sql, json.dumps(list(ids))) or 0)


def arrivals(store: Store) -> dict[str, int]:
    """Return the place in the order at which each item to grade first came."""
    return dict(store.rows("SELECT id, min(seq) FROM items WHERE shape > '' GROUP BY id"))


def added_after(store: Store, place: int) -> set[str]:
    """Return the ids of the items to grade that first came later."""
    return {id_ for id_, first in arrivals(store).items() if first > place}


def first_texts(store: Store, wanted: Collection[str]) -> Iterator[Item]:
    """Yield these items as they were when the project first had a text for them."""
    sql = f"SELECT body, min(seq) FROM items WHERE {_AMONG} AND version > '' GROUP BY id"
    return (_item(body) for body, _ in store.rows(sql, json.dumps(list(wanted))))


def every_version(store: Store, wanted: Collection[str]) -> Iterator[Item]:
    """Yield all that was ever stored under these ids."""
    return (_item(body) for (body,) in store.rows(f"SELECT body FROM items WHERE {_AMONG}", json.dumps(list(wanted))))


def outlines(store: Store) -> list[tuple[str, str, str]]:
    """Return the id, version and shape of each item that has something to grade."""
    return store.rows(f"SELECT id, version, shape FROM items WHERE shape > '' AND {_NEWEST}").fetchall()


def stand_ins(store: Store, wanted: Collection[str]) -> Iterator[Item]:
    """Yield these items with their groups, and their versions in place of their text, which takes long to read.

    A pair comes whole, since its copy in the other order has another version.
    """
    columns = "id, version, json_extract(body, '$.group'), CASE shape WHEN 'pair' THEN body END"
    rows = store.rows(f"SELECT {columns} FROM items WHERE {_AMONG} AND {_NEWEST}", json.dumps(list(wanted)))
    return (_item(pair) if pair else Item(id_, output=text or None, group=group) for id_, text, group, pair in rows)


def every(store: Store) -> Iterator[Item]:
    """Yield every item, a page at a time, so that neither memory nor a read lock is held for long."""
    last = 0
    sql = f"SELECT seq, body FROM items WHERE seq > ? AND {_NEWEST} ORDER BY seq LIMIT {_PAGE}"
    while page := store.rows(sql, last).fetchall():
        last = page[-1][0]
        yield from (_item(body) for _, body in page)


def named(store: Store, wanted: Collection[str]) -> Iterator[Item]:
    return (item for _, item in placed(store, wanted))


def with_versions(store: Store, wanted: Collection[str]) -> Iterator[tuple[Item, str]]:
    """Yield these items, each with the version that it was stored under."""
    sql = f"SELECT body, version FROM items WHERE {_AMONG} AND {_NEWEST} ORDER BY seq"
    return ((_item(body), stored) for body, stored in store.rows(sql, json.dumps(list(wanted))))


def placed(store: Store, wanted: Collection[str]) -> Iterator[tuple[int, Item]]:
    """Yield these items, each with its place in the order."""
    sql = f"SELECT seq, body FROM items WHERE {_AMONG} AND {_NEWEST} ORDER BY seq"
    return ((place, _item(body)) for place, body in store.rows(sql, json.dumps(list(wanted))))


def serialised(item: Item) -> str:
    return as_json(item.record())


def _item(body: str) -> Item:
    try:
        record = json.loads(body)
        return Item(**record | {"tags": tuple(record.get("tags", ()))})
    except ValueError, TypeError, AttributeError:
        raise sqlite3.DatabaseError("an item cannot be read") from None
