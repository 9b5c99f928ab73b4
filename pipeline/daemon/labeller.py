"""One step of labelling: a batch of new headlines, or else some history for a new watchlist."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import structlog

from pipeline.clock import Clock
from pipeline.daemon.setup import Setup
from pipeline.store import Store
from pipeline.store.labels import Author, lease_work, record_labels
from pipeline.store.rematch import adopt_watchlist, rematch

log = structlog.get_logger(__name__)

LIVE_BATCH = 128
"""Small enough that a live headline waits well under a second behind a backlog."""
BULK_BATCH = 2048
_CHUNK = 256


class Labeller:
    def __init__(
        self, store: Store, daemon: str, clock: Clock, labelled: Callable[[], None], batch: int
    ) -> None:
        self._store, self._daemon, self._clock = store, daemon, clock
        self._labelled, self._batch = labelled, batch
        self._ahead = ThreadPoolExecutor(1, "labelling")
        self._adopted: Setup | None = None

    def step(self, setup: Setup) -> bool:
        """Return whether there was anything to do."""
        if (classifier := setup.classifier) is None:
            return False
        if setup is not self._adopted:
            adopt_watchlist(self._store, setup.watchlist_digest)
            self._adopted = setup
        if not (work := lease_work(self._store, self._daemon, self._batch)):
            return rematch(self._store, setup.watchlist_digest, setup.watchlist.find, self._clock)

        author = Author(classifier.identity, classifier.calibration.risk_threshold)
        chunks = [work[start : start + _CHUNK] for start in range(0, len(work), _CHUNK)]
        titles = [[headline.title for headline in chunk] for chunk in chunks]
        # The model reads the next chunk while this one is matched and written.
        for chunk, verdicts in zip(
            chunks, self._ahead.map(classifier.classify, titles), strict=True
        ):
            labelled = [
                (w, v, setup.watchlist.find(w.title)) for w, v in zip(chunk, verdicts, strict=True)
            ]
            count = record_labels(self._store, labelled, author, setup.config.alerts, self._clock)
            self._labelled()
            log.info("labelled", headlines=count)
        return True
