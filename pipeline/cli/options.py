"""Options that several commands share."""

from datetime import UTC, datetime, time, timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipeline import clock
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.config import Model
    from pipeline.training.examples import Example

DEFAULT_CONFIG = Path("config.toml")

ConfigFile = Annotated[
    Path,
    typer.Option("--config", envvar="NEWSVANE_CONFIG", metavar="FILE", help="The settings file."),
]


class RowFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


def _moment(text: str) -> datetime:
    from pipeline.config.settings import seconds

    word = text.strip().lower()
    try:
        if word in {"today", "yesterday"}:
            day = clock.now().astimezone().date() - timedelta(days=word == "yesterday")
            return datetime.combine(day, time()).astimezone(UTC)
        if word == "now":
            return clock.now()
        if word[-1:].isalpha() and "-" not in word and ":" not in word:
            return clock.now() - timedelta(seconds=seconds(word.removesuffix("ago")))
        return datetime.fromisoformat(word.upper()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            f"{text!r} is not a time. Write 2026-03-31, '2026-03-31 09:30' (local), "
            "2026-03-31T06:30Z, today, yesterday, or an age of up to a year such as 12h or 90d."
        ) from None


def moment_option(help: str) -> Any:
    return typer.Option(parser=_moment, metavar="TIME", help=help)


ModelFolder = Annotated[
    Path | None, typer.Option("--model", metavar="FOLDER", help="A folder from `model train`.")
]
ModelConfig = Annotated[
    Path | None,
    typer.Option(
        "--config",
        envvar="NEWSVANE_CONFIG",
        metavar="FILE",
        help="Settings whose [model] to use; by default ./config.toml, if there is one.",
    ),
]


def model_settings(config: Path | None, folder: Path | None = None) -> "Model":
    """The model that the daemon would use, unless `folder` names another."""
    from pipeline.config import Model, load_config

    if folder:
        return Model(path=folder)
    if config or DEFAULT_CONFIG.exists():
        return load_config(config or DEFAULT_CONFIG, needs_secrets=False).model
    return Model()


DataFile = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="FILE",
        help="Labelled rows: CSV, JSON Lines, Excel, or a newsvane database.",
    ),
]
FromDatabase = Annotated[
    bool,
    typer.Option(
        "--from-database", help="Use the labels given by `correct` and on the review page."
    ),
]


def chosen_examples(data: Path | None, from_database: bool, config: Path | None) -> "list[Example]":
    from pipeline.config import load_config
    from pipeline.training.examples import read_examples

    if bool(data) == from_database:
        raise InputError("Give either --data FILE or --from-database.")
    return read_examples(
        data or load_config(config or DEFAULT_CONFIG, needs_secrets=False).database
    )
