"""The daemon under the faults that years of running bring. benchmarks/faults.py goes further."""

import resource
import shutil
import signal
import sqlite3
import sys
from collections import Counter
from contextlib import closing

import pytest

from pipeline.labelling.folder import EMBEDDED
from tests.site import eventually

# The real command, with the wall clock set off by the seconds in a file.
SKEWED = """
import datetime, pathlib
import apscheduler.schedulers.base as scheduler, apscheduler.triggers.interval as trigger
import pipeline.clock, pipeline.daemon.ticks as ticks, pipeline.cli

class Skewed(datetime.datetime):
    @classmethod
    def now(cls, tz=None):
        skew = int(pathlib.Path("skew").read_text())
        return datetime.datetime.now(tz) + datetime.timedelta(seconds=skew)

pipeline.clock.datetime = ticks.datetime = scheduler.datetime = trigger.datetime = Skewed
pipeline.cli.main()
"""


def test_a_lock_held_by_another_writer_loses_nothing(site):
    items = site.feed("wire", "Before")
    daemon = site.start()
    site.shows("Before")
    with closing(sqlite3.connect(site.database, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        items.append("During")
        assert "locked" in daemon.logs("database is unavailable")["cause"]
    site.shows("Before", "During")
    daemon.logs("recovered")


def test_a_disk_that_takes_no_more_loses_nothing(site):
    items = site.feed("wire", "Before")
    daemon = site.start()
    site.shows("Before")
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    items.append("During")
    assert "disk is full" in daemon.logs("database is unavailable")["cause"]
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    site.shows("Before", "During")
    assert site.rows("PRAGMA integrity_check") == [("ok",)]


def test_a_killed_daemon_carries_on_where_it_was(site, newsvane):
    titles = [f"Plant {number} changes its output" for number in range(400)]
    site.feed("wire", *titles)
    daemon = site.start()
    daemon.logs("labelled", pause=0.005)
    daemon.end(signal.SIGKILL)
    newsvane("run", "--once")
    assert sorted(title for (title,) in site.rows("SELECT title FROM label_history")) == sorted(
        titles
    )


def test_steps_of_the_clock_bring_no_stall_and_no_burst(site):
    def set_skew(seconds):
        (site.folder / "next").write_text(str(seconds))
        (site.folder / "next").replace(site.folder / "skew")

    items = site.feed("wire", "Start")
    for number in range(20):
        site.feed(f"slow{number}", f"Slow {number}", interval="10h")
    set_skew(0)
    daemon = site.start(command=[sys.executable, "-c", SKEWED])
    eventually(lambda: len(site.titles()) == 21)
    for steps, skew in enumerate((3600, 0, -3600, 86400), 1):
        set_skew(skew)
        items.append(f"At {skew}")
        site.shows(f"At {skew}")
        eventually(lambda: len(daemon.events("clock stepped")) == steps)  # noqa: B023  # called at once
    polls = Counter(request.path for request in site.server.requests)
    assert sum(polls[f"/slow{number}"] for number in range(20)) <= 22
    times = site.rows("SELECT labelled_at FROM results ORDER BY id")
    assert times == sorted(times)


@pytest.mark.parametrize("file", ["model.onnx", "tokenizer.json", "model.json"])
def test_a_damaged_model_is_refused_by_name(site, newsvane, file):
    shutil.copytree(EMBEDDED, site.folder / "mine")
    path = site.folder / "mine" / file
    path.write_bytes(damaged := path.read_bytes()[:-9] + b"123456789")
    site.save(model={"path": "mine"})
    said = newsvane("run", status=1).stderr
    assert str(path) in said
    assert "Restore the folder" in said
    assert path.read_bytes() == damaged
