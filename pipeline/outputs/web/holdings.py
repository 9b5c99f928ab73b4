"""Sentiment over time: for all holdings, and for one."""

from collections.abc import Callable

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from pipeline.headlines.text import fold
from pipeline.outputs.web.queries import HoldingQuery, HoldingsQuery
from pipeline.outputs.web.rendering import Leaf, Visit
from pipeline.outputs.web.series import bar_starts, bars, total
from pipeline.outputs.web.site import Site
from pipeline.store import dashboard
from pipeline.store.results import Filter

_LATEST_STORIES = 15
_ORDERS: dict[str, Callable[[dashboard.Tally], tuple[int, ...]]] = {
    "negative": lambda tally: (-tally.negative, -tally.stories),
    "stories": lambda tally: (-tally.stories,),
    "symbol": lambda tally: (),
}


def holdings(site: Site, request: Request) -> Response:
    query, visit = HoldingsQuery.of(request), Visit(site, request)
    listed = site.config().watchlist
    if sought := fold(query.search or ""):
        listed = tuple(h for h in listed if sought in fold(" ".join([h.symbol, *h.names])))
    starts = bar_starts(query.period, visit.now, visit.zone)
    tallies = dashboard.tallies(site.store, [h.symbol for h in listed], starts)
    totals = {symbol: total(found) for symbol, found in tallies.items()}
    rank = _ORDERS[query.order]
    leaf = Leaf(sorted(listed, key=lambda h: (rank(totals[h.symbol]), h.symbol)), query.page)
    rows = [(h, totals[h.symbol], bars(tallies[h.symbol], starts)) for h in leaf.items]
    return visit.page("holdings", query=query, leaf=leaf, rows=rows, since=starts[0])


def holding(site: Site, request: Request) -> Response:
    query, visit = HoldingQuery.of(request), Visit(site, request)
    found = next((h for h in site.config().watchlist if h.symbol == query.symbol), None)
    if found is None:
        raise HTTPException(404, f"{query.symbol} is not on the watchlist.")
    starts = bar_starts(query.period, visit.now, visit.zone)
    tallies = dashboard.tallies(site.store, [found.symbol], starts)[found.symbol]
    return visit.page(
        "holding",
        query=query,
        holding=found,
        total=total(tallies),
        bars=bars(tallies, starts),
        page=dashboard.stream(site.store, Filter(symbols=[found.symbol]), None, _LATEST_STORIES),
    )
