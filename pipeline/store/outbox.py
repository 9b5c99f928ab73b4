"""Alerts that wait to be delivered."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, update

from pipeline.config import Alert
from pipeline.headlines.alerting import alerting_symbols
from pipeline.records import Label, Mention, Notice, Role
from pipeline.store.bulk import put
from pipeline.store.database import Store
from pipeline.store.schema import label_history, mentions, outbox

_MOST_AT_ONCE = 200
_WAITING = outbox.c.delivered_at.is_(None)
_ANY_WAITING = (
    select(outbox.c.label_id).where(_WAITING, outbox.c.rule == bindparam("rule")).limit(1)
)
_WAITING_RULES = (
    select(
        outbox.c.rule, func.count(), func.min(outbox.c.created_at), func.max(outbox.c.last_error)
    )
    .where(_WAITING)
    .group_by(outbox.c.rule)
)


def enqueue(
    connection: Connection,
    rules: Sequence[Alert],
    live: Sequence[tuple[Mapping[str, Any], Sequence[Mention]]],
    now: datetime,
) -> None:
    """Add the alerts for some first labels. The table's key keeps a story from alerting twice."""
    rows = [
        {
            "rule": rule.name,
            "story_id": row["story_id"],
            "symbol": symbol,
            "label_id": row["id"],
            "created_at": now,
        }
        for rule in rules
        for row, found in live
        for symbol in alerting_symbols(rule, row["label"], row["risk"], found)
    ]
    put(connection, outbox, rows)


def undelivered(store: Store) -> dict[str, tuple[int, datetime, str | None]]:
    """For each rule with alerts waiting: how many, since when, and what last went wrong."""
    with store.read() as connection:
        return {
            rule: (count, since, error)
            for rule, count, since, error in connection.execute(_WAITING_RULES)
        }


def lease_notices(store: Store, daemon: str, rule: str) -> list[Notice]:
    """Take a rule's oldest waiting alerts, as one notice a headline."""
    free = (_WAITING, outbox.c.rule == rule, func.coalesce(outbox.c.leased_by, daemon) == daemon)
    oldest = select(outbox.c.label_id).where(*free).order_by(outbox.c.label_id).limit(_MOST_AT_ONCE)
    with store.read() as connection:
        if connection.scalar(_ANY_WAITING, {"rule": rule}) is None:
            return []
    with store.write(durable=False) as connection:
        taken = update(outbox).where(*free, outbox.c.label_id.in_(oldest)).values(leased_by=daemon)
        ids = list(connection.scalars(taken.returning(outbox.c.label_id)))
        history = select(label_history).where(label_history.c.id.in_(ids))
        rows = connection.execute(history.order_by(label_history.c.id)).all()
        subjects = select(mentions.c.headline_id, mentions.c.symbol).where(
            mentions.c.headline_id.in_([row.headline_id for row in rows]),
            mentions.c.role == Role.SUBJECT,
        )
        symbols = defaultdict(list)
        for headline_id, symbol in connection.execute(subjects):
            symbols[headline_id].append(symbol)
    return [
        Notice(
            r.id,
            r.title,
            r.url,
            r.publisher or r.feed,
            Label(r.label),
            r.risk,
            tuple(sorted(symbols[r.headline_id])),
        )
        for r in rows
    ]


def settle(
    store: Store, rule: str, notices: Sequence[Notice], now: datetime, error: str | None
) -> None:
    """Mark `notices` delivered, or with an `error`, put them back."""
    sent = update(outbox).where(
        _WAITING, outbox.c.rule == rule, outbox.c.label_id.in_([notice.id for notice in notices])
    )
    with store.write() as connection:
        connection.execute(
            sent.values(delivered_at=None if error else now, last_error=error, leased_by=None)
        )
