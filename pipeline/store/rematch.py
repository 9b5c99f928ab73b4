"""Applying a changed watchlist to stored headlines, newest first and a little at a time."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from sqlalchemy import delete, exists, select, tuple_, update

from pipeline.clock import Clock
from pipeline.records import Mention, Origin
from pipeline.store.bulk import put
from pipeline.store.database import Store
from pipeline.store.labels import UNCORRECTED, append, mention_rows, rounded_up
from pipeline.store.schema import counters, headlines, mentions, pending

_CHUNK = 2000


def adopt_watchlist(store: Store, digest: str) -> None:
    """Note the watchlist in force. If it has changed, every stored headline awaits `rematch`."""
    changed = update(counters).where(counters.c.watchlist.is_distinct_from(digest))
    with store.write() as connection:
        connection.execute(
            changed.values(watchlist=digest, rematch_below=counters.c.headline_id + 1)
        )


def rematch(
    store: Store, digest: str, find: Callable[[str], Sequence[Mention]], clock: Clock
) -> bool:
    """Match one chunk of history, and return whether there was any to match."""
    ours = counters.c.watchlist == digest
    with store.read() as connection:
        below = connection.scalar(select(counters.c.rematch_below).where(ours))
        if not below:
            return False
        titles = connection.execute(
            select(headlines.c.id, headlines.c.title)
            .where(headlines.c.id < below, ~exists().where(pending.c.headline_id == headlines.c.id))
            .order_by(headlines.c.id.desc())
            .limit(_CHUNK)
        ).all()
    found = {id: set(find(title)) for id, title in titles}
    lowest = min(found, default=0)

    with store.write(durable=False) as connection:
        advance = update(counters).where(ours, counters.c.rematch_below == below)
        if not connection.execute(advance.values(rematch_below=lowest)).rowcount:
            return True  # another daemon did this chunk
        stored = defaultdict(set)
        for row in connection.execute(
            select(mentions).where(mentions.c.headline_id.between(lowest, below))
        ):
            stored[row.headline_id].add(Mention(row.symbol, row.matched, row.role))
        # A mention that still holds keeps its `matched_at`.
        if lost := [(id, m.symbol) for id in found for m in stored[id] - found[id]]:
            key = tuple_(mentions.c.headline_id, mentions.c.symbol)
            within = mentions.c.headline_id.between(lowest, below)
            connection.execute(delete(mentions).where(within, key.in_(lost)))
        now = rounded_up(clock())
        gained = [mention_rows(id, list(found[id] - stored[id]), now) for id in found]
        put(connection, mentions, [row for rows in gained for row in rows])

        flipped = [id for id in found if bool(found[id]) != bool(stored[id])]
        relabels = [
            {**old._asdict(), "risk": not old.risk}
            for old in connection.execute(UNCORRECTED, {"ids": flipped})
            if old.risk != (old.risk_watched if found[old.headline_id] else old.risk_unwatched)
        ]
        append(connection, relabels, Origin.RELABEL, now)
    return True
