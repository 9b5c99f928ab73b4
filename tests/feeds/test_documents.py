"""What each kind of document gives, through a real poll."""

import json
from datetime import UTC, datetime

import pytest

from pipeline.feeds.limits import MAX_ENTRIES, MAX_TAGS, MAX_TITLE
from pipeline.records import Entry
from tests.loopback import rss

JANUARY = datetime(2026, 1, 5, 7, 30, tzinfo=UTC)
JULY = datetime(2026, 7, 14, 15, 5, tzinfo=UTC)
TURKISH = ["Şişecam’ın kârı yükseldi", "Borsada kritik gelişme", "İĞNE ÜRETİMİ ARTTI"]


def atom(inside, root=""):
    opening = f'<feed xmlns="http://www.w3.org/2005/Atom" {root}>'
    return f"{opening}<title>Test Wire</title><entry>{inside}</entry></feed>"


def titles(entries):
    return [entry.title for entry in entries]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("AT&T weighs M&A", "AT&T weighs M&A"),
        ("Acme up &#55357;&#56832;", "Acme up 😀"),
        ("Acme&#0; up&#xD83D;&#99999999999;", "Acme up"),
        ("S&amp;amp;P 500", "S&P 500"),
        ("<b>Acme</b> up", "Acme up"),
        ("Apple &lt;AAPL.O&gt; up", "Apple <AAPL.O> up"),
        ("Apple <AAPL.O> up < 3%", "Apple <AAPL.O> up < 3%"),
        ('<![CDATA[P&G <i>says</i> "no" to </item>]]>', 'P&G says "no" to'),
        ("Caf&eacute;&nbsp;chain\x00\x08 gains", "Café chain gains"),
        ("\n  Acme <!-- <item> -->up\n", "Acme up"),
    ],
    ids=ascii,
)
def test_one_odd_title_is_read_and_harms_no_other(read, written, expected):
    entries = read(rss("Before", f"<title>{written}</title>".encode(), "After & more"))
    assert titles(entries) == ["Before", expected, "After & more"]


@pytest.mark.parametrize(
    ("start", "declared", "actual", "content_type"),
    [
        (b"", "windows-1254", "cp1254", "application/xml"),
        (b"", "ISO-8859-9", "cp1254", "text/xml"),
        (b"\r\n\n ", "windows-1254", "cp1254", "text/html"),
        (b"", "ISO-8859-9", "cp1254", "text/xml; charset=utf-8"),
        (b"", "UTF-8", "cp1254", "text/xml; charset=ISO-8859-9"),
        (b"\xef\xbb\xbf", "UTF-8", "utf-8", None),
        (b"\xef\xbb\xbf\n\n", "ISO-8859-9", "utf-8", "text/xml"),
        (b"", "UTF-16", "utf-16", "text/xml"),
        (b"", "ISO-8859-9", "utf-8", "application/xml"),
        (b"", "windows-1254", "utf-8", "application/xml"),
        (b"", "UTF-8", "utf-8", "text/xml; charset=ISO-8859-1"),
        (b"", "no-such-encoding", "utf-8", "text/xml; charset=punycode"),
    ],
)
def test_the_letters_are_right(read, start, declared, actual, content_type):
    body = start + rss(*TURKISH).decode().replace("UTF-8", declared).encode(actual)
    assert titles(read(body, {"Content-Type": content_type})) == TURKISH


@pytest.mark.parametrize("summary", ["yarım", "“yarım”"])
def test_half_a_letter_in_a_summary_does_not_garble_the_titles(read, summary):
    cut = b"<title>Son</title><description>%b\xc5...</description>" % summary.encode()
    assert titles(read(rss(*TURKISH, cut))) == [*TURKISH, "Son"]


