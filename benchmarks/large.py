"""Every command, page and cookbook query on a large database, and ingest as it grows.

Usage: python -m benchmarks.large [commands] [queries] [ingest]
"""

import sqlite3
import statistics
import sys
import time
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from itertools import product

import httpx

from benchmarks import synthetic
from benchmarks.kit import (
    CACHE,
    ROUNDS,
    Newsroom,
    ratios,
    real_headlines,
    scratch_site,
    spread,
    timed,
)
from pipeline.config import Web, load_config
from pipeline.daemon.setup import load_setup
from pipeline.outputs.web import serving
from pipeline.store import Access, open_store
from tests.cookbook import queries as cookbook
from tests.site import COMMAND

PAGES = [
    "/",
    "/?search=shares",
    "/?search=nowhere",
    "/?symbol=THYAO",
    "/?symbol=*&risk=1&period=24h",
    "/?feed=feed-3",
    "/?label=unreadable",
    "/story?id=999991",
    "/holdings",
    "/holdings?period=30d",
    "/holding?symbol=THYAO&period=90d",
    "/feeds",
    "/review",
    "/review?mode=unsure",
    "/metrics",
    "/healthz",
]


def database(rows):
    return synthetic.build(CACHE / f"rows-{rows}", rows)


def commands():
    folder = database(1_000_000).parent
    (folder / "archive.csv").write_text(
        "\n".join(["title", *(t.replace('"', "") for t in real_headlines()[:100_000])])
    )
    (folder / "empty.toml").write_text('database = "imported.db"')
    print("Commands, at a million rows")
    for rounds, line in [
        (5, "--help"),
        (5, "status"),
        (3, "status --since 7d"),
        (5, "label Acme_cuts_its_forecast"),
        (3, "check"),
        (3, "model info"),
        (3, "results --limit 20"),
        (3, "results --since 24h --risk --stories"),
        (3, "results --symbol THYAO --limit 100"),
        (3, "results --search borsa --since 24h"),
        (3, "results --as-of 30d --since 31d"),
        (1, "results --format csv"),
        (1, "results --format jsonl"),
        (1, "results --format parquet"),
        (1, "backup copy.db --replace"),
        (1, "import archive.csv --config empty.toml"),
    ]:
        costs = [timed([*COMMAND, *line.split()], folder, allowed=(0, 1)) for _ in range(rounds)]
        print(
            f"  {line}: {spread([cost.wall for cost in costs], ' s')}, {costs[0].megabytes:.0f} MB"
        )
    for path in (folder / "copy.db", *folder.glob("imported.db*")):
        path.unlink()


def milliseconds(action, *arguments):
    def once():
        started = time.perf_counter()
        action(*arguments)
        return 1000 * (time.perf_counter() - started)

    return f"{statistics.median(once() for _ in range(5)):.1f} ms"


def fetched(db, sql, given):
    return db.execute(sql, given).fetchall()


def queries():
    for rows in (1_000_000, 5_000_000):
        config = load_config(database(rows))
        print(f"Queries and pages, at {rows:,} rows")
        with closing(sqlite3.connect(config.database)) as db:
            [day, cursor] = db.execute(
                "SELECT date(labelled_at, '-1 day'), label_id - 100 FROM counters"
            ).fetchone()
            given = {
                "symbol": "THYAO",
                "cursor": cursor,
                "since": f"{day} 00:00",
                "until": f"{day} 23:59",
                "at": day,
            }
            for name, sql in cookbook(epoch=time.time()).items():
                print(f"  {name}: {milliseconds(fetched, db, sql, given)}")
        with (
            open_store(config.database, Access.READ) as store,
            serving(
                Web(listen="127.0.0.1:0"), store, lambda config=config: config, lambda: None
            ) as url,
            httpx.Client(base_url=url, trust_env=False) as client,
        ):
            for page in PAGES:
                print(f"  {page}: {milliseconds(client.get, page)}")


def ingest():
    """Polling, storing and labelling 4,000 new headlines, and the same without the labelling."""
    config = database(5_000_000)
    large = str(config.with_name("newsvane.db"))
    watchlist = [{"symbol": symbol} for symbol in synthetic.SYMBOLS]
    digest = load_setup(config).watchlist_digest
    rates = defaultdict(list)
    for _, role in product(range(ROUNDS), ("all", "poll")):
        start = time.time_ns() // 1000  # titles that the large database has not met
        for size in ("empty", "large"):
            with scratch_site() as site:
                site.save(watchlist=watchlist, **({"database": large} if size == "large" else {}))
                with open_store(site.database, Access.CREATE) as store, store.write() as connection:
                    # Nothing is left over to match or label.
                    connection.exec_driver_sql("UPDATE counters SET watchlist = ?", (digest,))
                    connection.exec_driver_sql("DELETE FROM pending")
                room = Newsroom(site.server, size=20, chance=0, start=start)
                site.save(role=role, feeds=[room.feed(f"feed-{n + 1}") for n in range(200)])
                daemon = site.spawn("--once")
                assert daemon.end(None) == 0
                last = datetime.fromisoformat(daemon.events()[-1]["timestamp"]).timestamp()
                rates[role, size].append(len(room.served) / (last - min(room.served.values())))
    for role in ("all", "poll"):
        empty, full = rates[role, "empty"], rates[role, "large"]
        print(
            f"Ingest, role {role}: {spread(empty)} a second when empty,"
            f" {spread(full)} at 5 million rows: {ratios(full, empty)}"
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("commands", "queries", "ingest"):
        globals()[name]()
