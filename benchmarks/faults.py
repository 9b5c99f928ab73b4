"""Faults that take too long, or need too much privilege, for the test suite. A failure raises.

Usage: python -m benchmarks.faults [kills] [locked] [full_disk] [limits] [cluster] [soak]
`full_disk` mounts a tmpfs, so needs root; `cluster` needs $NEWSVANE_TEST_POSTGRES.
"""

import gzip
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import pairwise

import psutil

from benchmarks.kit import Newsroom, consuming, peak_megabytes, scratch_site
from tests.loopback import Reply, rss
from tests.site import COMMAND, eventually

chance = random.Random(0)

# The real command, killed at a given statement of its first migration.
DIES_MIGRATING = """
import itertools, os, sys, sqlalchemy, pipeline.cli
statements, fatal = itertools.count(), int(os.environ["FATAL"])
@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if statement.lstrip().startswith("CREATE") and next(statements) == fatal:
        os.kill(os.getpid(), 9)
pipeline.cli.main()
"""


def all_there_once(site, room):
    room.frozen = True
    eventually(
        lambda: set(room.served) <= {url for (url,) in site.rows("SELECT url FROM results")}, 180, 1
    )
    assert Counter(url for (url,) in site.rows("SELECT url FROM label_history")) == Counter(
        room.served.keys()
    )
    if "://" not in site.database:
        assert site.rows("PRAGMA integrity_check") == [("ok",)]
    return f"all {len(room.served)} headlines are there, labelled once"


def busy(site, feeds=10, burst=1):
    room = Newsroom(site.server, size=300, chance=1, burst=burst)
    site.save(feeds=[room.feed(f"feed{n}", first=20) for n in range(feeds)])
    return room


def kills():
    with scratch_site() as site:
        room = busy(site, burst=10)  # as fast as it can label, so that it dies at work
        for fatal in sorted(chance.sample(range(35), 10)):
            daemon = site.spawn(
                command=[sys.executable, "-c", DIES_MIGRATING], env={"FATAL": str(fatal)}
            )
            assert daemon.end(None) == -signal.SIGKILL
        for _ in range(50):
            daemon = site.start()
            time.sleep(chance.uniform(0, 1.2))
            daemon.end(signal.SIGKILL)
        site.start()
        print("10 kills while migrating and 50 at work:", all_there_once(site, room))


def locked():
    with scratch_site() as site:
        room, daemon = busy(site), site.start()
        time.sleep(2)
        with closing(sqlite3.connect(site.database, timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(60)
        daemon.logs("recovered")
        print(
            "Locked for a minute:", all_there_once(site, room), daemon.logs("unavailable")["cause"]
        )


def full_disk():
    with scratch_site() as site:
        (disk := site.folder / "disk").mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk], check=True)
        site.callback(subprocess.run, ["umount", disk], check=True)
        site.save(database=str(disk / "newsvane.db"))
        room, daemon = busy(site), site.start()
        time.sleep(1)
        with suppress(OSError):
            (disk / "filler").write_bytes(bytes(20 * 2**20))
        cause = daemon.logs("unavailable")["cause"]
        time.sleep(15)
        (disk / "filler").unlink()
        daemon.logs("recovered")
        print("A full disk:", all_there_once(site, room), cause)


def limits():
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)

    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    bomb = gzip.compress(bytes(2**28))
    replies = {
        "endless body": lambda _: Reply(iter(lambda: b" " * 2**16, None)),
        "gzip bomb": lambda _: Reply(bomb, headers={"Content-Encoding": "gzip"}),
        "200,000 entries": rss(*map(str, range(200_000))),
        "10 MB title": rss("word " * 2_000_000),
        "endless redirects": lambda request: Reply(
            status=302, headers={"Location": f"/feed?{len(request.path) * 'x'}"}
        ),
        "entity expansion": f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>'
        "<rss><channel><item><title>&e11;</title></item></channel></rss>",
    }
    for name, reply in replies.items():
        with scratch_site() as site:
            site.save(role="poll", polling={}, feeds=[{"url": site.server.serve("feed", reply)}])
            daemon = site.start(preexec_fn=cap)
            started = time.time()
            daemon.logs("poll", pause=0.01)
            cost = f"{time.time() - started:.2f} s, {peak_megabytes(daemon.pid):.0f} MB"
            [(said,)] = site.rows(
                "SELECT coalesce(last_error, 'cut to ' || (SELECT length(title) FROM headlines))"
                " FROM feed_health"
            )
            print(f"{name}: {cost}: {said}")


