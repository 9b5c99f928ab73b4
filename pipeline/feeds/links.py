"""Turning the links in a feed or a web page into whole addresses that are safe to show."""

import re
from contextlib import suppress
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

from pipeline.feeds.keys import Secrets, is_key_name, random_parts, without_userinfo
from pipeline.feeds.limits import MAX_URL
from pipeline.feeds.markup import attributes_of
from pipeline.headlines.text import one_line

_PLAIN = re.compile(r"https?://[A-Za-z0-9][A-Za-z0-9.:-]*(?:[/?#][!#-;=?-~]*)?")
_UNSAFE = re.compile('[ "<>]')
_LINK_TAG = re.compile(rb"<link(\s[^<>]*)>", re.IGNORECASE)
_FEED_TYPE = re.compile(rb"application/(?:rss\+xml|atom\+xml|rdf\+xml|feed\+json)", re.IGNORECASE)
_PAGE_HEAD = 2**19
_MOST_NAMED = 3
_LONGEST_NAMED = 200


class Links:
    """The links of the document that was fetched from `address`."""

    def __init__(self, address: str, secrets: Secrets) -> None:
        self._base = without_userinfo(address).partition("#")[0].partition("?")[0]
        self._secrets = secrets

    def whole(self, link: str, *bases: str) -> str | None:
        """An http or https address, or None. `bases` are the xml:base values, outermost first."""
        if not link or len(link) > MAX_URL:
            return None
        link = link.replace("&amp;", "&")  # escaped twice
        with suppress(ValueError):
            if _PLAIN.fullmatch(link):
                return self._secrets.safe_link(link, resolved=False)
            link = one_line(link)
            address = self._base
            for step in (*bases, link):
                address = urljoin(address, one_line(step)[:MAX_URL])
            address = _UNSAFE.sub(lambda found: quote(found[0]), without_userinfo(address))
            parts = urlsplit(address)
            if link and parts.scheme in {"http", "https"} and parts.hostname:
                return self._secrets.safe_link(address, resolved=not urlsplit(link).netloc)
        return None

    def advertised(self, page: bytes) -> list[str]:
        """The feeds that a web page names in its head, less anything like a key."""
        found: dict[str, None] = {}
        for tag in _LINK_TAG.finditer(page, 0, _PAGE_HEAD):
            link = attributes_of(tag[1])
            if not _FEED_TYPE.match(link.get(b"type", b"")):
                continue
            href = link.get(b"href", b"").decode(errors="ignore")
            if address := self.whole(href):
                parts = urlsplit(address)
                query = [
                    pair
                    for pair in parts.query.split("&")
                    if not (is_key_name(pair.partition("=")[0]) or random_parts(pair))
                ]
                found[urlunsplit(parts._replace(query="&".join(query), fragment=""))] = None
        return [address for address in found if len(address) <= _LONGEST_NAMED][:_MOST_NAMED]
