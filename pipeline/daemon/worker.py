"""A thread that does one job whenever there is some of it to do."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from pipeline.daemon.troubles import Troubles

_LOOK_SECONDS = 1.0


class Worker(threading.Thread):
    """Calls `step` until it returns False, and again when woken or a second later.

    The second look finds work that another process added.
    """

    def __init__(
        self,
        job: str,
        step: Callable[[], bool],
        troubles: Troubles,
        crashed: Callable[[Exception], None],
    ) -> None:
        super().__init__(name=job, daemon=True)  # a hung receiver must not hold up the exit
        self._step, self._troubles, self._crashed = step, troubles, crashed
        self._woken = threading.Event()
        self._finishing = self._stopping = False
        self._ended = Future[None]()
        self._ended.set_running_or_notify_cancel()  # whoever stops waiting cannot cancel it
        self.steps = 0
        """How many steps have succeeded, idle ones included."""

    def wake(self) -> None:
        self._woken.set()

    def finish(self) -> Future[None]:
        """End once there is nothing to do, or a fault is in the way."""
        self._finishing = True
        self.wake()
        return self._ended

    def stop(self) -> None:
        """End after the step in hand."""
        self._stopping = True
        self.wake()

    def run(self) -> None:
        try:
            while not self._stopping:
                self._woken.clear()
                busy, last = False, self._finishing
                with self._troubles.survived(self.name):
                    busy = self._step()
                    self.steps += 1
                if last and not busy:
                    return
                if not (busy or self._stopping or self._finishing):
                    self._woken.wait(_LOOK_SECONDS)
        except Exception as error:
            self._crashed(error)
        finally:
            self._ended.set_result(None)
