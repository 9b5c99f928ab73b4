"""Redirects and proxies. Names resolve to made-up addresses, and only our own proxy is asked."""

import asyncio
import socket

import httpx
import pytest

from pipeline.feeds.addresses import Guard, Reach
from pipeline.feeds.connections import Connections
from pipeline.feeds.limits import FeedError
from tests.loopback import Server, rss

NAMES = {
    "news.example": "93.184.216.34",
    "cdn.example": "93.184.216.35",
    "office.example": "10.0.0.5",
    "wiki.example": "192.168.1.9",
    "printer.example": "169.254.7.7",
    "carrier.example": "100.64.0.1",
    "mapped.example": "::ffff:10.0.0.5",
    "nat64.example": "64:ff9b::a00:5",
    "unique.example": "fd00::1",
    "self.example": "127.0.0.1",
    "127.0.0.1": "127.0.0.1",
}


@pytest.fixture
def redirect(server, poll, monkeypatch):
    """Poll a feed on one host that redirects to `target`, with `server` as the proxy."""

    def resolve(host, port, *_, **__):
        address = NAMES[host.decode() if isinstance(host, bytes) else host]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setenv("ALL_PROXY", server.url)

    def run(host, target):
        server.serve(f"http://{host}/feed", status=302, headers={"Location": target})
        server.serve(target, rss("Acme up"))
        return poll(f"http://{host}/feed")

    return run


@pytest.mark.parametrize("host", [name for name in NAMES if name.endswith("example")][2:])
def test_a_public_feed_may_not_redirect_to_a_private_address(redirect, server, host):
    assert "private address" in redirect("news.example", f"http://{host}/new").cause
    assert len(server.requests) == 1


def test_a_public_feed_may_not_redirect_to_this_machine(redirect):
    with Server() as local:
        assert "loopback" in redirect("news.example", local.serve("/new", rss("Up"))).cause
    assert local.requests == []


def test_a_redirect_may_go_public_or_stay_in_its_kind_of_network(redirect):
    assert redirect("news.example", "http://cdn.example/new").entries
    assert redirect("office.example", "http://cdn.example/new").entries
    assert redirect("office.example", "http://wiki.example/new").entries
    assert "link-local" in redirect("office.example", "http://printer.example/new").cause


def test_a_redirect_must_be_to_the_web(redirect):
    assert "not an http" in redirect("news.example", "file:///feed.xml").cause


def test_the_connected_address_is_checked_before_anything_is_sent(server):
    async def send():
        hook = {"trace": Guard({Reach.PUBLIC}).trace}
        async with Connections().send(httpx.Request("GET", server.url, extensions=hook)):
            pass

    with pytest.raises(FeedError, match="loopback"):
        asyncio.run(send())
    assert server.requests == []


def test_no_proxy_and_loopback_go_direct(monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", ".office.example")
    chosen = Connections().proxy_for
    assert chosen(httpx.URL("https://news.example/")) == "http://proxy.example:3128"
    for url in ("http://news.example/", "https://a.office.example/", "https://127.0.0.1:1/"):
        assert chosen(httpx.URL(url)) is None
