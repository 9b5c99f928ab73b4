"""From the file to a `Config`: environment variables, default names and paths, and holdings."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.config.document import Key, mistake, read_toml, validate
from pipeline.config.settings import Alert, Config, Holding
from pipeline.errors import InputError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_WEB_HOST = re.compile(r"\s*https?://(?:[^/?#]*@)?([\w.-]+)", re.IGNORECASE)
_SCHEME = re.compile(r"(\w+)://")


def default_name(url: str) -> str:
    """A name that gives away no key: the host, or else the scheme, and a short hash.

    `url` is as the file has it, before `${NAME}` is read, so a new key keeps the old name.
    """
    start = _WEB_HOST.match(url) or _SCHEME.match(url)
    suffix = hashlib.sha256(url.strip().encode()).hexdigest()[:6]
    return f"{start[1].lower().removeprefix('www.') if start else 'unnamed'}-{suffix}"


def _expand(value: Any, path: Path, key: Key = ()) -> Any:
    if isinstance(value, dict):
        return {name: _expand(item, path, [*key, name]) for name, item in value.items()}
    if isinstance(value, list):
        return [_expand(item, path, [*key, index]) for index, item in enumerate(value)]
    if not isinstance(value, str):
        return value
    try:
        return _VARIABLE.sub(lambda found: os.environ[found[1]], value)
    except KeyError as unset:
        raise mistake(path, key, f"set the environment variable {unset.args[0]}") from None


def _name_the_unnamed(tables: object, address: str) -> None:
    for table in tables if isinstance(tables, list) else ():
        if isinstance(table, dict) and isinstance(table.get(address), str):
            table.setdefault("name", default_name(table[address]))


def _database(config: Config, path: Path) -> str:
    if re.match(r"postgres(ql)?(\+psycopg)?://", config.database):
        return config.database
    if "://" in config.database:
        raise mistake(path, ["database"], 'write a file\'s path, or a "postgresql://" URL')
    folder = path.absolute().parent
    if "database" not in config.model_fields_set:
        folder = Path(os.environ.get("STATE_DIRECTORY", "").split(":")[0] or folder)
    return str(folder / Path(config.database).expanduser())


def _watchlist(config: Config) -> tuple[Holding, ...]:
    holdings = list(config.watchlist)
    if config.watchlist_file:
        from pipeline.config.holdings import read_holdings  # spreadsheets are slow to import

        holdings += read_holdings(config.watchlist_file)
    merged: dict[str, Holding] = {}
    for holding in holdings:
        earlier = merged.setdefault(holding.symbol, holding)
        if earlier is not holding:
            merged[holding.symbol] = Holding(
                symbol=holding.symbol,
                names=tuple(dict.fromkeys(earlier.names + holding.names)),
                exclude=tuple(dict.fromkeys(earlier.exclude + holding.exclude)),
            )
    return tuple(merged.values())


def _alerts(config: Config, holdings: tuple[Holding, ...], path: Path) -> Iterator[Alert]:
    watched = tuple(holding.symbol for holding in holdings)
    for index, alert in enumerate(config.alerts):
        if strangers := sorted(set(alert.symbols).difference(watched)):
            mend = f"{strangers[0]} is not on the watchlist, so it could never alert; add it there"
            raise mistake(path, ["alerts", index, "symbols"], mend)
        if alert.watchlist and not watched:
            mend = "the watchlist is empty; add [[watchlist]] or `watchlist_file`"
            raise mistake(path, ["alerts", index, "watchlist"], mend)
        yield alert.model_copy(update={"symbols": watched}) if alert.watchlist else alert


def load_config(path: Path, *, needs_secrets: bool = True) -> Config:
    """Without `needs_secrets`, feeds and the like are left out if a variable is unset.

    Someone who reads the database has no need of the service's keys, and may not have them.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file. Write one with `newsvane init`, or pass --config.")
    document = read_toml(path)
    _name_the_unnamed(document.get("feeds"), "url")
    _name_the_unnamed(document.get("alerts"), "notify")
    expanded = {}
    for key, value in document.items():
        try:
            expanded[key] = _expand(value, path, [key])
        except InputError:
            if needs_secrets or key not in {"feeds", "alerts", "web", "polling"}:
                raise
            if key == "alerts":
                expanded[key] = value  # their names are of use even so
    config = validate(Config, expanded, path)

    default = {"interval": config.polling.interval}
    feeds = tuple(
        feed if "interval" in feed.model_fields_set else feed.model_copy(update=default)
        for feed in config.feeds
    )
    model = config.model
    if model.sentiment and (folder := path.absolute().parent / model.sentiment).is_dir():
        model = model.model_copy(update={"sentiment": str(folder)})
    holdings = _watchlist(config)
    return config.model_copy(
        update={
            "database": _database(config, path),
            "feeds": feeds,
            "model": model,
            "watchlist": holdings,
            "alerts": tuple(_alerts(config, holdings, path)),
        }
    )
