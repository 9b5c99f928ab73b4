"""`init` and `check`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline.bundled import bundled
from pipeline.cli.options import DEFAULT_CONFIG, ConfigFile
from pipeline.cli.progress import say
from pipeline.errors import InputError

_SERVICE_DATABASE = 'database = "/var/lib/newsvane/newsvane.db"'
_HOMES = (Path("/home"), Path("/root"), Path("/run/user"))


def _word(path: Path) -> str:
    """`path` as one word of a unit file."""
    return '"' + re.sub(r'(["\\])', r"\\\1", str(path)).replace("%", "%%").replace("$", "$$") + '"'


def _unit(config: Path) -> str:
    python = Path(sys.executable).absolute()
    command = f"ExecStart={_word(python)} -I -m pipeline run --config {_word(config)}"
    unit = (bundled("systemd") / "newsvane.service").read_text()
    unit = re.sub(r"(?m)^ExecStart=.*$", lambda _: command, unit)
    needed = (python, python.resolve(), config, Path(__file__))
    if any(path.is_relative_to(home) for path in needed for home in _HOMES):
        say("This install is under a home folder, which the user newsvane must be able to read.")
        return unit.replace("ProtectHome=yes", "ProtectHome=read-only")
    return unit


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path} exists already, and is left as it is.") from None
    say(f"Wrote {path}.")


def init(
    config: ConfigFile = DEFAULT_CONFIG,
    systemd: Annotated[
        bool, typer.Option("--systemd", help="Also write a unit for this install, beside it.")
    ] = False,
) -> None:
    """Write a starter configuration.

    Example: newsvane init --systemd --config /etc/newsvane/config.toml
    """
    starter = bundled("config.toml").read_text(encoding="utf-8")
    if not systemd:
        _create(config, starter)
        return
    if config.exists():
        say(f"Keeping {config}. The service can write only under /var/lib/newsvane, so it needs:")
        say(f"  {_SERVICE_DATABASE}")
    else:
        _create(config, starter.replace('# database = "newsvane.db"', _SERVICE_DATABASE))
    unit = config.absolute().with_name("newsvane.service")
    _create(unit, _unit(config.absolute()))
    say("To install it, as root:")
    say("  useradd --system --user-group --no-create-home --shell /usr/sbin/nologin newsvane")
    say(f"  cp {_word(unit)} /etc/systemd/system/ && systemctl enable --now newsvane")


def check(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Validate the configuration, with its watchlist, alerts and model. Fetches nothing.

    Example: newsvane check
    """
    from pipeline.daemon.setup import load_setup

    setup = load_setup(config)
    counts = {"feeds": setup.feeds, "holdings": setup.config.watchlist, "alerts": setup.notifiers}
    say(
        f"{config} is valid. " + ", ".join(f"{k}: {len(v)}" for k, v in counts.items()).capitalize()
    )
