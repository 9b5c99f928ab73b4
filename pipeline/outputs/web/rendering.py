"""Templates, and how times, links and figures read in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any, Generic, TypeVar
from urllib.parse import unquote, urlencode
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from pipeline import clock
from pipeline.outputs.web.queries import ANSWERS, Query
from pipeline.outputs.web.series import peak
from pipeline.outputs.web.site import Site
from pipeline.store.health import Status
from pipeline.store.results import latest_id

PAGE_SIZE = 50
T = TypeVar("T")


def link(page: str, query: Query | None = None, /, **changes: object) -> str:
    """Links are relative, so that a proxy can serve the dashboard under any path."""
    values = {**(query.model_dump(exclude_defaults=True) if query else {}), **changes}
    given = urlencode({key: 1 if v is True else v for key, v in values.items() if v})
    return f"./{page}?{given}" if given else f"./{page}"


def _web_link(url: str | None) -> str | None:
    return url if url and url.lower().startswith(("http://", "https://")) else None


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(link=link, answers=ANSWERS, peak=peak, zip=zip)
_TEMPLATES.filters.update(
    web_link=_web_link,
    counted=_counted,
    named=lambda value: "OK" if value == "ok" else value.replace("_", " ").capitalize(),
    signed=lambda score: f"{score:+z.2f}".replace("-", "−"),
    percent="{:.0%}".format,
)


@dataclass(frozen=True)
class Leaf(Generic[T]):
    """One page of a long list."""

    whole: Sequence[T]
    asked: int

    @property
    def last(self) -> int:
        return max(1, -(-len(self.whole) // PAGE_SIZE))

    @property
    def number(self) -> int:
        return min(self.asked, self.last)

    @property
    def items(self) -> Sequence[T]:
        return self.whole[(self.number - 1) * PAGE_SIZE : self.number * PAGE_SIZE]


class Visit:
    """One request for a page, at one moment, in the reader's time zone."""

    def __init__(self, site: Site, request: Request) -> None:
        self.site, self.now = site, clock.now()
        self.told_zone = unquote(request.cookies.get("newsvane_zone", ""))
        # Read before the page's rows, so that any label it misses makes the browser ask again.
        self.latest = latest_id(site.store)

    @cached_property
    def zone(self) -> tzinfo:
        try:
            return ZoneInfo(self.told_zone)
        except (KeyError, ValueError, OSError):
            return UTC

    @cached_property
    def status(self) -> Status:
        return self.site.status(self.now)

    def day(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone)
        year = "" if local.year == self.now.astimezone(self.zone).year else f" {local.year}"
        return f"{local.day} {local:%b}{year}"

    def when(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone)
        today = local.date() == self.now.astimezone(self.zone).date()
        return f"{local:%H:%M}" if today else f"{self.day(moment)} {local:%H:%M}"

    def page(self, name: str, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(_TEMPLATES.get_template(f"{name}.html").render(visit=self, **values))


def error_page(status: int, heading: str, cause: str, root: str) -> HTMLResponse:
    page = _TEMPLATES.get_template("error.html")
    return HTMLResponse(page.render(visit=None, heading=heading, cause=cause, root=root), status)
