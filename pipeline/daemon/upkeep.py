"""What a daemon does every few seconds: keep its leases, and watch its peers and the WAL."""

import time

import structlog

from pipeline.clock import Clock
from pipeline.daemon.setup import Setup
from pipeline.daemon.troubles import Troubles
from pipeline.store import Store, daemons
from pipeline.store.daemons import Presence

log = structlog.get_logger(__name__)

_CHECKPOINT_SECONDS = 10


class Upkeep:
    def __init__(self, store: Store, daemon: str, clock: Clock, troubles: Troubles) -> None:
        self._store, self._daemon, self._clock, self._troubles = store, daemon, clock, troubles
        self._report_at = 0.0
        self._checkpoint_at = time.monotonic() + _CHECKPOINT_SECONDS
        self._differences: set[tuple[str, str]] = set()
        self._held_at: int | None = None
        self._held_since_warning = False

    def step(self, setup: Setup) -> bool:
        if (now := time.monotonic()) >= self._report_at:
            self._report(setup)
            self._report_at = now + daemons.REPORT_SECONDS
        if now >= self._checkpoint_at:
            self._checkpoint()
            self._checkpoint_at = now + _CHECKPOINT_SECONDS
        return False

    def _report(self, setup: Setup) -> None:
        ours = Presence(
            self._daemon,
            self._clock(),
            setup.config.role,
            model=setup.classifier.identity if setup.classifier else None,
            watchlist=setup.watchlist_digest if setup.classifier else None,
            feeds=None if setup.config.role == "label" else setup.feeds_digest,
            problem=self._troubles.summary,
        )
        differences = {
            (other.id, setting)
            for other in daemons.report(self._store, ours)
            for setting in ours.differences(other)
        }
        for other, setting in sorted(differences - self._differences):
            log.warning("a setting differs from another daemon's", setting=setting, other=other)
        self._differences = differences

    def _checkpoint(self) -> None:
        held_at = self._store.checkpoint()
        stuck = held_at is not None and held_at == self._held_at
        if stuck and not self._held_since_warning:
            log.warning("a reader is holding a transaction open; the WAL grows until it ends")
        if self._held_since_warning and not stuck:
            log.info("the reader has let go of the WAL")
        self._held_at, self._held_since_warning = held_at, stuck
