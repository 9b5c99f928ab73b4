"""A feed's keys go to its own origin, and come back in nothing."""

import logging

import pytest

from tests.loopback import Reply, Server, rss

KEY = "s3cr3tk3y"


def test_another_origin_gets_none_of_the_feeds_headers(server, poll):
    with Server() as other:
        server.serve("/moved", status=302, headers={"Location": other.serve("/feed", rss("Up"))})
        url = server.serve("/feed", status=302, headers={"Location": "/moved"})
        assert poll(url.replace("//", "//me:p%40ss@"), headers={"X-Desk": KEY}).entries
    for request in server.requests:
        assert request.headers["X-Desk"] == KEY
        assert request.headers["Authorization"] == "Basic bWU6cEBzcw=="
    assert not {"X-Desk", "Authorization"} & set(map(str.title, other.requests[0].headers))


@pytest.mark.parametrize(
    "address",
    ["http://me:{key}@{host}/a/feed", "http://{host}/a/feed?u={key}", "http://{host}/{key}/feed"],
)
def test_a_relative_link_inherits_no_key(server, poll, address):
    body = rss(*({"title": "Up", "link": link} for link in ["#1", "?page=1", "1", "/story/1"]))
    for path in ("/a/feed", f"/{KEY}/feed"):
        server.serve(path, body)
    entries = poll(address.format(key=KEY, host=server.url.removeprefix("http://"))).entries
    assert KEY not in repr(entries)
    assert entries[-1].url == f"{server.url}/story/1"


def test_a_key_from_the_environment_is_known_in_the_path(server, poll, monkeypatch):
    monkeypatch.setenv("WIRE_TOKEN", "hunter")
    (entry,) = poll(server.serve("/hunter/feed", rss({"title": "Job hunter", "link": "1"}))).entries
    assert (entry.title, entry.url) == ("Job hunter", None)


def test_a_key_that_the_feed_echoes_is_taken_out(server, poll):
    link = f"https://a.example/1?id=7&apikey={KEY}"
    item = {"title": "Up for b3arer-t0ken", "link": link, "guid": link, "date": KEY}
    url = server.serve("/feed", rss(item, title=f"News for {KEY}")) + f"?apikey={KEY}"
    (entry,) = poll(url, headers={"Authorization": "Bearer b3arer-t0ken"}).entries
    assert (entry.title, entry.url) == ("Up for ***", "https://a.example/1?id=7")
    assert KEY not in repr(entry)


def test_an_ordinary_word_called_key_stays_in_titles_and_links(server, poll):
    item = {"title": "The economy grows", "link": "https://a.example/economy/1"}
    (entry,) = poll(server.serve("/feed", rss(item)) + "?key=economy").entries
    assert (entry.title, entry.url) == (item["title"], item["link"])


@pytest.mark.parametrize("query", ["token", "u"])
@pytest.mark.parametrize(
    "echo",
    [
        lambda path: f'<html><link type="application/rss+xml" href="{path}">',
        lambda path: f'<html><link type="application/atom+xml" href="/{path[-9:]}/atom">',
        lambda path: Reply(path, 401),
        lambda path: Reply(status=302, headers={"Location": f"ftp:{path}"}),
        lambda path: Reply(headers={f"broken header {path}": ""}),
    ],
)
def test_no_failure_or_log_line_holds_a_key(server, poll, caplog, echo, query):
    caplog.set_level(logging.INFO)
    url = server.serve("/feed", lambda request: echo(request.path))
    cause = poll(url.replace("//", "//me:pa55word@") + f"?{query}={KEY}").cause
    assert KEY not in cause + caplog.text and "pa55word" not in cause + caplog.text
