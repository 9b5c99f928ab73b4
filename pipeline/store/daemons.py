"""Which daemons are alive. A lease lasts for as long as its daemon keeps reporting."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import bindparam, delete, select, update

from pipeline.store.bulk import put
from pipeline.store.database import Store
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


_OTHERS = daemons.c.id != bindparam("daemon")
_LIVING = select(daemons).where(_OTHERS)
_DISMISS = delete(daemons).where(_OTHERS, daemons.c.alive_at < bindparam("silent_since"))
_FREE_ORPHANS = [
    update(table)
    .where(table.c.leased_by.is_not(None), table.c.leased_by.not_in(select(daemons.c.id)))
    .values(leased_by=None)
    for table in (feeds, pending, outbox)
]


def report(store: Store, presence: Presence) -> list[Presence]:
    """Renew this daemon's leases, free those of dead ones, and return the others that live."""
    # A SQLite file has one daemon, so any other on record has died.
    silent_since = (
        datetime.max.replace(tzinfo=UTC) if store.path else presence.alive_at - SILENT_FOR
    )
    with store.write(durable=False) as connection:
        put(connection, daemons, [vars(presence)], replace=True)
        connection.execute(_DISMISS, {"daemon": presence.id, "silent_since": silent_since})
        for statement in _FREE_ORPHANS:
            connection.execute(statement)
        return [Presence(*row) for row in connection.execute(_LIVING, {"daemon": presence.id})]


def leave(store: Store, daemon: str) -> None:
    """Give up this daemon's leases, which the next report by any daemon frees."""
    with store.write(durable=False) as connection:
        connection.execute(delete(daemons).where(daemons.c.id == daemon))


def alive(store: Store, now: datetime) -> list[Presence]:
    with store.read() as connection:
        recent = select(daemons).where(daemons.c.alive_at >= now - 3 * SILENT_FOR)
        return [Presence(*row) for row in connection.execute(recent)]
