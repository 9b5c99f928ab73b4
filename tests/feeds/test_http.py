import gzip
import itertools
import shutil
import socket
import ssl
import subprocess
import tracemalloc
import zlib
from datetime import UTC, datetime, timedelta

import pytest

from pipeline.config import Polling
from pipeline.feeds.limits import MAX_BODY, MAX_REDIRECTS
from pipeline.records import Answer, Failure, Validators
from tests.loopback import Reply, Server, rss

NOW = datetime(2026, 1, 5, 12, tzinfo=UTC)
BODY = rss("Acme rises", "Zenith falls")
MODIFIED = "Mon, 05 Jan 2026 10:00:00 GMT"


def test_304_is_trusted_for_a_few_hours(server, poll):
    def answer(request):
        sent = request.headers["If-None-Match"], request.headers["If-Modified-Since"]
        return Reply(status=304) if sent == ('"1"', MODIFIED) else rss(f"{len(server.requests)}")

    url = server.serve("/feed", answer, headers={"ETag": '"1"', "Last-Modified": MODIFIED})
    known = poll(url, now=NOW).validators
    assert poll(url, known, NOW + timedelta(hours=3)) == Answer(known)
    assert poll(url, known, NOW + timedelta(hours=5)).entries[0].title == "3"


def test_an_unchanged_body_is_not_parsed(server, poll):
    url, later = server.serve("/feed", BODY), NOW + timedelta(days=1)
    again = poll(url, poll(url, now=NOW).validators, later)
    assert (again.entries, again.validators.downloaded_at) == (None, later)


def test_an_etag_that_cannot_be_sent_back_is_not_kept(server, poll):
    assert poll(server.serve("/feed", BODY, headers={"ETag": '"é"'})).validators.etag is None


def test_the_user_agent_gives_the_contact(server, poll):
    poll(server.serve("/feed", BODY), polling=Polling(contact="me@example.com"))
    assert "me@example.com" in server.requests[0].headers["User-Agent"]


@pytest.mark.parametrize("status", [204, 206, 302, 304, 403, 404, 410, 429, 500, 503, 599])
def test_a_bad_status_is_named(server, poll, status):
    failure = poll(server.serve("/feed", status=status))
    assert failure.cause.startswith(f"HTTP {status}")
    assert (failure.gone, failure.retry_after) == (status == 410, None)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("90", 90), ("Mon, 05 Jan 2026 10:05:00 GMT", 300), ("9" * 400, 86_400)]
    + [(value, None) for value in ("-5", "nan", "soon", "Mon, 05 Jan 2026 09:00:00 GMT")],
    ids=lambda value: str(value)[:30],
)
def test_retry_after_is_read_by_the_servers_clock(server, poll, value, seconds):
    url = server.serve("/feed", status=503, headers={"Retry-After": value, "Date": MODIFIED})
    assert poll(url).retry_after == seconds


def test_a_refused_connection_is_named(poll):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "refused" in poll(f"http://127.0.0.1:{unheard.getsockname()[1]}/").cause


def test_a_dns_failure_is_named(poll, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert "DNS" in poll("http://feeds.example/").cause


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
def test_a_certificate_must_be_trusted(poll, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    secure = Server()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    with secure:
        url = secure.serve("/feed", BODY).replace("http", "https")
        assert "TLS certificate" in poll(url).cause
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
        assert len(poll(url).entries) == 2


def test_an_address_that_httpx_refuses_is_a_failure(server, poll):
    assert "`url`" in poll(f"{server.url}/a\x00b").cause


def test_a_web_page_is_a_failure_that_names_its_feeds(server, poll):
    page = """<!DOCTYPE html><html><head><link rel="stylesheet" href="/site.css">
        <link href="/?feed=rss2&amp;region=tr" type="application/rss+xml" rel="alternate">"""
    cause = poll(server.serve("/news", page)).cause
    assert "HTML page" in cause
    assert cause.endswith(f"links to: {server.url}/?feed=rss2&region=tr")


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(BODY)),
        ("gzip", gzip.compress(BODY[:99]) + gzip.compress(BODY[99:]) + b"\n"),
        ("deflate", zlib.compress(BODY)),
        ("deflate", zlib.compress(BODY, wbits=-15)),
        ("UTF-8", BODY),
    ],
    ids=["gzip", "two members", "zlib", "raw", "mistaken"],
)
def test_a_compressed_body_is_read(read, coding, body):
    assert len(read(body, {"Content-Encoding": coding})) == 2


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (BODY[:-35], {"Content-Length": len(BODY)}),
        ([BODY[:-35]], {}),
        ([b"%x\r\n%b\r\n" % (len(BODY), BODY)], {"Transfer-Encoding": "chunked"}),
        (gzip.compress(BODY)[:-30], {"Content-Encoding": "gzip"}),
        (gzip.compress(BODY)[:-4], {"Content-Encoding": "gzip"}),
    ],
    ids=["length", "closed", "chunked", "half gzip", "no checksum"],
)
def test_a_body_cut_short_gives_no_entry_and_no_validator(server, poll, body, headers):
    failure = poll(server.serve("/feed", body, headers=headers | {"ETag": '"1"'}))
    assert isinstance(failure, Failure) and "cut short" in failure.cause


def test_a_drip_is_ended_at_the_timeout(server, poll):
    def drip():
        while not server.stopping.wait(0.02):
            yield b" "

    failure = poll(server.serve("/feed", drip()), Validators(), polling=Polling(timeout=0.3))
    assert "timed out" in failure.cause


@pytest.mark.parametrize("kind", ["endless", "bomb", "announced"])
def test_a_huge_body_is_refused_in_little_memory(server, poll, kind):
    body, headers = {
        "endless": (itertools.repeat(b" " * 2**16), {}),
        "bomb": (gzip.compress(b" " * 2**23) * 100, {"Content-Encoding": "gzip"}),
        "announced": (b"", {"Content-Length": MAX_BODY + 1}),
    }[kind]
    poll(server.serve("/imports-done", BODY))
    tracemalloc.start()
    try:
        assert "limit of 16 MiB" in poll(server.serve("/feed", body, headers=headers)).cause
        assert tracemalloc.get_traced_memory()[1] < MAX_BODY / 4
    finally:
        tracemalloc.stop()


def test_endless_redirects_are_refused_with_their_bodies_unread(server, poll):
    url = server.serve("/feed", itertools.repeat(b" " * 2**16), 302, {"Location": "/feed"})
    assert "limit of 10 redirects" in poll(url).cause
    assert len(server.requests) == MAX_REDIRECTS + 1


def test_links_are_relative_to_where_a_redirect_ends(server, poll):
    server.serve("/new/feed", rss({"title": "Acme up", "link": "1"}))
    url = server.serve("/feed", status=301, headers={"Location": "new/feed"})
    assert poll(url).entries[0].url == f"{server.url}/new/1"


def test_a_cookie_lasts_through_a_redirect(server, poll):
    bounce = Reply(status=302, headers={"Location": "/feed", "Set-Cookie": "seen=1"})
    url = server.serve("/feed", lambda got: BODY if got.headers["Cookie"] == "seen=1" else bounce)
    assert len(poll(url).entries) == 2
