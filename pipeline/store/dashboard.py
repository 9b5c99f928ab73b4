"""What the dashboard reads. Each query's work is bounded by its page, not by the database."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, case, func, select

from pipeline.records import SENTIMENTS, Label, Origin, Role
from pipeline.store.database import Store
from pipeline.store.results import Filter, conditions
from pipeline.store.schema import (
    carried,
    feeds,
    headlines,
    label_history,
    labels,
    mentions,
    signals,
)

_SEARCH_SECONDS = 0.1
_NARROWEST, _WIDEST = 2_000, 50_000
# Ids follow time only nearly: clocks step, and daemons commit their batches in any order.
_DISORDER = 2_000
_FEW_SYMBOLS = 20
_ROWS = label_history


@dataclass(frozen=True)
class Sighting:
    feed: str
    url: str | None
    seen_at: datetime


@dataclass(frozen=True)
class Headline:
    id: int
    story_id: int
    title: str
    url: str | None
    feed: str
    publisher: str | None
    language: str | None
    published_at: datetime | None
    first_seen_at: datetime
    is_backlog: bool
    origin: Origin
    label: Label
    score: float | None
    risk: bool
    wordings: int
    """How many headlines its story has, counting this one."""
    risky_wordings: int
    symbols: Sequence[str]
    sightings: Sequence[Sighting]


@dataclass(frozen=True)
class Page:
    headlines: Sequence[Headline]
    before: int | None
    """Where the next page starts, if there may be one."""
    reached: datetime | None = None
    """How far back the search got, if it ran out of time before the page was full."""


@dataclass(frozen=True)
class Tally:
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    score_sum: float = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.negative + other.negative,
            self.neutral + other.neutral,
            self.positive + other.positive,
            self.score_sum + other.score_sum,
        )

    @property
    def stories(self) -> int:
        return self.negative + self.neutral + self.positive

    @property
    def score(self) -> float | None:
        return self.score_sum / self.stories if self.stories else None


def _headlines(connection: Connection, ids: Sequence[int]) -> list[Headline]:
    symbols, sightings = defaultdict(list), defaultdict(list)
    about = select(mentions.c.headline_id, mentions.c.symbol).where(
        mentions.c.headline_id.in_(ids), mentions.c.role == Role.SUBJECT
    )
    for id, symbol in connection.execute(about):
        symbols[id].append(symbol)
    seen = (
        select(carried.c.headline_id, feeds.c.name, carried.c.url, carried.c.seen_at)
        .join_from(carried, feeds, feeds.c.id == carried.c.feed_id)
        .where(carried.c.headline_id.in_(ids))
    )
    for id, *sighting in connection.execute(seen.order_by(carried.c.seen_at)):
        sightings[id].append(Sighting(*sighting))
    wordings = select(func.count()).where(
        labels.c.story_id == _ROWS.c.story_id, labels.c.superseded_at.is_(None)
    )
    query = select(
        *_ROWS.c["headline_id", "story_id", "title", "url", "feed", "publisher", "language"],
        *_ROWS.c["published_at", "first_seen_at", "is_backlog", "origin", "label", "score", "risk"],
        wordings.scalar_subquery(),
        wordings.where(labels.c.risk).scalar_subquery(),
    ).where(_ROWS.c.headline_id.in_(ids), _ROWS.c.superseded_at.is_(None))
    rows: dict[int, Any] = {
        row[0]: (*row, sorted(symbols[row[0]]), sightings[row[0]])
        for row in connection.execute(query)
    }
    return [Headline(*rows[id]) for id in ids if id in rows]


def _edge(connection: Connection, pick: Any, ordered_ids: Select[Any]) -> int | None:
    """The least or greatest of the first few of `ordered_ids`."""
    found: int | None = connection.scalar(
        select(pick(ordered_ids.limit(_DISORDER).subquery().c[0]))
    )
    return found


def _ids_in_period(connection: Connection, wanted: Filter) -> range:
    seen, ids = headlines.c.first_seen_epoch, select(headlines.c.id)
    forwards, backwards = ids.order_by(headlines.c.id), ids.order_by(headlines.c.id.desc())
    if wanted.since:
        forwards = ids.where(seen >= int(wanted.since.timestamp())).order_by(seen, headlines.c.id)
    if wanted.until:
        backwards = ids.where(seen < int(wanted.until.timestamp()))
        backwards = backwards.order_by(seen.desc(), headlines.c.id.desc())
    first, last = _edge(connection, func.min, forwards), _edge(connection, func.max, backwards)
    return range(first, last + 1) if first and last else range(0)


def _openers(
    store: Store, connection: Connection, wanted: Filter, matches: Sequence[Row[int, int]]
) -> list[int]:
    """Those of `matches` whose story has no earlier headline that matches too."""
    if not matches:
        return []
    stories = {story for _, story in matches}
    start = select(func.min(labels.c.headline_id + 0)).where(labels.c.story_id.in_(stories))
    among = range(connection.scalar(start) or 0, matches[0].headline_id + 1)
    firsts = (
        select(func.min(_ROWS.c.headline_id + 0))
        .where(_ROWS.c.story_id.in_(stories))
        .where(*conditions(store, wanted, _ROWS, scattered=True, among=among))
        .group_by(_ROWS.c.story_id)
    )
    first = set(connection.scalars(firsts))
    return [id for id, _ in matches if id in first]


def stream(store: Store, wanted: Filter, before: int | None, most: int) -> Page:
    """The first matching headline of each story, newest first, from below the id `before`.

    No index serves every mix of filters, so it looks through ever wider spans of ids. Where
    matches are very rare it stops after a moment, and the next page carries on from there.
    """
    deadline = time.monotonic() + _SEARCH_SECONDS
    with store.read() as connection:
        ids = _ids_in_period(connection, wanted)
        top, width = min(before or ids.stop, ids.stop), _NARROWEST
        found: list[int] = []
        while True:
            among = range(max(ids.start, top - width), top)
            query = select(_ROWS.c.headline_id, _ROWS.c.story_id).where(
                *conditions(store, wanted, _ROWS, scattered=False, among=among)
            )
            latest = query.order_by(_ROWS.c.headline_id.desc()).limit(2 * most)
            matches = connection.execute(latest).all()
            found += _openers(store, connection, wanted, matches)
            if len(matches) == 2 * most:
                top = matches[-1].headline_id
            else:
                top, width = among.start, min(5 * width, _WIDEST)
            if len(found) > most:
                return Page(_headlines(connection, found[:most]), found[most - 1])
            if top <= ids.start:
                return Page(_headlines(connection, found), None)
            if time.monotonic() > deadline:
                reached = select(headlines.c.first_seen_at).where(headlines.c.id >= top)
                when = connection.scalar(reached.order_by(headlines.c.id).limit(1))
                return Page(_headlines(connection, found), top, when)


def story(store: Store, story_id: int, before: int | None, most: int) -> Page:
    """A story's wordings, newest first."""
    query = select(labels.c.headline_id).where(
        labels.c.story_id == story_id, labels.c.superseded_at.is_(None)
    )
    with store.read() as connection:
        ids = sorted(connection.scalars(query), reverse=True)
        ids = [id for id in ids if before is None or id < before]
        return Page(_headlines(connection, ids[:most]), ids[most - 1] if len(ids) > most else None)