def test_an_item_with_no_title_takes_its_summary_or_is_counted(server, poll):
    summary = "<style>p{}</style><p>Acme <b>cuts</b> jobs.</p>" + " More words." * 100
    items = [{"summary": summary}, {"title": "<img src='x'>", "summary": "Chart"}, {"guid": 1}]
    answer = poll(server.serve("/feed", rss(*items)))
    first, second = titles(answer.entries)
    assert first.startswith("Acme cuts jobs. More words.") and len(first) <= 200
    assert (second, answer.skipped) == ("Chart", 1)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("/a/1", "{}/a/1"),
        ("story?id=1&copy=2", "{}/news/story?id=1&copy=2"),
        ("/1?a=1&amp;b=2", "{}/1?a=1&b=2"),
        ("//other.example/1", "http://other.example/1"),
        ("\n https://other.example/şirket haberi ", "https://other.example/şirket%20haberi"),
        ("https://me:pw@other.example/1", "https://other.example/1"),
        ("javascript:alert(1)", None),
        ("http://[broken", None),
        ("https://other.example/" + "x" * 5000, None),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_link_is_a_whole_web_address_or_none(read, server, link, expected):
    (entry,) = read(rss({"title": "Acme up", "link": link, "guid": "a/1"}))
    assert (entry.url, entry.guid) == (expected and expected.format(server.url), "a/1")


def test_a_guid_stands_in_for_the_link_only_if_it_is_one(read):
    guids = ["<guid>https://a.example/1?a=1&b=2</guid>", "<guid>17</guid>"]
    guids.append('<guid isPermaLink="false">https://a.example/3</guid>')
    entries = read(rss(*(f"<title>Up</title>{guid}".encode() for guid in guids)))
    assert [entry.url for entry in entries] == ["https://a.example/1?a=1&b=2", None, None]


@pytest.mark.parametrize(
    ("raw", "zone", "expected"),
    [
        ("Pzt, 05 Oca 2026 10:30:00 +0300", None, JANUARY),
        ("Mon, 05 Jan 2026 10:30:00 GMT+3", None, JANUARY),
        ("Mon, 05 Jan 2026 10:30:00 TRT", None, JANUARY),
        ("2026-01-05 10:30:00", "Europe/Istanbul", JANUARY),
        ("05.01.2026 10:30", "Europe/Istanbul", JANUARY),
        ("Jul 14, 2026 3:05 PM GMT", None, JULY),
        ("Tue, 14 Jul 2026 17:05:00 CEST", None, JULY),
        ("some time last week", None, None),
        ("05/01/2026 07:30", None, None),
    ],
)
def test_a_date_is_read_or_kept_as_written(read, raw, zone, expected):
    (entry,) = read(rss({"title": "Acme up", "date": raw}), timezone=zone)
    assert (entry.published_at, entry.published_raw) == (expected, None if expected else raw)


def test_a_turkish_feed_puts_the_day_first(read):
    (entry,) = read(rss({"title": "Borsa", "date": "05/01/2026 07:30"}, language="tr-TR"))
    assert (entry.published_at, entry.language) == (JANUARY, "tr")


def test_the_configured_language_wins(read):
    assert read(rss("Borsa", language="en-us"), language="tr")[0].language == "tr"


def test_the_publisher_is_the_source_or_else_the_feed(read):
    items = [{"title": "Acme up - Daily Post |", "source": "Daily Post |"}, "Acme up - Daily Post"]
    entries = read(rss(*items, title="Filings - Mon, 05 Jan 2026 10:30:00 EST"))
    assert [(entry.title, entry.publisher) for entry in entries] == [
        ("Acme up", "Daily Post"),
        ("Acme up - Daily Post", "Filings"),
    ]


def test_atom_with_only_updated(read):
    inside = """
        <source><id>other</id><title>Daily Post</title><updated>2001-01-01</updated></source>
        <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">Acme <b>up</b></div></title>
        <link rel="enclosure" href="a.mp3"/><link title="a > b" href='1?a=1&amp;b=2'/>
        <content type="xhtml"><div><svg><title>Chart</title></svg></div></content>
        <id>tag:1</id><updated>2026-07-14T15:05:00Z</updated>"""
    assert read(atom(inside, 'xml:lang="en-GB" xml:base="https://a.example/news/"')) == (
        Entry("Acme up", "https://a.example/news/1?a=1&b=2", "tag:1", "Daily Post", "en", JULY),
    )


def test_atom_with_a_prefix(read):
    document = """<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:title>Wire</a:title>
        <a:entry><a:title>Acme up</a:title><a:updated>2030-01-01</a:updated>
        <a:published>2026-07-14T15:05:00Z</a:published></a:entry></a:feed>"""
    assert read(document) == (Entry("Acme up", publisher="Wire", published_at=JULY),)


