"""Model replies as they came, and the batches that will bring more."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from judgekit.judging.messages import Fault, Reply
from judgekit.store.database import Store


class Slot(NamedTuple):
    """Where a reply belongs. The first three find it again; the rest say what it was drawn for."""

    request: str
    round: str
    number: int
    judge: str
    fingerprint: str
    rubric: str
    item: str
    item_version: str


class Stored(NamedTuple):
    number: int
    reply: Reply
    at: str


def add(store: Store, replies: Iterable[tuple[Slot, Reply]]) -> None:
    store.append(
        "samples",
        [*Slot._fields, "model", "text", "fault", "cause", "input_tokens", "output_tokens", "cost"],
        (
            (*slot, reply.model, reply.text, reply.fault, reply.cause, *(reply.usage or (None, None))[:2], reply.cost)
            for slot, reply in replies
        ),
    )


def newest_round(store: Store, request: str, floor: int) -> tuple[int, list[Stored]]:
    """Return a request's newest round, which is `floor` at least, and its samples in that round, oldest first."""
    sql = "SELECT CAST(round AS INT), number, text, model, fault, cause, at FROM samples WHERE request = ? ORDER BY seq"
    rows = store.rows(sql, request).fetchall()
    newest = max([floor, *(row[0] for row in rows)])
    return newest, [
        Stored(number, Reply(text, model, fault and Fault(fault), cause), at)
        for round_, number, text, model, fault, cause, at in rows
        if round_ == newest
    ]


def latest_texts(store: Store, judge: str, count: int) -> list[str]:
    sql = "SELECT text FROM samples WHERE judge = ? AND fault IS NULL ORDER BY seq DESC LIMIT ?"
    return [text for (text,) in store.rows(sql, judge, count) if text]


def totals(store: Store) -> dict[str, tuple[int, float | None]]:
    """Return each judge's count of samples and their cost, over all its versions."""
    sql = "SELECT judge, count(*), sum(cost) FROM samples GROUP BY judge"
    return {judge: (samples, cost) for judge, samples, cost in store.rows(sql)}


def open_batch(store: Store, batch: str, slots: list[Slot]) -> None:
    row = batch, slots[0].judge, slots[0].fingerprint, "open", json.dumps(slots)
    store.append("batches", ["id", "judge", "fingerprint", "state", "body"], [row])


def close_batch(store: Store, batch: str) -> None:
    store.append("batches", ["id", "state"], [(batch, "closed")])


def open_batches(store: Store, judge: str, fingerprint: str = "") -> list[str]:
    """Return the ids of a judge's open batches, even if it has since been edited or renamed."""
    closed = "SELECT 1 FROM batches later WHERE later.id = batches.id AND later.seq > batches.seq"
    sql = f"SELECT id FROM batches WHERE (judge = ? OR fingerprint = ?) AND NOT EXISTS ({closed}) ORDER BY seq"
    return [batch for (batch,) in store.rows(sql, judge, fingerprint)]


def batch_slots(store: Store, batch: str) -> list[Slot]:
    body = store.value("SELECT body FROM batches WHERE id = ? AND state = 'open' ORDER BY seq DESC", batch)
    return list(map(Slot._make, json.loads(body)))
