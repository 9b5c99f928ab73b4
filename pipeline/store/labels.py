"""Writing labels: first ones, relabels and corrections. A label is superseded, never changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, select, update

from pipeline.clock import Clock
from pipeline.config import Alert
from pipeline.errors import InputError
from pipeline.records import Label, Mention, Origin, Report, Verdict
from pipeline.store.bulk import add, among, put
from pipeline.store.database import Store, take_ids
from pipeline.store.outbox import enqueue
from pipeline.store.schema import VERDICT_COLUMNS, counters, headlines, labels, mentions, pending
from pipeline.store.stories import assign_stories

_SCORES = {Label.NEGATIVE: -1.0, Label.NEUTRAL: 0.0, Label.POSITIVE: 1.0}
_WAITING = (
    select(pending.c.headline_id)
    .where(pending.c.leased_by.is_(None) | (pending.c.leased_by == bindparam("daemon")))
    .where(~among(pending.c.headline_id))
    .order_by(pending.c.priority, pending.c.headline_id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_LEASE = update(pending).where(among(pending.c.headline_id)).values(leased_by=bindparam("daemon"))
_WORK = select(
    *headlines.c[
        "id", "title", "published_at", "first_seen_at", "publisher", "edit_of", "is_backlog"
    ]
).where(among(headlines.c.id))
_DONE = delete(pending).where(among(pending.c.headline_id)).returning(pending.c.headline_id)
_SUPERSEDE = update(labels).where(among(labels.c.id))
CURRENT = select(labels).where(among(labels.c.headline_id), labels.c.superseded_at.is_(None))
UNCORRECTED = CURRENT.where(labels.c.origin != Origin.CORRECTION)


@dataclass(frozen=True, slots=True)
class Work:
    """A headline that awaits its first label."""

    id: int
    title: str
    published_at: datetime | None
    first_seen_at: datetime
    publisher: str | None
    edit_of: int | None
    is_backlog: bool


@dataclass(frozen=True, slots=True)
class Author:
    """Who gave some verdicts."""

    model: str
    risk_threshold: float

    def columns(self, verdict: Verdict, *, watched: bool) -> dict[str, Any]:
        risk_watched = verdict.risk_if_watched(self.risk_threshold)
        return {
            **{name: getattr(verdict, name) for name in VERDICT_COLUMNS},
            "risk": risk_watched if watched else verdict.risk,
            "risk_watched": risk_watched,
            "risk_unwatched": verdict.risk,
            "model": self.model,
            "drawn_at_random": False,
        }


def rounded_up(now: datetime) -> datetime:
    """The next whole second, so that nothing appears to have been known before it was."""
    return datetime.fromtimestamp(math.ceil(now.timestamp()), UTC)


def append(
    connection: Connection, rows: Sequence[dict[str, Any]], origin: Origin, now: datetime
) -> None:
    """Add `rows` as labels, and fill in their ids and times. One with an `id` supersedes that."""
    if not rows:
        return
    when = max(rounded_up(now), connection.scalar(select(counters.c.labelled_at)) or now)
    connection.execute(update(counters), {"labelled_at": when})
    if old := [row["id"] for row in rows if "id" in row]:
        connection.execute(_SUPERSEDE, {"ids": old, "superseded_at": when})
    for row, id in zip(rows, take_ids(connection, "label_id", len(rows)), strict=True):
        row.update(id=id, labelled_at=when, origin=origin)
    add(connection, labels, rows)


def mention_rows(headline_id: int, found: Sequence[Mention], now: datetime) -> list[dict[str, Any]]:
    return [
        {
            "headline_id": headline_id,
            "symbol": m.symbol,
            "matched": m.matched,
            "role": m.role,
            "matched_at": now,
        }
        for m in found
    ]


def lease_work(store: Store, daemon: str, most: int, skip: Sequence[int] = ()) -> list[Work]:
    """Take the next headlines to label, live ones first."""
    with store.write(durable=False, alone=False) as connection:
        ids = connection.scalars(_WAITING, {"daemon": daemon, "most": most, "ids": skip}).all()
        if not ids:
            return []
        connection.execute(_LEASE, {"ids": ids, "daemon": daemon})
        return [Work(*row) for row in sorted(connection.execute(_WORK, {"ids": ids}))]


def record_labels(
    store: Store,
    labelled: Sequence[tuple[Work, Verdict, Sequence[Mention]]],
    by: Author,
    rules: Sequence[Alert],
    clock: Clock,
) -> int:
    """Commit first labels with their stories, mentions and alerts, and return how many."""
    with store.write() as connection:
        # Whoever takes a headline off the queue labels it, so a lapsed lease cannot label it twice.
        ours = set(connection.scalars(_DONE, {"ids": [work.id for work, _, _ in labelled]}))
        labelled = [item for item in labelled if item[0].id in ours]
        reports = [
            Report(w.id, w.title, w.published_at or w.first_seen_at, w.publisher, verdict)
            for w, verdict, _ in labelled
        ]
        stories = assign_stories(connection, reports, [w.edit_of or w.id for w, _, _ in labelled])
        rows = [
            {"headline_id": work.id, "story_id": story, **by.columns(verdict, watched=bool(found))}
            for (work, verdict, found), story in zip(labelled, stories, strict=True)
        ]
        append(
            connection,
            rows,
            Origin.FIRST,
            max([clock(), *(w.first_seen_at for w, _, _ in labelled)]),
        )
        matched, live = [], []
        for (work, _, found), row in zip(labelled, rows, strict=True):
            matched += mention_rows(work.id, found, row["labelled_at"])
            if not work.is_backlog:
                live.append((row, found))
        put(connection, mentions, matched)
        enqueue(connection, rules, live, clock())
    return len(rows)


def _outdated(model: str | None) -> list[Any]:
    conditions = [labels.c.superseded_at.is_(None), labels.c.origin != Origin.CORRECTION]
    return [*conditions, labels.c.model != model] if model else conditions


def count_outdated(store: Store, model: str | None) -> int:
    """How many uncorrected labels there are, leaving out any that `model` gave."""
    with store.read() as connection:
        return (
            connection.scalar(select(func.count()).select_from(labels).where(*_outdated(model)))
            or 0
        )


def outdated(store: Store, model: str | None, after: int, most: int) -> dict[int, str]:
    """The titles, by id, of the next such headlines above the id `after`."""
    query = (
        select(headlines.c.id, headlines.c.title)
        .join_from(labels, headlines, headlines.c.id == labels.c.headline_id)
        .where(labels.c.headline_id > after, *_outdated(model))
        .order_by(labels.c.headline_id)
        .limit(most)
    )
    with store.read() as connection:
        return dict(connection.execute(query).all())


def record_relabels(store: Store, verdicts: dict[int, Verdict], by: Author, clock: Clock) -> int:
    with store.write() as connection:
        ids = {"ids": list(verdicts)}
        mentioned = select(mentions.c.headline_id).where(among(mentions.c.headline_id))
        watched = set(connection.scalars(mentioned, ids))
        rows = [
            old._asdict()
            | by.columns(verdicts[old.headline_id], watched=old.headline_id in watched)
            for old in connection.execute(UNCORRECTED, ids)
        ]
        append(connection, rows, Origin.RELABEL, clock())
    return len(rows)


def correct(
    store: Store, headline_id: int, label: Label, clock: Clock, *, drawn_at_random: bool = False
) -> None:
    """Record a person's label, which relabelling then leaves alone."""
    with store.write() as connection:
        ids = [headline_id] if 0 < headline_id < 2**63 else []
        old = connection.execute(CURRENT, {"ids": ids}).mappings().first()
        if old is None:
            raise InputError(f"No labelled headline has the headline_id {headline_id}.")
        row = {
            **old,
            "label": label,
            "score": _SCORES.get(label),
            "risk": label is Label.NEGATIVE,
            "drawn_at_random": drawn_at_random or old["drawn_at_random"],
        }
        append(connection, [row], Origin.CORRECTION, clock())
