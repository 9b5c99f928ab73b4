"""The routes, and the pages that errors become."""

from functools import partial
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from pipeline.errors import InputError, StoreError
from pipeline.outputs.web import feeds, holdings, monitoring, review, stream
from pipeline.outputs.web.guard import guarded
from pipeline.outputs.web.rendering import error_page
from pipeline.outputs.web.site import Site

_READS = {
    "/": stream.stream,
    "/story": stream.story,
    "/latest": stream.latest,
    "/holdings": holdings.holdings,
    "/holding": holdings.holding,
    "/feeds": feeds.feeds,
    "/review": review.review,
    "/healthz": monitoring.healthz,
    "/metrics": monitoring.metrics,
}
_WRITES = {"/answer": review.answer, "/correct": review.correct}


def _explain(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, heading = error.status_code, HTTPStatus(error.status_code).phrase.capitalize()
        cause, headers = error.detail, error.headers
    elif isinstance(error, InputError):
        status, heading, cause = 400, "That request cannot be answered", str(error)
    else:
        status, heading, cause = 503, "The database is unavailable", str(error)
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(f"{heading}: {cause}\n", status, headers)
    page = error_page(status, heading, cause, root="../" * (request.url.path.count("/") - 1))
    page.headers.update(headers or {})
    return page


def application(site: Site) -> ASGIApp:
    routes = [
        *(Route(path, partial(page, site)) for path, page in _READS.items()),
        *(Route(path, partial(page, site), methods=["POST"]) for path, page in _WRITES.items()),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    explained = dict.fromkeys((HTTPException, InputError, StoreError), _explain)
    return guarded(Starlette(routes=routes, exception_handlers=explained), lambda: site.web)
