"""Lists of feeds in OPML, as feed readers exchange them."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pipeline.errors import InputError
from pipeline.feeds.formats import to_utf8
from pipeline.feeds.keys import is_key_name, random_parts
from pipeline.feeds.limits import MAX_BODY
from pipeline.feeds.markup import flattened
from pipeline.feeds.titles import clean_title
from pipeline.headlines.text import one_line

# Real exports hold bare & and whole HTML tags inside attributes. XML parsers refuse them, and
# listparser loses feeds or raises, so each outline is searched for the attributes that we need.
_OUTLINE = re.compile(r"<(?:\w{1,32}:)?outline\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""(?<=[\s"'])(xmlurl|text|title)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))""", re.IGNORECASE
)
_ROOT = re.compile(r"<(?:\w{1,32}:)?opml\b", re.IGNORECASE)
_END = re.compile(r"</(?:\w{1,32}:)?(?:body|opml)\s*>", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:amp|quot|apos|lt|gt|#\w{1,7});")
_FEED_SCHEME = re.compile(r"\Afeed:(?://(?!https?:)|/*(?=(h)))", re.IGNORECASE)
_NAMED_ID = re.compile(r"[?&]\w*id=", re.IGNORECASE)
_USERINFO = re.compile(r"(?<=://)[^/?#]*@")


@dataclass(frozen=True, slots=True)
class Subscription:
    title: str
    url: str


def _address(written: str) -> str:
    # html.unescape alone would make "®ion=" of a bare "&region=".
    url = one_line(_REFERENCE.sub(lambda found: html.unescape(found[0]), written))
    url = _FEED_SCHEME.sub(lambda found: "" if found[1] else "http://", url)
    # In the configuration ${NAME} reads the environment, and would send it to this host.
    return url.replace("&amp;", "&").replace("${", "$%7B")


def _subscription(outline: str) -> Subscription | None:
    values = {
        name.lower(): "".join(value) for name, *value in reversed(_ATTRIBUTE.findall(outline))
    }
    url = _address(values.get("xmlurl", ""))
    title = clean_title(values.get("text", "")) or clean_title(values.get("title", ""))
    return Subscription(title, url) if url else None


def read_opml(path: Path) -> list[Subscription]:
    """Every outline with an `xmlUrl`, in folders or not. The XML need not be well-formed."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BODY + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if len(content) > MAX_BODY:
        raise InputError(f"{path}: this is larger than the limit of {MAX_BODY // 2**20} MiB.")
    text = flattened(to_utf8(content)).decode()
    outlines = _OUTLINE.split(text)[1:]
    if not (outlines or _ROOT.search(text)):
        raise InputError(f"{path}: this is not OPML. Export your feeds as OPML from your reader.")
    if outlines and not _END.search(outlines[-1]):
        raise InputError(f"{path}: this OPML is cut short, so feeds are missing; export it again.")
    return [feed for feed in map(_subscription, outlines) if feed]


def public_url(url: str) -> str:
    """`url` as the configuration has it, less its userinfo and the parameters that hold keys."""
    address, _, query = _USERINFO.sub("", url.strip(), 1).partition("#")[0].partition("?")
    kept = [
        pair
        for pair in query.split("&")
        if pair and "${" not in pair and not is_key_name(pair.partition("=")[0])
    ]
    return f"{address}?{'&'.join(kept)}" if kept else address


def masked(url: str) -> str:
    """`url` with `${KEY}` for each long run of letters and digits that may be an unnamed key."""

    def mask(part: str) -> str:
        for run in random_parts(part):
            part = part if run.isalpha() else part.replace(run, "${KEY}")
        return part

    site, *parts = re.split(r"(?<![:/])(?=[/?&])", url)
    return site + "".join(part if _NAMED_ID.match(part) else mask(part) for part in parts)


def write_opml(subscriptions: Iterable[Subscription]) -> bytes:
    opml = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(opml, "head"), "title").text = "newsvane feeds"
    body = ElementTree.SubElement(opml, "body")
    for feed in subscriptions:
        ElementTree.SubElement(
            body, "outline", type="rss", text=feed.title, title=feed.title, xmlUrl=feed.url
        )
    ElementTree.indent(opml)
    document: bytes = ElementTree.tostring(opml, encoding="utf-8", xml_declaration=True)
    return document + b"\n"
