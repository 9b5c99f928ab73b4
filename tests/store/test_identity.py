"""When an item is a headline that we have, an edit, or news."""

import tempfile
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.store import Access, open_store
from pipeline.store.prune import prune
from tests.desk import DAY, HOUR, MONDAY, Desk, item

DAILY = "Borsa haftaya alıcılı başladı"


def test_the_same_document_again_or_reordered_adds_nothing(desk):
    assert desk.poll("Acme opens a plant", "Zenith names a chief").new_headlines == 2
    intake = desk.poll("Zenith names a chief", "Acme opens a plant")
    assert (intake.new_headlines, intake.missed) == (0, False)
    assert len(desk.titles()) == 2


@pytest.mark.parametrize("left_the_feed", [False, True])
def test_a_new_date_changes_nothing(desk, left_the_feed):
    desk.poll(item("Acme opens a plant", "a", date=MONDAY))
    if left_the_feed:
        desk.poll("Something else")
        desk.poll("Something else", after=DAY)
    desk.poll(item("Acme opens a plant", "a", date=MONDAY + 3 * DAY), after=3 * DAY)
    desk.label()
    assert desk.times("SELECT published_at FROM results WHERE title LIKE 'Acme%'") == [(MONDAY,)]


def test_an_edit_is_a_new_headline_in_the_same_story_and_flipping_back_adds_nothing(desk):
    wordings = ["Acme opens a plant", "A factory town gets its wish", "Jobs return to the valley"]
    for title in (*wordings, wordings[0], wordings[1]):
        assert not desk.poll(item(title, "a", "https://news.test/a"), after=2 * HOUR).missed
    assert desk.titles() == wordings
    assert desk.stories() == 1


def test_an_edit_whose_link_follows_its_title_stays_in_the_story(desk):
    desk.poll(item("Acme opens Leeds plant", "7", "https://news.test/acme-opens"))
    desk.label()
    desk.poll(item("Acme delays Leeds plant", "7", "https://news.test/acme-delays"))
    assert (len(desk.titles()), desk.stories()) == (2, 1)


@pytest.mark.parametrize("dates", ["none", "fixed", "always now"])
def test_a_new_guid_on_every_poll_adds_nothing_however_long_it_stays(desk, dates):
    for poll, wait in enumerate([HOUR] * 15 + [3 * DAY, HOUR]):
        date = {"none": None, "fixed": MONDAY, "always now": desk.now + wait}[dates]
        desk.poll(item("Acme opens a plant", f"guid-{poll}", date=date), after=wait)
    assert desk.titles() == ["Acme opens a plant"]


@pytest.mark.parametrize("link_is_guid", [False, True])
def test_a_link_that_gains_trimmings_adds_nothing(desk, link_is_guid):
    links = [
        "http://n.test/a",
        "https://n.test/a",
        "https://n.test/a?utm_source=x",
        "https://n.test/a#1",
    ]
    for day, link in enumerate(links):
        desk.poll(
            item("Acme opens", link if link_is_guid else None, link, MONDAY + day * DAY), after=DAY
        )
    assert desk.titles() == ["Acme opens"]


def test_an_item_with_nothing_but_a_title_is_stored_once(desk):
    for items in ([item("Acme opens")], ["Other news"], ["More news"], [item("Acme opens")]):
        desk.poll(*items, after=2 * DAY)
    assert desk.titles().count("Acme opens") == 1


@pytest.mark.parametrize("shared", [{"guid": "same"}, {"url": "https://n.test/"}])
def test_one_guid_or_link_for_every_item_hides_none(desk, shared):
    titles = ["Acme opens a plant", "Copper hits a record", "Zenith names a chief", "Rates on hold"]
    desk.poll(*(item(title, **shared) for title in titles[:3]))
    desk.poll(*(item(title, **shared) for title in titles[1:]))
    assert sorted(desk.titles()) == sorted(titles)
    assert desk.stories() == 4


def test_guids_that_are_positions_do_not_make_edits(desk):
    desk.poll(item("Acme opens a plant", "1"), item("Copper hits a record", "2"))
    desk.poll(item("Zenith names a chief", "1"), item("Acme opens a plant", "2"))
    assert (len(desk.titles()), desk.stories()) == (3, 3)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Acme's “record” year", 'ACME’S  "RECORD" YEAR'),
        ("IŞIK SİGORTA KÂRINI ARTIRDI", "Işık Sigorta kârını artırdı"),
        ("Acme – a turnaround", "Acme - a turnaround"),
    ],
)
def test_one_title_in_two_feeds_is_one_headline_with_both_sightings(desk, first, second):
    desk.poll(item(first, "a", "https://a.test/1", MONDAY), feed="one")
    desk.poll(item(second, "b", "https://b.test/2"), feed="two", after=11 * HOUR)
    assert desk.titles() == [first]
    assert desk.rows("SELECT feed, url FROM sightings ORDER BY feed") == [
        ("one", "https://a.test/1"),
        ("two", "https://b.test/2"),
    ]


