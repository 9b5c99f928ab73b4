"""A real server over a real database, filled through the store with verdicts that tests choose."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

import httpx
import pytest
from bs4 import BeautifulSoup

from pipeline import clock
from pipeline.config import Config, Feed, Holding, Web
from pipeline.outputs.web import serving
from pipeline.records import (
    Answer,
    Entry,
    Failure,
    FeedState,
    Health,
    Label,
    Mention,
    Role,
    Validators,
    Verdict,
)
from pipeline.store import Access, feeds, labels, open_store

FEEDS = ("wire", "ledger")
SYMBOLS = ("NRVK", "HLDN")


def verdict(label, sureness):
    label = Label(label)
    if label is Label.UNREADABLE:
        return Verdict(label)
    if label is Label.OFF_TOPIC:
        return Verdict(label, Label.NEUTRAL, 1 - sureness, 0.0, 1.0, 0.0)
    p = [sureness if label == s else (1 - sureness) / 2 for s in list(Label)[:3]]
    return Verdict(label, label, 1.0, *p, p[2] - p[0], risk=label is Label.NEGATIVE)


class Dashboard:
    def __init__(self, store, stack):
        self.store, self.trouble = store, None
        self.config = Config(
            web=Web(listen="127.0.0.1:0"),
            watchlist=[Holding(symbol=symbol) for symbol in SYMBOLS],
        )
        self.url = stack.enter_context(
            serving(self.config.web, store, lambda: self.config, lambda: self.trouble)
        )
        self.http = stack.enter_context(
            httpx.Client(base_url=self.url, trust_env=False, follow_redirects=True)
        )
        self.made = 0

    def reconfigure(self, **changes):
        self.config = self.config.model_copy(update=changes)

    def subscribe(self, *names):
        listed = [Feed(name=n, url="http://127.0.0.1:9/rss?key=hunter2") for n in names]
        self.reconfigure(feeds=tuple(listed))
        feeds.configure(self.store, listed, 20, clock.now())
        for name in names:
            self.poll(name, Answer(Validators(), ()), clock.now() - timedelta(days=400))

    def poll(self, name, outcome, when=None):
        when = when or clock.now()
        feed = next(feed for feed in self.config.feeds if feed.name == name)
        for lease in feeds.lease_due(self.store, "test", when + timedelta(days=999), 999):
            if lease.name != name:
                feeds.release(self.store, lease)
                continue
            state = FeedState(clock.now() + timedelta(minutes=2), Health.OK, last_ok_at=when)
            if isinstance(outcome, Failure):
                state = replace(
                    lease.state, health=Health.FAILING, failures=3, last_error=outcome.cause
                )
            lease = replace(lease, started_at=when)
            feeds.record_poll(self.store, lease, feed, outcome, when, lambda _, s=state: s)

    def add(
        self,
        *titles,
        label="neutral",
        feed="wire",
        about=None,
        ago=0,
        sure=0.9,
        wait=False,
        **entry,
    ):
        """Store and label `titles`, `ago` hours back. Returns the new ones in order of id."""
        when = clock.now() - timedelta(hours=ago, seconds=1)
        entries = tuple(Entry(title, **entry) for title in titles)
        self.poll(feed, Answer(Validators(), entries), when)
        found = [Mention(about, about, Role.SUBJECT)] if about else []
        work = [] if wait else labels.lease_work(self.store, "test", 9999)
        labelled = [(item, verdict(label, sure), found) for item in work]
        labels.record_labels(self.store, labelled, labels.Author("test", 0.3), [], lambda: when)
        return [item.title for item in work]

    def fill(self, count, **options):
        """Add `count` headlines that have no word in common, and so a story each."""
        self.made += count
        numbers = range(self.made - count, self.made)
        return self.add(*(f"a{n}x b{n}y c{n}z" for n in numbers), **options)

    def page(self, path, **query):
        response = self.http.get(path, params=query or None)
        assert response.status_code == 200, response.text
        return BeautifulSoup(response.text, "html.parser")

    def texts(self, path, selector, **query):
        return [" ".join(tag.text.split()) for tag in self.page(path, **query).select(selector)]

    def titles(self, path="/", **query):
        return self.texts(path, ".headlines .title", **query)

    def post(self, path):
        return self.http.post(path, headers={"Origin": self.url})


@pytest.fixture
def sqlite_file(tmp_path):
    return str(tmp_path / "newsvane.db")


@pytest.fixture
def bare_web(database):
    with ExitStack() as stack:
        store = stack.enter_context(open_store(database, Access.CREATE, patience=0.1))
        yield Dashboard(store, stack)


@pytest.fixture
def web(bare_web):
    bare_web.subscribe(*FEEDS)
    return bare_web
