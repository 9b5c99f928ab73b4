"""Connections, direct or through the environment's proxy, of which a few are kept for reuse.

Each has an httpx transport to itself. A shared client scans all its connections at every
request, logs whole URLs, hoards cookies and reads the bodies of redirects.
"""

import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib import request as environment

import anyio
import httpx

from pipeline.errors import InputError
from pipeline.feeds.limits import FeedError

_MOST_IDLE = 32
_IDLE_SECONDS = 30.0
_ONE = httpx.Limits(max_connections=1, keepalive_expiry=_IDLE_SECONDS)
_THIS_MACHINE = re.compile(r"localhost|127(?:\.\d+){3}|::1")

Host = tuple[str, int]
Origin = tuple[str, Host]


def host_of(url: httpx.URL) -> Host:
    return url.raw_host.decode("ascii"), url.port or (443 if url.scheme == "https" else 80)


def origin_of(url: httpx.URL) -> Origin:
    return url.scheme, host_of(url)


async def _close(transport: httpx.AsyncHTTPTransport) -> None:
    with anyio.move_on_after(1, shield=True):
        await transport.aclose()


class Connections:
    def __init__(self) -> None:
        try:
            self._tls = httpx.create_ssl_context()
        except OSError as error:
            raise InputError(f"SSL_CERT_FILE cannot be used: {error.strerror}.") from None
        self._proxies = environment.getproxies_environment()
        self._idle: list[tuple[Origin, float, httpx.AsyncHTTPTransport]] = []

    def proxy_for(self, url: httpx.URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or _THIS_MACHINE.fullmatch(url.host):  # a proxy's loopback is not ours
            return None
        exempt = environment.proxy_bypass_environment  # type: ignore[attr-defined]
        if exempt("{}:{}".format(*host_of(url)), self._proxies):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _new(self, url: httpx.URL) -> httpx.AsyncHTTPTransport:
        try:
            return httpx.AsyncHTTPTransport(self._tls, limits=_ONE, proxy=self.proxy_for(url))
        except ImportError:
            raise FeedError("a SOCKS proxy needs the socksio package; install it") from None
        except (ValueError, httpx.InvalidURL):
            raise FeedError("the proxy that the environment names is not a valid URL") from None

    def _take_idle(self, origin: Origin) -> httpx.AsyncHTTPTransport | None:
        for index in reversed(range(len(self._idle))):
            if self._idle[index][0] == origin:
                return self._idle.pop(index)[2]
        return None

    @asynccontextmanager
    async def send(self, request: httpx.Request) -> AsyncIterator[httpx.Response]:
        """The response, with its body unread. A connection is kept only if that is read whole."""
        origin = origin_of(request.url)
        used = self._take_idle(origin)
        transport = used or self._new(request.url)
        try:
            try:
                response = await transport.handle_async_request(request)
            except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
                if not used:
                    raise
                # The server closed the idle connection just as we asked.
                response = await transport.handle_async_request(request)
            response.request = request
            try:
                yield response
            finally:
                with anyio.move_on_after(1, shield=True):
                    await response.aclose()
        except BaseException:
            await _close(transport)
            raise
        now = time.monotonic()
        self._idle.append((origin, now, transport))
        while self._idle and (
            len(self._idle) > _MOST_IDLE or now - self._idle[0][1] > _IDLE_SECONDS
        ):
            await _close(self._idle.pop(0)[2])

    async def close(self) -> None:
        while self._idle:
            await _close(self._idle.pop()[2])
