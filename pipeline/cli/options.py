"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("config.toml")

ConfigFile = Annotated[
    Path,
    typer.Option("--config", envvar="NEWSVANE_CONFIG", metavar="FILE", help="The settings file."),
]
