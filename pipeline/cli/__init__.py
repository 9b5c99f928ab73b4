"""The `newsvane` command. Each command imports what it needs when it runs, to start quickly."""

import os
import sys

import typer

from pipeline.errors import NewsvaneError


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Turn news feeds into sentiment-labelled rows in SQLite.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # its tracebacks show local values, secrets among them
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)
    # Commands, one line each.
    return app


def main() -> None:
    try:
        _app()()
    except NewsvaneError as error:
        print(f"newsvane: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
