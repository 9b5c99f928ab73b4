from datetime import timedelta

import pytest

from pipeline import clock
from pipeline.errors import InputError
from pipeline.records import Answer, Validators
from pipeline.store import daemons, feeds, health
from pipeline.store.daemons import Presence
from tests.desk import DAY, HOUR, MONDAY, item

MINUTE = timedelta(minutes=1)


def state(desk):
    return desk.rows("SELECT state, failures, last_error FROM feed_health")


def test_a_feed_goes_from_new_to_ok_to_failing_to_disabled(desk):
    desk.now = clock.now()
    feeds.release(desk.store, desk.lease("wire"))
    assert state(desk) == [("new", 0, None)]
    desk.poll("News")
    assert state(desk) == [("ok", 0, None)]
    desk.fail()
    assert state(desk) == [("failing", 1, "HTTP 500")]
    feeds.configure(desk.store, [], 20, desk.now)
    assert state(desk)[0][0] == "disabled"
    assert desk.titles() == ["News"]


def test_a_dead_daemons_feeds_read_overdue(desk):
    desk.now = clock.now() - HOUR
    desk.poll("News")
    assert state(desk) == [("overdue", 0, None)]
    assert not health.read_status(desk.store, clock.now()).healthy


def test_a_failure_or_an_absence_is_a_gap(desk):
    desk.poll("News")
    desk.poll("News")
    desk.fail()
    desk.poll("News")
    desk.poll("News")
    desk.poll("News", after=HOUR)
    at = [MONDAY + minutes * MINUTE for minutes in (0, 2, 4, 8, 10, 70, 90)]
    assert desk.times("SELECT started_at, ended_at FROM coverage ORDER BY 1") == [
        (at[1], at[2]),
        (at[3], at[4]),
        (at[5], at[5]),
    ]
    found = health.gaps(desk.store, health.read_status(desk.store, desk.now).feeds, at[0], at[6])
    assert [(gap.started_at, gap.ended_at) for gap in found] == [
        (at[0], at[1]),
        (at[2], at[3]),
        (at[4], at[5]),
        (at[5], at[6]),
    ]


def test_a_poll_that_cannot_be_stored_saves_no_validators(desk):
    lease = desk.lease("wire")
    answer = Answer(Validators(etag="new"), (item("News"),))
    with pytest.raises(ZeroDivisionError):
        feeds.record_poll(desk.store, lease, desk.feeds["wire"], answer, desk.now, lambda _: 1 / 0)
    assert desk.rows("SELECT etag FROM feeds") == [(None,)]
    assert desk.titles() == []


def test_a_renamed_feed_keeps_its_history(desk):
    desk.poll("News", feed="old")
    desk.poll("Other", feed="other")
    with pytest.raises(InputError, match="history of its own"):
        feeds.rename(desk.store, "old", "other")
    with pytest.raises(InputError, match="no feed named"):
        feeds.rename(desk.store, "missing", "new")
    feeds.rename(desk.store, "old", "new")
    del desk.feeds["old"]
    assert desk.poll("News", feed="new", after=DAY).new_headlines == 0
    assert desk.column("SELECT DISTINCT feed FROM sightings ORDER BY 1") == ["new", "other"]


def test_a_dead_daemons_lease_passes_on_and_its_late_poll_is_dropped(desk):
    def report(name):
        return daemons.report(desk.store, Presence(name, desk.now, "all", None, None, None, None))

    report("desk")
    lapsed = desk.lease("wire")
    assert feeds.lease_due(desk.store, "heir", desk.now, 9) == []
    desk.now += MINUTE
    assert report("heir") == []
    [inherited] = feeds.lease_due(desk.store, "heir", desk.now, 9)
    answer = Answer(Validators(), (item("News"),))
    assert [desk.record(lease, answer).new_headlines for lease in (lapsed, inherited)] == [0, 1]
