"""The bars of a chart of sentiment over time."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta, tzinfo

from pipeline.store.dashboard import Tally

_NOTHING = Tally()
_BARS = {"24h": (24, 1), "7d": (28, 6), "30d": (30, 24), "90d": (90, 24)}
"""How many bars a period has, and the hours in each."""

Bars = Sequence[tuple[datetime, Tally]]


def bar_starts(period: str, now: datetime, zone: tzinfo) -> list[datetime]:
    """When each bar begins. They follow the reader's wall clock, and the last one holds `now`."""
    count, hours = _BARS[period]
    local = now.astimezone(zone)
    last = local.replace(hour=local.hour // hours * hours, minute=0, second=0, microsecond=0)
    if hours == 1:
        last = last.astimezone(UTC)  # a wall clock skips one hour a year, and repeats another
    return [(last - timedelta(hours=hours * n)).astimezone(UTC) for n in reversed(range(count))]


def bars(tallies: Mapping[datetime, Tally], starts: Sequence[datetime]) -> Bars:
    return [(start, tallies.get(start, _NOTHING)) for start in starts]


def total(tallies: Mapping[datetime, Tally]) -> Tally:
    return sum(tallies.values(), _NOTHING)


def peak(drawn: Bars) -> int:
    """The top of a chart's scale: its tallest bar, but enough that one story looks like little."""
    return max(2, *(max(bar.negative, bar.positive) for _, bar in drawn))
