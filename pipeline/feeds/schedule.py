"""What a poll's outcome means for a feed's health, and when to ask again."""

from dataclasses import replace
from datetime import datetime, timedelta

from pipeline.config import Feed
from pipeline.feeds import quiet
from pipeline.feeds.limits import MAX_RETRY_AFTER
from pipeline.records import Answer, Failure, FeedState, Health, Intake

_LONGEST_BACK_OFF = 3_600.0
_GONE_WAIT = 86_400.0


def _after_failure(
    state: FeedState, feed: Feed, failure: Failure, now: datetime, chance: float
) -> FeedState:
    doubled = min(feed.interval * 2 ** min(state.failures, 32), _LONGEST_BACK_OFF)
    wait = (_GONE_WAIT if failure.gone else doubled) * (1 - chance / 4)
    if failure.retry_after:
        asked = min(failure.retry_after, MAX_RETRY_AFTER)
        # A host's feeds must not all come back in the same second.
        wait = max(wait, asked + chance * min(feed.interval, asked / 4))
    return replace(
        state,
        next_poll_at=now + timedelta(seconds=wait),
        health=Health.GONE if failure.gone else Health.FAILING,
        last_poll_at=now,
        failures=state.failures + 1,
        last_error=failure.cause,
    )


def _wait(state: FeedState, feed: Feed, intake: Intake, now: datetime, chance: float) -> float:
    """Never more than the interval. Feeds that start or resume together are spread widely."""
    if intake.missed:
        return feed.interval / 4 * (1 - chance / 10)
    resumed = (
        not state.last_poll_at or (now - state.last_poll_at).total_seconds() > 2 * feed.interval
    )
    return feed.interval * (1 - chance / (2 if resumed else 10))


def _rhythm(
    state: FeedState, answer: Answer, intake: Intake, now: datetime
) -> tuple[datetime, float]:
    """When the feed last had something new, and how long it is usually quiet."""
    dates = [at for entry in answer.entries or () if (at := entry.published_at) and at <= now]
    if state.last_new_at is None or state.usual_quiet is None:
        # All of a first poll is new to us, so only the items' own dates can show a dead feed.
        all_dated = len(dates) == len(answer.entries or ())
        return max(dates, default=now) if all_dated else now, quiet.first_guess(dates)
    if not (intake.new_items or intake.new_headlines):
        return min(state.last_new_at, now), state.usual_quiet
    # While we were not polling, the feed may not have been silent at all.
    ended = quiet.silence(state.last_new_at, now)
    witnessed = quiet.silence(state.last_new_at, state.last_ok_at or now)
    return now, quiet.learnt(state.usual_quiet, min(ended, witnessed + 3_600), dates)


def after_poll(
    state: FeedState,
    feed: Feed,
    outcome: Answer | Failure,
    intake: Intake,
    now: datetime,
    chance: float,
) -> FeedState:
    """The feed's next state. `chance` is a random number in [0, 1), for jitter."""
    if isinstance(outcome, Failure):
        return _after_failure(state, feed, outcome, now, chance)
    last_new_at, usual = _rhythm(state, outcome, intake, now)
    stale = quiet.silence(last_new_at, now) > quiet.stale_after(usual)
    return FeedState(
        next_poll_at=now + timedelta(seconds=_wait(state, feed, intake, now, chance)),
        health=Health.STALE if stale else Health.OK,
        validators=outcome.validators,
        last_poll_at=now,
        last_ok_at=now,
        last_new_at=last_new_at,
        usual_quiet=usual,
    )
