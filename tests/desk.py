"""Drives the store as the daemon does, with no network, no model and a clock of its own."""

from datetime import UTC, datetime, timedelta
from functools import partial

from sqlalchemy import text

from pipeline.config import Feed
from pipeline.feeds.schedule import after_poll
from pipeline.headlines.mentions import Watchlist
from pipeline.records import Answer, Entry, Failure, Label, Validators, Verdict
from pipeline.store import feeds, labels
from pipeline.store.archive import import_entries
from pipeline.store.rematch import adopt_watchlist, rematch

MONDAY = datetime(2026, 1, 5, 7, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
AUTHOR = labels.Author("test-model", risk_threshold=0.2)

BAD = Verdict(Label.NEGATIVE, Label.NEGATIVE, 0.99, 0.9, 0.05, 0.05, -0.85, risk=True)
GOOD = Verdict(Label.POSITIVE, Label.POSITIVE, 0.99, 0.05, 0.05, 0.9, 0.85)
PLAIN = Verdict(Label.NEUTRAL, Label.NEUTRAL, 0.99, 0.05, 0.9, 0.05, 0.0)
GRIM_BUT_OFF_TOPIC = Verdict(Label.OFF_TOPIC, Label.NEGATIVE, 0.1, 0.8, 0.1, 0.1)


def verdict_for(title):
    cues = {"crash": GRIM_BUT_OFF_TOPIC, "fall": BAD, "recall": BAD, "fine": BAD, "rise": GOOD}
    return next((verdict for cue, verdict in cues.items() if cue in title.lower()), PLAIN)


def item(title, guid=None, url=None, date=None):
    return Entry(title, url, guid, published_at=date)


class Desk:
    def __init__(self, store):
        self.store, self.now = store, MONDAY
        self.feeds, self.rules, self.watchlist = {}, [], Watchlist([])

    def clock(self):
        return self.now

    def lease(self, name):
        self.feeds.setdefault(name, Feed(url="http://feed.test/", name=name))
        feeds.configure(self.store, list(self.feeds.values()), 20, self.now)
        feeds.make_all_due(self.store, self.now)
        leases = {each.name: each for each in feeds.lease_due(self.store, "desk", self.now, 99)}
        for other in set(leases) - {name}:
            feeds.release(self.store, leases[other])
        return leases[name]

    def record(self, lease, outcome):
        feed = self.feeds[lease.name]
        settle = partial(after_poll, lease.state, feed, outcome, now=self.now, chance=0.0)
        return feeds.record_poll(self.store, lease, feed, outcome, self.now, settle)

    def poll(self, *items, feed="wire", after=timedelta(minutes=2)):
        """Poll a feed that holds `items`, which are entries or titles."""
        self.now += after
        entries = tuple(item(each, guid=each) if isinstance(each, str) else each for each in items)
        return self.record(self.lease(feed), Answer(Validators(etag="tag"), entries))

    def fail(self, feed="wire", after=timedelta(minutes=2)):
        self.now += after
        self.record(self.lease(feed), Failure("HTTP 500"))

    def archive(self, *entries):
        rows = [("archive", entry) for entry in entries]
        return sum(new for _, new in import_entries(self.store, rows, self.clock))

    def judged(self, work):
        return [(w, verdict_for(w.title), self.watchlist.find(w.title)) for w in work]

    def label(self):
        while work := labels.lease_work(self.store, "desk", 500):
            labels.record_labels(self.store, self.judged(work), AUTHOR, self.rules, self.clock)

    def publish(self, *titles, feed="wire"):
        """Have `titles` arrive live, and label them."""
        if feed not in self.feeds:
            self.poll(feed=feed)
        self.poll(*titles, feed=feed)
        self.label()

    def watch(self, *holdings):
        self.watchlist = Watchlist(holdings)
        adopt_watchlist(self.store, repr(holdings))
        while rematch(self.store, repr(holdings), self.watchlist.find, self.clock):
            pass

    def rows(self, sql, **parameters):
        with self.store.read() as connection:
            return [tuple(row) for row in connection.execute(text(sql), parameters)]

    def column(self, sql, **parameters):
        return [row[0] for row in self.rows(sql, **parameters)]

    def times(self, sql):
        """Rows of times, read alike from either database."""

        def read(value):
            return datetime.fromisoformat(f"{value}Z") if isinstance(value, str) else value

        return [tuple(map(read, row)) for row in self.rows(sql)]

    def titles(self):
        self.label()
        return self.column("SELECT title FROM results ORDER BY headline_id")

    def stories(self):
        self.label()
        return len(set(self.column("SELECT story_id FROM results")))
