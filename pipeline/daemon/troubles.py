"""Faults that may pass. Each is logged when it starts and when it ends, not at every retry."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from pipeline.errors import ModelError, StoreUnavailableError

log = structlog.get_logger(__name__)

_REMIND_SECONDS = 300


class Troubles:
    def __init__(self) -> None:
        self._current: dict[str, tuple[str, float]] = {}

    @property
    def summary(self) -> str | None:
        return " ".join(dict.fromkeys(cause for cause, _ in list(self._current.values()))) or None

    def afflicts(self, job: str) -> bool:
        return job in self._current

    @contextmanager
    def survived(self, job: str) -> Iterator[None]:
        """Swallow a fault that a later try may not meet."""
        try:
            yield
        except (StoreUnavailableError, ModelError) as error:
            cause, remind_at = self._current.get(job, ("", 0.0))
            if cause != str(error) or time.monotonic() > remind_at:
                self._current[job] = str(error), time.monotonic() + _REMIND_SECONDS
                kind = (
                    "model is failing"
                    if isinstance(error, ModelError)
                    else "database is unavailable"
                )
                log.error(f"the {kind}; retrying", job=job, cause=str(error))
        else:
            if self._current.pop(job, None):
                log.info("recovered", job=job)
