"""`run` and `demo`."""

import signal
import sys
from typing import Annotated

import typer

from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile
from pipeline.cli.progress import say
from pipeline.errors import NewsvaneError


def run(
    config: ConfigFile = DEFAULT_CONFIG,
    once: Annotated[
        bool, typer.Option("--once", help="Poll every feed now, label, alert and exit.")
    ] = False,
) -> None:
    """Run the daemon.

    Example: newsvane run --config /etc/newsvane/config.toml
    """
    # Until the daemon's own handlers are in place, these would kill it.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # A thread that is back from SQLite or the model would wait 5 ms for the GIL, every time.
    sys.setswitchinterval(0.001)
    from pipeline.startup import loading, without

    with loading():
        with without("rich", "pygments", "click"):  # for structlog's and httpx's own displays
            from pipeline.daemon.logs import start_logging
            from pipeline.daemon.service import Service
        start_logging()
        service = Service(config)
    with service:
        if not once:
            service.serve()
        elif not service.once():
            raise NewsvaneError("No feed answered. `newsvane status` gives each one's cause.")


def demo(
    keep_running: Annotated[
        bool | None,
        typer.Option(
            "--keep-running/--once",
            help="Serve the dashboard until Ctrl-C, or exit after the samples. "
            "The default is to keep running on a terminal.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Run the daemon on sample feeds, with no network, and print the labelled rows.

    Example: newsvane demo
    """
    import logging
    import threading

    from pipeline.cli.results import write_results
    from pipeline.daemon.logs import start_logging
    from pipeline.daemon.samples import sample_site
    from pipeline.daemon.service import Service
    from pipeline.store.results import Filter, follow

    stay = sys.stdout.isatty() if keep_running is None else keep_running
    start_logging(logging.WARNING)
    with sample_site() as site, Service(site.config) as service:
        ended = threading.Event()

        def show() -> None:
            try:
                rows = follow(
                    service.store, Filter(), lambda last: ended.is_set() or last >= site.headlines
                )
                write_results(rows)
            finally:
                if not stay:
                    service.stop()
            if stay:
                say(f"That was every sample. The dashboard is at {service.dashboard}; Ctrl-C ends.")

        printer = threading.Thread(target=show)

        def ready() -> None:
            say(f"Invented headlines, real daemon. Dashboard: {service.dashboard}")
            say(f"Database, deleted on exit: {service.store.name}")
            printer.start()

        try:
            service.serve(ready)
        finally:
            ended.set()
            if printer.is_alive():
                printer.join()
