from dataclasses import replace
from datetime import timedelta

import pytest

from pipeline.config import Alert, Holding
from pipeline.errors import InputError
from pipeline.records import Label
from pipeline.store import labels
from pipeline.store.prune import count_prunable, prune
from pipeline.store.reviews import reviews
from tests.desk import AUTHOR, DAY, GOOD, HOUR, MONDAY, item

ACME = Holding(symbol="ACME", names=["Acme"])
JPM = Holding(symbol="JPM", names=["JPMorgan"])


def relabel(desk, model="newer"):
    titles = labels.outdated(desk.store, model, 0, 99)
    author = replace(AUTHOR, model=model)
    return labels.record_relabels(desk.store, dict.fromkeys(titles, GOOD), author, desk.clock)


def test_the_public_columns_are_as_documented(desk):
    expected = {
        "results": "id headline_id story_id title url feed publisher language published_at "
        "first_seen_at first_seen_epoch labelled_at superseded_at origin is_backlog label "
        "raw_label p_finance p_negative p_neutral p_positive score risk model",
        "mentions": "headline_id symbol matched role matched_at",
        "signals": "symbol story_id headline_id known_at label score",
        "sightings": "headline_id feed url seen_at",
        "feed_health": "feed state last_ok_at last_new_at failures last_error next_poll_at",
        "coverage": "feed started_at ended_at",
        "backlog": "pending oldest_at",
        "alerts": "rule id story_id symbol created_at delivered_at",
    }
    with desk.store.read() as connection:
        for name, columns in (expected | {"label_history": expected["results"]}).items():
            assert (
                list(connection.exec_driver_sql(f"SELECT * FROM {name}").keys()) == columns.split()
            )


def test_a_labels_time_is_rounded_up_and_never_runs_backwards(desk):
    desk.now = MONDAY + timedelta(milliseconds=200)
    desk.publish("First")
    desk.now -= HOUR
    desk.publish("First", "Second")
    first, second = desk.times("SELECT first_seen_at, labelled_at FROM results ORDER BY id")
    assert first == (MONDAY + timedelta(minutes=4), MONDAY + timedelta(minutes=4, seconds=1))
    assert second[1] == first[1]


def test_live_headlines_are_labelled_ahead_of_first_polls_and_imports(desk):
    desk.archive(item("Imported"))
    desk.poll("Backlog")
    desk.poll("Backlog", "Live")
    assert desk.rows("SELECT pending FROM backlog") == [(3,)]
    assert desk.times("SELECT oldest_at FROM backlog") == [(MONDAY,)]
    order = [labels.lease_work(desk.store, name, 1)[0].title for name in "abc"]
    assert order == ["Live", "Backlog", "Imported"]


def test_an_edit_labelled_before_its_first_wording_shares_its_story(desk):
    desk.poll(item("A quiet town", "a"))
    desk.poll(item("Jobs return to the valley", "a"))
    work = labels.lease_work(desk.store, "desk", 1)
    labels.record_labels(desk.store, desk.judged(work), AUTHOR, [], desk.clock)
    assert desk.stories() == 1


def test_work_done_twice_is_recorded_once(desk):
    desk.poll("Acme shares fall")
    judged = desk.judged(labels.lease_work(desk.store, "desk", 9))
    assert [labels.record_labels(desk.store, judged, AUTHOR, [], desk.clock) for _ in "12"] == [
        1,
        0,
    ]
    assert len(desk.rows("SELECT * FROM label_history")) == 1


def test_a_relabel_is_a_new_row_and_leaves_corrections_alone(desk):
    desk.publish("Acme shares fall", "Zenith names a chief")
    [acme] = desk.column("SELECT headline_id FROM results WHERE label = 'negative'")
    labels.correct(desk.store, acme, Label.NEUTRAL, desk.clock)
    desk.now += HOUR
    assert (relabel(desk), relabel(desk)) == (1, 0)
    assert desk.rows(
        "SELECT id, origin, label, p_negative, score, risk, model FROM results ORDER BY id"
    ) == [
        (3, "correction", "neutral", 0.9, 0.0, False, "test-model"),
        (4, "relabel", "positive", 0.05, 0.85, False, "newer"),
    ]
    assert desk.times(
        "SELECT superseded_at FROM label_history WHERE title LIKE 'Z%' ORDER BY id"
    ) == [(desk.now,), (None,)]
    assert [(r.label, r.random) for r in reviews(desk.store)] == [("neutral", False)]


