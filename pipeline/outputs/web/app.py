"""The routes."""

from functools import partial

from starlette.applications import Starlette
from starlette.routing import Route
from starlette.types import ASGIApp

from pipeline.outputs.web import monitoring
from pipeline.outputs.web.guard import guarded
from pipeline.outputs.web.site import Site


def application(site: Site) -> ASGIApp:
    routes = [
        Route("/healthz", partial(monitoring.healthz, site)),
        Route("/metrics", partial(monitoring.metrics, site)),
    ]
    return guarded(Starlette(routes=routes), lambda: site.web)