def test_rss_1(read):
    document = """<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><image><title>Logo</title>
        </image><title>Wire</title><items><rdf:Seq/></items></channel><item rdf:about="urn:1">
        <title>Acme up</title><dc:date>2026-07-14T15:05Z</dc:date></item></rdf:RDF>"""
    assert read(document) == (Entry("Acme up", None, "urn:1", "Wire", None, JULY),)


def test_json_feed(read, server):
    items = [
        {"id": 1, "title": "Acme up \ud83d", "url": "/1", "date_published": "2026-07-14T15:05:00Z"},
        {"id": "2", "title": None, "url": [], "content_html": "<p>Zenith down</p>"},
        "not an item",
    ]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "language": "en-US"}
    assert read("\ufeff" + json.dumps(feed | {"items": items})) == (
        Entry("Acme up", f"{server.url}/1", "1", "Wire", "en", JULY),
        Entry("Zenith down", None, "2", "Wire", "en"),
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda body: b"<br /><b>Warning</b>: headers already sent\n" + body + b"<p>0.2 s</p>",
        lambda body: body.replace(b"</item>", b""),
        lambda body: body.replace(b"</guid>", b""),
        lambda body: body.replace(b"</title>", b"</TITLE\n>"),
        lambda body: body.replace(b"<item>", b"<item><br><x:y z=1>"),
        lambda body: body.replace(b"</rss>", b""),
    ],
)
def test_broken_markup_loses_no_item(read, damage):
    entries = read(damage(rss({"guid": 1, "title": "One"}, {"guid": 2, "title": "Two"})))
    assert [(entry.guid, entry.title) for entry in entries] == [("1", "One"), ("2", "Two")]


def test_a_feed_may_be_empty(read):
    assert read(rss()) == ()


def test_one_long_title_is_cut_and_loses_no_other(read):
    first, long, last = titles(read(rss("First", "ş" * 10**6, "Last")))
    assert (first, len(long), last) == ("First", MAX_TITLE, "Last")


def test_short_entities_are_expanded_and_files_are_not_read(read, tmp_path):
    (tmp_path / "private").write_text("private")
    dtd = f'<!DOCTYPE rss [<!ENTITY co "Acme"><!ENTITY x SYSTEM "{tmp_path}/private">]><rss'
    body = rss(b"<title>&co; up &x;</title>").replace(b"<rss", dtd.encode())
    assert titles(read(body)) == ["Acme up &x;"]


def with_entities(declarations, *items):
    return rss(*items).replace(b"<rss", b"<!DOCTYPE rss [%b]><rss" % declarations)


REFUSED = {
    "empty": (lambda: b" \n", "empty"),
    "text": (lambda: b"Service is down", "not a feed"),
    "sitemap": (lambda: b"<urlset><url/></urlset>", "not a feed"),
    "other json": (lambda: b'{"error": "quota"}', "not a JSON Feed"),
    "half json": (lambda: b'{"version": "1", "items": [{"title": "Ac', "cut short"),
    "deep json": (lambda: b"[" * 10**5, "broken"),
    "half rss": (lambda: rss("One", "Acme rises")[:-35], "cut short"),
    "half atom": (lambda: b"<feed><entry><feedburner:a></feedburner:a>", "cut short"),
    "half rdf": (lambda: b"<rdf:RDF><channel></channel>", "cut short"),
    "entries": (lambda: rss(*[b""] * (MAX_ENTRIES + 1)), "limit of 10,000 entries"),
    "json entries": (lambda: json.dumps({"title": "", "items": [0] * 10_001}), "10,000 entries"),
    "tags": (lambda: rss(b"<a>" * MAX_TAGS), "limit of 1,000,000 tags"),
    "nested entities": (lambda: with_entities(b'<!ENTITY a "x"><!ENTITY b "&a;&a;">'), "expansion"),
    "long entity": (lambda: with_entities(b"<!ENTITY a '%b'>" % (b"x" * 10**5)), "expansion"),
    "busy entity": (
        lambda: with_entities(
            b"<!ENTITY a '%b'>" % (b'"' * 64), *[b"<title>%b</title>" % (b"&a;" * 300)] * 200
        ),
        "entities are expanded",
    ),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_names_its_cause(server, poll, kind):
    make, cause = REFUSED[kind]
    assert cause in poll(server.serve("/feed", make())).cause