@pytest.mark.parametrize("headline_id", [7, -1, 10**30])
def test_correcting_an_unknown_headline_says_so(desk, headline_id):
    with pytest.raises(InputError, match="No labelled headline"):
        labels.correct(desk.store, headline_id, Label.NEUTRAL, desk.clock)


def test_ids_are_not_reused_after_a_prune_which_keeps_corrections(desk):
    desk.publish("Corrected")
    labels.correct(desk.store, 1, Label.OFF_TOPIC, desk.clock)
    desk.publish("Corrected", "Doomed")
    desk.poll("Corrected", "Doomed", "Unlabelled")
    assert count_prunable(desk.store, desk.now + HOUR) == (1, 2)
    assert sum(prune(desk.store, desk.now + HOUR)) == 1
    desk.label()
    assert desk.rows("SELECT id, headline_id, title FROM results ORDER BY id") == [
        (2, 1, "Corrected"),
        (4, 3, "Unlabelled"),
    ]
    assert desk.column("SELECT headline_id FROM sightings ORDER BY 1") == [1, 3]


def test_a_watched_headline_is_a_risk_even_when_filtered_out(desk):
    desk.watch(ACME)
    desk.publish("Acme jet crash", "Motorway crash")
    assert dict(desk.rows("SELECT title, risk FROM results")) == {
        "Acme jet crash": True,
        "Motorway crash": False,
    }


def test_a_changed_watchlist_applies_to_history_and_keeps_what_was_known(desk):
    desk.watch(JPM)
    desk.publish("Acme jet crash", "JPMorgan profit falls")
    labelled = desk.now
    desk.now += DAY
    desk.watch(JPM, ACME)
    assert desk.times("SELECT matched_at FROM mentions ORDER BY symbol") == [
        (desk.now,),
        (labelled,),
    ]
    history = "SELECT origin, risk FROM label_history WHERE title LIKE 'Acme%' ORDER BY id"
    assert desk.rows(history) == [("first", False), ("relabel", True)]
    desk.watch()
    assert desk.rows("SELECT * FROM mentions") == []
    assert desk.rows(history)[-1] == ("relabel", False)


def test_signals_hold_each_storys_first_live_on_topic_label_for_its_subject(desk):
    desk.watch(ACME, JPM)
    desk.poll(item("Acme shares rise", "old"))
    for title in ("Acme crash", "Acme shares fall, JPMorgan says", "Acme shares rise again"):
        desk.poll(item(title, "edited"))
        desk.label()
    relabel(desk)
    assert desk.rows("SELECT symbol, headline_id, label, score FROM signals") == [
        ("ACME", 3, "negative", -0.85)
    ]


def test_alerts_are_one_a_rule_story_and_symbol_for_live_subjects(desk):
    desk.watch(ACME, JPM)
    desk.rules = [
        Alert(name="holdings", notify="x", symbols=["ACME", "JPM"]),
        Alert(name="good", notify="x", when="positive"),
        Alert(name="all", notify="x", when="any"),
    ]
    desk.poll("Acme fined in an old case")
    for title in (
        "Acme holds its meeting",
        "Acme shares fall, JPMorgan says",
        "Acme falls further",
    ):
        desk.poll(item(title, "edited"), "Motorway crash")
        desk.label()
    relabel(desk)
    assert desk.rows(
        "SELECT rule, symbol, title FROM alerts JOIN label_history USING (id) ORDER BY rule"
    ) == [
        ("all", None, "Acme holds its meeting"),
        ("holdings", "ACME", "Acme shares fall, JPMorgan says"),
    ]
    assert count_prunable(desk.store, desk.now + DAY)[1] == 2
