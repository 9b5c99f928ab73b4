"""The shape of the configuration. No validator's message may quote a URL, header or password."""

import ipaddress
import re
from collections import Counter
from difflib import get_close_matches
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from pipeline.config.document import Location, Table

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = re.compile(
    r"(\d+(?:\.\d+)?) *(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|$) *"
)
_LONGEST_DURATION = 366 * 86400


def seconds(value: object) -> float:
    """Read a duration such as 90, "30s" or "1h 30m"."""
    text = str(value).strip().lower()
    parts = [] if _PART.sub("", text) else _PART.findall(text)
    total = sum(float(n) * _UNITS[unit if unit == "ms" else unit[:1] or "s"] for n, unit in parts)
    if not 0 < total <= _LONGEST_DURATION:
        raise ValueError('write a duration above zero and up to a year, such as "30s", "2m" or 90')
    return total


def _header_text(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("use ASCII characters on one line, since this is sent in an HTTP header")
    return value.strip()


def _name(value: str) -> str:
    if not (value.strip() and value.isprintable()):
        raise ValueError("write some text on one line")
    return value.strip()


def known_zone(zone: str) -> str:
    try:
        ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        near = get_close_matches(zone, available_timezones(), 1) or ["Europe/Istanbul"]
        raise ValueError(f'there is no such time zone; write one like "{near[0]}"') from None
    return zone


Duration = Annotated[float, BeforeValidator(seconds)]
Probability = Annotated[float, Field(ge=0, le=1)]
HeaderText = Annotated[str, AfterValidator(_header_text)]
Name = Annotated[str, AfterValidator(_name)]
Symbol = Annotated[Name, AfterValidator(str.upper)]


class Polling(Table):
    interval: Duration = 120.0
    timeout: Duration = 20.0
    contact: HeaderText | None = None
    per_host: int = Field(4, ge=1)


class Model(Table):
    path: Location | None = None
    sentiment: str | None = None
    margin: Probability | None = None
    topic_threshold: Probability | None = None
    risk_threshold: Probability | None = None
    other_languages: bool | None = None


class Web(Table):
    listen: str = "127.0.0.1:8750"
    password: str | None = Field(None, min_length=1, repr=False)
    hosts: tuple[Name, ...] = ()

    @field_validator("listen")
    @classmethod
    def _host_and_port(cls, listen: str) -> str:
        found = re.fullmatch(r"(?:\[[0-9a-fA-F:.]+\]|[\w.-]+):(\d{1,5})", listen)
        if not found or int(found[1]) > 65535:
            raise ValueError('write a host and a port, such as "127.0.0.1:8750"')
        return listen

    @model_validator(mode="after")
    def _guarded(self) -> Self:
        if not (self.password or self.on_loopback):
            raise ValueError(
                "`listen` reaches beyond this machine: set `password`, or use 127.0.0.1"
            )
        return self

    @property
    def host(self) -> str:
        return self.listen.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.listen.rpartition(":")[2])

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


class Feed(Table):
    """Loading fills in `name` and `interval` where the file leaves them out."""

    url: str = Field(repr=False)
    name: Name = ""
    language: Annotated[Name, AfterValidator(str.lower)] | None = None
    timezone: Annotated[str, AfterValidator(known_zone)] | None = None
    interval: Duration = 120.0
    headers: dict[HeaderText, HeaderText] = Field({}, repr=False)

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ValueError(
                'write a whole http or https address, such as "https://example.com/rss"'
            )
        return url.strip()


class Holding(Table):
    symbol: Symbol
    names: tuple[Name, ...] = ()
    exclude: tuple[Name, ...] = ()


class Alert(Table):
    notify: str = Field(min_length=1, repr=False)
    name: Name = ""
    when: Literal["risk", "negative", "positive", "any"] = "risk"
    symbols: tuple[Symbol, ...] = ()
    watchlist: bool = False
    """Loading then adds every symbol on the watchlist to `symbols`."""


class Config(Table):
    """Loading makes `database` absolute, and adds `watchlist_file`'s rows to `watchlist`."""

    database: Name = Field("newsvane.db", repr=False)
    watchlist_file: Location | None = None
    role: Literal["all", "poll", "label"] = "all"
    polling: Polling = Polling()
    model: Model = Model()
    web: Web | None = None
    feeds: tuple[Feed, ...] = ()
    watchlist: tuple[Holding, ...] = ()
    alerts: tuple[Alert, ...] = ()

    @field_validator("feeds", "alerts")
    @classmethod
    def _distinct_names(cls, items: tuple[Feed | Alert, ...]) -> tuple[Feed | Alert, ...]:
        for name, count in Counter(item.name for item in items).most_common(1):
            if count > 1:
                raise ValueError(
                    f'{count} are named "{name}": remove one, or give each its own `name`'
                )
        return items
