import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.feeds.limits import MAX_TITLE
from pipeline.feeds.titles import clean_title, without_publisher


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("S&amp;amp;P&nbsp;500 &#8211; Acme&#39s day", "S&P 500 – Acme's day"),
        ("Acme&#146;s &uuml;ber deal", "Acme’s über deal"),
        ("<p>One</p><p>Two<br>three</p>", "One Two three"),
        ('<a href="/x">Acme</a>\'s <EM>big</EM> day<img src=x>', "Acme's big day"),
        ("&lt;b&gt;Acme&lt;/b&gt; up", "Acme up"),
        ("Acme <script>alert(1)</script>up<!-- note -->", "Acme up"),
        ("<![CDATA[Acme up]]>", "Acme up"),
        ('Acme up <img src="data:image/png;base64,AAAA', "Acme up"),
        (" Acme\r\n\tup\u2028again ", "Acme up again"),
        ("Ac\x00me\x1b \u202eup\u200b\ud83d", "Acme up"),
        ("Up \ud83d\ude00", "Up 😀"),
        ("TÃ¼rkiye bÃ¼yÃ¼dÃ¼", "Türkiye büyüdü"),
        ("Acme upÂ\xa0", "Acme up"),
        ("S\u0327irket", "Şirket"),
    ],
    ids=ascii,
)
def test_a_title_becomes_one_line_of_plain_text(raw, expected):
    assert clean_title(raw) == expected


@pytest.mark.parametrize(
    "title",
    [
        "AT&T; R&D, M&notes and ?a=1&copy=2",
        "Barnes <B>, Agilent <A.N> and Unity <U> gain",
        "Yield < 3% while growth > 2%",
        "Why a<b and c>d",
        "The <video> element",
        "GARANTİ’DE KÂR “ARTTI” — %5…",
    ],
)
def test_text_that_only_looks_like_markup_stays(title):
    assert clean_title(title) == title


def test_a_long_title_is_cut_at_a_word():
    title = clean_title("profit " * 10**5)
    assert MAX_TITLE - 10 < len(title) <= MAX_TITLE
    assert title.endswith(" profit…")


@pytest.mark.parametrize(
    ("title", "publisher", "expected"),
    [
        ("Acme up - Wire - Wire", "Wire", "Acme up"),
        ("Acme up | DÜNYA GAZETESİ", "Dünya Gazetesi", "Acme up"),
        ("Acme up - Wire - World", "Wire - World", "Acme up"),
        ("Acme up - analysts", "Wire", "Acme up - analysts"),
        ("Acme sues Wire", "Wire", "Acme sues Wire"),
        ("Wire", "Wire", "Wire"),
    ],
)
def test_only_the_named_publisher_is_dropped(title, publisher, expected):
    assert without_publisher(title, publisher) == expected


@given(st.text(st.characters()) | st.text("<>&;#/ab0x=\"' "))
def test_any_text_comes_out_storable(raw):
    title = clean_title(raw)
    assert title == " ".join(title.split())
    assert not {unicodedata.category(letter) for letter in title} & {"Cc", "Cs"}
