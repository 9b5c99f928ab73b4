"""Loading an archive, in transactions short enough for a running daemon not to notice."""

from collections.abc import Iterator, Sequence

from pipeline.clock import Clock
from pipeline.headlines.identity import identify
from pipeline.records import Entry
from pipeline.store.database import Store
from pipeline.store.feeds import feed_id
from pipeline.store.intake import take_in_archive

_CHUNK = 1000


def import_entries(
    store: Store, rows: Sequence[tuple[str, Entry]], clock: Clock
) -> Iterator[tuple[int, int]]:
    """Store entries under their feeds' names, oldest first. Yields (rows, new rows) a chunk."""
    rows = sorted(rows, key=lambda row: (row[1].published_at is None, row[1].published_at))
    for start in range(0, len(rows), _CHUNK):
        chunk = [(name, identify([entry])[0]) for name, entry in rows[start : start + _CHUNK]]
        with store.write() as connection:
            ids = {name: feed_id(connection, name) for name in sorted({name for name, _ in chunk})}
            added = take_in_archive(
                connection, [(ids[name], item) for name, item in chunk], clock()
            )
        yield len(chunk), added
        store.give_way()
