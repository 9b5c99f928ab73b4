"""`results`."""

import sys
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile, moment_option
from pipeline.cli.progress import say
from pipeline.errors import InputError
from pipeline.records import Label

if TYPE_CHECKING:
    from pipeline.outputs.export import Batches

_WIDTHS = {
    "headline_id": 0,
    "first_seen_at": 19,
    "label": 10,
    "score": 5,
    "risk": 0,
    "feed": 16,
    "title": 0,
}


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


def write_results(batches: "Batches", form: Format = Format.TABLE) -> None:
    from pipeline.outputs.export import write_rows
    from pipeline.store.schema import label_history

    columns = {column.name: column.type.python_type for column in label_history.c}
    write_rows(form, columns, batches, _WIDTHS)


def results(
    config: ConfigFile = DEFAULT_CONFIG,
    since: Annotated[datetime | None, moment_option("First seen at or after this.")] = None,
    until: Annotated[datetime | None, moment_option("First seen before this.")] = None,
    as_of: Annotated[datetime | None, moment_option("Show only what was known then.")] = None,
    symbol: Annotated[
        list[str] | None, typer.Option(help="About this holding. Repeatable.")
    ] = None,
    label: Annotated[
        list[Label] | None, typer.Option(case_sensitive=False, help="With this label. Repeatable.")
    ] = None,
    feed: Annotated[
        list[str] | None, typer.Option(help="First seen in this feed. Repeatable.")
    ] = None,
    risk: Annotated[bool, typer.Option("--risk", help="Only possible bad news.")] = False,
    search: Annotated[str | None, typer.Option(help='Words, "a phrase" or a prefix*.')] = None,
    stories: Annotated[
        bool, typer.Option("--stories", help="One row a story: its first match.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=0, max=2**62, help="Only the latest so many.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Then print new rows as they come.")
    ] = False,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TABLE,
) -> None:
    """Read or export labelled headlines, oldest first.

    Example: newsvane results --since 12h --risk --stories
    """
    from pipeline.config import load_config
    from pipeline.store import Access, open_store
    from pipeline.store import results as stored

    if follow and (as_of or form is Format.PARQUET):
        raise InputError("--follow cannot go with --as-of or Parquet, which both have an end.")
    if form is Format.PARQUET and sys.stdout.isatty():
        raise InputError("Parquet is binary. Send it to a file: > results.parquet")
    if since and until and since > until:
        raise InputError("--since is later than --until.")
    symbols = [part.strip().upper() for given in symbol or () for part in given.split(",")]
    wanted = stored.Filter(
        since, until, as_of, symbols, label or (), feed or (), risk, search, stories
    )
    settings = load_config(config, needs_secrets=False)
    for stranger in sorted(set(symbols).difference(each.symbol for each in settings.watchlist)):
        say(f"{stranger} is not on the watchlist, so no headline is matched to it.")
    with open_store(settings.database, Access.READ) as store:
        write_results(stored.follow(store, wanted, lambda _: not follow, limit), form)
