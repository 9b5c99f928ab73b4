from datetime import UTC, datetime, timedelta

import pytest

from pipeline import clock
from pipeline.store import dashboard, reviews
from pipeline.store.prune import prune

RECALL = "Norvik recalls vans over faulty brakes"
PROFIT = "Halden lifts its dividend"
TURKISH = "IŞIK Enerji ihaleyi kazandı"
SOUP = "Five soups for winter"


@pytest.fixture
def news(web):
    web.add(RECALL, label="negative", about="NRVK", ago=200)
    web.add(PROFIT, label="positive", about="HLDN", feed="ledger", ago=30)
    web.add(TURKISH, label="positive", ago=2)
    web.add(SOUP, label="off_topic", feed="ledger")
    return web


def every_page(web, **query):
    page, titles = web.page("/", **query), []
    while True:
        titles += [tag.text for tag in page.select(".headlines .title")]
        if not (older := page.select_one("#older")):
            return titles
        page = web.page(older["href"])


def test_each_filter_keeps_its_stories_newest_first(news):
    for query, expected in {
        "": [SOUP, TURKISH, PROFIT, RECALL],
        "search=&symbol=&label=&day=": [SOUP, TURKISH, PROFIT, RECALL],
        "symbol=nrvk": [RECALL],
        "symbol=*": [PROFIT, RECALL],
        "label=positive": [TURKISH, PROFIT],
        "label=on_topic": [TURKISH, PROFIT, RECALL],
        "risk=1": [RECALL],
        "feed=ledger": [SOUP, PROFIT],
        "search=ışık": [TURKISH],
        "search=divid*": [PROFIT],
        'search="brakes faulty"': [],
        "period=1h": [SOUP],
        "period=7d": [SOUP, TURKISH, PROFIT],
        "feed=wire&label=positive&period=24h": [TURKISH],
        "feed=wire&symbol=*&search=vans": [RECALL],
        "feed=unknown": [],
        "day=2001-01-01": [],
    }.items():
        assert news.titles(f"/?{query}") == expected, query


def test_times_and_days_are_in_the_readers_zone(web):
    late = datetime(clock.now().year - 1, 6, 1, 22, 30, 30, tzinfo=UTC)
    web.add(RECALL, ago=(clock.now() - late) / timedelta(hours=1))
    assert web.titles(day=late.date()) == [RECALL]
    web.http.cookies["newsvane_zone"] = "Europe%2FIstanbul"
    assert web.texts("/", "time") == [f"2 Jun {late.year} 01:30"]
    assert web.titles(day=late.date()) == []
    assert web.titles(day=late.date() + timedelta(days=1)) == [RECALL]
    web.http.cookies["newsvane_zone"] = "../nowhere"
    assert web.texts("/", "time") == [f"1 Jun {late.year} 22:30"]


def test_a_story_is_one_row_that_leads_to_its_wordings_and_sightings(web):
    item = {"guid": "1", "url": "https://wire.example/1", "label": "negative"}
    web.add(RECALL, **item)
    web.add(RECALL, feed="ledger", url="https://ledger.example/1")
    web.add(edited := f"{RECALL} in Europe", **item)
    assert web.titles() == [RECALL]
    assert web.titles(search="europe") == [edited]
    link = web.page("/").find("a", string="2 wordings")["href"]
    assert web.titles(link) == [edited, RECALL]
    assert {a.text: a["href"] for a in web.page(link).select(".sightings a")} == {
        "wire": "https://wire.example/1",
        "ledger": "https://ledger.example/1",
    }


def test_a_story_shows_that_a_later_wording_is_bad_news(web):
    item = {"guid": "1", "url": "https://wire.example/1"}
    web.add("Norvik publishes its annual results", **item)
    web.add("Norvik publishes its dire annual results", label="negative", **item)
    assert web.texts("/", "#story1") == ["2 wordings, 1 a risk"]


def test_paging_back_shows_each_story_once(web):
    item = {"guid": "1", "url": "https://wire.example/1"}
    web.add(RECALL, **item)
    titles = web.fill(149, feed="ledger")
    web.add(f"{RECALL} in Europe", **item)
    assert len(web.titles()) == 50
    assert every_page(web) == [*reversed(titles), RECALL]


def test_a_search_that_runs_out_of_time_says_so_and_carries_on(web, monkeypatch):
    monkeypatch.setattr(dashboard, "_SEARCH_SECONDS", 0)
    monkeypatch.setattr(dashboard, "_NARROWEST", 7)
    bad = []
    for _ in range(3):
        bad += web.fill(2, label="negative")
        web.fill(9)
    first = web.page("/", risk=1).text
    assert "Searched back to" in first
    assert "No story matches" not in first
    assert every_page(web, risk=1) == bad[::-1]


def test_a_pruned_story_is_not_found(news):
    assert sum(prune(news.store, clock.now() - timedelta(days=7))) == 1
    assert news.titles() == [SOUP, TURKISH, PROFIT]
    assert news.http.get("/story?id=1").status_code == 404


def test_any_row_can_be_corrected_without_joining_the_random_sample(news):
    button = news.page("/").select("#h2 .correct button")[0]
    assert news.post(button["formaction"]).status_code == 200
    assert news.titles(risk=1) == [PROFIT, RECALL]
    [review] = reviews.reviews(news.store)
    assert (review.label, review.random) == ("negative", False)
    assert news.http.get("/latest").json() == 5


def test_empty_pages_say_what_to_do(bare_web):
    web = bare_web
    assert web.texts("/", ".empty h2") == web.texts("/feeds", ".empty h2") == ["No feeds yet"]
    assert web.texts("/review", ".empty h2") == ["Nothing to review"]
    assert "No headline has been about NRVK" in web.page("/holding?symbol=NRVK").text
    web.subscribe("wire")
    assert web.texts("/", ".empty h2") == ["No headlines yet"]
    web.add(SOUP, wait=True)
    assert "1 headline awaits a label" in web.page("/").text
    assert web.texts("/?risk=1", ".empty h2") == ["No story matches"]
    web.reconfigure(watchlist=())
    assert web.texts("/holdings", ".empty h2") == ["The watchlist is empty"]


def test_bad_parameters_are_named(web):
    for path, cause in {
        "/?label=bad": "label: Input should be",
        "/?lable=negative": "lable: there is no such parameter. Use search, symbol",
        "/?before=x": "before: Input should be a valid integer",
        f"/?before={2**64}": "before: Input should be less than",
        "/?day=0001-01-01": "day: Input should be greater",
        "/?search=!!": "at least one word",
        "/?feed=a%00b": "feed: write some text on one line",
        f"/?search={'a' * 201}": "search: ",
        "/?feed=a&feed=b": "Give each parameter once",
        "/story": "id: Field required",
        "/holdings?page=0": "page: Input should be greater than 0",
        "/holding?symbol=NRVK&period=1y": "period: Input should be '24h'",
        "/feeds?state=fine": "state: Input should be",
        "/review?mode=all": "mode: Input should be 'random' or 'unsure'",
    }.items():
        response = web.http.get(path)
        assert (response.status_code, cause in response.text) == (400, True), response.text
    assert web.post("/correct?headline=1&label=unreadable").status_code == 400
    assert web.post("/correct?headline=99&label=neutral").status_code == 404
