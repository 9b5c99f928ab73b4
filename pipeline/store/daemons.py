"""Which daemons are alive. A lease lasts for as long as its daemon keeps reporting."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select, update

from pipeline.store.database import Store, put
from pipeline.store.schema import daemons, feeds, outbox, pending

REPORT_SECONDS = 2.5
SILENT_FOR = timedelta(seconds=10)
_SHARED = ("model", "watchlist", "feeds")


@dataclass(frozen=True)
class Presence:
    id: str
    alive_at: datetime
    role: str
    model: str | None
    watchlist: str | None
    feeds: str | None
    problem: str | None

    def differences(self, other: "Presence") -> list[str]:
        """The settings that both daemons use and disagree on."""
        pairs = {name: (getattr(self, name), getattr(other, name)) for name in _SHARED}
        return [
            name for name, (ours, theirs) in pairs.items() if ours and theirs and ours != theirs
        ]


def _dismiss(connection: Connection, which: ColumnElement[Any]) -> None:
    if gone := list(connection.scalars(delete(daemons).where(which).returning(daemons.c.id))):
        for table in (feeds, pending, outbox):
            connection.execute(
                update(table).where(table.c.leased_by.in_(gone)).values(leased_by=None)
            )


def report(store: Store, presence: Presence) -> list[Presence]:
    """Renew this daemon's leases, free those of dead ones, and return the others that live."""
    others = daemons.c.id != presence.id
    # A SQLite file has one daemon, so any other on record has died.
    dead = others if store.path else others & (daemons.c.alive_at < presence.alive_at - SILENT_FOR)
    with store.write(durable=False) as connection:
        put(connection, daemons, [asdict(presence)], replace=True)
        _dismiss(connection, dead)
        return [Presence(*row) for row in connection.execute(select(daemons).where(others))]


def leave(store: Store, daemon: str) -> None:
    with store.write() as connection:
        _dismiss(connection, daemons.c.id == daemon)


def alive(store: Store, now: datetime) -> list[Presence]:
    with store.read() as connection:
        recent = select(daemons).where(daemons.c.alive_at >= now - 3 * SILENT_FOR)
        return [Presence(*row) for row in connection.execute(recent)]
