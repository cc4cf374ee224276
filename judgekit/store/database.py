"""The connection: opening, upgrading and writing."""

import getpass
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from judgekit.core.errors import CouldNotFinish, InputError, shortened
lazy from judgekit.store.migrations import migrate

# Named here so that opening a current file does not import sqlite-utils, which brings in pandas.
MIGRATIONS = ("start",)

_BUSY_SECONDS = 60

_READ_ONLY = "it cannot be written. Make it and its folder writable, or work in a copy."
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space, and run this again.",
    sqlite3.SQLITE_IOERR: "a write failed, most likely on a full disk. Free some space, and run this again.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_BUSY: "another command has been writing to it for a minute. Run this again when that has ended.",
}


class Store:
    def __init__(self, connection: sqlite3.Connection, who: str) -> None:
        self._connection, self.who = connection, who

    def rows(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def value(self, sql: str, *parameters: Any) -> Any:
        row = self.rows(sql, *parameters).fetchone()
        return row and row[0]

    def append(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        stamp = (self.who, datetime.now(UTC).isoformat(timespec="seconds"))
        sql = f"INSERT INTO {table} ({', '.join(columns)}, who, at) VALUES ({'?, ' * len(columns)}?, ?)"
        with self.writing():
            self._connection.executemany(sql, ((*row, *stamp) for row in rows))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. It takes the write lock first, so what is read inside still holds at the end."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def favour_speed(self) -> None:
        """For samples, which can be drawn again: commits still outlive a kill, though perhaps not a power cut."""
        self._connection.execute("PRAGMA synchronous = NORMAL")


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """The file is made or upgraded as needed. A store belongs to the thread that opened it."""
    connection = None
    try:
        connection = sqlite3.connect(_address(path), timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
        store = Store(connection, _user())
        if _applied(store, path) < len(MIGRATIONS):
            migrate(connection)
        yield store
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            way_out = f"Restore a backup, or save what is left with: sqlite3 {path} .recover | sqlite3 recovered.db"
            raise InputError(f"{path} is damaged ({shortened(error, 80)}), and was left as it is. {way_out}") from None
        raise CouldNotFinish(f"{path}: {_CAUSES.get(code, f'{error}.')} What was stored before is safe.") from error
    finally:
        if connection:
            connection.close()


def _address(path: Path) -> str:
    """SQLite needs files beside the database even to read it, unless it is told that nobody can be writing."""
    frozen = not os.access(path.parent, os.W_OK) and not path.with_name(f"{path.name}-wal").exists()
    return path.resolve().as_uri() + ("?immutable=1" if frozen else "")


def _applied(store: Store, path: Path) -> int:
    tables = {name for (name,) in store.rows("SELECT name FROM sqlite_master")}
    if tables and "_sqlite_migrations" not in tables:
        raise InputError(f"{path} is not judgekit's database, and was left as it is.")
    applied = [name for (name,) in store.rows("SELECT name FROM _sqlite_migrations")] if tables else []
    if set(applied) - set(MIGRATIONS) or store.value("PRAGMA user_version") > len(MIGRATIONS):
        raise InputError(f"{path} was written by a newer judgekit, and was left as it is. Upgrade judgekit to open it.")
    return len(applied)


def _user() -> str:
    with suppress(OSError, KeyError):  # a container may run under a number with no name
        return getpass.getuser()
    return "unknown"
