"""The feeds' schedule, state and coverage."""

import hashlib
import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from pipeline.config import Feed
from pipeline.errors import InputError
from pipeline.records import Answer, Failure, FeedState, Health, Intake, Validators
from pipeline.store.bulk import among
from pipeline.store.database import Store
from pipeline.store.intake import take_in_poll
from pipeline.store.schema import carried, feeds, headlines, spans, windows

_UPDATE = update(feeds).where(feeds.c.id == bindparam("feed"))
_LEASED = (feeds.c.id == bindparam("feed"), feeds.c.leased_by == bindparam("daemon"))
_RELEASE = update(feeds).where(*_LEASED)
_STILL_LEASED = select(feeds.c.id).where(*_LEASED).with_for_update()
_DUE = (
    select(feeds.c.id)
    .where(feeds.c.enabled, feeds.c.next_poll <= bindparam("now"))
    .where(feeds.c.leased_by.is_(None) | (feeds.c.leased_by == bindparam("daemon")))
    .where(~among(feeds.c.id, "skip"))
    .order_by(feeds.c.next_poll)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_LEASE = (
    update(feeds).where(among(feeds.c.id)).values(leased_by=bindparam("daemon")).returning(feeds)
)


@dataclass(frozen=True, slots=True)
class Lease:
    """A feed that one daemon alone may poll, until it records the poll or dies."""

    feed_id: int
    name: str
    daemon: str
    state: FeedState
    covered_since: datetime | None
    started_at: datetime


def feed_id(connection: Connection, name: str) -> int:
    """The id of the feed or archive called `name`, which is added if it is new."""
    found = connection.scalar(select(feeds.c.id).where(feeds.c.name == name))
    if found is None:
        found = (connection.scalar(select(func.max(feeds.c.id))) or 0) + 1
        connection.execute(insert(feeds), {"id": found, "name": name, "enabled": False})
    return int(found)


def configure(store: Store, configured: Sequence[Feed], timeout: float, now: datetime) -> None:
    """Make `configured` the enabled feeds. One that is new or changed is due at once."""
    with store.write() as connection:
        known = {row.name: row for row in connection.execute(select(feeds))}
        last_id = max((row.id for row in known.values()), default=0)
        added, changed = [], []
        for feed in configured:
            settings = hashlib.sha256(feed.model_dump_json(exclude={"name"}).encode()).hexdigest()[
                :8
            ]
            row = known.pop(feed.name, None)
            values = {
                "enabled": True,
                "settings": settings,
                "patience": timeout + min(feed.interval, 60),
                "health": (row and row.health) or Health.NEW,
                "next_poll": now.timestamp(),
                **dict.fromkeys(("etag", "last_modified", "body_hash")),
            }
            if row is None:
                last_id += 1
                added.append({**values, "id": last_id, "name": feed.name})
            elif any(
                row._mapping[key] != values[key] for key in ("enabled", "settings", "patience")
            ):
                changed.append({**values, "feed": row.id})
        dropped = [{"feed": row.id, "enabled": False} for row in known.values() if row.enabled]
        for statement, rows in ((insert(feeds), added), (_UPDATE, changed), (_UPDATE, dropped)):
            if rows:
                connection.execute(statement, rows)


def make_all_due(store: Store, now: datetime) -> None:
    with store.write() as connection:
        connection.execute(update(feeds).values(next_poll=now.timestamp()))


def respread(store: Store, configured: Sequence[Feed], now: datetime, *, late: bool) -> None:
    """Mend the schedule after the clock has stepped, or the machine has slept.

    A feed last polled in what is now the future would stall, and with `late`, those whose time has
    passed would all go at once. Each gets a random moment within its interval.
    """
    intervals = {feed.name: feed.interval for feed in configured}
    stranded = feeds.c.last_poll_at > now
    if late:
        stranded |= feeds.c.next_poll < now.timestamp()
    with store.write() as connection:
        if rows := [
            {"feed": row.id, "next_poll": now.timestamp() + random.random() * intervals[row.name]}
            for row in connection.execute(select(feeds.c.id, feeds.c.name).where(stranded))
            if row.name in intervals
        ]:
            connection.execute(_UPDATE, rows)


def _state(row: Row[Any]) -> FeedState:
    return FeedState(
        next_poll_at=datetime.fromtimestamp(row.next_poll, UTC),
        health=Health(row.health),
        validators=Validators(row.etag, row.last_modified, row.body_hash, row.downloaded_at),
        last_poll_at=row.last_poll_at,
        last_ok_at=row.last_ok_at,
        last_new_at=row.last_new_at,
        failures=row.failures,
        last_error=row.last_error,
        usual_quiet=row.usual_quiet,
    )


def _columns(state: FeedState) -> dict[str, object]:
    kept = ("health", "last_poll_at", "last_ok_at", "last_new_at", "failures", "last_error")
    return {
        **{name: getattr(state, name) for name in (*kept, "usual_quiet")},
        **{name: getattr(state.validators, name) for name in Validators.__slots__},
        "next_poll": state.next_poll_at.timestamp(),
    }


def lease_due(
    store: Store, daemon: str, due_by: datetime, most: int, skip: Collection[int] = ()
) -> list[Lease]:
    """Take up to `most` due feeds, the longest waiting first.

    `skip` must hold the daemon's polls in flight. Any other lease of its own was lost on the way.
    """
    with store.write(durable=False, alone=False) as connection:
        wanted = {"now": due_by.timestamp(), "most": most, "skip": list(skip), "daemon": daemon}
        ids = connection.scalars(_DUE, wanted).all()
        rows = connection.execute(_LEASE, {"ids": ids, "daemon": daemon}).all() if ids else []
    return [Lease(r.id, r.name, daemon, _state(r), r.covered_since, due_by) for r in rows]


def release(store: Store, lease: Lease) -> None:
    with store.write(durable=False, alone=False) as connection:
        connection.execute(
            _RELEASE, {"feed": lease.feed_id, "daemon": lease.daemon, "leased_by": None}
        )


def _unbroken(lease: Lease, feed: Feed, now: datetime) -> bool:
    """Whether this poll followed the last good one in its turn, and the clock ran forwards."""
    last = lease.state.last_ok_at
    if last is None or now < last:
        return False
    return (lease.started_at - last).total_seconds() <= 2 * feed.interval + 2


def record_poll(
    store: Store,
    lease: Lease,
    feed: Feed,
    outcome: Answer | Failure,
    now: datetime,
    settle: Callable[[Intake], FeedState],
) -> Intake:
    """Commit a poll's headlines together with the state that `settle` works out from them.

    It need not wait for the disk: a poll that a power cut undoes is made again, since its
    validators go with it.
    """
    entries = outcome.entries if isinstance(outcome, Answer) else None
    ours = {"feed": lease.feed_id, "daemon": lease.daemon}
    with store.write(durable=False, alone=entries is not None) as connection:
        intake = Intake()
        if entries is not None:
            if connection.scalar(_STILL_LEASED, ours) is None:
                return intake
            intake = take_in_poll(connection, lease.feed_id, entries, now)
        since = None
        if isinstance(outcome, Answer):
            unbroken = not intake.missed and _unbroken(lease, feed, now)
            since = (lease.covered_since if unbroken else None) or now
        values = {**ours, **_columns(settle(intake)), "leased_by": None, "covered_since": since}
        recorded = connection.execute(_RELEASE, values).rowcount
        if recorded and lease.covered_since not in {None, since}:
            span = {"started_at": lease.covered_since, "ended_at": lease.state.last_ok_at}
            connection.execute(insert(spans), {"feed_id": lease.feed_id, **span})
    return intake


def rename(store: Store, old: str, new: str, *, configured: bool = False) -> None:
    """Give `old`'s history the name `new`, which may exist already if it has stored nothing."""
    with store.write() as connection:
        if configured:
            feed_id(connection, old)  # it may never have been polled
        named = select(feeds.c.name, feeds.c.id).where(feeds.c.name.in_([old, new]))
        ids = {row.name: row.id for row in connection.execute(named)}
        if old not in ids:
            raise InputError(
                f'The database has no feed named "{old}". `newsvane status` lists them.'
            )
        if old != new and new in ids:
            _absorb(connection, ids[new], ids[old])
        connection.execute(_UPDATE, {"feed": ids[old], "name": new})


def _absorb(connection: Connection, empty: int, into: int) -> None:
    for table in (headlines, carried):
        if connection.scalar(select(table.c.feed_id).where(table.c.feed_id == empty).limit(1)):
            raise InputError(
                "A feed of the new name has a history of its own. Choose another name."
            )
    connection.execute(delete(windows).where(windows.c.feed_id == empty))
    connection.execute(delete(spans).where(spans.c.feed_id == empty))
    enabled = connection.scalar(delete(feeds).where(feeds.c.id == empty).returning(feeds.c.enabled))
    if enabled:
        connection.execute(_UPDATE, {"feed": into, "enabled": True})
