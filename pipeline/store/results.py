"""Reading labelled headlines."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, Select, exists, literal_column, null, or_, select

from pipeline.records import Label, Role
from pipeline.store.database import Store
from pipeline.store.schema import counters, feeds, headlines, label_history, mentions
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
    watched: bool = False
    """Keep only headlines that are about some holding."""


def conditions(
    store: Store, wanted: Filter, rows: Any, *, scattered: bool, among: range | None = None
) -> Iterator[Any]:
    """What `wanted` asks of `rows`.

    With `scattered`, those are a few rows found another way. With `among`, only headlines with
    those ids match, and no index is read outside them.
    """
    # Adding zero to a column keeps the planner off its index, which here would be the long way.
    headline_id = rows.c.headline_id + 0 if scattered else rows.c.headline_id
    seen = rows.c.first_seen_epoch if among is None else rows.c.first_seen_epoch + 0
    if wanted.as_of:
        yield rows.c.labelled_at <= wanted.as_of
        yield rows.c.superseded_at.is_(None) | (rows.c.superseded_at > wanted.as_of)
    else:
        yield rows.c.superseded_at.is_(None)
    if wanted.since or wanted.until:
        # With both bounds, the planner trusts the index to narrow the rows.
        yield seen >= (int(wanted.since.timestamp()) if wanted.since else 0)
        yield seen < (int(wanted.until.timestamp()) if wanted.until else 2**62)
    if wanted.labels:
        # Written out, not bound, so that a partial index on a rare label applies.
        yield or_(*(rows.c.label == literal_column(f"'{Label(name)}'") for name in wanted.labels))
    if wanted.risk:
        yield rows.c.risk
    lists = list(_headline_lists(store, wanted))
    if among is None:
        if wanted.feeds:
            yield rows.c.feed.in_(wanted.feeds)
    else:
        if wanted.feeds:
            named = select(feeds.c.id).where(feeds.c.name.in_(wanted.feeds))
            lists.append(select(headlines.c.id).where(headlines.c.feed_id.in_(named)))
        lists = [
            ids.where(ids.selected_columns[0].between(among.start, among.stop - 1)) for ids in lists
        ]
        if not lists:
            yield headline_id.between(among.start, among.stop - 1)
    yield from (headline_id.in_(ids) for ids in lists)


def _headline_lists(store: Store, wanted: Filter) -> Iterator[Select[Any]]:
    """Lists of ids, in all of which a headline must be."""
    if wanted.symbols or wanted.watched:
        about = select(mentions.c.headline_id).where(mentions.c.role == Role.SUBJECT)
        if wanted.symbols:
            about = about.where(mentions.c.symbol.in_(wanted.symbols))
        yield about.where(mentions.c.matched_at <= wanted.as_of) if wanted.as_of else about
    if wanted.search is not None:
        yield matching(store.engine.dialect.name, wanted.search)


def matching_rows(store: Store, wanted: Filter) -> Select[Any]:
    """The rows of `label_history` that `wanted` keeps, in no order."""
    # That a label would be superseded was not known while it held.
    columns = [null().label(c.name) if c.name == "superseded_at" else c for c in label_history.c]
    query = select(*columns).where(*conditions(store, wanted, label_history, scattered=False))
    if not wanted.stories:
        return query
    earlier = label_history.alias("earlier")
    return query.where(
        ~exists().where(
            earlier.c.story_id == label_history.c.story_id,
            earlier.c.headline_id + 0 < label_history.c.headline_id,
            *conditions(store, wanted, earlier, scattered=True),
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
