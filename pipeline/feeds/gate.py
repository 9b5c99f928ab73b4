"""A limit on requests at once that hung requests cannot use up."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from statistics import median_low

_LEAST_PATIENCE = 0.01
_TIMES_USUAL = 3
_MOST_STRETCH = 4
_HASTE = 8


class Gate:
    """Lets `size` requests in at once, and up to `ceiling` counting those that have stalled.

    A request stalls after `patience` seconds, or a few times that where answers are usually
    slow. With each gateful that is stalled the next stalls much sooner, so that a hundred hung
    feeds hold up the queue little longer than four.
    """

    def __init__(self, size: int, ceiling: int, patience: float) -> None:
        self.lively = asyncio.Semaphore(size)
        self.stalled = 0
        self.durations: deque[float] = deque([0.0], maxlen=9)
        self._all = asyncio.Semaphore(max(size, ceiling))
        self._size = size
        self._patience = patience

    def patience(self) -> float:
        slow = min(_TIMES_USUAL * median_low(self.durations), _MOST_STRETCH * self._patience)
        haste: int = _HASTE ** (self.stalled // self._size)
        return max(max(slow, self._patience) / haste, _LEAST_PATIENCE)

    @asynccontextmanager
    async def place(self) -> AsyncIterator["Place"]:
        async with self._all:
            await self.lively.acquire()
            place = Place(self)
            try:
                yield place
            finally:
                place.leave()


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
        self._gate.stalled += 1
        self.leave()

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Around the request itself, so that waiting at another gate is not taken for a stall."""
        loop = asyncio.get_running_loop()
        started = loop.time()
        timer = loop.call_later(self._gate.patience(), self._stall)
        try:
            yield
            self._gate.durations.append(loop.time() - started)
        finally:
            timer.cancel()
            if not self._held:
                self._gate.stalled -= 1
