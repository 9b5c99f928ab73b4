"""Storing the headlines of a poll or an archive, each once."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from enum import IntEnum
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from pipeline.headlines.duplicates import (
    Sighting,
    Slot,
    Twin,
    is_edit,
    recognise,
    slot_for,
    twin_of,
)
from pipeline.headlines.identity import Item, identify
from pipeline.records import Entry, Intake
from pipeline.store.bulk import add, among, put
from pipeline.store.database import take_ids
from pipeline.store.schema import carried, counters, headlines, pending, search, windows
from pipeline.store.search import search_words


class Arrival(IntEnum):
    """How a headline came. The labeller takes them in this order."""

    LIVE = 0
    FIRST_POLL = 1
    IMPORT = 2


_WINDOW = select(windows.c.slots).where(windows.c.feed_id == bindparam("feed"))
_LAST_ID = select(counters.c.headline_id)
_TWINS = select(
    headlines.c.title_key, headlines.c.id, headlines.c.published_at, headlines.c.first_seen_epoch
).where(among(headlines.c.title_key, "titles"))
_LIVE_TWINS = _TWINS.where(~headlines.c.imported)
_SIGHTINGS = (
    select(
        headlines.c.id,
        headlines.c.title_key,
        carried.c.name,
        headlines.c.title,
        func.coalesce(carried.c.url, headlines.c.url),
        func.coalesce(headlines.c.edit_of, headlines.c.id),
    )
    .join_from(carried, headlines, headlines.c.id == carried.c.headline_id)
    .where(carried.c.feed_id == bindparam("feed"))
    .where(among(carried.c.name, "names"))
)


class _Arrivals:
    """Gathers the rows for some items that are new to their feed, and writes them together."""

    def __init__(self, connection: Connection, items: Sequence[Item], how: Arrival, now: datetime):
        self.connection, self.how, self.now = connection, how, now
        self.epoch = int(now.timestamp())
        self.last_id: int = connection.execute(_LAST_ID).scalar_one()
        self.headlines: list[dict[str, Any]] = []
        self.sightings: list[dict[str, Any]] = []
        self.twins: dict[int, list[Twin]] = defaultdict(list)
        # An imported row never stops a live one from being live.
        twins = _TWINS if how is Arrival.IMPORT else _LIVE_TWINS
        for title, id, dated, seen in connection.execute(
            twins, {"titles": [i.title for i in items]}
        ):
            self.twins[title].append(Twin(id, dated and int(dated.timestamp()), seen))

    def add(self, item: Item, feed_id: int, twin: int | None, edit_of: int | None = None) -> int:
        """Note a sighting of `twin`, or with none, of a new headline. Return the headline's id."""
        entry, imported = item.entry, self.how is Arrival.IMPORT
        if twin is None:
            self.last_id += 1
            self.twins[item.title].append(Twin(self.last_id, item.dated, self.epoch))
            self.headlines.append(
                {
                    "id": self.last_id,
                    "title_key": item.title,
                    "feed_id": feed_id,
                    "first_seen_at": self.now,
                    "first_seen_epoch": self.epoch,
                    "published_at": entry.published_at,
                    "is_backlog": self.how is not Arrival.LIVE,
                    "imported": imported,
                    "edit_of": edit_of,
                    "language": entry.language,
                    "publisher": entry.publisher,
                    "title": entry.title,
                    "url": entry.url,
                    "published_raw": entry.published_raw,
                }
            )
        self.sightings.append(
            {
                "headline_id": twin or self.last_id,
                "feed_id": feed_id,
                "name": None if imported else item.name,
                "seen_at": self.now,
                "url": entry.url if twin else None,
            }
        )
        return twin or self.last_id

    def write(self) -> int:
        if new := self.headlines:
            take_ids(self.connection, "headline_id", len(new))
            queued = [{"headline_id": row["id"], "priority": self.how.value} for row in new]
            words = [{"rowid": row["id"], "words": search_words(row["title"])} for row in new]
            for table, rows in ((headlines, new), (pending, queued), (search, words)):
                add(self.connection, table, rows)
        put(self.connection, carried, self.sightings)
        return len(new)


def take_in_poll(
    connection: Connection, feed_id: int, entries: Sequence[Entry], now: datetime
) -> Intake:
    stored = connection.scalar(_WINDOW, {"feed": feed_id})
    if stored is not None and not entries:
        return Intake()  # a feed that is empty for a moment has not let go of its items
    window = [Slot(*fields) for fields in json.loads(stored or "[]")]
    items = identify(entries)
    slots, strangers, left = recognise(items, window, int(now.timestamp()))
    intake, overlaps = Intake(), bool(slots)

    if strangers:
        how = Arrival.FIRST_POLL if stored is None else Arrival.LIVE
        arrivals = _Arrivals(connection, strangers, how, now)
        sighted = defaultdict(list)
        first_wording = {}
        names = {"feed": feed_id, "names": [item.name for item in strangers]}
        for *fields, first in sorted(connection.execute(_SIGHTINGS, names), reverse=True):
            sighted[fields[2]].append(Sighting(*fields))
            first_wording[fields[0]] = first
        repeats = Counter(item.title for item in items)
        for item in strangers:
            earlier = sighted[item.name]
            known = next((s.headline_id for s in earlier if s.title == item.title), None)
            # A title that the feed still carries was not edited: its name has been handed on.
            edited = next((s for s in earlier if s.title not in repeats and is_edit(item, s)), None)
            overlaps |= bool(known or edited)
            if known is None:
                twins, alone = arrivals.twins[item.title], repeats[item.title] == 1
                twin = twin_of(item, twins, arrivals.epoch, by_arrival=alone)
                known = arrivals.add(
                    item, feed_id, twin, edited and first_wording[edited.headline_id]
                )
            slots.append(slot_for(item, known))
        intake = Intake(arrivals.write(), len(arrivals.sightings), bool(window) and not overlaps)

    if (updated := json.dumps(slots + left, separators=(",", ":"))) != stored:
        put(connection, windows, [{"feed_id": feed_id, "slots": updated}], replace=True)
    return intake


def take_in_archive(connection: Connection, rows: Sequence[tuple[int, Item]], now: datetime) -> int:
    """Store archived items, each with its feed's id, and return how many were new."""
    arrivals = _Arrivals(connection, [item for _, item in rows], Arrival.IMPORT, now)
    for feed_id, item in rows:
        twins = arrivals.twins[item.title]
        if item.dated is None:
            twin = twins[0].headline_id if twins else None
        else:
            twin = twin_of(item, twins, arrivals.epoch, by_arrival=False)
        arrivals.add(item, feed_id, twin)
    return arrivals.write()
