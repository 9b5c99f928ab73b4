"""Each feed's health, and the gaps in its coverage."""

from collections import Counter, defaultdict
from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from pipeline.headlines.text import fold
from pipeline.outputs.web.queries import FeedsQuery
from pipeline.outputs.web.rendering import Leaf, Visit
from pipeline.outputs.web.site import Site
from pipeline.records import Health
from pipeline.store.health import gaps

_RECENT = timedelta(hours=24)
_WORST_FIRST = (
    Health.GONE,
    Health.FAILING,
    Health.OVERDUE,
    Health.STALE,
    Health.NEW,
    Health.OK,
    Health.DISABLED,
)
_RANK: dict[str, int] = {state: rank for rank, state in enumerate(_WORST_FIRST)}


def feeds(site: Site, request: Request) -> Response:
    query, visit = FeedsQuery.of(request), Visit(site, request)
    counts = Counter(feed.state for feed in visit.status.feeds)
    listed = [feed for feed in visit.status.feeds if query.state in {None, feed.state}]
    if sought := fold(query.search or ""):
        listed = [feed for feed in listed if sought in fold(feed.feed)]
    leaf = Leaf(sorted(listed, key=lambda feed: _RANK[feed.state]), query.page)

    since = visit.now - _RECENT
    missed = defaultdict(list)
    for gap in gaps(site.store, leaf.items, since, visit.now):
        start, end = ((moment - since) / _RECENT for moment in (gap.started_at, gap.ended_at))
        missed[gap.feed].append({**vars(gap), "start": start, "length": end - start})
    return visit.page(
        "feeds",
        query=query,
        leaf=leaf,
        counts={state: counts[state] for state in _WORST_FIRST if counts[state]},
        missed=missed,
    )
