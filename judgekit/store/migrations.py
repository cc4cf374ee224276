"""The schema, as sqlite-utils migrations. A released one is never edited: add another, and name it in `MIGRATIONS`."""

import sqlite3
from itertools import count
from typing import Any

from sqlite_utils import Database, Migrations

from judgekit.core.digest import as_json
from judgekit.store.old_claims import with_old_claims
from judgekit.store.old_events import typed

migrations = Migrations("judgekit")


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a database up to date, all at once or not at all."""
    db = Database(connection, execute_plugins=False)
    db.enable_wal()
    db.execute("BEGIN IMMEDIATE")  # a second process waits here, and then finds nothing left to do
    with connection:
        migrations.apply(db)
        db.execute(f"PRAGMA user_version = {len(migrations.applied(db))}")


@migrations()
def start(db: Database) -> None:
    versions = {"wording": str, "item_version": str}
    _journal(db, "items", dict.fromkeys(["id", "version", "shape", "body"], str), ["id"])
    db.table("items").create_index(["shape", "id", "version"])  # lists the items without reading their text
    _journal(db, "wordings", {"version": str, "body": str}, ["version"])
    _journal(
        db,
        "labels",
        dict.fromkeys(["item", "dimension", "annotator", "value", "note", "origin"], str)
        | {"adjudicated": int, "weight": float, **versions, "shown": str},
        ["item", "dimension"],
    )
    _journal(
        db,
        "verdicts",
        dict.fromkeys(["item", "dimension", "judge", "value", "sample", "shown", "explanation", "model"], str)
        | {"edition": int, **versions},
        ["judge", "edition"],
    )
    _journal(
        db,
        "samples",
        {"request": str, "round": str, "number": int}
        | dict.fromkeys(
            ["judge", "fingerprint", "rubric", "item", "item_version", "model", "text", "fault", "cause"], str
        )
        | {"input_tokens": int, "output_tokens": int, "cost": float},
        ["request", "round"],
    )
    _journal(db, "marks", dict.fromkeys(["item", "annotator", "kind", "value", "shown"], str), ["kind"])
    _journal(db, "receipts", {"id": str}, ["id"])
    _journal(db, "links", dict.fromkeys(["hash", "name", "role"], str), ["hash"])
    _journal(db, "batches", {"id": str, "judge": str, "fingerprint": str, "state": str, "body": str}, ["id"])
    _journal(db, "events", {"kind": str, "subject": str}, ["kind", "subject"])


@migrations()
def typed_events(db: Database) -> None:
    """Labels say how their items were chosen, and events are about items and fingerprints, not groups and names."""
    old = db.execute("SELECT seq, kind, subject, who, at FROM events ORDER BY seq").fetchall()
    db.table("labels").add_column("selection", str, not_null_default="random")
    db.table("events").drop()
    _journal(db, "events", {"kind": str, "subject": str}, ["kind", "subject"])
    # Rounds are numbered by their places among the events, so the new events come after all the old.
    place = count(max((seq for seq, *_ in old), default=0) + 1)
    for (kind, *fields), who, at in typed(db, old):
        db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", [next(place), kind, as_json(fields), who, at])
        if kind == "Picked":
            db.execute("DROP TRIGGER labels_no_update")
            db.execute("UPDATE labels SET selection = 'hand' WHERE item = ?1 OR instr(item, ?1 || '#') = 1", fields)
            _forbid(db, "labels", "update")


@migrations()
def sample_details(db: Database) -> None:
    """Samples say how long they took and which fields their server refused, and may hold token probabilities."""
    db.table("samples").add_column("seconds", float).add_column("tokens", str).add_column("refused", str)


@migrations()
def graded_claims(db: Database) -> None:
    """An item whose claims were graded keeps them as they were split then."""
    db.execute("DROP TRIGGER items_no_update")
    db.conn.executemany("UPDATE items SET body = ? WHERE seq = ?", list(with_old_claims(db.conn)))
    _forbid(db, "items", "update")


def _journal(db: Database, name: str, columns: dict[str, Any], index: list[str]) -> None:
    """Create a table whose rows say who added them and when, and stay as they are."""
    db.table(name).create({"seq": int, **columns, "who": str, "at": str}, pk="seq").create_index(index)
    for action in ("update", "delete"):
        _forbid(db, name, action)


def _forbid(db: Database, table: str, action: str) -> None:
    db.execute(
        f"CREATE TRIGGER {table}_no_{action} BEFORE {action} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END"
    )
