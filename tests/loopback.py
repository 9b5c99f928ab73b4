"""A real HTTP server on loopback, and small feeds for it to serve."""

import sys
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from email.message import Message
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

_TAGS = {"date": "pubDate", "summary": "description"}
_ATTRIBUTES = {"guid": ' isPermaLink="false"', "source": ' url="https://source.example/"'}


def _element(key, value):
    text = format_datetime(value) if isinstance(value, datetime) else escape(str(value))
    tag = _TAGS.get(key, key)
    return f"<{tag}{_ATTRIBUTES.get(key, '')}>{text}</{tag}>"


def rss(*items, title="Test Wire", language=None):
    """An RSS 2.0 document, as bytes.

    An item is a title, or a dict of title, guid, link, date (text or a datetime), source and
    summary. Text is escaped; an item given as bytes goes between the <item> tags as it is.
    """

    def inside(item):
        if isinstance(item, bytes):
            return item
        fields = {"title": item} if isinstance(item, str) else item
        return "".join(_element(*pair) for pair in fields.items() if pair[1] is not None).encode()

    return b"".join(
        [
            b'<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0"><channel>',
            inside({"title": title, "language": language}),
            *(b"\n<item>%b</item>" % inside(item) for item in items),
            b"\n</channel></rss>\n",
        ]
    )


@dataclass(frozen=True)
class Request:
    path: str
    """With its query."""
    headers: Message
    method: str = "GET"
    body: bytes = b""


@dataclass(frozen=True)
class Reply:
    body: bytes | str | Iterable[bytes] = b""
    """An iterable is sent piece by piece, and then the connection is closed."""
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Request(self.path, self.headers, self.command, sent))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "application/rss+xml"}
        if isinstance(body, bytes) and "Content-Length" not in reply.headers:
            headers["Content-Length"] = len(body)
        else:
            headers["Connection"] = "close"
        self.send_response_only(reply.status)
        for name, value in (headers | reply.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            if self.server.stopping.is_set():
                break
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Use it in a `with`. A handler that should hang waits on `stopping`."""

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.stopping = threading.Event()
        self._routes = {}

    def serve(self, path, body=b"", status=200, headers=None):
        """Answer `path` from now on, and give its URL.

        `body` may be a function, which takes a `Request` and returns a body or a `Reply`.
        """
        path = path if path.startswith(("/", "http:")) else f"/{path}"  # a proxy gets whole URLs
        self._routes[path] = Reply(body, status, headers or {})
        return self.url + path

    def answer(self, request):
        self.requests.append(request)
        route = self._routes.get(request.path) or self._routes.get(request.path.split("?")[0])
        if not (route and callable(route.body)):
            return route or Reply(status=404)
        made = route.body(request)
        return made if isinstance(made, Reply) else Reply(made or b"", route.status, route.headers)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients hang up on purpose
            super().handle_error(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()
