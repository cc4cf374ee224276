"""What experts do in the app besides labeling, and the receipts that keep anything from being stored twice."""

import json
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from judgekit.store.database import Store


class MarkKind(StrEnum):
    FLAG = "flag"
    NOTE = "note"
    PASSAGE = "passage"
    """The part of the item that the same person's note is about, as they selected it on screen."""
    STEP = "step"
    """The first wrong step of a run, and its stage."""
    SKIP = "skip"
    UNDECIDED = "undecided"
    """An adjudicator's skip."""


class Mark(NamedTuple):
    item: str
    annotator: str
    kind: str
    value: str
    """A note's text; else anything for on. Empty takes the mark off."""
    shown: str
    at: str = ""

    def note(self, order: str = "ab") -> str:
        """Return the note as it reads to someone who sees a pair in this order."""
        swapped = self.value and self.shown not in ("", order)
        return f"(Written with Outputs A and B the other way round) {self.value}" if swapped else self.value


def add(store: Store, marks: Iterable[Mark]) -> None:
    store.append("marks", Mark._fields[:-1], (mark[:-1] for mark in marks))


def every(store: Store, after: int = 0) -> list[Mark]:
    """Return the marks, oldest first, less the first `after` of them."""
    return _select(store, "seq > ?", after)


def of_kind(store: Store, kind: MarkKind) -> list[Mark]:
    return _select(store, "kind = ?", kind)


def first_seen(store: Store, ids: Collection[str]) -> set[str]:
    """Store a receipt for each id that has none, and return those ids."""
    sql = "SELECT id FROM receipts WHERE id IN (SELECT value FROM json_each(?))"
    new = set(ids) - {id_ for (id_,) in store.rows(sql, json.dumps(list(ids)))}
    store.append("receipts", ["id"], ([id_] for id_ in new))
    return new


def _select(store: Store, condition: str, value: object) -> list[Mark]:
    sql = f"SELECT {', '.join(Mark._fields)} FROM marks WHERE {condition} ORDER BY seq"
    return list(map(Mark._make, store.rows(sql, value)))
