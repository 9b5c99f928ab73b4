"""How the service is doing, as far as the database shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, select

from pipeline.records import Health
from pipeline.store import daemons, outbox
from pipeline.store.database import Store
from pipeline.store.schema import backlog, counters, coverage, feed_health, labels, mentions

_STUCK_AFTER = timedelta(minutes=5)
_AILING = {Health.FAILING, Health.STALE, Health.GONE, Health.OVERDUE}


@dataclass(frozen=True)
class FeedHealth:
    feed: str
    state: str
    last_ok_at: datetime | None
    last_new_at: datetime | None
    failures: int
    last_error: str | None
    next_poll_at: datetime | None

    @property
    def ailing(self) -> bool:
        return self.state in _AILING


@dataclass(frozen=True)
class Gap:
    feed: str
    started_at: datetime
    ended_at: datetime


@dataclass(frozen=True)
class Status:
    feeds: list[FeedHealth]
    pending: int
    oldest_at: datetime | None
    undelivered_alerts: int
    model: str | None
    """A running daemon's, or else that of the latest label."""
    daemons: int
    faults: list[str]
    """What is wrong with the service itself, apart from any one feed."""

    @property
    def healthy(self) -> bool:
        return not (self.faults or any(feed.ailing for feed in self.feeds))


def read_status(store: Store, now: datetime, rules: Sequence[str] | None = None) -> Status:
    """Alerts of a rule that is not among `rules` are counted, but are no fault."""
    with store.read() as connection:
        feeds = [FeedHealth(*r) for r in connection.execute(select(feed_health).order_by("feed"))]
        pending, oldest_at = connection.execute(select(backlog)).one()
        labelled_at = connection.scalar(select(counters.c.labelled_at))
        model = connection.scalar(select(labels.c.model).order_by(labels.c.id.desc()).limit(1))
    running = daemons.alive(store, now)
    waiting = outbox.undelivered(store)

    faults = [daemon.problem for daemon in running if daemon.problem]
    differing = {
        name for daemon in running for other in running for name in daemon.differences(other)
    }
    faults += [f"The daemons do not all have the same {name}." for name in sorted(differing)]
    if oldest_at and now - max(oldest_at, labelled_at or oldest_at) > _STUCK_AFTER:
        faults.append(f"Nothing is labelling the backlog of {pending}.")
    faults += [
        f"Alerts of {rule} are undelivered ({count}): {error or 'nothing is sending them'}."
        for rule, (count, since, error) in waiting.items()
        if (rules is None or rule in rules) and (error or now - since > _STUCK_AFTER)
    ]
    undelivered = sum(count for count, _, _ in waiting.values())
    model = next((daemon.model for daemon in running if daemon.model), model)
    return Status(feeds, pending, oldest_at, undelivered, model, len(running), faults)


def never_matched(store: Store, symbols: Sequence[str]) -> list[str]:
    # Hopping from each symbol to the next in the index avoids reading every mention.
    least = func.min(mentions.c.symbol)
    hops = select(least.label("symbol")).cte(recursive=True)
    following = select(least).where(mentions.c.symbol > hops.c.symbol).scalar_subquery()
    hops = hops.union_all(select(following).where(hops.c.symbol.is_not(None)))
    with store.read() as connection:
        return sorted(set(symbols).difference(connection.scalars(select(hops))))


def gaps(
    store: Store, feeds: Sequence[FeedHealth], since: datetime | None, until: datetime
) -> list[Gap]:
    """When `feeds` were not being polled successfully. With no `since`, from the first poll on."""
    query = select(coverage).where(coverage.c.started_at < until).order_by("started_at")
    query = query.where(coverage.c.feed.in_([feed.feed for feed in feeds]))
    spans = defaultdict(list)
    with store.read() as connection:
        for name, *span in connection.execute(
            query.where(coverage.c.ended_at >= since) if since else query
        ):
            spans[name].append(span)
    first = since or min((found[0][0] for found in spans.values()), default=until)

    found = []
    for feed in feeds:
        covered = spans[feed.feed]
        if feed.state == Health.DISABLED and not covered:
            continue
        if feed.last_ok_at and feed.state in {Health.OK, Health.STALE}:
            covered.append([feed.last_ok_at, until])  # the wait for the next poll is no gap
        reached = covered[0][0] if covered and not since else first
        for start, end in [*covered, [until, until]]:
            if reached < min(start, until):
                found.append(Gap(feed.feed, reached, min(start, until)))
            reached = max(reached, end)
    return found
