"""Deciding whether an item is a headline we have, an edit of one, or news.

A poll is first compared with the feed's window, which holds what the feed carried last time. That
settles most items with no query, and holds for an item that has stayed in its feed for months or
was pruned. The rest are compared with earlier sightings, and with other headlines of their title.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline.headlines.identity import Item, plain_link
from pipeline.headlines.text import fold

SAME_NEWS = 12 * 3600
"""Seconds within which one title is one headline."""
_FLICKER = 3600
"""Seconds for which the window keeps an item that has left, since caches serve old copies."""
_MOST_LEFT = 100
_LONG_WORD = re.compile(r"\w{4,}")


class Slot(NamedTuple):
    """An item in a feed's window. The store keeps these as JSON arrays: only append fields."""

    headline_id: int
    title: int
    name: int
    link: int | None
    dated: int | None
    restamped: bool = False
    """It came back last time under another name, as in feeds that make new guids for each poll."""
    left_at: int | None = None


class Sighting(NamedTuple):
    """A headline that this feed has carried."""

    headline_id: int
    title: int
    name: int
    text: str
    url: str | None


class Twin(NamedTuple):
    """A stored headline, found by its title."""

    headline_id: int
    dated: int | None
    seen: int


def slot_for(item: Item, headline_id: int) -> Slot:
    return Slot(headline_id, item.title, item.name, item.link, item.dated)


def _carried_over(item: Item, slot: Slot) -> Slot | None:
    """`slot` brought up to date, if `item`, of the same title but another name, is the same one."""
    apart = 0 if item.dated is None or slot.dated is None else abs(item.dated - slot.dated)
    same_page = item.link == slot.link
    if apart and slot.left_at is not None:
        return None
    if apart > SAME_NEWS and not (slot.restamped and same_page):
        return None
    # A date that creeps is followed, but a title that recurs on new pages must not creep for ever.
    dated = item.dated if same_page or apart <= _FLICKER else slot.dated
    return Slot(slot.headline_id, item.title, item.name, item.link, dated, restamped=True)


def recognise(
    items: Sequence[Item], window: Sequence[Slot], now: int
) -> tuple[list[Slot], list[Item], list[Slot]]:
    """Split a poll into the slots it still fills, its other items, and the slots it has left."""
    by_name = {(slot.title, slot.name): slot for slot in window}
    unique = {(item.title, item.name): item for item in items}
    kept = [
        slot_for(item, by_name[key].headline_id) for key, item in unique.items() if key in by_name
    ]
    vacant = defaultdict(list)
    for key, slot in by_name.items():
        if key not in unique and (slot.left_at is None or abs(now - slot.left_at) < _FLICKER):
            vacant[slot.title].append(slot)

    strangers = []
    for item in (item for key, item in unique.items() if key not in by_name):
        for slot in vacant[item.title]:
            if carried := _carried_over(item, slot):
                kept.append(carried)
                vacant[item.title].remove(slot)
                break
        else:
            strangers.append(item)
    left = [s._replace(left_at=s.left_at or now) for slots in vacant.values() for s in slots]
    return kept, strangers, sorted(left, key=lambda slot: slot.left_at or 0)[-_MOST_LEFT:]


def twin_of(item: Item, twins: Iterable[Twin], now: int, *, by_arrival: bool) -> int | None:
    """The stored headline of the same title that is the same news, if there is one.

    Dates decide where both have one. Otherwise, with `by_arrival`, it is enough that we met both
    within the same hours.
    """

    def apart(twin: Twin) -> int:
        dates = abs((item.dated or now) - (twin.dated or twin.seen))
        undated = item.dated is None or twin.dated is None
        return min(dates, abs(now - twin.seen)) if undated and by_arrival else dates

    nearest = min(twins, key=apart, default=None)
    return nearest.headline_id if nearest and apart(nearest) <= SAME_NEWS else None


def is_edit(item: Item, earlier: Sighting) -> bool:
    """Whether a new title under a known name rewords it, or the feed has reused the name."""
    if not (item.entry.url and earlier.url) or plain_link(item.entry.url) == plain_link(
        earlier.url
    ):
        return True
    ours, theirs = (set(_LONG_WORD.findall(fold(t))) for t in (item.entry.title, earlier.text))
    return 3 * len(ours & theirs) >= min(len(ours), len(theirs)) > 0