@pytest.mark.parametrize("monday_stays", [False, True])
@pytest.mark.parametrize("link", [None, "https://n.test/borsa"])
def test_a_daily_title_is_news_each_day(desk, monday_stays, link):
    monday, tuesday = (item(DAILY, f"day-{n}", link, MONDAY + n * DAY) for n in range(2))
    desk.poll(monday)
    desk.poll(tuesday, *[monday] * monday_stays, after=DAY)
    assert (len(desk.titles()), desk.stories()) == (2, 2)


def test_a_daily_title_is_two_stories_even_when_its_dates_are_ahead_of_our_clock(desk):
    desk.poll(*(item(DAILY, f"day-{n}", date=MONDAY + n * DAY) for n in range(2)))
    assert (len(desk.titles()), desk.stories()) == (2, 2)


def test_a_title_that_recurs_every_few_hours_is_not_swallowed_for_ever(desk):
    for n in range(9):
        desk.poll(item(DAILY, str(n), f"https://n.test/{n}", MONDAY + 8 * n * HOUR), after=8 * HOUR)
    assert len(desk.titles()) == 5


def test_opposite_moves_are_two_stories(desk):
    desk.poll("Acme shares rise 3%", "Acme shares fall 3%")
    assert (len(desk.titles()), desk.stories()) == (2, 2)


def test_there_is_no_high_water_mark(desk):
    today = item("Acme opens a plant", "a", date=MONDAY)
    desk.poll(today)
    desk.poll(today, item("An old report surfaces", "b", date=MONDAY - 40 * DAY))
    desk.label()
    assert desk.column("SELECT title FROM results WHERE NOT is_backlog") == [
        "An old report surfaces"
    ]


def test_a_poll_that_shares_nothing_with_the_last_ends_the_span_and_comes_sooner(desk):
    desk.poll("One")
    desk.poll("One", "Two")
    assert desk.poll("Nine", "Ten").missed
    [(next_poll,)] = desk.times("SELECT next_poll_at FROM feed_health")
    assert next_poll - desk.now < timedelta(minutes=1)
    assert len(desk.rows("SELECT * FROM coverage")) == 2


def test_a_feed_that_is_empty_for_a_moment_forgets_nothing(desk):
    desk.poll(item("Acme opens", "1"))
    desk.poll(after=DAY)
    assert desk.poll(item("Acme opens", "2"), after=DAY).new_headlines == 0


def test_an_archive_keeps_each_date_of_a_daily_title_and_loads_once(desk):
    archive = [item(DAILY, date=MONDAY - n * DAY) for n in range(2000)] + [item("Undated")]
    assert desk.archive(*archive) == 2001
    desk.now += 30 * DAY
    assert desk.archive(*reversed(archive)) == 0


def test_an_imported_row_never_stops_a_live_one_from_being_live(desk):
    desk.poll()
    desk.archive(item(DAILY, date=MONDAY))
    desk.poll(item(DAILY, "a", date=MONDAY))
    desk.label()
    assert desk.rows("SELECT feed, is_backlog FROM results ORDER BY 2") == [
        ("wire", False),
        ("archive", True),
    ]
    assert desk.stories() == 1


def test_a_pruned_item_that_is_still_in_its_feed_does_not_come_back(desk):
    desk.publish("Acme opens a plant")
    assert sum(prune(desk.store, desk.now + HOUR)) == 1
    desk.poll("Acme opens a plant", "Zenith names a chief", after=DAY)
    assert desk.titles() == ["Zenith names a chief"]


def test_pruning_clears_the_story_index_of_earlier_days_and_no_others(desk):
    sizes = []
    for title in ("Acme opens a plant", "Zenith names a chief", "Corvane recalls 4,000 trucks"):
        desk.poll(title, after=2 * DAY)
        desk.label()
        sizes += desk.column("SELECT count(*) FROM story_terms")
    assert sum(prune(desk.store, desk.now - DAY)) == 2
    assert desk.column("SELECT count(*) FROM story_terms") == [sizes[2] - sizes[1]]
    desk.publish("Corvane recalls 4,000 pickups")
    assert desk.stories() == 1


ITEMS = st.builds(
    lambda title, day, guid, link: item(
        title,
        f"{title}{day}{guid}" if guid else None,
        f"https://n.test/{title}/{day}{link}" if link else None,
        MONDAY - day * DAY,
    ),
    st.sampled_from(["Alpha", "ALPHA", "Beta", "Gamma"]),
    st.integers(0, 2),
    st.sampled_from(["", "x", "y"]),
    st.sampled_from(["", "?utm_source=a", "#b"]),
)
POLLS = st.lists(
    st.tuples(st.sampled_from(["one", "two"]), st.lists(ITEMS, max_size=4)), max_size=4
)


@settings(max_examples=40)
@given(POLLS, st.randoms(use_true_random=False))
def test_any_order_and_repetition_of_polls_gives_each_title_and_day_once(polls, random):
    expected = {(e.title.lower(), e.published_at.timestamp()) for _, items in polls for e in items}
    shuffled = random.sample(polls * 2, len(polls) * 2)
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(f"{folder}/n.db", Access.CREATE) as store,
    ):
        desk = Desk(store)
        for feed, items in shuffled:
            desk.poll(*random.sample(items, len(items)), feed=feed)
        stored = desk.rows("SELECT lower(title), 0 + strftime('%s', published_at) FROM headlines")
    assert sorted(stored) == sorted(expected)
