"""`/healthz` and `/metrics`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from prometheus_client import CollectorRegistry, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pipeline import __version__, clock
from pipeline.errors import StoreError
from pipeline.outputs.web.site import Site
from pipeline.records import Health
from pipeline.store.health import Status
from pipeline.store.results import latest_id


def healthz(site: Site, request: Request) -> Response:
    try:
        causes = site.status(clock.now()).faults
    except StoreError as error:
        causes = [str(error)]
    return JSONResponse({"healthy": not causes, "causes": causes}, 503 if causes else 200)


def _gauges(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    family = GaugeMetricFamily(f"newsvane_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


@dataclass(frozen=True, eq=False)
class _Figures:
    status: Status
    labels_given: int
    now: datetime

    def collect(self) -> Iterator[Metric]:
        status = self.status
        waited = (self.now - (status.oldest_at or self.now)).total_seconds()
        for name, meaning, value in (
            ("healthy", "1 when /healthz answers 200.", not status.faults),
            ("backlog_headlines", "Headlines that await a label.", status.pending),
            ("backlog_age_seconds", "How long the oldest of them has waited.", waited),
            ("undelivered_alerts", "Alerts that wait to be delivered.", status.undelivered_alerts),
        ):
            yield GaugeMetricFamily(f"newsvane_{name}", meaning, value)
        yield CounterMetricFamily("newsvane_labels", "Labels ever given.", self.labels_given)
        yield InfoMetricFamily(
            "newsvane", "What is running.", {"version": __version__, "model": status.model or ""}
        )
        states = Counter(feed.state for feed in status.feeds)
        yield _gauges("feeds", "Feeds in each state.", "state", {s: states[s] for s in Health})
        polled = [feed for feed in status.feeds if feed.state != Health.DISABLED]
        yield _gauges(
            "feed_last_success_timestamp_seconds",
            "When a feed last answered; 0 if it never has.",
            "feed",
            {f.feed: f.last_ok_at.timestamp() if f.last_ok_at else 0 for f in polled},
        )
        yield _gauges(
            "feed_failures",
            "A feed's failed polls since its last good one.",
            "feed",
            {feed.feed: feed.failures for feed in polled},
        )


def metrics(site: Site, request: Request) -> Response:
    now, registry = clock.now(), CollectorRegistry()
    registry.register(_Figures(site.status(now), latest_id(site.store), now))
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
