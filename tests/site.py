"""A user's folder: settings, and real daemon processes. The benchmarks use it too."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import tomlkit
from sqlalchemy import text

from pipeline.store import Access, open_store
from tests.loopback import rss

COMMAND = [sys.executable, "-m", "pipeline"]


def eventually(condition, seconds=60, pause=0.05):
    """Wait until `condition` gives something true, and return that. The limit is a backstop."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


class Daemon(subprocess.Popen):
    def __init__(self, folder, *arguments, env=None, command=COMMAND, **options):
        super().__init__(
            [*command, "run", *arguments],
            cwd=folder,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | (env or {}),
            **options,
        )
        self.lines = []
        self._reader = threading.Thread(
            target=lambda: list(map(self.lines.append, self.stderr)), daemon=True
        )
        self._reader.start()

    def events(self, containing=""):
        lines = [line for line in list(self.lines) if line.startswith("{")]
        return [event for event in map(json.loads, lines) if containing in event["event"]]

    def logs(self, containing, **options):
        """Wait for a log line, and return the latest such."""

        def found():
            assert self._reader.is_alive() or self.events(containing), "".join(self.lines)
            return self.events(containing)

        return eventually(found, **options)[-1]

    def end(self, how=signal.SIGTERM):
        if how:
            self.send_signal(how)
        self.wait(60)
        self._reader.join()
        self.stderr.close()
        return self.returncode


class Site(ExitStack):
    def __init__(self, folder, server=None):
        super().__init__()
        self.folder, self.server = folder, server
        self.settings = {"polling": {"interval": 0.3}, "feeds": []}

    @property
    def database(self):
        return self.settings.get("database", str(self.folder / "newsvane.db"))

    def save(self, file="config.toml", **settings):
        self.settings |= settings
        (self.folder / file).write_text(tomlkit.dumps(self.settings), encoding="utf-8")
        return self.folder / file

    def feed(self, name, *items, **settings):
        """Add a feed, and return the list of its items, for the test to change."""
        items = list(items)
        url = self.server.serve(name, lambda _request: rss(*items))
        self.settings["feeds"].append({"name": name, "url": url, **settings})
        self.save()
        return items

    def spawn(self, *arguments, **options):
        daemon = Daemon(self.folder, *arguments, **options)
        self.callback(daemon.end, signal.SIGKILL)
        return daemon

    def start(self, *arguments, **options):
        daemon = self.spawn(*arguments, **options)
        daemon.logs("ready")
        return daemon

    def rows(self, sql, **parameters):
        with open_store(self.database, Access.READ) as store, store.read() as connection:
            return [tuple(row) for row in connection.execute(text(sql), parameters)]

    def titles(self):
        return sorted(title for (title,) in self.rows("SELECT title FROM results"))

    def shows(self, *titles):
        eventually(lambda: set(titles) <= set(self.titles()))
