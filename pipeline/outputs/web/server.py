"""The listener, and the thread that serves it."""

import asyncio
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from pipeline.config import Config
from pipeline.config.settings import Web
from pipeline.errors import NewsvaneError
from pipeline.outputs.web.app import application
from pipeline.outputs.web.site import Site
from pipeline.store import Store

_GRACE_SECONDS = 1
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class _Server(uvicorn.Server):
    """Sleeps until it is stopped, where uvicorn's own wakes ten times a second."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    async def main_loop(self) -> None:
        await self.on_tick(0)
        await self.stopping.wait()


def _listen(web: Web) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(web.host, web.port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise NewsvaneError(
            f"The dashboard cannot listen on {web.listen}: {cause}. Change `listen` under [web]."
        ) from None
    # Connections inherit this. Without it each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


@contextmanager
def serving(
    web: Web, store: Store, config: Callable[[], Config], trouble: Callable[[], str | None]
) -> Iterator[str]:
    """Serve from a thread until the block ends, and yield the base URL.

    `config` gives the current configuration, and `trouble` the daemon's current fault.
    """
    server = _Server(
        uvicorn.Config(
            application(Site(web, store, config, trouble)),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )
    with _listen(web) as listener:
        host, port = listener.getsockname()[:2]
        host = _LOOPBACK_OF.get(host, host)
        loop = asyncio.new_event_loop()

        def serve() -> None:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(server.serve([listener]))

        thread = threading.Thread(target=serve, name="dashboard", daemon=True)
        thread.start()
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            if not loop.is_closed():
                loop.call_soon_threadsafe(server.stopping.set)
            thread.join(2 * _GRACE_SECONDS)
