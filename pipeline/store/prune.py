"""The only code that deletes headlines."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, select

from pipeline.headlines.stories import WINDOW
from pipeline.records import Origin
from pipeline.store.database import Store
from pipeline.store.schema import (
    carried,
    headlines,
    labels,
    mentions,
    outbox,
    pending,
    search,
    spans,
    story_terms,
)
from pipeline.store.stories import KEYS_A_DAY, first_key

_CHUNK = 1000
_ITS_LABEL = labels.c.headline_id == headlines.c.id
_KEPT: ColumnElement[Any] = (
    exists().where(_ITS_LABEL, labels.c.origin == Origin.CORRECTION)
    | exists().where(pending.c.headline_id == headlines.c.id)
    | exists().where(_ITS_LABEL, outbox.c.label_id == labels.c.id, outbox.c.delivered_at.is_(None))
)


def count_prunable(store: Store, before: datetime) -> tuple[int, int]:
    """How many headlines first seen before `before` would go, and how many would stay."""
    old = select(func.count(), func.count().filter(_KEPT)).where(headlines.c.first_seen_at < before)
    with store.read() as connection:
        total, kept = connection.execute(old).one()
    return total - kept, kept


def prune(store: Store, before: datetime) -> Iterator[int]:
    """Delete them, yielding each chunk's size. Feeds' windows stay, so none returns as new."""
    doomed = select(headlines.c.id).where(headlines.c.first_seen_at < before, ~_KEPT).limit(_CHUNK)
    while True:
        with store.write() as connection:
            if not (ids := connection.scalars(doomed).all()):
                connection.execute(delete(spans).where(spans.c.ended_at < before))
                break
            # Whether a story has alerted must be remembered while more of it may arrive.
            theirs = select(labels.c.id).where(labels.c.headline_id.in_(ids))
            settled = outbox.c.created_at < before - 2 * WINDOW
            connection.execute(delete(outbox).where(outbox.c.label_id.in_(theirs), settled))
            for table in (labels, mentions, carried):
                connection.execute(delete(table).where(table.c.headline_id.in_(ids)))
            connection.execute(delete(search).where(search.c.rowid.in_(ids)))
            connection.execute(delete(headlines).where(headlines.c.id.in_(ids)))
        yield len(ids)
        store.give_way()

    key = story_terms.c.key
    oldest = select(func.min(key)).where(key < first_key(before))
    while True:
        with store.write(durable=False) as connection:
            if (start := connection.scalar(oldest)) is None:
                return
            end = min(start + KEYS_A_DAY, first_key(before))
            connection.execute(delete(story_terms).where(key < end))
        store.give_way()
