"""The `newsvane` command. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from pipeline import __version__
from pipeline.cli import archive, feeds, label, model, results, run, setup, status, upkeep
from pipeline.errors import NewsvaneError


def _print_version(asked: bool) -> None:
    if asked:
        print(f"newsvane {__version__}")
        raise typer.Exit


def _options(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Turn news feeds into sentiment-labelled rows in SQLite.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # its tracebacks show local values, secrets among them
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for command in (
        run.run,
        run.demo,
        setup.init,
        setup.check,
        status.status,
        label.label,
        results.results,
    ):
        app.command()(command)
    app.command("import")(archive.import_archive)
    for upkeep_command in (
        upkeep.relabel,
        upkeep.correct,
        upkeep.backup,
        upkeep.prune,
        upkeep.copy_from,
    ):
        app.command()(upkeep_command)
    app.add_typer(feeds.app, name="feeds")
    app.add_typer(model.app, name="model")
    return app


def main() -> None:
    # Collecting garbage while libraries load, and again at exit, is a fifth of a short command.
    gc.set_threshold(30_000)
    atexit.register(gc.freeze)
    # Each would start a thread for every core of the host, whatever our share, and gain nothing.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # Looking for pydantic's plugins is slow, and they would be shown the configuration's secrets.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8", errors="replace"
        )  # exports do not follow the locale
    try:
        _app()()
    except NewsvaneError as error:
        print(f"newsvane: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"newsvane: {error}", file=sys.stderr)
        sys.exit(1)
