"""One conditional GET, with its redirects, and the hosts that have asked us to wait."""

import math
import time
from dataclasses import dataclass
from datetime import datetime
from typing import IO

import anyio
import httpx

from pipeline import __version__
from pipeline.config import Feed, Polling
from pipeline.feeds.addresses import Guard, peer_reach, reaches_of
from pipeline.feeds.body import read_body
from pipeline.feeds.causes import status_cause
from pipeline.feeds.connections import Connections, Host, host_of, origin_of
from pipeline.feeds.dates import read_date
from pipeline.feeds.keys import basic_credentials
from pipeline.feeds.limits import MAX_REDIRECTS, MAX_RETRY_AFTER, FeedError
from pipeline.records import Validators

_ACCEPT = (
    "application/rss+xml, application/atom+xml, application/feed+json, "
    "application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5"
)
_LONGEST_VALIDATOR = 512


@dataclass(frozen=True, slots=True)
class Download:
    address: str
    """Where the redirects ended."""
    content_type: str
    etag: str | None
    last_modified: str | None
    body_hash: str


def _validator(value: str | None) -> str | None:
    """Only what can be stored and sent back."""
    usable = value and value.isascii() and value.isprintable() and len(value) <= _LONGEST_VALIDATOR
    return value if usable else None


def _retry_after(headers: httpx.Headers, now: datetime) -> float | None:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        # The server's own clock is the one that its date is meant by.
        start = read_date(headers.get("date", ""), None) or now
        seconds = ((read_date(value, None) or start) - start).total_seconds()
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else None


def _is_home(url: httpx.URL, home: httpx.URL) -> bool:
    """The feed's own origin, or the same site moved to https."""
    name, port = host_of(home)
    return origin_of(url) == origin_of(home) or (port, origin_of(url)) == (
        80,
        ("https", (name, 443)),
    )


def _redirect_target(response: httpx.Response) -> httpx.URL:
    try:
        target = response.url.join(response.headers["location"]).copy_with(userinfo=b"")
        if target.scheme in {"http", "https"} and target.host and host_of(target)[1] < 2**16:
            return target
    except (httpx.InvalidURL, ValueError):
        pass
    raise FeedError("refused a redirect to something that is not an http or https address")


class Fetcher:
    def __init__(self, polling: Polling) -> None:
        self._timeout = polling.timeout
        contact = f" ({polling.contact})" if polling.contact else ""
        self._headers = {
            "user-agent": f"newsvane/{__version__}{contact}",
            "accept": _ACCEPT,
            "accept-encoding": "gzip",
        }
        self._connections = Connections()
        self._paused_until: dict[Host, float] = {}

    async def close(self) -> None:
        await self._connections.close()

    async def fetch(
        self, feed: Feed, url: httpx.URL, known: Validators, now: datetime, into: IO[bytes]
    ) -> Download | None:
        """Write the body to `into`. None means that it is not modified since `known`."""
        with anyio.move_on_after(self._timeout):
            return await self._follow(feed, url, known, now, into)
        raise FeedError(f"timed out: no whole answer within the `timeout` of {self._timeout:g} s")

    async def _follow(
        self, feed: Feed, home: httpx.URL, known: Validators, now: datetime, into: IO[bytes]
    ) -> Download | None:
        offered = {"if-none-match": known.etag, "if-modified-since": known.last_modified}
        conditions = {name: value for name, value in offered.items() if value}
        private = {name.lower(): value for name, value in feed.headers.items()}
        if home.userinfo:
            private.setdefault("authorization", f"Basic {basic_credentials(feed.url)}")
        url, guard, cookies = home, None, None
        for _ in range(MAX_REDIRECTS + 1):
            self._respect_pause(url)
            direct = not self._connections.proxy_for(url)
            request = httpx.Request(
                "GET",
                url,
                headers=self._headers | conditions | (private if _is_home(url, home) else {}),
                cookies=cookies,
                extensions={"trace": guard.trace} if guard and direct else None,
            )
            async with self._connections.send(request) as response:
                if response.status_code == 304 and conditions:
                    await response.aread()  # there is nothing, but it frees the connection
                    return None
                if not response.has_redirect_location:
                    return await self._download(response, now, into)
                source = {peer_reach(response.extensions["network_stream"])} if direct else None
            target = _redirect_target(response)
            guard = Guard(source or await reaches_of(url))
            guard.check(await reaches_of(target))
            # Some sites set a cookie and redirect to see it come back. It lasts for this fetch.
            cookies = cookies or httpx.Cookies()
            cookies.extract_cookies(response)
            url = target
        raise FeedError(f"the feed redirects more than the limit of {MAX_REDIRECTS} redirects")

    async def _download(self, response: httpx.Response, now: datetime, into: IO[bytes]) -> Download:
        status, headers = response.status_code, response.headers
        if status not in {200, 203}:
            wait = _retry_after(headers, now) if status in {429, 503} else None
            if wait:
                self._pause(response.url, wait)
            raise FeedError(status_cause(status), gone=status == 410, retry_after=wait)
        return Download(
            address=str(response.url),
            content_type=headers.get("content-type", ""),
            etag=_validator(headers.get("etag")),
            last_modified=_validator(headers.get("last-modified")),
            body_hash=await read_body(response, into),
        )

    def _pause(self, url: httpx.URL, seconds: float) -> None:
        now, host = time.monotonic(), host_of(url)
        paused = {host: until for host, until in self._paused_until.items() if until > now}
        self._paused_until = paused | {host: max(now + seconds, paused.get(host, now))}

    def _respect_pause(self, url: httpx.URL) -> None:
        remaining = self._paused_until.get(host_of(url), -math.inf) - time.monotonic()
        if remaining > 0:
            cause = "not asked: the host answered HTTP 429 or 503 with Retry-After, so we wait"
            raise FeedError(cause, retry_after=remaining)
