"""Keeping a redirect from leading a feed's publisher into our own network."""

import socket
from enum import StrEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import anyio
import httpx

from pipeline.feeds.limits import FeedError

_NAT64 = ip_network("64:ff9b::/96")


class Reach(StrEnum):
    PUBLIC = "public"
    PRIVATE = "private network"
    LOOPBACK = "loopback"
    LINK_LOCAL = "link-local"


def reach_of(address: str) -> Reach:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    if ip.is_loopback or ip.is_unspecified:
        return Reach.LOOPBACK
    if ip.is_link_local:
        return Reach.LINK_LOCAL
    public = ip.is_global and not (ip.is_multicast or ip.is_reserved)
    return Reach.PUBLIC if public else Reach.PRIVATE


async def reaches_of(url: httpx.URL) -> set[Reach]:
    """Empty for a name that we cannot look up, which a proxy may still know."""
    try:
        found = await anyio.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        return set()
    return {reach_of(str(address[0])) for *_, address in found}


def peer_reach(stream: Any) -> Reach:
    """Where one of httpx's network streams is connected to."""
    return reach_of(stream.get_extra_info("server_addr")[0])


class Guard:
    """A redirect may lead to a public address, or stay in the kind of network that it is in."""

    def __init__(self, source: set[Reach]) -> None:
        self._allowed = {Reach.PUBLIC} | (set() if Reach.PUBLIC in source else source)

    def check(self, target: set[Reach]) -> None:
        if refused := target - self._allowed:
            raise FeedError(f"refused a redirect to a private address ({min(refused)})")

    async def trace(self, event: str, details: dict[str, Any]) -> None:
        """httpx's hook: checks again before anything is sent, as DNS may answer differently."""
        if event == "connection.connect_tcp.complete":
            stream = details["return_value"]
            try:
                self.check({peer_reach(stream)})
            except FeedError:
                await stream.aclose()
                raise
