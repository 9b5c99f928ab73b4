"""From a body in RSS, Atom or JSON Feed to its items, as the publisher wrote them."""

import io
import json
import re
from dataclasses import dataclass
from typing import Any

import feedparser
from feedparser import encodings
from w3lib.encoding import http_content_type_encoding, read_bom

from pipeline.feeds.limits import MAX_ENTRIES, MAX_FIELD, MAX_TAGS, FeedError, over_limit
from pipeline.feeds.trim import trimmed

# feedparser's own pattern misses a declaration after blank lines, and takes cubic time on a
# document of one long line. Two of Python's codecs are no character sets, and as slow.
encodings.RE_XML_PI_ENCODING = re.compile(
    rb"""\s*<\?xml[^>]{0,200}?encoding\s*=\s*['"](?i:(?![\w-]*(?:punycode|idna)))([\w-]{1,40})['"]"""
)
# Otherwise it searches the disk for libxml2 before every document.
feedparser.api.PREFERRED_XML_PARSERS.clear()
_JSON = re.compile(rb"\s*[{\[]")


@dataclass(frozen=True, slots=True)
class Item:
    title: str
    summary: str
    guid: str
    link: str
    dates: tuple[str, str]
    """When it was published, and when updated."""
    source: str = ""
    base: str = ""


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    language: str
    items: list[Item]
    base: str = ""


def to_utf8(body: bytes, content_type: str = "") -> bytes:
    """The body in UTF-8, with no XML declaration at its very start."""
    charset = read_bom(body)[0] or http_content_type_encoding(content_type)
    named = f"; charset={charset}" if charset not in {None, "punycode", "idna"} else ""
    text: bytes = encodings.convert_to_utf8({"content-type": f"application/xml{named}"}, body, {})
    return text.partition(b"?>")[2]


def _text(values: dict[str, Any], *keys: str) -> str:
    for key in keys:
        if (value := values.get(key)) and isinstance(value, str):
            return value[:MAX_FIELD]
    return ""


def _from_xml(small: bytes) -> Document:
    parsed = feedparser.parse(io.BytesIO(small), sanitize_html=False, resolve_relative_uris=False)
    if parsed.bozo:
        raise FeedError("the feed's XML is broken beyond repair")
    items = [
        Item(
            title=fields.get("title", ""),
            summary=fields.get("summary", ""),
            guid=fields.get("guid", ""),
            link=fields.get("link", ""),
            dates=(fields.get("published", ""), fields.get("updated", "")),
            source=fields.get("source", ""),
            base=fields.get("within", ""),
        )
        for fields in (found or {} for name, found in parsed.feed.items() if name[:4] == "item")
    ]
    feed = parsed.feed["head"]
    return Document(feed.get("title", ""), feed["language"], items, feed["within"])


def _from_json(text: bytes) -> Document:
    if sum(map(text.count, b",[{")) > MAX_TAGS:
        raise over_limit("JSON values", MAX_TAGS)
    try:
        feed = json.loads(text, strict=False, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        raise FeedError("the answer is JSON that is broken or cut short") from None
    listed = feed.get("items") if isinstance(feed, dict) else None
    if not isinstance(listed, list) or not ("version" in feed or "title" in feed):
        raise FeedError("the answer is JSON, but not a JSON Feed")
    if len(listed) > MAX_ENTRIES:
        raise over_limit("entries", MAX_ENTRIES)
    items = [
        Item(
            title=_text(item, "title"),
            summary=_text(item, "summary", "content_text", "content_html"),
            guid=_text(item, "id"),
            link=_text(item, "url", "external_url"),
            dates=(_text(item, "date_published"), _text(item, "date_modified")),
        )
        for item in (item if isinstance(item, dict) else {} for item in listed)
    ]
    return Document(_text(feed, "title"), _text(feed, "language"), items)


def read_document(text: bytes) -> Document | None:
    """None when `text`, in UTF-8, is neither a feed nor JSON."""
    if _JSON.match(text):
        return _from_json(text)
    small = trimmed(text)
    return _from_xml(small) if small else None
