"""Who may ask, and what a browser may do with the answer."""

import base64
import hashlib
import hmac
import socket
from collections.abc import Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pipeline.config.settings import Web

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Under `no-referrer` a browser would give our own forms the Origin `null`.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "private, no-cache",
}


def _authority(entry: str) -> str:
    return (entry.partition("://")[2] or entry).rstrip("/").lower()


def _hostname(authority: str) -> str:
    try:
        return (urlsplit(f"//{authority}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _known_host(web: Web, authority: str) -> bool:
    """An unknown name may be another site's, pointed at this machine to read it (DNS rebinding)."""
    host = _hostname(authority)
    names = {"localhost", web.host.lower(), *(_hostname(_authority(name)) for name in web.hosts)}
    if not web.on_loopback:
        names.add(socket.gethostname().lower())
    if host and host in names:
        return True
    try:
        return ip_address(host).is_loopback or not web.on_loopback
    except ValueError:
        return False


def _own_origin(web: Web, headers: Headers) -> bool:
    # A proxy may rewrite Host, but the browser's Origin still names the proxy.
    origin = _authority(headers.get("origin", ""))
    return origin in {headers["host"].lower(), *map(_authority, web.hosts)}


def _has_password(password: str, authorization: str) -> bool:
    scheme, _, credentials = authorization.partition(" ")
    try:
        given = base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return False
    # Digests are of one length, so the time taken does not tell the password's.
    ours, theirs = (hashlib.sha256(secret).digest() for secret in (password.encode(), given))
    return hmac.compare_digest(ours, theirs) and scheme.lower() == "basic"


def _refusal(web: Web, method: str, headers: Headers) -> Response | None:
    if not _known_host(web, headers.get("host", "")):
        return PlainTextResponse(
            "newsvane does not answer to this host name. Add it to `hosts` under [web].\n", 403
        )
    if web.password and not _has_password(web.password, headers.get("authorization", "")):
        return PlainTextResponse(
            "Sign in with any user name, and the `password` under [web].\n",
            401,
            {"WWW-Authenticate": 'Basic realm="newsvane", charset="UTF-8"'},
        )
    if method not in {"GET", "HEAD"} and not _own_origin(web, headers):
        return PlainTextResponse(
            "Changes are taken only from the dashboard's own pages. Behind a proxy, add its name "
            "to `hosts` under [web]. In a script, use `newsvane correct`.\n",
            403,
        )
    return None


def guarded(app: ASGIApp, web: Callable[[], Web]) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = _refusal(web(), scope["method"], Headers(scope=scope)) or app
        await answer(scope, receive, send_with_headers)

    return guard
