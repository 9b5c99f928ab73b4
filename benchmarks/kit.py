"""What the benchmarks share: their input, timed processes, and a busy site of feeds."""

import csv
import os
import random
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from tests.loopback import Reply, Server, rss
from tests.site import Site

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("NEWSVANE_SHARED", ROOT.parent / "shared"))
CACHE = Path(os.environ.get("NEWSVANE_BENCH_CACHE", Path.home() / ".cache/newsvane-bench"))
ROUNDS = int(os.environ.get("ROUNDS", 3))


@cache
def real_headlines(*files):
    titles = []
    for name in files or ("en_unlabelled", "tr_unlabelled"):
        with (SHARED / f"data/headlines/{name}.csv").open(newline="") as file:
            titles += [row["text"] for row in csv.DictReader(file)]
    return random.Random(0).sample(titles, len(titles))


def real_feeds(count):
    """The saved real documents, repeated as needed."""
    documents = [path.read_bytes() for path in sorted((SHARED / "feeds/real").iterdir())]
    return [documents[index % len(documents)] for index in range(count)]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def timed(command, folder=ROOT, allowed=(0,)):
    """What one process costs, from its start to its exit."""
    with tempfile.TemporaryFile("w+") as errors, tempfile.NamedTemporaryFile("r") as usage:
        started = time.perf_counter()
        # GNU time, because a child of ours would start from our own peak memory.
        status = subprocess.call(
            ["time", "-q", "-f", "%U %S %M", "-o", usage.name, *map(str, command)],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
        )
        wall = time.perf_counter() - started
        errors.seek(0)
        assert status in allowed, errors.read()[-2000:]
        user, system, kilobytes = map(float, usage.read().split())
    return Cost(wall, user + system, kilobytes / 1000)


def spread(values, unit=""):
    return f"{statistics.median(values):.3g}{unit} ({min(values):.3g} to {max(values):.3g})"


def ratios(numerators, denominators):
    return spread([a / b for a, b in zip(numerators, denominators, strict=True)], "x")


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def cpu_seconds(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


@contextmanager
def scratch_site():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server() as server,
        Site(Path(folder), server) as site,
    ):
        yield site


class Newsroom:
    """Feeds that gain real headlines as they are polled, and a record of what was served when."""

    def __init__(self, server, *, size, chance, start=0, burst=1):
        self.server, self.size, self.chance, self.start = server, size, chance, start
        self.burst, self.served = burst, {}
        """When each link was first sent."""
        self.polls = {}
        """When each feed was asked."""
        self.live = set()
        """The links that came after their feed's first poll."""
        self.frozen = False
        self._titles, self._lock, self._random = (
            real_headlines(),
            threading.Lock(),
            random.Random(0),
        )

    def _item(self):
        number = self.start + len(self.served)
        link = f"https://news.test/{number}"
        self.served[link] = time.time()
        return {"title": f"{self._titles[number % len(self._titles)]} ({number})", "link": link}

    def feed(self, name, misbehave=lambda reply: reply, first=None):
        """The settings of a new feed, which starts with `first` items."""
        items = []
        self.polls[name] = []

        def answer(request):
            with self._lock:
                self.polls[name].append(time.time())
                fresh = not self.frozen and self._random.random() < self.chance
                for _ in range(fresh * self.burst if items else first or self.size):
                    items.append(self._item())
                if fresh and len(self.polls[name]) > 1:
                    self.live.add(items[-1]["link"])
                del items[: -self.size]
                tag = f'"{items[-1]["link"]}"'
                if request.headers["If-None-Match"] == tag:
                    return Reply(status=304)
                reply = Reply(rss(*items), headers={"ETag": tag})
            return misbehave(reply)

        return {"name": name, "url": self.server.serve(name, answer)}


@contextmanager
def consuming(site, pause=0.02):
    """Read `results` by cursor, as a consumer would. Gives a list of (link, when it was read)."""
    from sqlalchemy import text

    from pipeline.store import Access, open_store

    seen, done = [], threading.Event()

    def consume():
        cursor = 0
        with open_store(site.database, Access.READ) as store:
            while not done.wait(pause):
                with store.read() as connection:
                    query = text("SELECT id, url FROM results WHERE id > :cursor ORDER BY id")
                    for id, link in connection.execute(query, {"cursor": cursor}):
                        seen.append((link, time.time()))
                        cursor = id

    thread = threading.Thread(target=consume)
    thread.start()
    try:
        yield seen
    finally:
        done.set()
        thread.join()
