"""`newsvane feeds`: exchange the list of feeds as OPML, and rename one."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile
from pipeline.errors import InputError

app = typer.Typer(
    help="Import, export and rename feeds.", no_args_is_help=True, rich_markup_mode=None
)

_RELOAD = "If the daemon is running, reload it: `systemctl reload newsvane`, or send it SIGHUP."


def _say(message: str) -> None:
    print(message, file=sys.stderr)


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
        _say(f'Left out "{name}": its address is not a whole http or https one.')
    if not (additions.added or additions.known):
        raise InputError(f"{file}: no outline has an http or https address in `xmlUrl`.")
    if additions.added:
        with roster.saving():
            pass
    _say(f"Feeds added to {config}: {additions.added}. Already there: {additions.known}.")
    if additions.added:
        _say(_RELOAD)


@app.command()
def export(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Print the feeds as OPML, without headers, passwords or keys.

    Example: newsvane feeds export > feeds.opml
    """
    from pipeline.feeds.keys import random_parts
    from pipeline.feeds.opml import Subscription, public_url, write_opml
    from pipeline.feeds.roster import Roster

    public = []
    for feed in Roster(config).feeds:
        url = public_url(feed.url)
        public.append(Subscription(feed.title, url))
        if "${" in url:
            _say(f"{feed.title}: its address holds a ${{NAME}}, which is left unfilled.")
        elif url != feed.url.strip().partition("#")[0].rstrip("?&"):
            _say(f"{feed.title}: a key or password was left out of its address.")
        if random_parts(url):
            _say(f"{feed.title}: part of its address looks random. Check that it is no key.")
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
                if listed:  # it may never have been polled
                    with store.write() as connection:
                        feeds.feed_id(connection, old)
                feeds.rename(store, old, new)
    _say(f'Renamed "{old}" to "{new}". {_RELOAD}')
