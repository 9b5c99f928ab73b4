import asyncio
import os
from datetime import UTC, datetime

import pytest

from pipeline.config import Feed, Polling
from pipeline.feeds.poller import Poller
from pipeline.records import Validators
from tests.loopback import Server


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def poll():
    """Poll one URL with a new poller. Other keywords are the feed's settings."""

    def run(url, validators=None, now=None, polling=None, **settings):
        async def once():
            async with Poller(polling or Polling()) as poller:
                feed = Feed(url=url, **settings)
                return await poller.poll(feed, validators or Validators(), now or datetime.now(UTC))

        return asyncio.run(once())

    return run


@pytest.fixture
def read(server, poll):
    """Serve a document, poll it, and give its entries."""

    def run(body, headers=None, **settings):
        answer = poll(server.serve("/news/feed.xml", body, headers=headers), **settings)
        assert hasattr(answer, "entries"), answer
        return answer.entries

    return run
