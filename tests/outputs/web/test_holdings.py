from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from pipeline.config import Holding
from pipeline.outputs.web.series import bar_starts


def test_holdings_count_each_live_story_once_and_put_bad_news_first(web):
    web.fill(1, label="negative", about="NRVK", ago=20 * 24)
    item = {"guid": "1", "url": "https://wire.example/1", "label": "negative", "about": "NRVK"}
    web.add("Norvik recalls vans over brakes", ago=50, **item)
    web.add("Norvik recalls vans over its brakes", ago=49, **item)
    web.fill(1, label="neutral", about="NRVK")
    web.fill(3, label="positive", about="HLDN")
    web.fill(1, label="off_topic", about="HLDN")
    assert web.texts("/holdings", "tbody tr") == ["NRVK 1 1 0 −0.43", "HLDN 0 0 3 +0.85"]
    assert web.texts("/holdings?period=30d", "tbody tr")[0] == "NRVK 2 1 0 −0.57"
    assert web.texts("/holdings?order=stories", "tbody th") == ["HLDN", "NRVK"]
    assert web.texts("/holding?symbol=nrvk&period=24h", ".figures dd") == ["0", "1", "0", "+0.00"]

    page = web.page("/holding?symbol=NRVK")
    rows = [[cell.text for cell in row.select("td")] for row in page.select("details tbody tr")]
    assert rows == [["0", "1", "0", "+0.00"], ["1", "0", "0", "−0.85"]]
    assert page.select_one("path.negative")["d"].count("M") == 1
    assert page.select_one("path.positive")["d"] == ""


def test_thousands_of_holdings_are_paged_and_searched(web):
    many = [Holding(symbol=f"S{n:04}", names=[f"Işık {n}"]) for n in range(5000)]
    web.reconfigure(watchlist=(*many, Holding(symbol="BRK/B")))
    web.fill(1, label="negative", about="S4321")
    assert web.texts("/holdings", "tbody th a")[:2] == ["S4321", "BRK/B"]
    assert web.texts("/holdings?page=999", "tbody th a") == ["S4999"]
    assert web.texts("/holdings", "tbody th a", search="ISIK 4321") == ["S4321"]
    assert web.texts(web.page("/holdings").find("a", string="BRK/B")["href"], "h1") == ["BRK/B"]
    assert web.page("/").select_one("input[name=symbol]")
    assert web.http.get("/holding?symbol=NRVK").status_code == 404


def test_bars_follow_the_wall_clock_when_it_changes():
    zone, now = ZoneInfo("Europe/London"), datetime(2026, 3, 29, 12, 30, tzinfo=UTC)
    assert {start.astimezone(zone).hour for start in bar_starts("30d", now, zone)} == {0}
    hourly = bar_starts("24h", now, zone)
    assert {b - a for a, b in pairwise(hourly)} == {timedelta(hours=1)}
    assert hourly[-1] == now.replace(minute=0)
