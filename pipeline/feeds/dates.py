"""Reading dates as feeds, spreadsheets and people write them. What is unclear gives None."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from pipeline.feeds.calendar_words import FILLERS, MONTHS, REGIONS, ZONE_HOURS
from pipeline.headlines.text import fold

LONGEST_DATE = 100

_RFC_822 = re.compile(
    r"(?:\w{3}, )?(\d\d?) (\w{3}) (\d{4}) (\d\d:\d\d(?::\d\d)?) (?:GMT|UTC|([+-]\d\d[0-5]\d))"
)
_ISO = re.compile(
    r"(?:\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*|\d{8}T\d{4,6})(?:Z|[+-]\d\d:?[0-5]\d)?|\d{4}-\d\d-\d\d"
)
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})([./-]) ?(\d\d?)\2 ?(\d\d?)(?!\d)(?:t(?=\d))?")
_CLOCK = re.compile(
    r"(?<![\d.])(?:(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?(?![\d./])|(\d\d?)(?= ?[ap]\.?m\b))"
    r"(?: ?([ap])\.?m\b\.?)?"
)
_OFFSET = re.compile(r" ?(?:gmt|utc?)? ?([+-])(\d\d?):?([0-5]\d)?(?![\d-])(?: ?\(.*\)| [a-z]+$)?")
_REGION = re.compile(r"\[?\b([A-Z][a-z]+/[A-Z][A-Za-z_/]+)\]?$")
_WEEKDAY = re.compile(r"[a-z-]+\.?, ")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")


def _from_number(text: str, digits: int) -> datetime:
    if digits in {8, 12, 14} and text.startswith(("19", "20")):
        return parser.isoparse(f"{text[:8]}T{text[8:digits] or '00'}")
    number = float(text.replace(",", "."))
    if digits == 5 and 20_000 < number < 70_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    per_second = {9: 1, 10: 1, 12: 1e3, 13: 1e3, 16: 1e6, 19: 1e9}[digits]
    return _EPOCH + timedelta(seconds=number / per_second)


def _take_numeric_day(text: str, day_first: bool | None) -> tuple[str | None, str]:
    """The day as year-month-day if it is all in figures, and the rest of the text."""
    if found := _YEAR_FIRST.search(text):
        year, month, day = int(found[1]), int(found[3]), int(found[4])
    elif found := _YEAR_LAST.search(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        if len(found[4]) == 2:
            year += 2000 if year < 69 else 1900
        if max(day, month) > 12 or day == month:
            day, month = max(day, month), min(day, month)
        elif day_first is None and found[2] != ".":  # nobody puts the month first with dots
            raise ValueError("the day could be the month")
        elif day_first is False:
            day, month = month, day
    else:
        return None, text
    return f"{year:04}-{month:02}-{day:02}", f"{text[: found.start()]} {text[found.end() :]}"


def _take_clock(text: str) -> tuple[str, tzinfo | None, str]:
    """The time of day, the offset that follows it, and the rest of the text."""
    if not (clock := _CLOCK.search(text)):
        return "00:00", None, text
    hour, minute, second, bare_hour, half = clock.groups("")
    time = f"{hour or bare_hour}:{minute or '00'}:{second or '00'}"
    if half and int(hour or bare_hour) <= 12:
        time += f" {half}m"
    zone = None
    if offset := _OFFSET.match(text, clock.end()):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        zone = timezone(ahead if offset[1] == "+" else -ahead)
    return time, zone, f"{text[: clock.start()]} {text[(offset or clock).end() :]}"


def _spelt_day(words: list[str]) -> str:
    months = [MONTHS[word] for word in words if word in MONTHS]
    (month,), (day, year) = months, (word for word in words if word.isdigit())
    if len(day) == 4:
        day, year = year, day
    if len(year) not in {2, 4}:
        raise ValueError("that is no year")
    century = "" if len(year) == 4 else "20" if int(year) < 69 else "19"
    return f"{century}{year}-{month:02}-{int(day):02}"


def _named_zone(name: str, moment: datetime, local: tzinfo) -> tzinfo:
    # The feed's own zone settles the names that several countries use, such as IST and CST.
    for fold_of_hour in (0, 1):
        candidate = moment.replace(tzinfo=local, fold=fold_of_hour)
        if (candidate.tzname() or "").lower() == name:
            return timezone(candidate.utcoffset() or timedelta())
    if name in REGIONS:
        return ZoneInfo(REGIONS[name])
    return timezone(timedelta(hours=ZONE_HOURS[name]))


def _from_words(text: str, local: tzinfo, day_first: bool | None) -> datetime:
    """Every word must be accounted for: dateutil alone fills gaps from today's date."""
    if region := _REGION.search(text):
        text, local = text[: region.start()], ZoneInfo(region[1])
    text = fold(text).replace("−", "-").replace(" oo", " am").replace(" os", " pm")  # ÖÖ, ÖS
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    day, text = _take_numeric_day(text, day_first)
    time, zone, text = _take_clock(text)
    words = [word for word in _WORD.findall(text) if word not in FILLERS]
    if day is None:
        day = _spelt_day(words)
        words = [word for word in words if not (word.isdigit() or word in MONTHS)]
    moment = parser.parse(f"{datetime.fromisoformat(day).date()} {time}")
    if words:
        (name,) = set(words)
        named = _named_zone(name, moment, local)
        zone = zone or named
    return moment.replace(tzinfo=zone or local)


def _read(text: str, local: tzinfo, day_first: bool | None) -> datetime:
    if (rfc := _RFC_822.fullmatch(text)) and (month := MONTHS.get(rfc[2].lower())):
        return datetime.fromisoformat(f"{rfc[3]}-{month:02}-{rfc[1]:0>2}T{rfc[4]}{rfc[5] or 'Z'}")
    if _ISO.fullmatch(text):
        return datetime.fromisoformat(text)
    if number := _NUMBER.fullmatch(text):
        return _from_number(text, len(number[1]))
    return _from_words(text, local, day_first)


def read_date(raw: str, zone: str | None, *, day_first: bool | None = None) -> datetime | None:
    """The moment in UTC, to the second. A date that names no zone is in `zone`, or else UTC.

    `day_first` settles 01/02/2026, which is otherwise unreadable.
    """
    text = " ".join(raw.split())
    if len(text) > LONGEST_DATE:
        return None
    local = ZoneInfo(zone) if zone else UTC
    try:
        moment = _read(text, local, day_first)
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=local)).astimezone(UTC)
    except (ValueError, LookupError, OverflowError, OSError):
        return None
    # Years 1 and 1900 and the Unix epoch are what software writes for "no date".
    if moment == _EPOCH or not 1900 < moment.year < 2200:
        return None
    return moment.replace(microsecond=0) if moment.microsecond else moment
