"""What the pages know of the daemon, and what they make of its health."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from pipeline.config import Config
from pipeline.config.settings import Web
from pipeline.records import Health
from pipeline.store import Store
from pipeline.store.health import Status, read_status

# A stale feed answers, and all of them may be quiet over a holiday.
_SILENT = {Health.FAILING, Health.GONE, Health.OVERDUE}


@dataclass(frozen=True)
class Site:
    started_with: Web
    store: Store
    config: Callable[[], Config]
    trouble: Callable[[], str | None]

    @property
    def web(self) -> Web:
        return self.config().web or self.started_with

    def status(self, now: datetime) -> Status:
        """Its `faults` are all that make the service as a whole unhealthy."""
        status = read_status(self.store, now, [alert.name for alert in self.config().alerts])
        faults = [self.trouble(), *status.faults]
        states = {feed.state for feed in status.feeds} - {Health.DISABLED}
        if states and states <= _SILENT:
            faults.append("No feed is working.")
        return replace(status, faults=[fault for fault in dict.fromkeys(faults) if fault])
