"""`relabel`, `correct`, `backup`, `prune` and `copy-from`."""

import os
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline import clock
from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile, moment_option
from pipeline.cli.progress import progress, say
from pipeline.errors import InputError, NewsvaneError

if TYPE_CHECKING:
    from pipeline.store import Store

_RELABEL_BATCH = 512


def _opened(config: Path, access: str = "WRITE") -> "AbstractContextManager[Store]":
    from pipeline.config import load_config
    from pipeline.store import Access, open_store

    return open_store(load_config(config, needs_secrets=False).database, Access[access])


def relabel(
    config: ConfigFile = DEFAULT_CONFIG,
    everything: Annotated[
        bool, typer.Option("--all", help="Even those that this model has labelled.")
    ] = False,
) -> None:
    """Run the configured model over stored headlines. Old labels and corrections stay.

    Example: newsvane relabel
    """
    from pipeline.config import load_config
    from pipeline.labelling import load_classifier
    from pipeline.store import labels, open_store

    os.nice(10)  # live work comes first
    settings = load_config(config, needs_secrets=False)
    classifier = load_classifier(settings.model)
    author = labels.Author(classifier.identity, classifier.calibration.risk_threshold)
    exempt = None if everything else author.model
    done = last = 0
    with (
        open_store(settings.database) as store,
        progress("Relabelling", labels.count_outdated(store, exempt)) as advance,
    ):
        while titles := labels.outdated(store, exempt, last, _RELABEL_BATCH):
            verdicts = dict(zip(titles, classifier.classify(list(titles.values())), strict=True))
            done += labels.record_relabels(store, verdicts, author, clock.now)
            last = max(titles)
            advance(len(titles))
    hint = "" if done or everything else " It gave every current label already; --all repeats them."
    say(f"Relabelled {done} headlines with {author.model}.{hint}")


def correct(
    headline_id: int,
    label: Annotated[str, typer.Argument(help="negative, neutral, positive or off_topic.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Give a headline your own label, which relabelling leaves alone.

    Example: newsvane correct 1234 negative
    """
    from pipeline.store import labels
    from pipeline.tables.labels import read_label

    if (chosen := read_label(label)) is None:
        raise InputError(
            f"{label!r} is not a label. Write negative, neutral, positive or off_topic."
        )
    with _opened(config) as store:
        labels.correct(store, headline_id, chosen, clock.now)
    say(f"Headline {headline_id} is now {chosen}.")


def backup(
    file: Path,
    config: ConfigFile = DEFAULT_CONFIG,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite FILE if it exists.")
    ] = False,
) -> None:
    """Copy the database to one consistent file, even while the daemon writes.

    Example: newsvane backup /backups/newsvane-monday.db
    """
    from pipeline.store import copying

    with _opened(config, "READ") as store, progress("Copying", None):
        copying.backup(store, file, replace=replace)
    say(f"Wrote {file}.")


def prune(
    before: Annotated[datetime, moment_option("Delete what was first seen before this.")],
    config: ConfigFile = DEFAULT_CONFIG,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete old headlines with their labels. It says how many, and asks first.

    Example: newsvane prune --before 2026-01-01
    """
    from pipeline.store import prune as pruning

    with _opened(config) as store:
        doomed, kept = pruning.count_prunable(store, before)
        say(
            f"{doomed} headlines first seen before {before:%Y-%m-%d %H:%M:%S} UTC would be "
            "deleted, with their labels, mentions and sightings, and the coverage of that time. "
            f"{kept} more stay: they are corrected, or await a label or an alert."
        )
        if not doomed:
            return
        if not (yes or typer.confirm("Delete them?", err=True)):
            raise NewsvaneError("Nothing was deleted.")
        deleted = 0
        with progress("Deleting", doomed) as advance:
            for count in pruning.prune(store, before):
                deleted += count
                advance(count)
    say(f"Deleted {deleted} headlines.")


def copy_from(file: Path, config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Copy a SQLite database into the configured, empty PostgreSQL one, ids intact.

    Example: newsvane copy-from newsvane.db
    """
    from pipeline.store import Access, copying, open_store

    if not file.is_file():
        raise InputError(f"{file}: no such file.")
    # Opened as a daemon would, so that none can add rows that the copy would miss.
    with open_store(str(file), Access.DAEMON) as source, _opened(config) as target:
        for table in copying.copy_database(source, target):
            say(f"Copying {table}")
        say(f"Copied {file} to {target.name}.")
