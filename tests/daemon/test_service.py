"""Real daemon processes, against feeds on loopback."""

import json
import os
import signal
import socket
import sqlite3
from contextlib import closing

import pytest

from tests.loopback import Reply, rss
from tests.site import eventually

BAD = "Norvik Motors shares plunge after profit warning"


def test_once_labels_every_feed_and_a_second_run_adds_nothing(site, newsvane):
    site.feed(
        "wire",
        {"title": BAD, "link": "https://n.test/1", "date": "Mon, 05 Jan 2026 10:30:00 +0300"},
    )
    site.feed("tr", "Yakamoz Enerji kârını ikiye katladı", "Derbi golsüz bitti", language="tr")
    for _ in range(2):
        newsvane("run", "--once")
        assert site.rows(
            "SELECT feed, label, risk, is_backlog, published_at FROM label_history ORDER BY title"
        ) == [
            ("tr", "off_topic", 0, 1, None),
            ("wire", "negative", 1, 1, "2026-01-05 07:30:00"),
            ("tr", "positive", 0, 1, None),
        ]


def test_once_fails_when_no_feed_answers_and_status_says_why(site, newsvane):
    site.save(feeds=[{"url": site.server.serve("down", status=503)}])
    assert "No feed answered" in newsvane("run", "--once", status=1).stderr
    report = json.loads(newsvane("status", "--format", "json", "--since", "1h", status=1).stdout)
    assert "503" in report["feeds"][0]["last_error"]
    assert len(report["gaps"]) == 1


def test_it_tells_systemd_how_it_is_and_stops_cleanly(site, newsvane):
    items = site.feed("wire", "Old news")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0newsvane-test-{os.getpid()}")
        systemd.settimeout(60)

        def hears(word):
            return eventually(lambda: word in systemd.recv(999).decode(), pause=0)

        daemon = site.spawn(env={"NOTIFY_SOCKET": f"@newsvane-test-{os.getpid()}"})
        hears("READY=1")
        site.shows("Old news")
        items.append(BAD)
        site.shows(BAD)
        assert site.rows("SELECT title FROM results WHERE NOT is_backlog") == [(BAD,)]
        hears("WATCHDOG=1")
        assert "Another newsvane daemon" in newsvane("run", status=1).stderr
        systemd.setblocking(False)
        with pytest.raises(BlockingIOError):
            hears("never said")
        assert daemon.end() == 0
        hears("STOPPING=1")
    assert all(line.startswith("{") for line in daemon.lines)


def test_a_hung_feed_delays_neither_the_others_nor_the_exit(site):
    hung = site.server.serve("hung", lambda _: site.server.stopping.wait() and b"")
    site.save(feeds=[{"url": hung}], polling={"interval": 0.3, "timeout": 600})
    items = site.feed("wire", "One")
    daemon = site.start()
    site.shows("One")
    items.append("Two")
    site.shows("Two")
    assert daemon.end() == 0


def test_a_reload_takes_good_settings_and_keeps_the_old_over_bad(site):
    items = site.feed("wire", BAD)
    daemon = site.start()
    site.shows(BAD)

    site.save(polling={"intervall": 1})
    daemon.send_signal(signal.SIGHUP)
    assert "interval" in daemon.logs("reload failed")["cause"]
    items.append("Still polling")
    site.shows("Still polling")

    site.save(
        polling={"interval": 0.3},
        feeds=[],
        watchlist=[{"symbol": "NRVK", "names": ["Norvik Motors"]}],
    )
    site.feed("other", "From the new feed")
    daemon.send_signal(signal.SIGHUP)
    site.shows("From the new feed")
    assert dict(site.rows("SELECT feed, state FROM feed_health")) == {
        "wire": "disabled",
        "other": "ok",
    }
    eventually(lambda: site.rows("SELECT symbol FROM mentions") == [("NRVK",)])


def test_it_labels_what_another_process_imports(site, newsvane):
    site.save()
    site.start()
    (site.folder / "old.csv").write_text(f"title\n{BAD}\n")
    newsvane("import", "old.csv")
    site.shows(BAD)


def test_no_key_reaches_a_log_a_table_or_status(site, newsvane):
    def echo(request):
        return Reply(f"<html>{request.path} {request.headers['Authorization']}</html>", 200)

    good = site.server.serve("good", rss({"title": "News", "link": "#top"}))
    site.save(
        feeds=[
            {"url": f"{url}?apikey=${{KEY}}", "headers": {"Authorization": "Bearer ${KEY}"}}
            for url in (good, site.server.serve("echo", echo), site.server.url + "/missing")
        ],
        alerts=[{"notify": f"json://127.0.0.1:{site.server.server_port}/${{KEY}}"}],
    )
    said = newsvane("run", "--once", env=os.environ | {"KEY": "hunter2hunter2"}).stderr
    said += newsvane("status", status=1).stdout  # with no $KEY, as a reader would run it
    with closing(sqlite3.connect(site.database)) as db:
        said += "".join(db.iterdump())
    assert "404" in said
    assert "hunter2" not in said


def test_real_feeds_become_rows_once(site, newsvane, shared):
    files = sorted((shared / "feeds/real").glob("fin_*"))
    site.save(feeds=[{"url": site.server.serve(path.name, path.read_bytes())} for path in files])
    newsvane("run", "--once")
    rows = site.rows("SELECT id FROM results")
    newsvane("run", "--once")
    assert len(rows) > 200
    assert site.rows("SELECT id FROM results") == rows
