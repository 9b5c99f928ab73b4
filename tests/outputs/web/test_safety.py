import socket
import threading

import httpx
import pytest
from bs4 import BeautifulSoup

from pipeline.config import Holding, Web
from pipeline.errors import NewsvaneError
from pipeline.outputs.web import serving
from pipeline.records import Failure
from pipeline.store import reviews

MARKUP = '"\'><SCRIPT>ALERT(1)</SCRIPT><IMG SRC=X ONERROR=ALERT(1)>" ONFOCUS="{{7*7}}'
CORRECTION = "/correct?headline=1&label=negative"


@pytest.fixture
def database(sqlite_file):
    return sqlite_file


def status_for(web, host, **options):
    return web.http.get("/latest", headers={"Host": host}, **options).status_code


def test_only_known_host_names_are_answered(web):
    for host in ("localhost:8750", "LOCALHOST", "127.0.0.1", "[::1]:80"):
        assert status_for(web, host) == 200
    for host in ("news.example", "localhost.example", "127.0.0.1.example", "192.0.2.1", "[", ""):
        assert status_for(web, host) == 403
    web.reconfigure(web=Web(hosts=["News.example"]))
    assert status_for(web, "news.example:443") == 200


def test_beyond_loopback_addresses_are_answered_but_not_strange_names(web):
    web.reconfigure(web=Web(listen="0.0.0.0:8750", password="open"))  # the socket stays as it is
    for host in ("192.0.2.1:8750", "[2001:db8::1]:8750", socket.gethostname()):
        assert status_for(web, host, auth=("", "open")) == 200
        assert status_for(web, host) == 401
    assert status_for(web, "news.example", auth=("", "open")) == 403


def test_a_password_guards_every_path_from_the_moment_it_is_set(web):
    web.reconfigure(web=Web(password="şif:re"))
    for path in ("/", "/metrics", "/healthz", "/static/live.js"):
        assert web.http.get(path).headers["WWW-Authenticate"].startswith("Basic")
        assert web.http.get(path, auth=("me", "şif")).status_code == 401
        assert web.http.get(path, auth=("me", "şif:re")).status_code == 200
    for garbled in (b"Basic", b"Basic a", b"Basic \xff", b"Bearer x"):
        assert web.http.get("/", headers={"Authorization": garbled}).status_code == 401


def test_writes_are_taken_only_from_our_own_pages(web):
    web.fill(1)
    for origin in (None, "null", "https://news.example", "http://127.0.0.1:1"):
        headers = {"Origin": origin} if origin else {}
        assert web.http.post(CORRECTION, headers=headers).status_code == 403
    assert web.http.get(CORRECTION).status_code == 405
    assert not reviews.reviews(web.store)
    web.reconfigure(web=Web(hosts=["news.example"]))
    assert web.http.post(CORRECTION, headers={"Origin": "https://news.example"}).status_code == 200


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " JavaScript:x", f"https://a.example/{MARKUP}"]
)
def test_stored_text_is_inert_and_no_page_holds_a_secret(bare_web, url):
    web = bare_web
    web.subscribe(MARKUP, "wire")
    web.reconfigure(watchlist=(Holding(symbol=MARKUP, names=[MARKUP]),))
    web.add(MARKUP, feed=MARKUP, about=MARKUP, url=url, publisher=MARKUP + "!", language=MARKUP)
    web.add(MARKUP, url=url)
    web.poll(MARKUP, Failure(MARKUP))
    web.trouble = MARKUP
    for path, query in [
        ("/", {}),
        ("/", {"search": MARKUP, "symbol": MARKUP, "feed": MARKUP}),
        ("/", {MARKUP: 1}),
        ("/story", {"id": 1}),
        ("/holdings", {"search": MARKUP}),
        ("/holding", {"symbol": MARKUP}),
        ("/feeds", {"search": MARKUP}),
        ("/review", {"after": 1, "answered": 1}),
    ]:
        response = web.http.get(path, params=query, headers={"Accept": "text/html"})
        page = BeautifulSoup(response.text, "html.parser")
        assert MARKUP in page.main.text
        assert not page.select("body script, main img, [onerror], [onfocus], [style]")
        for link in page.select("a"):
            outward = link["href"].startswith("https://") and "noreferrer" in link["rel"]
            assert outward or link["href"].startswith(("./", "#"))
        assert "hunter2" not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert response.headers["Referrer-Policy"] == "same-origin"


def test_a_port_in_use_is_a_clear_error(web):
    taken = Web(listen=web.url.removeprefix("http://"))
    with (
        pytest.raises(NewsvaneError, match=f"{taken.listen}: Address already in use"),
        serving(taken, web.store, lambda: web.config, lambda: None),
    ):
        pass


@pytest.mark.parametrize("visited", [True, False])
def test_stopping_frees_the_port_and_the_thread(web, visited):
    before = set(threading.enumerate())
    with httpx.Client(trust_env=False) as client:
        with serving(web.config.web, web.store, lambda: web.config, lambda: None) as url:
            [thread] = set(threading.enumerate()) - before
            assert not visited or client.get(url).status_code == 200
        assert not thread.is_alive()
        with pytest.raises(httpx.ConnectError):
            client.get(url)
