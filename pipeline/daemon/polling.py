"""Starting the polls that are due, and recording what they bring."""

import asyncio
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from datetime import datetime
from functools import partial
from typing import TypeVar

import structlog

from pipeline.clock import Clock
from pipeline.config import Feed, Polling
from pipeline.daemon.setup import Setup
from pipeline.daemon.troubles import Troubles
from pipeline.feeds.poller import Poller
from pipeline.feeds.schedule import after_poll
from pipeline.records import Answer, Failure, FeedState, Health, Intake
from pipeline.store import Store, feeds
from pipeline.store.feeds import Lease

log = structlog.get_logger(__name__)
T = TypeVar("T")

_LEASES_A_TICK = 200
_MOST_IN_FLIGHT = 1000


def _report(
    feed: Feed, before: FeedState, after: FeedState, outcome: Answer | Failure, intake: Intake
) -> None:
    if isinstance(outcome, Failure):
        if outcome.cause != before.last_error:
            log.warning("poll failed", feed=feed.name, cause=outcome.cause)
        return
    if before.failures:
        log.info("feed is answering again", feed=feed.name, failures=before.failures)
    if intake.new_headlines or (outcome.skipped and before.health is Health.NEW):
        log.info("polled", feed=feed.name, new=intake.new_headlines, skipped=outcome.skipped)
    if intake.missed:
        log.warning("items were probably missed; polling sooner", feed=feed.name)
    if after.health is Health.STALE and before.health is not Health.STALE:
        log.warning("feed is stale: nothing new for far longer than usual", feed=feed.name)


class Polls(AsyncExitStack):
    """The polls in flight. Leaving its `async with` abandons them, to be made again."""

    def __init__(
        self,
        store: Store,
        daemon: str,
        clock: Clock,
        troubles: Troubles,
        arrived: Callable[[], None],
        crashed: Callable[[BaseException], None],
    ) -> None:
        super().__init__()
        self._store, self._daemon, self._clock, self._troubles = store, daemon, clock, troubles
        self._arrived, self._crashed = arrived, crashed
        self._writer = self.enter_context(ThreadPoolExecutor(1, "store"))
        self._pollers: dict[Polling, Poller] = {}
        self._in_flight: dict[asyncio.Task[None], int] = {}
        self._others_feeds: set[int] = set()
        self._moved_at = time.monotonic()
        self.answered = 0

    async def _stored(self, write: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._writer, write)

    async def configure(self, setup: Setup) -> None:
        polling = setup.config.polling
        if polling not in self._pollers:
            self._pollers[polling] = await self.enter_async_context(Poller(polling))
        await self._stored(
            partial(
                feeds.configure, self._store, setup.config.feeds, polling.timeout, self._clock()
            )
        )
        self._others_feeds.clear()

    async def respread(self, setup: Setup, *, late: bool) -> None:
        await self._stored(
            partial(feeds.respread, self._store, setup.config.feeds, self._clock(), late=late)
        )

    def stalled(self, setup: Setup) -> bool:
        """Whether polls are in flight and none has ended in far longer than one may take."""
        waited = time.monotonic() - self._moved_at
        return bool(self._in_flight) and waited > 2 * setup.config.polling.timeout + 5

    async def start_due(self, setup: Setup, due_by: datetime) -> int:
        most = min(_LEASES_A_TICK, _MOST_IN_FLIGHT - len(self._in_flight))
        skip = [*self._others_feeds, *self._in_flight.values()]
        leases = await self._stored(
            partial(feeds.lease_due, self._store, self._daemon, due_by, most, skip)
        )
        if not self._in_flight:
            self._moved_at = time.monotonic()
        for lease in leases:
            task = asyncio.create_task(self._poll(setup, lease))
            self._in_flight[task] = lease.feed_id
            task.add_done_callback(self._ended)
        return len(leases)

    async def poll_all(self, setup: Setup) -> None:
        began = self._clock()
        await self._stored(partial(feeds.make_all_due, self._store, began))
        while (started := await self.start_due(setup, began)) or self._in_flight:
            if not started:
                await asyncio.wait(self._in_flight, timeout=0.5)

    async def abandon(self) -> None:
        for task in self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._in_flight[task]
        self._moved_at = time.monotonic()
        if not task.cancelled() and (error := task.exception()):
            self._crashed(error)

    async def _persistently(self, write: Callable[[], T]) -> T:
        """What was fetched is held until the database takes it: the feed may not have it later."""
        while True:
            with self._troubles.survived("storing"):
                return await self._stored(write)
            await asyncio.sleep(1)

    async def _poll(self, setup: Setup, lease: Lease) -> None:
        if (feed := setup.feeds.get(lease.name)) is None:
            self._others_feeds.add(lease.feed_id)
            await self._persistently(partial(feeds.release, self._store, lease))
            return
        outcome = await self._pollers[setup.config.polling].poll(
            feed, lease.state.validators, self._clock()
        )
        now = self._clock()
        settle = partial(after_poll, lease.state, feed, outcome, now=now, chance=random.random())
        intake = await self._persistently(
            partial(feeds.record_poll, self._store, lease, feed, outcome, now, settle)
        )
        if intake.new_headlines:
            self._arrived()
        self.answered += isinstance(outcome, Answer)
        _report(feed, lease.state, settle(intake), outcome, intake)
