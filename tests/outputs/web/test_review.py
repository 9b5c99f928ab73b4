import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import timedelta

import pytest

from pipeline import clock
from pipeline.outputs.web.agreement import Share
from pipeline.store import reviews
from pipeline.store.prune import prune


def press(web, page, key):
    """The page that follows the control with the shortcut `key`."""
    control = page.select_one(f'[data-key="{key}"]')
    if control.name == "a":
        return web.page(control["href"])
    return web.page(web.post(control["formaction"]).url)


def offered(page):
    return (title := page.select_one("#offered .title")) and title.text


def test_the_random_sample_measures_agreement_overall_and_by_label(web):
    keys = dict.fromkeys(web.fill(4, label="negative"), "1")
    keys |= dict.fromkeys(web.fill(2, label="neutral"), "1")
    keys |= dict.fromkeys(web.fill(4, label="positive"), "3")
    page = web.page("/review")
    while title := offered(page):
        page = press(web, page, keys.pop(title))
    assert not keys
    assert [review.random for review in reviews.reviews(web.store)] == [True] * 10
    assert web.texts("/review", ".agreed") == ["80% 8 of 10, with a 95% interval of 49%–94%"]
    assert web.texts("/review", "#agreement td")[:4] == [
        "67% 30%–90%, of 6",
        "100% 51%–100%, of 4",
        "None yet",
        "0% 0%–66%, of 2",
    ]


def test_the_question_is_the_same_whatever_the_model_said(web):
    web.add("Norvik recalls vans", label="negative")
    asked = web.page("/review").main
    with web.store.write() as connection:
        connection.exec_driver_sql("UPDATE labels SET label = 'positive', score = 1, risk = false")
    assert web.page("/review").main == asked


@pytest.mark.parametrize("mode", ["random", "unsure"])
def test_a_slip_can_be_fixed_and_stays_in_its_sample(web, mode):
    web.add("Norvik recalls vans", label="negative")
    page = web.page("/review", mode=mode)
    for key in "3u1":
        page = press(web, page, key)
    [review] = reviews.reviews(web.store)
    assert review.label == "negative"
    assert review.random == reviews.random_sample(web.store).total() == (mode == "random")


def test_a_headline_chosen_by_its_id_does_not_join_the_random_sample(web):
    web.fill(1)
    press(web, web.page("/review", fix=1), "1")
    assert not reviews.random_sample(web.store)


def test_the_least_sure_come_first_and_skipping_moves_on(web):
    web.add("Sure", sure=0.95)
    web.add("Torn", sure=0.4)
    web.add("Divided", sure=0.4)
    web.add("Maybe sport", label="off_topic", sure=0.55)
    web.add("???", label="unreadable")
    page, seen = web.page("/review?mode=unsure"), []
    for key in "s2s2":
        seen.append(offered(page))
        page = press(web, page, key)
    assert (*seen, offered(page)) == ("Torn", "Divided", "Maybe sport", "Sure", None)
    assert offered(web.page("/review?mode=unsure")) == "Torn"


def test_draws_are_uniform_across_pruned_gaps_and_earlier_corrections(web):
    web.fill(40, ago=100)
    web.post("/correct?headline=1&label=negative")
    web.fill(3)
    assert sum(prune(web.store, clock.now() - timedelta(days=1))) == 39
    random.seed(0)
    drawn = Counter(reviews.draw_at_random(web.store) for _ in range(200))
    assert sorted(drawn) == [1, 41, 42, 43]
    assert all(30 < count < 70 for count in drawn.values())


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_an_answer_that_cannot_be_saved_says_so(web):
    web.fill(1)
    with closing(sqlite3.connect(web.store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        response = web.post("/answer?mode=random&headline=1&label=neutral")
    assert (response.status_code, "has it locked" in response.text) == (503, True)


@pytest.mark.parametrize(("hits", "tries"), [(0, 1), (1, 1), (8, 10), (81, 263)])
def test_the_interval_is_wilsons(hits, tries):
    stats = pytest.importorskip("scipy.stats")
    expected = stats.binomtest(hits, tries).proportion_ci(method="wilson")
    assert Share(hits, tries).interval == pytest.approx(tuple(expected))
