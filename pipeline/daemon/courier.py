"""One step of delivering a rule's alerts."""

import time

import structlog

from pipeline.clock import Clock
from pipeline.daemon.setup import Setup
from pipeline.outputs import messages
from pipeline.store import Store, outbox

log = structlog.get_logger(__name__)

_BURST = 5
_SECONDS_A_MESSAGE = 12.0
_LONGEST_RETRY_WAIT = 60.0


class Courier:
    """Sends up to five alerts singly, and five more each minute. Any more go as one digest."""

    def __init__(self, store: Store, daemon: str, rule: str, clock: Clock) -> None:
        self._store, self._daemon, self._rule, self._clock = store, daemon, rule, clock
        self._allowance = float(_BURST)
        self._counted_at = self._retry_at = time.monotonic()
        self._failures = 0

    def step(self, setup: Setup, *, last_chance: bool = False) -> bool:
        """Return whether anything was sent. With `last_chance`, nothing is held for a digest."""
        now = time.monotonic()
        self._allowance = min(
            _BURST, self._allowance + (now - self._counted_at) / _SECONDS_A_MESSAGE
        )
        self._counted_at = now
        notifier = setup.notifiers.get(self._rule)
        if not notifier or now < self._retry_at or (self._allowance < 1 and not last_chance):
            return False
        if not (notices := outbox.lease_notices(self._store, self._daemon, self._rule)):
            return False

        if len(notices) <= max(1, self._allowance):
            notices = notices[:1]
            message = messages.single(notices[0], notifier.room)
        else:
            message = messages.digest(notices, notifier.room)
        error = notifier.send(message)
        if error:
            wait = min(2.0 ** min(self._failures, 10) / 2, _LONGEST_RETRY_WAIT)
            self._failures, self._retry_at = self._failures + 1, time.monotonic() + wait
            log.warning("alert not delivered; retrying", rule=self._rule, cause=error)
        else:
            self._failures, self._allowance = 0, self._allowance - 1
            log.info("alert delivered", rule=self._rule, headlines=len(notices))
        outbox.settle(self._store, self._rule, notices, self._clock(), error)
        return not error
