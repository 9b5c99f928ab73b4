"""What a feed's item is known by. Times here are seconds since the epoch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from pipeline.headlines.text import digest, title_key
from pipeline.records import Entry

_TRACKING = ("utm_", "fbclid", "gclid", "mc_", "at_", "ns_", "ocid", "cmpid", ".tsrc")


@dataclass(frozen=True, slots=True)
class Item:
    entry: Entry
    title: int
    name: int
    """The guid, else the link, else the title and date: whichever first is this item's alone."""
    link: int | None
    dated: int | None


def plain_link(url: str) -> str:
    """`url` less what changes while the page stays the same: scheme, tracking and fragment."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = (
        [pair for pair in parse_qsl(query, True) if not pair[0].startswith(_TRACKING)]
        if query
        else []
    )
    return f"{address.partition('://')[2].removeprefix('www.').rstrip('/')}{sorted(kept) or ''}"


def _unshared(names: Sequence[str | None], titles: Sequence[int]) -> list[str | None]:
    """`names`, with None for any that the document gives to more than one title."""
    holders = defaultdict(set)
    for name, title in zip(names, titles, strict=True):
        holders[name].add(title)
    return [name if len(holders[name]) == 1 else None for name in names]


def identify(entries: Sequence[Entry]) -> list[Item]:
    """One document's items, oldest first, in an order that does not depend on the document's."""
    titles = [title_key(entry.title) for entry in entries]
    links = _unshared([entry.url and plain_link(entry.url) for entry in entries], titles)
    guids = _unshared([entry.guid for entry in entries], titles)
    items = []
    for entry, title, guid, link in zip(entries, titles, guids, links, strict=True):
        dated = int(entry.published_at.timestamp()) if entry.published_at else None
        if guid and link and guid == entry.url:
            guid = link
        elif guid and guid.startswith(("http://", "https://")) and "#" not in guid:
            guid = plain_link(guid)
        name = digest(guid or link or f"{title} {dated}")
        items.append(Item(entry, title, name, digest(link) if link else None, dated))
    return sorted(items, key=lambda item: (item.dated is None, item.dated, item.title, item.name))
