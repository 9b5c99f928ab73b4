"""The demo's feeds: invented headlines about invented companies, served on loopback."""

import csv
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

_FOLDER = Path(__file__).with_name("demo")


@dataclass(frozen=True)
class Site:
    config: Path
    headlines: int
    """How many distinct headlines it will have published in the end."""


def _handler(samples: list[dict[str, str]]) -> type[BaseHTTPRequestHandler]:
    opened: dict[str, float] = {}

    class Feeds(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            feed = self.path.strip("/")
            start = opened.setdefault(feed, time.time())
            items = "".join(
                f"<item><title>{escape(sample['title'])}</title><guid>sample-{number}</guid>"
                f"<pubDate>{formatdate(due, usegmt=True)}</pubDate></item>"
                for number, sample in enumerate(samples)
                if sample["feed"] == feed
                and (due := start + float(sample["second"])) <= time.time()
            )
            self.send_response(200)
            self.send_header("Content-Type", "application/rss+xml; charset=utf-8")
            self.end_headers()
            self.wfile.write(f'<rss version="2.0"><channel>{items}</channel></rss>'.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    return Feeds


@contextmanager
def sample_site() -> Iterator[Site]:
    """Serve the samples, each from its own second on, with settings for a scratch database."""
    with (_FOLDER / "headlines.csv").open(encoding="utf-8", newline="") as file:
        samples = list(csv.DictReader(file))
    with (
        tempfile.TemporaryDirectory(prefix="newsvane-demo-") as scratch,
        ThreadingHTTPServer(("127.0.0.1", 0), _handler(samples)) as server,
    ):
        config = Path(scratch, "config.toml")
        settings = (_FOLDER / "config.toml").read_text(encoding="utf-8")
        config.write_text(settings.replace("PORT", str(server.server_port)), encoding="utf-8")
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield Site(config, len({sample["title"] for sample in samples}))
        finally:
            server.shutdown()
