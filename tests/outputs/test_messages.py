import pytest

from pipeline.outputs.messages import digest, single
from pipeline.records import Label, Notice


def notice(title, url=None, source="Wire"):
    return Notice(1, title, url, source, Label.NEUTRAL, True, ("ACME",))


@pytest.mark.parametrize(
    "active",
    [
        "@everyone",
        "<!channel>",
        "<@U123>",
        "<script>",
        "[a](b)",
        "**bold**",
        "`code`",
        "||x||",
        "&lt;",
        ":smile:",
        "http://x",
    ],
)
def test_feed_text_cannot_ping_or_add_markup(active):
    hostile = notice(f"Acme {active}", f"https://n.test/{active}", source=active)
    text, link = single(hostile, 999).body.split("\n")
    assert active not in text + digest([hostile], 999).body
    assert not set(link) & set("@<>[]()*`| ")


def test_ordinary_text_is_left_alone():
    message = single(notice("AT&T: Q3 profit -3%, to $1.2bn", "https://n.test/a?b=1&c=%C3"), 999)
    assert message.title == "ACME: possible bad news"
    assert message.body == "“AT&T: Q3 profit -3%, to $1.2bn” (Wire)\nhttps://n.test/a?b=1&c=%C3"


def test_a_digest_fits_the_service_and_counts_what_it_leaves_out():
    message = digest([notice(f"Headline {n}") for n in range(50)], 300)
    assert len(message.body) <= 300
    assert f"And {50 - message.body.count('Headline')} more" in message.body
