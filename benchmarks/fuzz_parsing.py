"""Fuzz the code that reads feeds, dates, titles and OPML.

    nice -n 19 python benchmarks/fuzz_parsing.py --seconds 180 [FOLDER_OF_FEEDS]

An input is a finding if it raises anything but a refusal, gives a field that is not clean text,
or takes too long for its size. Findings are saved, and the exit status is 1 if there are any.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC
from pathlib import Path

from pipeline.config import Feed
from pipeline.errors import InputError
from pipeline.feeds.dates import read_date
from pipeline.feeds.limits import MAX_TITLE, FeedError
from pipeline.feeds.opml import read_opml
from pipeline.feeds.parse import parse
from pipeline.feeds.titles import clean_title

KEY = "k3yk3yk3y"
FEED = Feed(url=f"https://me:{KEY}@feeds.example/a/rss?token={KEY}", timezone="Europe/Istanbul")
UNCLEAN = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
SECONDS_PER_BYTE = 5e-6
SECONDS_AT_LEAST = 0.25

DATES = [
    b"Pzt, 05 Oca 2026 10:30:00 GMT+3",
    b"2026-01-05T10:30:00.5+03:00[Europe/Istanbul]",
    b"Jul 14th, 2026 3:05 p.m. ET",
    b"05.01.2026 10.30",
    b"1767598200",
]
SEEDS = [
    """<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE rss [<!ENTITY co "Acme">]><rss><channel>
    <title>Wire</title><language>tr</language><item><title><![CDATA[<b>&co;</b> kârı - Post]]>
    </title><link>../1?a=1&amp;b=2</link><guid>https://a.example/1</guid><source>Post</source>
    <pubDate>Mon, 05 Jan 2026 10:30:00 TRT</pubDate></item><item><!-- none -->
    <description>&lt;p&gt;Up &#55357;&#56832;</description></item></channel></rss>""".encode(),
    b"""<feed xmlns:a="http://www.w3.org/2005/Atom" xml:base="/x/" xml:lang="en"><entry
    xml:base="y/"><title type="xhtml"><div>Up</div></title><a:link rel="alternate" href="1"/>
    <id>1</id><source><title>Post</title></source><updated>2026-01-05</updated></entry></feed>""",
    json.dumps(
        {"version": "1", "items": [{"id": 1, "title": "Ş 😀", "url": "#", "date_modified": "1"}]}
    ).encode(),
    b'<html><head><link type="application/rss+xml" href="?feed=rss"></head></html>',
    b'<opml><body><outline text="A & b" xmlUrl="feed://a.example/?a=1&amp;b"/></body></opml>',
]
PIECES = [
    *rb"""< > </ /> & &# &#x &amp; &co; &#0; &#10; &#xFFFE; &#55357; " ' = ; <![CDATA[ ]]> <!-- -->
    <item> </item> <entry> <item/> <title> </title> </title <link <a <a> </a <a></ab> <script> <b>
    </script <style <!ENTITY <?xml ?> encoding=" xmlns:x= <outline xmlUrl= text=" <media:group>
    <source> </source> http:// //[ @ ../ ? # : \u0000 \ud800 [ { , 9 - . ${""".split(),
    *[b" ", b"\n", b"\0", b"\x01", b"\xff", b"\xc5", b"\xef\xbb\xbf", b"\xff\xfe", b" - Post"],
    *(text.encode() for text in ["Ã¼", "Â", "\u0301", "\x85", "\u2028", "\uffff", "²", "٣", "İ"]),
    *DATES,
]


def mutated(seed: bytes, chance: random.Random) -> bytes:
    data = bytearray(seed)
    for _ in range(chance.randint(1, 6)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 0, 1, 5, 50])
        piece = b"".join(chance.choices(PIECES, k=chance.randint(0, 3)))
        if (roll := chance.random()) < 0.02:  # long runs are what show quadratic time
            piece *= 200_000 // (len(piece) or 1)
        elif roll < 0.2:
            other = chance.randrange(len(data) + 1)
            piece = bytes(data[other : other + chance.randrange(200)])
        elif roll < 0.3:
            piece = chance.randbytes(2)
        data[start:end] = piece
    return bytes(data)


def check_feed(data: bytes) -> None:
    try:
        entries, _ = parse(data, FEED)
    except FeedError as refusal:
        assert "beyond repair" not in str(refusal), "the trimmed document is not well-formed"
        assert KEY not in str(refusal), "a key is in a refusal"
        return
    for entry in entries:
        text = "".join(field for field in astuple(entry) if isinstance(field, str))
        assert not UNCLEAN.search(text) and KEY not in text, "a field is not clean"
        assert 0 < len(entry.title) <= MAX_TITLE, "a title is empty or too long"
        assert re.match("https?://", entry.url or "http://"), "a link is not http or https"


def check_text(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")
    assert not UNCLEAN.search(clean_title(text)), "a title is not clean"
    moment = read_date(text, FEED.timezone)
    assert moment is None or moment.tzinfo is UTC, "a date is not in UTC"


def check_opml(data: bytes) -> None:
    with tempfile.NamedTemporaryFile() as file, suppress(InputError):
        Path(file.name).write_bytes(data)
        assert not any("${" in feed.url for feed in read_opml(Path(file.name))), "a ${NAME} is kept"


def fault_in(check: Callable[[bytes], None], data: bytes) -> str | None:
    started = time.process_time()
    try:
        check(data)
    except Exception as error:
        return f"{check.__name__}: {type(error).__name__}: {str(error)[:50]}"
    slow = time.process_time() - started > SECONDS_AT_LEAST + SECONDS_PER_BYTE * len(data)
    return f"{check.__name__}: too slow" if slow else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="real feeds to mutate as well")
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    files = sorted(options.folder.iterdir()) if options.folder else []
    real = [file.read_bytes() for file in files if file.stat().st_size < 20_000]
    targets = [(check_feed, SEEDS)] * 4 + [(check_feed, real or SEEDS)]
    targets += [(check_text, DATES)] * 2 + [(check_text, SEEDS), (check_opml, SEEDS[-1:])]

    chance, findings, tried = random.Random(options.seed), set(), 0
    deadline = time.monotonic() + options.seconds
    while time.monotonic() < deadline:
        check, seeds = chance.choice(targets)
        data = mutated(chance.choice(seeds), chance)
        tried += 1
        if (fault := fault_in(check, data)) and fault not in findings:
            findings.add(fault)
            with tempfile.NamedTemporaryFile(prefix="finding-", delete=False) as saved:
                saved.write(data)
            print(f"{fault} ({saved.name})", flush=True)
    print(f"{tried:,} inputs in {time.process_time():.0f} s of CPU, {len(findings)} findings")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
