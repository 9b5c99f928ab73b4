from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.config import Feed
from pipeline.feeds.schedule import after_poll
from pipeline.records import Answer, Entry, Failure, FeedState, Health, Intake, Validators
from tests.loopback import rss

MONDAY = datetime(2026, 1, 5, 12, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
FEED = Feed(url="https://feeds.example/rss", interval=120)
NEW = FeedState(next_poll_at=MONDAY)
KNOWN = Validators(etag='"1"')


def step(state, outcome, now=MONDAY, chance=0.0, **intake):
    return after_poll(state, FEED, outcome, Intake(**intake), now, chance)


def wait(state):
    return (state.next_poll_at - state.last_poll_at).total_seconds()


def dated(*dates):
    return Answer(KNOWN, tuple(Entry("Acme up", published_at=date) for date in dates))


def watch(publishes, days, *, with_dates=True):
    """Poll hourly a feed of its last ten items, and give the moments at which it was stale."""
    history = [at for n in range(-24 * 400, 0) if publishes(at := MONDAY + n * HOUR)]
    state, stale = NEW, []
    for now in (MONDAY + n * HOUR for n in range(24 * days)):
        if fresh := publishes(now):
            history.append(now)
        dates = [at if with_dates else None for at in history[-10:]]
        answer = dated(*dates) if fresh or state is NEW else Answer(KNOWN)
        state = step(state, answer, now, new_items=int(fresh))
        if state.health is Health.STALE:
            stale.append(now)
    return stale


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_healthy_feed_is_polled_within_its_interval(chance, missed):
    first = step(NEW, dated(), chance=chance)
    second = step(first, dated(), first.next_poll_at, chance, missed=missed)
    assert 60 <= wait(first) <= 120
    assert 27 <= wait(second) <= 30 if missed else 108 <= wait(second) <= 120


def test_feeds_that_start_together_drift_apart():
    waits = [wait(step(NEW, dated(), chance=chance / 10)) for chance in range(10)]
    assert len(set(waits)) == 10 and max(waits) - min(waits) > 45


def test_the_configured_interval_wins_over_ttl(server, poll):
    answer = poll(server.serve("/feed", rss("Up").replace(b"<channel>", b"<channel><ttl>60</ttl>")))
    assert wait(step(NEW, answer)) == 120


def test_failures_back_off_to_an_hour_and_one_answer_clears_them(server, poll):
    failure, state, waits = poll(server.serve("/feed", status=500)), step(NEW, dated()), []
    for _ in range(2000):
        state = step(state, failure, state.next_poll_at)
        waits.append(wait(state))
    assert waits[:6] == [120, 240, 480, 960, 1920, 3600] and set(waits[6:]) == {3600}
    assert (state.health, state.failures, state.validators) == (Health.FAILING, 2000, KNOWN)
    assert (state.last_error, state.last_ok_at) == ("HTTP 500 Internal Server Error", MONDAY)
    assert 2700 <= wait(step(state, failure, chance=0.9)) < 3600
    state = step(state, dated(), state.next_poll_at, new_items=1)
    assert (state.health, state.failures, state.last_error, wait(state)) == (
        Health.OK,
        0,
        None,
        120,
    )


@pytest.mark.parametrize("chance", [0, 0.99])
def test_retry_after_is_never_cut_short(chance):
    assert 7200 <= wait(step(NEW, Failure("busy", retry_after=7200), chance=chance)) <= 7320


def test_a_gone_feed_is_retried_daily(server, poll):
    state = step(NEW, poll(server.serve("/feed", status=410)))
    assert (state.health, wait(state)) == (Health.GONE, 86_400)


def office_hours(at):
    return at.weekday() < 5 and 7 <= at.hour < 16


@pytest.mark.parametrize("with_dates", [True, False])
@pytest.mark.parametrize(
    "publishes",
    [
        lambda at: office_hours(at) and at.date().isoformat() != "2026-04-06",
        lambda at: at.weekday() == 2 and at.hour == 9,
        lambda at: at.day == 3 and at.hour in {9, 10, 11},
    ],
    ids=["weekdays and a holiday", "weekly", "monthly"],
)
def test_a_feeds_own_rhythm_is_not_staleness(publishes, with_dates):
    assert watch(publishes, 130, with_dates=with_dates) == []


@pytest.mark.parametrize(
    ("publishes", "within"), [(lambda _: True, 8 * HOUR), (office_hours, 3 * DAY)]
)
def test_a_feed_that_stops_goes_stale_and_recovers(publishes, within):
    death = MONDAY + 70 * DAY
    stale = watch(lambda at: publishes(at) and not death < at < death + 7 * DAY, 80)
    assert death < stale[0] <= death + within
    assert death + 6 * DAY < stale[-1] < death + 7 * DAY


def test_a_feed_that_died_long_ago_is_stale_at_its_first_poll(server, poll):
    dates = [MONDAY - 20 * DAY - n * HOUR for n in range(9)] + [MONDAY - 900 * DAY]
    answer = poll(server.serve("/feed", rss(*({"title": "Up", "date": at} for at in dates))))
    state = step(NEW, answer, new_items=10)
    assert (state.health, state.last_new_at) == (Health.STALE, dates[0])


def test_a_feed_that_stays_empty_goes_stale():
    state = step(NEW, dated())
    assert (state.health, step(state, dated(), MONDAY + 60 * DAY).health) == ("ok", "stale")


def test_our_own_absence_is_not_learnt_as_the_feeds_silence():
    before = step(NEW, dated(*(MONDAY - n * HOUR for n in range(9))))
    assert step(before, dated(), MONDAY + 30 * DAY, new_items=5).usual_quiet <= before.usual_quiet
