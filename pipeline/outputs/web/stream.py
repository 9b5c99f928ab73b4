"""The stream of stories, and one story's wordings."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pipeline.outputs.web.queries import ANY_HOLDING, PERIODS, StoryQuery, StreamQuery
from pipeline.outputs.web.rendering import PAGE_SIZE, Visit
from pipeline.outputs.web.site import Site
from pipeline.records import Label
from pipeline.store import dashboard
from pipeline.store.results import latest_id

_LONGEST_MENU = 300


def stream(site: Site, request: Request) -> Response:
    query, visit = StreamQuery.of(request), Visit(site, request)
    wanted = query.wanted(visit.now, visit.zone)
    return visit.page(
        "stream",
        query=query,
        page=dashboard.stream(site.store, wanted, query.before, PAGE_SIZE),
        symbols=sorted(holding.symbol for holding in site.config().watchlist),
        feeds=[feed.feed for feed in visit.status.feeds],
        labels=list(Label),
        periods=PERIODS,
        longest_menu=_LONGEST_MENU,
        any_holding=ANY_HOLDING,
    )


def story(site: Site, request: Request) -> Response:
    query, visit = StoryQuery.of(request), Visit(site, request)
    page = dashboard.story(site.store, query.id, query.before, PAGE_SIZE)
    if not page.headlines:
        raise HTTPException(404, f"There is no story {query.id}. It may have been pruned.")
    return visit.page("story", query=query, page=page)


def latest(site: Site, request: Request) -> Response:
    """An open page asks this often, and for itself again only when the answer has changed."""
    return JSONResponse(latest_id(site.store))
