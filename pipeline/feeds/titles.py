"""From what publishers put in a title to one line of plain text."""

import html
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from html.entities import html5
from itertools import islice

from pipeline.feeds.limits import MAX_FIELD, MAX_TITLE
from pipeline.headlines.text import SURROGATE, fold, one_line

_REFERENCE = re.compile(r"&(?:#([0-9]{1,20});?|#[xX]([0-9a-fA-F]{1,20});?|(\w{2,32};))")
_DEEPEST_ESCAPING = 5
_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9:]{0,20})(\s[^<>]*|/)?(>|\Z)")
_ATTRIBUTE = re.compile(r"""\w=(?:["']|\w)""")
_CLOSING = re.compile(r"</([a-z0-9:]+)")
_UNSEEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1\s*>|<!\[CDATA\[|\]\]>",
    re.IGNORECASE | re.DOTALL,
)
_INLINE = re.compile(
    "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|q|s|small|span|strong|sub|sup|tt|u|wbr",
    re.IGNORECASE,
)
# Lower case only, but for BR, since <B> and <U> are also how Reuters writes tickers.
_OFTEN_UNCLOSED = re.compile("a|b|br|BR|div|em|font|hr|i|img|li|p|span|strong|u|ul|wbr")
_TAIL = re.compile(" [-–—|] ")
_LONGEST_EXCERPT = 200
_SAMPLE = 20


def _character(reference: re.Match[str]) -> str:
    if name := reference[3]:
        return html5.get(name, reference[0])
    number = int(reference[1]) if reference[1] else int(reference[2], 16)
    if 0xD800 <= number <= 0xDFFF:  # half an emoji, which html.unescape would destroy
        return chr(number)
    return html.unescape(f"&#{number};") if 0 < number <= sys.maxunicode else ""


def _unescaped(text: str) -> str:
    for _ in range(_DEEPEST_ESCAPING):
        text, before = _REFERENCE.sub(_character, text), text
        if text == before:
            break
    return text


def _without_markup(text: str) -> str:
    """Drop HTML, but keep what only looks like it: `<AAPL.O>`, `<B>`, "the <video> element"."""
    text = _UNSEEN.sub("", text)
    closed = set(_CLOSING.findall(text.lower()))

    def replacement(tag: re.Match[str]) -> str:
        _, name, rest, end = tag.groups("")
        rest = rest.strip()
        bare = not rest and (name.lower() in closed or _OFTEN_UNCLOSED.fullmatch(name))
        if _ATTRIBUTE.search(rest) or (end and (bare or rest == "/")):
            return "" if _INLINE.fullmatch(name) else " "
        return tag[0]

    return _TAG.sub(replacement, text)


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters, ending on a whole word where there is one near."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit)
    return text[: space if space > 0 else limit - 1] + "…"


def clean_title(raw: str) -> str:
    """Plain text on one line, of at most `MAX_TITLE` characters. It may be empty."""
    text = raw[:MAX_FIELD]
    if "&" in text:
        text = _unescaped(text)
    if "<" in text or "]]>" in text:
        text = _without_markup(text)
    if text.isascii():
        return shortened(one_line(text), MAX_TITLE)
    import ftfy  # slow to import, and ASCII has no use for it

    if SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    # Mojibake holds control characters and odd spaces, so it is mended before they go.
    text = one_line(ftfy.fix_encoding(text.lstrip()[: 4 * MAX_TITLE]))
    return shortened(unicodedata.normalize("NFC", text[: 2 * MAX_TITLE]), MAX_TITLE)


def shared_mend(titles: Iterable[str]) -> Callable[[str], str]:
    """Undoes the mojibake that a document's titles have in common.

    One title is often too little for ftfy to judge by: it lets "geliÅŸme" pass.
    """
    foreign = (title[:MAX_TITLE] for title in titles if not title.isascii())
    if not (sample := "\n".join(islice(foreign, _SAMPLE))):
        return str
    import ftfy

    plan = ftfy.fix_encoding_and_explain(sample, decode_inconsistent_utf8=False).explanation

    def mend(text: str) -> str:
        with suppress(UnicodeError):
            text = str(ftfy.apply_plan(text, list(plan))) if plan else text
        return text

    return mend


def excerpt(summary: str) -> str:
    """The start of a summary, to stand in for a missing title."""
    return shortened(clean_title(summary), _LONGEST_EXCERPT)


def without_publisher(title: str, publisher: str) -> str:
    """Drop the " - Publisher" that aggregators append, even where the publisher did so too."""
    name = fold(publisher)
    for tail in reversed(list(_TAIL.finditer(title, max(1, len(title) - 3 * len(name) - 9)))):
        if fold(title[tail.end() :]) == name:
            title = title[: tail.start()]
    return title
