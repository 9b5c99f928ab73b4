import json
import signal

import pytest

from tests.loopback import Reply
from tests.site import eventually

WORDINGS = [
    "Norvik Motors recalls 240,000 vehicles over faulty brakes",
    "Norvik Motors to recall 240,000 vehicles because of brake fault",
    "Faulty brakes force Norvik Motors to recall 240,000 vehicles",
]


class Receiver:
    def __init__(self, server):
        self.server, self.mood, self.messages, self.calls = server, "well", [], 0
        self.url = server.serve("hook", self.answer).replace("http", "json")

    def answer(self, request):
        self.calls += 1
        if self.mood == "hanging":
            self.server.stopping.wait()
        elif self.mood == "well":
            self.messages.append(json.loads(request.body))
            return Reply()
        return Reply(status=500)


@pytest.fixture
def receiver(site):
    made = Receiver(site.server)
    holdings = [
        "Symbol;Company",
        "NRVK;Norvik Motors",
        *(f"CO{n};Holding{n} Ltd" for n in range(39)),
    ]
    (site.folder / "holdings.csv").write_text("\n".join(holdings))
    site.save(
        watchlist_file="holdings.csv",
        alerts=[{"name": "desk", "notify": made.url, "watchlist": True}],
    )
    return made


def test_one_story_in_three_wordings_alerts_once(site, receiver):
    feeds = [site.feed(f"wire{n}", f"Norvik Motors fined in old case {n}") for n in range(3)]
    site.start()
    eventually(lambda: len(site.titles()) == 3)
    for items, wording in zip(feeds, WORDINGS, strict=True):
        items.append(wording)
    site.shows(*WORDINGS)
    eventually(lambda: site.rows("SELECT count(*), count(delivered_at) FROM alerts") == [(1, 1)])
    [message] = receiver.messages
    assert message["title"] == "NRVK: negative"
    assert "240,000 vehicles" in message["message"]


def test_an_alert_outlives_a_failing_receiver_a_hung_one_and_a_kill(site, receiver, newsvane):
    items = site.feed("wire", "Old news")
    daemon = site.start()
    site.shows("Old news")
    receiver.mood = "failing"
    items.append(WORDINGS[0])
    daemon.logs("alert not delivered")
    receiver.mood, calls = "hanging", receiver.calls
    eventually(lambda: receiver.calls > calls)
    items.append("Labelling goes on")
    site.shows("Labelling goes on")
    daemon.end(signal.SIGKILL)
    assert "undelivered" in newsvane("status", status=1).stdout

    receiver.mood = "well"
    newsvane("run", "--once")
    assert len(receiver.messages) == 1
    assert site.rows("SELECT count(*) FROM alerts WHERE delivered_at IS NULL") == [(0,)]


def test_a_flood_becomes_one_digest(site, receiver, newsvane):
    items = site.feed("wire", "Old news")
    newsvane("run", "--once")
    items += [f"Holding{n} shares plunge {n + 10}% after profit warning" for n in range(30)]
    newsvane("run", "--once")
    [message] = receiver.messages
    assert message["title"].startswith("30 headlines")
    assert all(title in message["message"] for title in items[1:])
