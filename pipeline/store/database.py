"""Transactions, and the database's errors in a user's words."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, bindparam, exc, update

from pipeline.errors import StoreError, StoreUnavailableError
from pipeline.store.schema import counters

_WRITERS_LOCK = int.from_bytes(b"newsvane")
_LONGEST_RETRY_SLEEP = 0.11
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_PASSING = {
    sqlite3.SQLITE_BUSY: "another program has it locked",
    sqlite3.SQLITE_LOCKED: "another program has it locked",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; check its folder's permissions and free space",
    sqlite3.SQLITE_READONLY: "this user may not write to it or its folder",
}


class Store:
    def __init__(self, engine: Engine, name: str, path: Path | None, patience: float) -> None:
        self.engine = engine
        self.name = name
        """Safe to show: it holds no password."""
        self.path = path
        """The SQLite file; None for PostgreSQL."""
        self._patience = patience
        # SQLite waits for its lock by sleeping, so this process's own writers queue here instead.
        self._turn = threading.RLock()
        self._give_way_at = time.monotonic() + _LONGEST_RETRY_SLEEP

    def damaged(self, detail: object) -> StoreError:
        return StoreError(
            f"{self.name} is damaged or is not a database ({detail}). It has been left as it is. "
            "Move it aside with its -wal and -shm files, then put a `newsvane backup` copy in its "
            "place, or salvage it with sqlite3's `.recover`."
        )

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except (exc.DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGED:
                raise self.damaged(cause) from None
            if code in _PASSING:
                raise StoreUnavailableError(f"{self.name}: {_PASSING[code]}.") from None
            said = " ".join(str(cause).split("\n")[0].split())
            if not self.path and (
                isinstance(error, exc.OperationalError)
                or getattr(error, "connection_invalidated", False)
            ):
                raise StoreUnavailableError(f"{self.name}: {said}.") from None
            raise StoreError(f"{self.name}: {said}.") from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.explaining(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, durable: bool = True, alone: bool = True) -> Iterator[Connection]:
        """A transaction that commits when the block ends.

        One that is not `durable` skips the wait for the disk, so a power cut may undo it whole.
        On PostgreSQL, writers that are `alone` take turns, as all do on SQLite. That is what makes
        a duplicate check sound, and ids grow in commit order.
        """
        if not self._turn.acquire(timeout=2 * self._patience):
            raise StoreUnavailableError(f"{self.name}: {_PASSING[sqlite3.SQLITE_BUSY]}.")
        try:
            with self.read() as connection, connection.begin():
                driver: Any = connection.connection.driver_connection
                if self.path:
                    driver.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                    driver.execute("BEGIN IMMEDIATE")
                elif alone:
                    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")
                yield connection
        finally:
            self._turn.release()

    def give_way(self) -> None:
        """Call between a long job's transactions: SQLite has no queue for other processes."""
        if self.path and time.monotonic() > self._give_way_at:
            time.sleep(_LONGEST_RETRY_SLEEP)
            self._give_way_at = time.monotonic() + 4 * _LONGEST_RETRY_SLEEP

    def checkpoint(self) -> int | None:
        """Fold the WAL into the file, and return the frame at which a reader stopped that."""
        if not self.path:
            return None
        with self.read() as connection:
            _, frames, moved = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
        return int(moved) if moved < frames else None


@cache
def _advance(counter: str) -> Any:
    column = counters.c[counter]
    return update(counters).values({column: column + bindparam("count")}).returning(column)


def take_ids(connection: Connection, counter: str, count: int) -> range:
    """The next `count` ids. They are never issued again, whatever is deleted."""
    last: int = connection.execute(_advance(counter), {"count": count}).scalar_one()
    return range(last - count + 1, last + 1)
