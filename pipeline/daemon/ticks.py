"""The scheduler's beat, which goes on whatever the wall clock does."""

import asyncio
import time
from collections.abc import AsyncGenerator
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from pipeline.clock import Clock

_TICK_SECONDS = 0.5
_STEP_SECONDS = 5


async def ticks() -> AsyncGenerator[None]:
    """Yield at once, and then twice a second. Ticks that pass while the caller works are one."""
    due = asyncio.Event()

    async def tick() -> None:
        due.set()

    scheduler = AsyncIOScheduler(timezone=UTC)
    job = scheduler.add_job(
        tick, "interval", seconds=_TICK_SECONDS, misfire_grace_time=None, coalesce=True
    )
    scheduler.start()
    try:
        while True:
            due.clear()
            yield
            try:
                async with asyncio.timeout(3 * _TICK_SECONDS):
                    await due.wait()
            except TimeoutError:
                # APScheduler plans by the wall clock, and would sit out a step backwards.
                job.modify(next_run_time=datetime.now(UTC))
    finally:
        scheduler.shutdown(wait=False)


class ClockWatch:
    """Notices when the wall clock has stepped, or has run on while the machine slept."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._skew = clock().timestamp() - time.monotonic()

    def step(self) -> float:
        """The seconds by which it has jumped since the last call; 0 for mere drift."""
        before, self._skew = self._skew, self._clock().timestamp() - time.monotonic()
        return self._skew - before if abs(self._skew - before) > _STEP_SECONDS else 0
