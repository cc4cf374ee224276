"""Model replies as they came, and the batches that will bring more."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from judgekit.core.digest import as_json
from judgekit.judging.messages import Fault, Reply, Usage
from judgekit.judging.probabilities import Token
from judgekit.store.database import Store

_REPLY = ("text", "model", "fault", "cause", "input_tokens", "output_tokens", "cost", "seconds", "tokens", "refused")
_OF_A_REQUEST = (
    f"SELECT CAST(round AS INT), number, at, {', '.join(_REPLY)} FROM samples WHERE request = ? ORDER BY seq"
)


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
    store.append("samples", [*Slot._fields, *_REPLY], ((*slot, *_row(reply)) for slot, reply in replies))


def newest_round(store: Store, request: str, floor: int) -> tuple[int, list[Stored]]:
    """Return a request's newest round, which is `floor` at least, and its samples in that round, oldest first."""
    rows = store.rows(_OF_A_REQUEST, request).fetchall()
    newest = max([floor, *(row[0] for row in rows)])
    return newest, [Stored(number, _reply(row), at) for round_, number, at, *row in rows if round_ == newest]


def last_change(store: Store) -> int:
    return int(store.value("SELECT max(seq) FROM samples") or 0)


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


def _row(reply: Reply) -> tuple[Any, ...]:
    counts, tokens = (reply.usage or (None, None))[:2], as_json(reply.tokens) if reply.tokens else None
    refused = " ".join(reply.refused) or None
    return reply.text, reply.model, reply.fault, reply.cause, *counts, reply.cost, reply.seconds, tokens, refused


def _reply(row: list[Any]) -> Reply:
    text, model, fault, cause, read, written, cost, seconds, stored, refused = row
    usage = None if read is None else Usage(read, written)
    tokens = tuple(map(Token._make, json.loads(stored))) if stored else ()
    return Reply(
        text, model, fault and Fault(fault), cause, usage, cost, seconds, tokens, tuple((refused or "").split())
    )
