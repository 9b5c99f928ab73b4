"""From a fetched body to clean entries."""

import re

from pipeline.config import Feed
from pipeline.feeds.dates import LONGEST_DATE, read_date
from pipeline.feeds.formats import Document, Item, read_document, to_utf8
from pipeline.feeds.keys import Secrets
from pipeline.feeds.limits import FeedError
from pipeline.feeds.links import Links
from pipeline.feeds.titles import (
    clean_title,
    excerpt,
    shared_mend,
    shortened,
    without_publisher,
)
from pipeline.headlines.text import one_line
from pipeline.records import Entry

_WEB_PAGE = re.compile(rb"<(?:!doctype html|html|head|body|meta|script|h1|div|p)\b", re.IGNORECASE)
_PRIMARY_SUBTAG = re.compile(r"([a-z]{2,3})(?![a-z])")
_LONGEST_PUBLISHER = 200


def _not_a_feed(text: bytes, links: Links) -> FeedError:
    if not text.strip():
        return FeedError("the answer is empty")
    if not _WEB_PAGE.search(text, 0, 2**16):
        return FeedError("the answer is not a feed: it is not RSS, Atom or JSON Feed")
    cause = "the answer is an HTML page, not a feed; it may be a block page or a sign-in page"
    if advertised := links.advertised(text):
        cause += f". The page links to: {' '.join(advertised)}"
    return FeedError(cause)


def _without_date(title: str) -> str:
    """Some feeds put the time in their title, which would make a new publisher of every poll."""
    name, _, tail = title.rpartition(" - ")
    return name if name and not tail.isdigit() and read_date(tail, None) else title


class _Cleaner:
    def __init__(self, feed: Feed, document: Document, links: Links, secrets: Secrets) -> None:
        self.zone, self.base, self.links = feed.timezone, document.base, links
        self.hidden = secrets.hidden_in_text
        self.mend = shared_mend(item.title for item in document.items)
        self.publisher = self.name(_without_date(document.title))
        declared = _PRIMARY_SUBTAG.match(document.language.strip().lower())
        self.language = feed.language or (declared[1] if declared else None)
        self.day_first = True if self.language == "tr" else None

    def name(self, raw: str) -> str:
        return shortened(self.hidden(clean_title(self.mend(raw))), _LONGEST_PUBLISHER)

    def entry(self, item: Item) -> Entry | None:
        title = self.hidden(clean_title(self.mend(item.title)) or excerpt(self.mend(item.summary)))
        if not title:
            return None
        if source := item.source and self.name(item.source):
            title = without_publisher(title, source)
        moment = None
        for raw in filter(None, item.dates):
            moment = moment or read_date(raw, self.zone, day_first=self.day_first)
        unread = "" if moment else self.hidden(one_line(item.dates[0] or item.dates[1]))
        return Entry(
            title=title,
            url=self.links.whole(item.link, self.base, item.base),
            guid=self.hidden(one_line(item.guid)) or None,
            publisher=(source or self.publisher).rstrip(" |-–—:") or None,
            language=self.language,
            published_at=moment,
            published_raw=unread[:LONGEST_DATE] or None,
        )


def parse(
    body: bytes, feed: Feed, *, address: str | None = None, content_type: str = ""
) -> tuple[tuple[Entry, ...], int]:
    """The entries, and how many items had no text. `address` is where any redirects led."""
    secrets = Secrets(feed)
    links = Links(address or feed.url, secrets)
    text = to_utf8(body, content_type)
    document = read_document(text)
    if document is None:
        raise _not_a_feed(text, links)
    entries = tuple(
        filter(None, map(_Cleaner(feed, document, links, secrets).entry, document.items))
    )
    return entries, len(document.items) - len(entries)
