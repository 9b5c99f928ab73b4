"""Words for why a request failed. None come from the server, which may echo a key."""

import os
import socket
import ssl
from collections.abc import Iterator
from http.client import responses

import httpx

_ADVICE = {
    401: "; check the feed's key or `headers`",
    403: "; the publisher may want a key, or `contact` under [polling]",
    404: "; check the feed's `url`",
    407: "; check the proxy's user name and password",
    410: "; the publisher has withdrawn this feed",
}


def status_cause(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}".strip() + _ADVICE.get(status, "")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is None:
            return
        yield error
        grouped = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
        error = grouped or error.__cause__ or error.__context__


def error_cause(error: Exception) -> str:
    for inner in _chain(error):
        if isinstance(inner, ssl.SSLCertVerificationError):
            return f"the TLS certificate was not accepted: {inner.verify_message}"
        if isinstance(inner, ssl.SSLError) and not isinstance(inner, ssl.SSLWantReadError):
            reason = getattr(inner, "reason", None) or "the connection was closed"
            return f"TLS failed: {reason.lower().replace('_', ' ')}"
        if isinstance(inner, socket.gaierror):
            return f"the host name was not found in DNS: {inner.strerror}"
        if isinstance(inner, OSError) and inner.errno and not isinstance(inner, ssl.SSLError):
            doing = "the connection" if isinstance(error, httpx.HTTPError) else "the download"
            return f"{doing} failed: {os.strerror(inner.errno).lower()}"
    if isinstance(error, httpx.ProxyError):
        return "the proxy refused to connect to the host"
    if isinstance(error, httpx.InvalidURL | httpx.LocalProtocolError):
        return "the feed's `url` or `headers` cannot be sent in HTTP; check them"
    if isinstance(error, httpx.RemoteProtocolError):
        if "complete message body" in str(error):
            return "the body is cut short: the server closed the connection"
        if "disconnected" in str(error):
            return "the server closed the connection without an answer"
        return "the server's answer is not valid HTTP"
    if isinstance(error, httpx.HTTPError):
        return "the connection was broken"
    return f"the feed could not be read ({type(error).__name__})"
