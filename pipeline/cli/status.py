"""`status`."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipeline import clock
from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile, ReportFormat, moment_option
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.store.health import Gap, Status


def _table(records: list[Any], *names: str) -> None:
    from pipeline.outputs.export import table_cell, write_table

    rows = [[getattr(record, name) for name in names] for record in records]
    widths = {
        n: max((len(table_cell(row[i])) for row in rows), default=0) for i, n in enumerate(names)
    }
    write_table(sys.stdout, dict.fromkeys(names, str), [rows], widths)
    print()


def _show(found: "Status", unmatched: list[str], gaps: "list[Gap] | None") -> None:
    from pipeline.outputs.export import table_cell

    _table(found.feeds, "feed", "state", "last_ok_at", "last_new_at", "failures", "last_error")
    if gaps:
        print("Gaps in coverage:")
        _table(gaps, "feed", "started_at", "ended_at")
    elif gaps is not None:
        print("No gaps in coverage.\n")
    oldest = f", the oldest from {table_cell(found.oldest_at)}" if found.pending else ""
    print(f"Daemons running: {found.daemons}")
    print(f"Backlog: {found.pending} headlines{oldest}")
    print(f"Undelivered alerts: {found.undelivered_alerts}")
    print(f"Model: {found.model or 'none has labelled anything yet'}")
    if unmatched:
        print(f"Never matched: {', '.join(unmatched)}")
    for fault in found.faults:
        print(f"Fault: {table_cell(fault)}")
    print(f"{'Healthy' if found.healthy else 'Unhealthy'}. Times are UTC.")


def status(
    config: ConfigFile = DEFAULT_CONFIG,
    since: Annotated[
        datetime | None, moment_option("List gaps in coverage from this time.")
    ] = None,
    until: Annotated[
        datetime | None, moment_option("List gaps in coverage up to this time.")
    ] = None,
    form: Annotated[
        ReportFormat, typer.Option("--format", case_sensitive=False)
    ] = ReportFormat.TABLE,
) -> None:
    """Show each feed's health, the backlog and the model. Exits 1 when unhealthy.

    Example: newsvane status --since yesterday --until today
    """
    import json

    from pipeline.config import load_config
    from pipeline.outputs.export import moment_text
    from pipeline.store import Access, health, open_store

    if since and until and since > until:
        raise InputError("--since is later than --until.")
    settings, now = load_config(config, needs_secrets=False), clock.now().replace(microsecond=0)
    with open_store(settings.database, Access.READ) as store:
        found = health.read_status(store, now, [rule.name for rule in settings.alerts])
        unmatched = health.never_matched(store, [holding.symbol for holding in settings.watchlist])
        gaps = (
            health.gaps(store, found.feeds, since, min(until or now, now))
            if since or until
            else None
        )
    if form is ReportFormat.JSON:
        report = {"healthy": found.healthy, **vars(found), "never_matched": unmatched, "gaps": gaps}
        print(
            json.dumps(
                report, default=lambda v: moment_text(v) if isinstance(v, datetime) else vars(v)
            )
        )
    else:
        _show(found, unmatched, gaps)
    raise typer.Exit(0 if found.healthy else 1)
