"""Reading labelled headlines."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, Select, exists, null, select

from pipeline.records import Label, Role
from pipeline.store.database import Store
from pipeline.store.schema import counters, label_history, mentions
from pipeline.store.search import matching

_ROWS_A_FETCH = 2000
_FOLLOW_SECONDS = 0.2


@dataclass(frozen=True)
class Filter:
    since: datetime | None = None
    until: datetime | None = None
    as_of: datetime | None = None
    symbols: Sequence[str] = ()
    labels: Sequence[Label] = ()
    feeds: Sequence[str] = ()
    risk: bool = False
    search: str | None = None
    stories: bool = False
    """Keep only the first matching headline of each story."""


def _conditions(store: Store, wanted: Filter, rows: Any, *, scattered: bool) -> Iterator[Any]:
    """What `wanted` asks of `rows`. With `scattered`, those are a few rows found another way."""
    if wanted.as_of:
        yield rows.c.labelled_at <= wanted.as_of
        yield rows.c.superseded_at.is_(None) | (rows.c.superseded_at > wanted.as_of)
    else:
        yield rows.c.superseded_at.is_(None)
    if wanted.since or wanted.until:
        # With both bounds, the planner trusts the index to narrow the rows.
        yield rows.c.first_seen_epoch >= (int(wanted.since.timestamp()) if wanted.since else 0)
        yield rows.c.first_seen_epoch < (int(wanted.until.timestamp()) if wanted.until else 2**62)
    if wanted.labels:
        yield rows.c.label.in_(wanted.labels)
    if wanted.feeds:
        yield rows.c.feed.in_(wanted.feeds)
    if wanted.risk:
        yield rows.c.risk
    # Adding zero keeps the planner from walking the whole list for each of those few rows.
    headline_id = rows.c.headline_id + 0 if scattered else rows.c.headline_id
    if wanted.symbols:
        about = select(mentions.c.headline_id).where(
            mentions.c.symbol.in_(wanted.symbols), mentions.c.role == Role.SUBJECT
        )
        yield headline_id.in_(
            about.where(mentions.c.matched_at <= wanted.as_of) if wanted.as_of else about
        )
    if wanted.search is not None:
        yield headline_id.in_(matching(store.engine.dialect.name, wanted.search))


def matching_rows(store: Store, wanted: Filter) -> Select[Any]:
    """The rows of `label_history` that `wanted` keeps, in no order."""
    # That a label would be superseded was not known while it held.
    columns = [null().label(c.name) if c.name == "superseded_at" else c for c in label_history.c]
    query = select(*columns).where(*_conditions(store, wanted, label_history, scattered=False))
    if not wanted.stories:
        return query
    earlier = label_history.alias("earlier")
    return query.where(
        ~exists().where(
            earlier.c.story_id == label_history.c.story_id,
            earlier.c.headline_id + 0 < label_history.c.headline_id,
            *_conditions(store, wanted, earlier, scattered=True),
        )
    )


def latest_id(store: Store) -> int:
    with store.read() as connection:
        return int(connection.execute(select(counters.c.label_id)).scalar_one())


def read_results(
    store: Store, wanted: Filter, ids: range, limit: int | None = None
) -> Iterator[Sequence[Row[Any]]]:
    """Batches of the rows whose `id` is in `ids`, in its order; with a `limit`, the latest."""
    query = matching_rows(store, wanted)
    if ids.start > 1:
        query = query.where(label_history.c.id.between(ids.start, ids.stop - 1))
    else:
        query = query.where(label_history.c.id + 0 < ids.stop)  # no use as an index range
    if limit is None:
        query = query.order_by(label_history.c.id)
    else:
        latest = query.order_by(label_history.c.id.desc()).limit(limit).subquery()
        query = select(latest).order_by(latest.c.id)
    with store.read() as connection:
        yield from connection.execution_options(yield_per=_ROWS_A_FETCH).execute(query).partitions()


def follow(
    store: Store, wanted: Filter, done: Callable[[int], bool], limit: int | None = None
) -> Iterator[Sequence[Row[Any]]]:
    """The rows so far, up to `limit`, then new ones, until `done` accepts the last `id` read."""
    last = latest_id(store)
    yield from read_results(store, wanted, range(1, last + 1), limit)
    while not done(last):
        time.sleep(_FOLLOW_SECONDS)
        if (latest := latest_id(store)) > last:
            yield from read_results(store, wanted, range(last + 1, latest + 1))
            last = latest
