"""A limit on requests at once that hung requests cannot use up."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from statistics import median_low

_LEAST_PATIENCE = 0.02
_FIRST_PATIENCE = 0.75
_TIMES_USUAL = 3


class Gate:
    """Lets `size` requests in at once, and up to `ceiling` counting those that have stalled.

    A request has stalled once it takes several times as long as answers here usually do, or
    `longest` seconds. Each stall in a row halves the wait for the next, so that a run of hung
    feeds costs little more than one.
    """

    def __init__(self, size: int, ceiling: int, longest: float) -> None:
        self.lively = asyncio.Semaphore(size)
        self._all = asyncio.Semaphore(max(size, ceiling))
        self._longest = longest
        self._recent: deque[float] = deque(maxlen=9)
        self.patience = min(_FIRST_PATIENCE, longest)

    @asynccontextmanager
    async def place(self) -> AsyncIterator["Place"]:
        async with self._all:
            await self.lively.acquire()
            place = Place(self)
            try:
                yield place
            finally:
                place.leave()

    def answered(self, seconds: float) -> None:
        self._recent.append(seconds)
        usual = _TIMES_USUAL * median_low(self._recent)
        self.patience = min(max(usual, _LEAST_PATIENCE), self._longest)

    def stalled(self) -> None:
        self.patience = max(self.patience / 2, _LEAST_PATIENCE)


class Place:
    """One request's place inside a gate."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._held = True

    def leave(self) -> None:
        if self._held:
            self._held = False
            self._gate.lively.release()

    def _stall(self) -> None:
        self._gate.stalled()
        self.leave()

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Around the request itself, so that waiting at another gate is not taken for a stall."""
        loop = asyncio.get_running_loop()
        started = loop.time()
        timer = loop.call_later(self._gate.patience, self._stall)
        try:
            yield
        finally:
            timer.cancel()
        self._gate.answered(loop.time() - started)
