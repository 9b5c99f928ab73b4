"""`newsvane feeds`: exchange the list of feeds as OPML, and rename one."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile
from pipeline.cli.progress import say
from pipeline.errors import InputError

app = typer.Typer(
    help="Import, export and rename feeds.", no_args_is_help=True, rich_markup_mode=None
)

_RELOAD = "If the daemon is running, reload it: `systemctl reload newsvane`, or send it SIGHUP."


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="OPML from a feed reader.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Add an OPML file's feeds to the configuration, leaving out those that it has.

    Example: newsvane feeds import subscriptions.opml
    """
    from pipeline.feeds.opml import read_opml
    from pipeline.feeds.roster import Roster

    roster = Roster(config)
    additions = roster.add(read_opml(file))
    for name in additions.unusable:
        say(f'Left out "{name}": its address is not a whole http or https one.')
    if not (additions.added or additions.known):
        raise InputError(f"{file}: no outline has an http or https address in `xmlUrl`.")
    if additions.added:
        with roster.saving():
            pass
    say(f"Feeds added to {config}: {additions.added}. Already there: {additions.known}.")
    if additions.added:
        say(_RELOAD)


@app.command()
def export(
    config: ConfigFile = DEFAULT_CONFIG,
    keep_ids: Annotated[
        bool, typer.Option("--keep-ids", help="Keep the parts of addresses that look random.")
    ] = False,
) -> None:
    """Print the feeds as OPML, without headers, passwords or keys.

    Example: newsvane feeds export > feeds.opml
    """
    from pipeline.feeds.opml import Subscription, masked, public_url, write_opml
    from pipeline.feeds.roster import Roster

    public = []
    for feed in Roster(config).feeds:
        url = public_url(feed.url)
        shown = url if keep_ids else masked(url)
        public.append(Subscription(feed.title, shown))
        if "${" in url:
            say(f"{feed.title}: its address holds a ${{NAME}}, which is left unfilled.")
        elif url != feed.url.strip().partition("#")[0].rstrip("?&"):
            say(f"{feed.title}: a key or password was left out of its address.")
        if shown != url:
            say(f"{feed.title}: what may be a key is masked. If it is only an id, pass --keep-ids.")
    sys.stdout.buffer.write(write_opml(public))


@app.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The name that `status` shows.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Rename a feed in the configuration and the database, keeping its history.

    Example: newsvane feeds rename cnbc cnbc-top-news
    """
    from contextlib import nullcontext

    from pipeline.config import load_config
    from pipeline.feeds.roster import Roster
    from pipeline.store import feeds, open_store

    new = new.strip()
    if not (new and new.isprintable()) or "${" in new:
        raise InputError("Write the new name as some text on one line, with no ${NAME} in it.")
    database = load_config(config).database
    roster = Roster(config)
    if listed := old in roster.names:
        if new in roster.names:
            raise InputError(f'{config}: a feed is already named "{new}". Choose another name.')
        roster.rename(old, new)
    has_database = "://" in database or Path(database).exists()
    if not (listed or has_database):
        raise InputError(f'{config}: no feed is named "{old}".')

    with roster.saving() if listed else nullcontext():
        if has_database:
            with open_store(database) as store:
                feeds.rename(store, old, new, configured=listed)
    say(f'Renamed "{old}" to "{new}". {_RELOAD}')
