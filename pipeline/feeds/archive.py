"""Reading an archive of headlines from a table."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from pipeline.config.settings import known_zone
from pipeline.errors import InputError
from pipeline.feeds.dates import read_date
from pipeline.feeds.limits import MAX_URL
from pipeline.feeds.titles import clean_title
from pipeline.headlines.text import one_line
from pipeline.records import Entry
from pipeline.tables import LANGUAGE, TEXT, Column, Row, read_table

_COLUMNS = (
    # Beside a title, a column called "text" is the article.
    replace(TEXT, names=("title", "headline", "başlık", *TEXT.names)),
    Column(("url", "link", "href", "bağlantı")),
    Column(
        ("date", "published_at", "published", "pubDate", "publish date", "published date",
         "date published", "publication date", "datetime", "timestamp", "created_at",
         "yayın tarihi", "tarih")
    ),
    Column(("time", "saat")),
    Column(("publisher", "source", "outlet", "publication", "kaynak", "yayıncı")),
    Column(("feed",)),
    LANGUAGE,
)  # fmt: skip
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)[/-](\d\d?)[/-]\d\d")
_NO_VALUE = {"", "-", "n/a", "#n/a", "na", "nan", "nat", "null", "none"}


@dataclass(frozen=True)
class Dating:
    timezone: str = "UTC"
    day_first: bool | None = None
    keep_bad: bool = False


def _given(row: Row, key: str) -> str:
    return "" if row[key].lower() in _NO_VALUE else one_line(row[key])


def _written_date(row: Row) -> str:
    day, time = _given(row, "date").removesuffix(" 00:00:00"), _given(row, "time")
    return day if ":" in day else f"{day} {time}".strip()


def _order_shown(written: Iterable[str]) -> bool | None:
    """Whether the day comes first, if dates such as 25/02/2026 agree on that."""
    pairs = [(int(m[1]), int(m[2])) for text in written if (m := _DAY_AND_MONTH.search(text))]
    orders = {first > second for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def _dates(places: dict[str, str], dating: Dating) -> dict[str, datetime | None]:
    day_first = _order_shown(places) if dating.day_first is None else dating.day_first
    dates = {text: read_date(text, dating.timezone, day_first=day_first) for text in places}
    for text in (text for text, date in dates.items() if date is None and day_first is None):
        if read_date(text, dating.timezone, day_first=True):
            raise InputError(
                f"{places[text]}: {text!r} could have its day or its month first. "
                "Pass --day-first or --month-first. Nothing was imported."
            )
    if not dating.keep_bad and (
        bad := next((t for t, date in dates.items() if date is None), None)
    ):
        raise InputError(
            f"{places[bad]}: the date {bad[:60]!r} cannot be read. Mend it, or pass "
            "--keep-bad-dates to store such rows undated. Nothing was imported."
        )
    return dates


def read_archive(path: Path, feed: str, dating: Dating) -> tuple[list[tuple[str, Entry]], int]:
    """Each titled row with its feed's name, and how many had no title."""
    try:
        known_zone(dating.timezone)
    except ValueError as error:
        raise InputError(f"--timezone: {error}.") from None
    rows, places, untitled = [], {}, 0
    for row in read_table(path, _COLUMNS):
        if not (title := clean_title(row["title"])):
            untitled += 1
            continue
        url, written = one_line(row["url"]), _written_date(row)
        if written and written not in places:
            places[written] = row.place
        entry = Entry(
            title,
            url
            if url.lower().startswith(("http://", "https://")) and len(url) <= MAX_URL
            else None,
            publisher=clean_title(_given(row, "publisher")) or None,
            language=_given(row, "language").lower().replace("_", "-").partition("-")[0] or None,
            published_raw=written or None,
        )
        rows.append((_given(row, "feed")[:200] or feed, entry))
    dates = _dates(places, dating)
    for index, (name, entry) in enumerate(rows):
        if date := dates.get(entry.published_raw or ""):
            rows[index] = name, replace(entry, published_at=date, published_raw=None)
    return rows, untitled
