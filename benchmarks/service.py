"""The running daemon: start-up, memory, delay, idling, alerts, and 5,000 feeds.

Usage: python -m benchmarks.service [small] [alert] [many]
"""

import math
import sys
import time
from itertools import pairwise

from benchmarks.kit import (
    Newsroom,
    consuming,
    cpu_seconds,
    peak_megabytes,
    percentile,
    real_feeds,
    scratch_site,
    spread,
)
from tests.site import eventually


def drained(site):
    sql = "SELECT pending + (SELECT count(*) FROM feed_health WHERE state = 'new') FROM backlog"
    eventually(lambda: site.rows(sql) == [(0,)], seconds=900, pause=1)


def delays(room, seen, since=0, until=math.inf):
    live = [(room.served[link], read) for link, read in seen if link in room.live]
    return [read - served for served, read in live if since < served < until]


def small():
    with scratch_site() as site:
        room = Newsroom(site.server, size=30, chance=0.7)
        feeds = [
            {"url": site.server.serve(f"real{n}", body)} for n, body in enumerate(real_feeds(95))
        ]
        hook = site.server.serve("hook").replace("http", "json")
        live = [room.feed(f"live{n}") | {"interval": 1} for n in range(5)]
        site.save(
            polling={}, feeds=feeds + live, web={"listen": "127.0.0.1:0"}, alerts=[{"notify": hook}]
        )
        started = time.perf_counter()
        daemon = site.spawn()
        daemon.logs("ready", pause=0.005)
        print(f"100 feeds, with everything on: ready in {time.perf_counter() - started:.2f} s")
        with consuming(site) as seen:
            busy = time.time()
            drained(site)
            calm = time.time()
            time.sleep(20)
        first = delays(room, seen, busy, calm)
        print(f"  fetch to `results`: {spread(delays(room, seen, calm), ' s')}")
        print(f"  the same, while the first polls are labelled: {spread(first, ' s')}")
        print(f"  peak memory: {peak_megabytes(daemon.pid):.0f} MB")
        daemon.end()

        site.save(feeds=[feed | {"interval": "1h"} for feed in feeds])
        daemon = site.start()
        time.sleep(5)
        before = cpu_seconds(daemon.pid)
        time.sleep(20)
        print(f"  idle: {(cpu_seconds(daemon.pid) - before) / 20:.2%} of a core")


def alert():
    with scratch_site() as site:
        received, fetched = [], {}
        hook = site.server.serve("hook", lambda _: received.append(time.time()))
        holdings = [{"symbol": f"CO{n}", "names": [f"Holding{n}"]} for n in range(40)]
        site.save(
            watchlist=holdings, alerts=[{"notify": hook.replace("http", "json"), "watchlist": True}]
        )
        items = site.feed("wire", "Old news")
        site.start()
        site.shows("Old news")
        for n in range(5):
            fetched[n] = time.time()  # no later than the fetch that carries it
            items.append(f"Holding{n} shares plunge {n + 10}% after profit warning")
            eventually(lambda: len(received) == len(fetched))
        waits = [received[n] - fetched[n] for n in fetched]
        print(f"Publication to alert, polling every 0.3 s: {spread(waits, ' s')}")


def many(feeds=5000, interval=120, size=20):
    with scratch_site() as site:
        room = Newsroom(site.server, size=size, chance=0.02)
        site.save(
            polling={"interval": interval}, feeds=[room.feed(f"feed{n}") for n in range(feeds)]
        )
        started = time.time()
        daemon = site.start()
        with consuming(site, pause=0.1) as seen:
            eventually(lambda: all(room.polls.values()), seconds=900, pause=1)
            polled = time.time()
            drained(site)
            labelled = time.time()
            time.sleep(max(0, polled + 2.5 * interval - time.time()))
        waits = delays(room, seen, polled)
        late = [
            b - a - interval
            for times in room.polls.values()
            for a, b in pairwise([*times, time.time()])
        ]
        print(f"{feeds} feeds of {size} items every {interval} s, 2% of polls with a new one")
        print(
            f"  all polled in {polled - started:.0f} s,"
            f" and their backlog labelled in {labelled - started:.0f} s"
        )
        print(
            f"  fetch to `results`, of {len(waits)} items: median {percentile(waits, 0.5):.2f} s,"
            f" 99% within {percentile(waits, 0.99):.2f} s"
        )
        print(f"  the latest of {len(late) - feeds} polls: {max(late):.1f} s late")
        print(f"  peak memory: {peak_megabytes(daemon.pid):.0f} MB")
        daemon.end()
        [(rows,)] = site.rows("SELECT count(*) FROM results")
        print(
            f"  database: {(site.folder / 'newsvane.db').stat().st_size / rows:.0f} bytes"
            f" for each of {rows} headlines"
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("small", "alert", "many"):
        globals()[name]()