def headline(store: Store, headline_id: int) -> Headline | None:
    with store.read() as connection:
        return next(iter(_headlines(connection, [headline_id])), None)


def tallies(
    store: Store, symbols: Sequence[str], starts: Sequence[datetime]
) -> dict[str, dict[datetime, Tally]]:
    """Each symbol's `signals`, counted by the last of `starts` at or before them."""
    # Live headlines get their first labels in the order of their ids, and ahead of any backlog.
    labelled = select(labels.c.headline_id).where(
        labels.c.labelled_at >= starts[0], labels.c.origin == Origin.FIRST
    )
    found: dict[str, dict[datetime, Tally]] = {symbol: {} for symbol in symbols}
    with store.read() as connection:
        first = _edge(connection, func.min, labelled.order_by(labels.c.labelled_at))
        if not (first and symbols):
            return found
        # A list of ids is read in order. Symbol by symbol, each page would be read many times.
        about = select(mentions.c.headline_id).where(mentions.c.headline_id >= first)
        if len(symbols) <= _FEW_SYMBOLS:
            about = about.where(mentions.c.symbol.in_(symbols), mentions.c.role == Role.SUBJECT)
        bar = case(*reversed([(signals.c.known_at >= start, n) for n, start in enumerate(starts)]))
        counts = (func.count().filter(signals.c.label == label) for label in SENTIMENTS)
        query = (
            select(signals.c.symbol, bar.label("bar"), *counts, func.sum(signals.c.score))
            .where(signals.c.headline_id.in_(about))
            .group_by("symbol", "bar")
        )
        rows: Sequence[Any] = connection.execute(query).all()
    for symbol, number, *figures in rows:
        if symbol in found and number is not None:
            found[symbol][starts[number]] = Tally(*figures)
    return found
