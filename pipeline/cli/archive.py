"""`import`."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline import clock
from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile
from pipeline.cli.progress import progress, say


def import_archive(
    file: Annotated[Path, typer.Argument(help="CSV, JSON Lines or Excel, with a title column.")],
    config: ConfigFile = DEFAULT_CONFIG,
    feed: Annotated[str, typer.Option(help="The feed of rows that name none.")] = "import",
    timezone: Annotated[str, typer.Option(help="For dates that name no zone.")] = "UTC",
    day_first: Annotated[
        bool | None,
        typer.Option(
            "--day-first/--month-first",
            help="How to read 01/02/2026, where the file does not show it.",
            show_default=False,
        ),
    ] = None,
    keep_bad_dates: Annotated[
        bool,
        typer.Option("--keep-bad-dates", help="Store a row whose date cannot be read as undated."),
    ] = False,
) -> None:
    """Load an archive of headlines, as backlog. Loading it again adds nothing.

    Example: newsvane import archive.csv --timezone Europe/Istanbul
    """
    from pipeline.config import load_config
    from pipeline.feeds.archive import Dating, read_archive
    from pipeline.store import Access, open_store
    from pipeline.store.archive import import_entries

    database = load_config(config, needs_secrets=False).database
    with progress("Reading", None):
        rows, untitled = read_archive(file, feed, Dating(timezone, day_first, keep_bad_dates))
    added = 0
    with open_store(database, Access.CREATE) as store, progress("Importing", len(rows)) as advance:
        for count, new in import_entries(store, rows, clock.now):
            added += new
            advance(count)
    say(f"Added {added} headlines. Repeats: {len(rows) - added}. Rows with no title: {untitled}.")
    if added:
        say("The daemon labels them behind live news; so does `newsvane run --once`.")
