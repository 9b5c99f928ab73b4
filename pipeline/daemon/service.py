"""The wiring: polls, workers, signals and systemd."""

import asyncio
import os
import secrets
import signal
import socket
import time
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, ExitStack, aclosing, suppress
from functools import cached_property
from pathlib import Path

import structlog

from pipeline import __version__
from pipeline.clock import Clock, now
from pipeline.daemon import systemd
from pipeline.daemon.courier import Courier
from pipeline.daemon.polling import Polls
from pipeline.daemon.setup import load_setup
from pipeline.daemon.troubles import Troubles
from pipeline.daemon.upkeep import Upkeep
from pipeline.daemon.worker import Worker
from pipeline.errors import InputError, NewsvaneError, StoreError
from pipeline.store import Access, daemons, open_store

log = structlog.get_logger(__name__)

_LOCK_PATIENCE = 3
_STOP_SECONDS = 5


class Service(ExitStack):
    """One daemon. Use it in a `with`, and run `serve` or `once`."""

    def __init__(self, config: Path, clock: Clock = now) -> None:
        super().__init__()
        self._path, self._clock = config, clock
        self.setup = load_setup(config)
        self.store = self.enter_context(
            open_store(self.setup.config.database, Access.DAEMON, patience=_LOCK_PATIENCE)
        )
        self.troubles = Troubles()
        self._id = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._ending, self._reloading = asyncio.Event(), asyncio.Event()
        self._crash: BaseException | None = None
        self._workers: list[Worker] = []
        self._couriers: dict[str, Worker] = {}
        self._single_pass = False
        self._ticks = 0

    def stop(self) -> None:
        """Safe to call from any thread."""
        with suppress(RuntimeError):  # the loop has closed already
            self._loop.call_soon_threadsafe(self._ending.set)

    def _crashed(self, error: BaseException) -> None:
        self._crash = self._crash or error
        self.stop()

    def _worker(self, job: str, step: Callable[[], bool]) -> Worker:
        worker = Worker(job, step, self.troubles, self._crashed)
        self._workers.append(worker)
        worker.start()
        return worker

    def _hire_couriers(self) -> None:
        def hire(rule: str) -> Worker:
            courier = Courier(self.store, self._id, rule, self._clock)
            return self._worker(
                f"alerts {rule}", lambda: courier.step(self.setup, last_chance=self._single_pass)
            )

        self._couriers = self._couriers | {
            r: hire(r) for r in self.setup.notifiers if r not in self._couriers
        }

    def _wake_couriers(self) -> None:
        for courier in self._couriers.values():
            courier.wake()

    @cached_property
    def _labelling(self) -> Callable[[], bool]:
        """Its own thread loads it, so that the first polls need not wait."""
        if self.setup.config.role == "poll":
            return lambda: False
        from pipeline.daemon.labeller import BULK, LIVE, Labeller

        pace = BULK if self._single_pass else LIVE
        labeller = Labeller(self.store, self._id, self._clock, self._wake_couriers, pace)
        return lambda: labeller.step(self.setup)

    async def _run(self, work: Coroutine[None, None, None]) -> None:
        self._loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self._ending.set)
        self._loop.add_signal_handler(signal.SIGHUP, self._reloading.set)
        upkeep = Upkeep(self.store, self._id, self._clock, self.troubles)
        upkeep.step(self.setup)
        self._worker("upkeep", lambda: upkeep.step(self.setup))
        self._labeller = self._worker("labelling", lambda: self._labelling())
        self._polls = Polls(
            self.store, self._id, self._clock, self.troubles, self._labeller.wake, self._crashed
        )
        async with self._polls:
            try:
                if self._polling:
                    await self._polls.configure(self.setup)
                working, ending = (
                    asyncio.create_task(work),
                    asyncio.create_task(self._ending.wait()),
                )
                tasks: list[asyncio.Task[object]] = [working, ending]
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                for task in tasks:
                    task.cancel()
                with suppress(asyncio.CancelledError):
                    await working
            finally:
                systemd.notify("STOPPING=1")
                await self._polls.abandon()
                self._dismiss_workers()
        with suppress(StoreError):
            daemons.leave(self.store, self._id)
        if self._crash:
            raise self._crash

    def _dismiss_workers(self) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))

    @property
    def _polling(self) -> bool:
        return self.setup.config.role != "label"

    def once(self) -> bool:
        """Poll every feed, label all that is pending and deliver alerts. Did any feed answer?"""
        self._single_pass = True
        asyncio.run(self._run(self._pass()))
        if self.troubles.summary:
            raise NewsvaneError(self.troubles.summary)
        return bool(self._polls.answered) or not (self._polling and self.setup.feeds)

    async def _pass(self) -> None:
        async def finished(*workers: Worker) -> None:
            await asyncio.gather(*(asyncio.wrap_future(worker.finish()) for worker in workers))

        if self._polling:
            await self._polls.poll_all(self.setup)
        await finished(self._labeller)
        self._hire_couriers()
        await finished(*self._couriers.values())

    def serve(self, ready: Callable[[], None] = lambda: None) -> None:
        """Run until a signal or `stop`."""
        asyncio.run(self._run(self._serve(ready)))
        log.info("stopped")

    async def _serve(self, ready: Callable[[], None]) -> None:
        from pipeline.daemon.ticks import ClockWatch, ticks  # `once` has no use for the scheduler

        watch = ClockWatch(self._clock)
        await self._polls.respread(self.setup, late=False)
        self._hire_couriers()
        async with AsyncExitStack() as running:
            self._show_dashboard(running)
            running.callback(asyncio.create_task(self._reload_on_request()).cancel)
            systemd.notify("READY=1")
            count = len(self.setup.feeds)
            log.info("ready", version=__version__, database=self.store.name, feeds=count)
            ready()
            progress, stepped = (0, 0), 0.0
            async for _ in await running.enter_async_context(aclosing(ticks())):
                with self.troubles.survived("polling"):
                    if stepped := stepped or watch.step():
                        await self._polls.respread(self.setup, late=True)
                        log.warning(
                            "the clock stepped or the machine slept", seconds=round(stepped)
                        )
                        stepped = 0
                    if self._polling:
                        await self._polls.start_due(self.setup, self._clock())
                    self._ticks += 1
                progress = self._feed_watchdog(progress)

    def _feed_watchdog(self, fed_at: tuple[int, int]) -> tuple[int, int]:
        progress = self._ticks, self._labeller.steps
        stuck = self._polls.stalled(self.setup) or self.troubles.afflicts("storing")
        if stuck or any(new == old for new, old in zip(progress, fed_at, strict=True)):
            return fed_at
        systemd.notify("WATCHDOG=1")
        return progress

    def _show_dashboard(self, showing: AsyncExitStack) -> None:
        if web := self.setup.config.web:
            from pipeline.outputs.web import serving

            self.dashboard = showing.enter_context(
                serving(web, self.store, lambda: self.setup.config, lambda: self.troubles.summary)
            )
            log.info("dashboard", url=self.dashboard)

    async def _reload_on_request(self) -> None:
        while await self._reloading.wait():
            self._reloading.clear()
            systemd.notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
            try:
                await self._reload()
            except Exception as error:
                known = isinstance(error, NewsvaneError)
                log.error(
                    "reload failed; keeping the old settings", cause=str(error), exc_info=not known
                )
            systemd.notify("READY=1")

    async def _reload(self) -> None:
        setup = await asyncio.to_thread(load_setup, self._path)
        old, new = self.setup.config, setup.config
        for key, changed in {
            "database": old.database != new.database,
            "role": old.role != new.role,
            "web.listen": (old.web and old.web.listen) != (new.web and new.web.listen),
        }.items():
            if changed:
                raise InputError(f"{self._path}: {key}: a change to this needs a restart.")
        if self._polling:
            await self._polls.configure(setup)
        self.setup = setup
        self._hire_couriers()
        self._labeller.wake()
        log.info("reloaded", feeds=len(setup.feeds))