def cluster(interval=4):
    import psycopg

    address = os.environ["NEWSVANE_TEST_POSTGRES"]
    with psycopg.connect(address, autocommit=True) as admin, scratch_site() as site:
        admin.execute("DROP DATABASE IF EXISTS newsvane_bench WITH (FORCE)")
        admin.execute("CREATE DATABASE newsvane_bench")
        site.save(
            database=f"{address.rpartition('/')[0]}/newsvane_bench", polling={"interval": interval}
        )
        room, daemons = busy(site, feeds=60), [site.start() for _ in range(3)]
        with consuming(site) as seen:
            for _ in range(3):
                time.sleep(chance.uniform(8, 16))
                daemons.pop(chance.randrange(3)).end(signal.SIGKILL)
                daemons.append(site.start())
            time.sleep(15)
            result = all_there_once(site, room)
            time.sleep(1)
        assert Counter(link for link, _ in seen) == Counter(room.served.keys())
        waits = [b - a for times in room.polls.values() for a, b in pairwise(times[1:])]
        usual = sum(0.85 * interval < wait < interval + 1 for wait in waits)
        print(f"Three daemons, three kills: {result}, and the cursor read each once")
        print(
            f"  {usual} of {len(waits)} waits between polls were one interval;"
            f" all were {min(waits):.1f} to {max(waits):.1f} s"
        )


def soak(minutes=20):
    with scratch_site() as site:

        def drip(reply):
            for start in range(0, len(reply.body), 20):
                yield reply.body[start : start + 20]
                time.sleep(1)

        def misbehave(reply):
            if room.frozen or chance.random() < 0.5:
                return reply
            return chance.choice(
                [
                    Reply(status=500),
                    Reply("<html><body>Access denied</body></html>"),
                    Reply(reply.body[: len(reply.body) // 2], headers=reply.headers),
                    Reply(gzip.compress(reply.body)[:-40], headers={"Content-Encoding": "gzip"}),
                    Reply(drip(reply)),
                    Reply([reply.body[:50]], headers={"Content-Length": 9999}),
                ]
            )

        room = Newsroom(site.server, size=20, chance=0.5)
        feeds = [
            room.feed(f"feed{n}", first=2, **({} if n % 5 else {"misbehave": misbehave}))
            for n in range(500)
        ]
        site.save(polling={"interval": 20, "timeout": 5}, feeds=feeds)
        daemon = site.start()
        process, wal = psutil.Process(daemon.pid), site.folder / "newsvane.db-wal"
        print("Soak: minute, then the most seen of memory, open files and WAL")
        for minute in range(2, minutes + 1, 2):
            samples = [
                time.sleep(2) or (process.memory_info().rss, process.num_fds(), wal.stat().st_size)
                for _ in range(60)
            ]
            memory, files, log = map(max, zip(*samples, strict=True))
            print(f"  {minute:2}: {memory / 1e6:.0f} MB, {files}, {log / 1e6:.1f} MB", flush=True)
        room.frozen = True
        daemon.end()
        # One more round, since a feed that is backing off may not be asked again for an hour.
        subprocess.run(
            [*COMMAND, "run", "--once"], cwd=site.folder, check=True, capture_output=True
        )
        print(f"  after {len(site.server.requests)} requests,", all_there_once(site, room))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("kills", "locked", "limits", "soak"):
        globals()[name]()
