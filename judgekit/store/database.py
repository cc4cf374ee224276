"""The connection: opening, upgrading and writing."""

import getpass
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from judgekit.core.errors import CouldNotFinish, InputError, shortened
lazy from judgekit.store.migrations import migrate

# Named here so that opening a current file does not import sqlite-utils, which brings in pandas.
MIGRATIONS = ("start", "typed_events", "sample_details", "graded_claims")

_BUSY_SECONDS = 60

_READ_ONLY = "it cannot be written. Make it and its folder writable, or work in a copy."
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space, and run this again.",
    sqlite3.SQLITE_IOERR: "a write failed, most likely on a full disk. Free some space, and run this again.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_AUTH: _READ_ONLY,
    sqlite3.SQLITE_BUSY: "another command has been writing to it for a minute. Run this again when that has ended.",
}


class Position(NamedTuple):
    """How many rows of each kind of evidence a store had at some time. Only an undo ever removes rows."""

    items: int
    labels: int
    verdicts: int


class Store:
    """An open database. `who` is written beside each new row."""

    def __init__(self, connection: sqlite3.Connection, who: str) -> None:
        self._connection, self.who, self._began = connection, who, datetime.now(UTC)

    def rows(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def value(self, sql: str, *parameters: Any) -> Any:
        row = self.rows(sql, *parameters).fetchone()
        return row and row[0]

    def append(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], timespec: str = "seconds"
    ) -> None:
        """Add rows, each with who added it and when its transaction began."""
        sql = f"INSERT INTO {table} ({', '.join(columns)}, who, at) VALUES ({'?, ' * len(columns)}?, ?)"
        with self.writing():
            stamp = self.who, self._began.isoformat(timespec=timespec)
            self._connection.executemany(sql, ((*row, *stamp) for row in rows))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Write all or nothing. It takes the write lock first, so what is read inside still holds at the end."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE")
        self._began = datetime.now(UTC)
        with self._connection:
            yield

    def position(self, at: datetime | None = None) -> Position:
        """Return where the store stands now, or stood at a time."""
        when = (at or datetime.max.replace(tzinfo=UTC)).astimezone(UTC).isoformat(timespec="seconds")
        sql = "SELECT seq FROM {} WHERE at <= ? ORDER BY seq DESC LIMIT 1"
        return Position(*(self.value(sql.format(table), when) or 0 for table in Position._fields))

    @contextmanager
    def as_of(self, position: Position) -> Iterator[None]:
        """Inside, every query sees the items, labels and verdicts as they were at this position."""
        for table, last in position._asdict().items():
            self.rows(f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} WHERE seq <= {int(last)}")
        try:
            yield
        finally:
            for table in Position._fields:
                self.rows(f"DROP VIEW temp.{table}")

    def favour_speed(self) -> None:
        """Write with less waiting. It is for samples, which can be drawn again: a kill loses none, a power cut may."""
        self._connection.execute("PRAGMA synchronous = NORMAL")


@contextmanager
def open_store(path: Path, who: str = "") -> Iterator[Store]:
    """Open a database, which is made or upgraded as needed. Only one thread may use a store at a time."""
    connection = None
    try:
        connection = _connect(_address(path))
        if _applied(Store(connection, ""), path) < len(MIGRATIONS):
            if path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
                connection = _upgraded_copy(connection)
            else:
                migrate(connection)
        yield Store(connection, who or _user())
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


def _connect(address: str) -> sqlite3.Connection:
    return sqlite3.connect(address, timeout=_BUSY_SECONDS, isolation_level=None, uri=True, check_same_thread=False)


def _upgraded_copy(original: sqlite3.Connection) -> sqlite3.Connection:
    """Return an up-to-date copy, in memory, of a database that cannot be written. Nothing can be added to it."""
    with closing(original):
        original.backup(copy := _connect(":memory:"))
    migrate(copy)
    copy.set_authorizer(lambda action, _, __, db, ___: action == sqlite3.SQLITE_INSERT and db == "main")  # 1 denies
    return copy


def _address(path: Path) -> str:
    """Return the file's URI.

    SQLite needs files beside the database even to read it, unless it is told that nobody can be writing.
    """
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
