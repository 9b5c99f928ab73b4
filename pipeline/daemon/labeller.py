"""One step of labelling: a batch of new headlines, or else some history for a new watchlist."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple, cast

import structlog

from pipeline.clock import Clock
from pipeline.config import Holding
from pipeline.daemon.setup import Setup
from pipeline.headlines.gist import gist_of
from pipeline.labelling import Classifier
from pipeline.records import Mention, Verdict
from pipeline.store import Store
from pipeline.store.labels import Author, Work, lease_work, record_labels
from pipeline.store.rematch import adopt_watchlist, rematch

log = structlog.get_logger(__name__)


class Pace(NamedTuple):
    batch: int
    ahead: int
    """How many batches the model reads while one is written."""


LIVE = Pace(128, 0)
"""A live headline waits well under a second behind a backlog, and the polls get their turn."""
BULK = Pace(384, 2)


def _finder(holdings: Sequence[Holding]) -> Callable[[str], list[Mention]]:
    if not holdings:
        return lambda _title: []
    from pipeline.headlines.mentions import Watchlist  # its patterns take a while to compile

    return Watchlist(holdings).find


class Labeller:
    def __init__(
        self, store: Store, daemon: str, clock: Clock, labelled: Callable[[], None], pace: Pace
    ) -> None:
        self._store, self._daemon, self._clock = store, daemon, clock
        self._labelled, self._pace = labelled, pace
        # One batch is tokenized while the model runs another.
        self._readers = ThreadPoolExecutor(2, "labelling")
        self._reading: list[tuple[list[Work], Future[list[Verdict]]]] = []
        self._adopted: Setup | None = None

    def _top_up(self, classifier: Classifier, batches: int) -> None:
        while len(self._reading) < batches:
            held = [headline.id for batch, _ in self._reading for headline in batch]
            if not (batch := lease_work(self._store, self._daemon, self._pace.batch, skip=held)):
                return
            titles = [headline.title for headline in batch]
            self._reading.append((batch, self._readers.submit(classifier.classify, titles)))

    def step(self, setup: Setup) -> bool:
        """Return whether there was anything to do. A batch that fails is leased again."""
        classifier = cast(Classifier, setup.classifier)
        if setup is not self._adopted:
            adopt_watchlist(self._store, setup.watchlist_digest)
            self._adopted, self._reading = setup, []
            self._find = _finder(setup.config.watchlist)
        self._top_up(classifier, 1 + self._pace.ahead)
        if not self._reading:
            return rematch(self._store, setup.watchlist_digest, self._find, self._clock)

        batch, verdicts = self._reading[0]
        # What needs no verdict is worked out while the model runs, and outside the transaction.
        mentions = [self._find(headline.title) for headline in batch]
        for headline in batch:
            gist_of(headline.title)  # its cache keeps it for the story index
        wait([verdicts])
        self._top_up(classifier, 1 + self._pace.ahead)
        del self._reading[0]
        labelled = list(zip(batch, verdicts.result(), mentions, strict=True))
        author = Author(classifier.identity, classifier.calibration.risk_threshold)
        count = record_labels(self._store, labelled, author, setup.config.alerts, self._clock)
        self._labelled()
        log.info("labelled", headlines=count)
        return True
