"""Learning how long a feed is ordinarily silent, and when silence means that it has died.

Silence is counted on weekdays alone, so that no feed has to prove that it rests at weekends.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

_HOUR = 3_600.0
_DAY = 24 * _HOUR
_A_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)

_NIGHT = 18 * _HOUR
"""Assumed of a new feed, whose items may all be from this morning."""
_UNKNOWN = 12 * _DAY
"""Assumed of a new feed with too few dates to judge by: it may be a monthly one."""
_HALF_LIFE = 10 * _DAY
_TIMES_USUAL = 3
_SHORTEST_LIMIT = 6 * _HOUR
_LONGEST_LIMIT = 300 * _DAY


def _weekday_clock(moment: datetime) -> float:
    weeks, rest = divmod((moment - _A_MONDAY).total_seconds(), 7 * _DAY)
    return weeks * 5 * _DAY + min(rest, 5 * _DAY)


def silence(start: datetime, end: datetime) -> float:
    """The seconds between two moments, Saturdays and Sundays (UTC) left out."""
    return max(0.0, _weekday_clock(end) - _weekday_clock(start))


def stale_after(usual: float) -> float:
    return min(max(_TIMES_USUAL * usual, _SHORTEST_LIMIT), _LONGEST_LIMIT)


def _longest_gap(dates: Sequence[datetime]) -> float | None:
    """Among the newer half only, since many feeds keep a few very old items."""
    distinct = sorted(set(dates), reverse=True)
    if len(distinct) < 3:
        return None
    newer = distinct[: max(4, len(distinct) // 2 + 1)]
    return max(silence(earlier, later) for later, earlier in pairwise(newer))


def first_guess(dates: Sequence[datetime]) -> float:
    gap = _longest_gap(dates)
    return _UNKNOWN if gap is None else max(gap, _NIGHT)


def learnt(usual: float, ended: float, dates: Sequence[datetime]) -> float:
    """The usual silence, now that one of `ended` seconds is over: the longest of recent weeks."""
    faded: float = usual * 0.5 ** (ended / _HALF_LIFE)
    # One long outage must not teach us to overlook the next.
    return max(faded, min(ended, 2 * stale_after(usual)), _longest_gap(dates) or 0.0)
