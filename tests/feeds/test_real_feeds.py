"""Trimming changes nothing that feedparser alone would read from publishers' whole documents."""

import csv
import io
import re
from datetime import UTC, datetime
from urllib.parse import urljoin

import feedparser
import pytest

from pipeline.config import Feed
from pipeline.feeds.limits import FeedError
from pipeline.feeds.parse import parse
from pipeline.feeds.titles import clean_title

FEED = Feed(url="https://feeds.example/rss")
CUT_SHORT = "ffp_osm_pl.xml"


@pytest.fixture(scope="module")
def documents(shared):
    with (shared / "feeds/real.csv").open() as listing:
        rows = list(csv.DictReader(listing))
    return {row["file"]: (row, (shared / "feeds/real" / row["file"]).read_bytes()) for row in rows}


def test_every_file_gives_all_its_items_or_names_the_cause(documents):
    for name, (row, body) in documents.items():
        if name == CUT_SHORT:
            with pytest.raises(FeedError, match="cut short"):
                parse(body, FEED)
            continue
        entries, skipped = parse(body, FEED)
        assert (len(entries), skipped) == (int(row["entries"]), 0), name
        assert not any(entry.published_raw for entry in entries), name


def differences(ours, theirs):
    if title := clean_title(theirs.get("title", "").removesuffix("Â")):  # half a no-break space
        tail = " - " + clean_title(theirs.get("source", {}).get("title", ""))
        yield ours.title, title.removesuffix(tail).removesuffix(tail)
    yield ours.guid, theirs.get("id") or None
    if (link := theirs.get("link")) and not (theirs.get("guidislink") and "://" not in link):
        yield ours.url, urljoin(FEED.url, link)
    # feedparser reads no Portuguese month, and ignores PM.
    date = dict.get(theirs, "published_parsed") or dict.get(theirs, "updated_parsed")
    if date and not theirs.get("published", "").endswith("PM"):
        yield ours.published_at, datetime(*date[:6], tzinfo=UTC)


def test_no_title_id_link_or_date_differs_from_feedparsers(documents):
    different = []
    for name, (_, body) in documents.items():
        if name.endswith(".xml") and name != CUT_SHORT:
            body = re.sub(rb'xml:base="[^"]*"', b"", body)  # feedparser would rewrite ids by it
            whole = feedparser.parse(
                io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False
            )
            for pair in zip(parse(body, FEED)[0], whole.entries, strict=True):
                different += [(name, a, b) for a, b in differences(*pair) if a != b]
    assert different == []
