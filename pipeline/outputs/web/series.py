"""A symbol's signals, counted into the bars of a chart."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from statistics import fmean

from pipeline.records import Label
from pipeline.store.dashboard import Signal

_BARS = {"24h": (24, 1), "7d": (28, 6), "30d": (30, 24), "90d": (90, 24)}
"""How many bars a period has, and the hours in each."""


@dataclass(frozen=True)
class Tally:
    negative: int
    neutral: int
    positive: int
    score: float | None

    @property
    def stories(self) -> int:
        return self.negative + self.neutral + self.positive


def tally(signals: Sequence[Signal]) -> Tally:
    counts = Counter(signal.label for signal in signals)
    score = fmean([signal.score for signal in signals]) if signals else None
    return Tally(counts[Label.NEGATIVE], counts[Label.NEUTRAL], counts[Label.POSITIVE], score)


def bar_starts(period: str, now: datetime, zone: tzinfo) -> list[datetime]:
    """When each bar begins. They follow the reader's wall clock, and the last one holds `now`."""
    count, hours = _BARS[period]
    local = now.astimezone(zone)
    last = local.replace(hour=local.hour // hours * hours, minute=0, second=0, microsecond=0)
    if hours == 1:
        last = last.astimezone(UTC)  # a wall clock skips one hour a year, and repeats another
    return [(last - timedelta(hours=hours * n)).astimezone(UTC) for n in reversed(range(count))]


def bars(signals: Sequence[Signal], starts: Sequence[datetime]) -> list[tuple[datetime, Tally]]:
    """`signals` must be known no earlier than the first of `starts`."""
    held: list[list[Signal]] = [[] for _ in starts]
    for signal in signals:
        held[bisect_right(starts, signal.known_at) - 1].append(signal)
    return list(zip(starts, map(tally, held), strict=True))


def peak(counted: Sequence[tuple[datetime, Tally]]) -> int:
    """The top of a chart's scale: its tallest bar, but enough that one story looks like little."""
    return max(2, *(max(bar.negative, bar.positive) for _, bar in counted))
