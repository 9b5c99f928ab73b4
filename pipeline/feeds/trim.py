"""Cutting a feed down to the few elements that we read, well-formed, for feedparser.

Most of feedparser's time goes on article bodies, dates and elements that we never use, and one
stray `&` sends a whole document to its lenient parser, which changes titles and can raise.
"""

import re
from itertools import chain, islice, pairwise

from pipeline.feeds.limits import MAX_ENTRIES, MAX_TAGS, FeedError, over_limit
from pipeline.feeds.markup import as_text, attributes_of, children, declared_entities, flattened

_ROOT = re.compile(rb"<((?:\w{1,32}:)?(?:rss|feed|rdf|channel|html))(\s[^<>]*)?>", re.IGNORECASE)
_CHANNEL = re.compile(rb"</?(?:\w{1,32}:)?channel(?:\s[^<>]*)?>", re.IGNORECASE)
_CORE_NAMESPACES = (b"http://www.w3.org/2005/Atom", b"http://purl.org/rss/1.0/")

# For each field, the elements that can give it, best first. feedparser parses no date in an
# element that it does not know, hence `stamp` and `restamp`.
_FIELDS = {
    b"title": b"title dc:title media:title itunes:title",
    b"guid": b"guid id",
    b"link": b"link",
    b"stamp": b"pubdate published issued dcterms:issued",
    b"restamp": b"dc:date updated modified dcterms:modified prism:publicationdate created date",
    b"outlet": b"source news:source",
    b"gist": b"description summary dc:description content content:encoded media:description body",
    b"language": b"language dc:language",
}
_ELEMENTS = {
    name: (field, rank)
    for field, names in _FIELDS.items()
    for rank, name in enumerate(names.split())
}
_Chosen = dict[bytes, tuple[int, bytes, bytes]]


class _Trimmer:
    def __init__(self, prolog: bytes, root: dict[bytes, bytes]) -> None:
        self.entities = declared_entities(prolog)
        self.prefixes = [
            name[6:] + b":"
            for name, value in root.items()
            if name.startswith(b"xmlns:") and value in _CORE_NAMESPACES
        ][:4]
        self.elements = {
            prefix + name: (field, rank + 10)
            for prefix in (b"atom:", b"a10:", *self.prefixes)
            for name, (field, rank) in _ELEMENTS.items()
        } | _ELEMENTS

    def element(self, name: bytes, content: bytes, attributes: bytes = b"") -> bytes:
        text = as_text(content, self.entities) if content else b""
        return b"<%b%b>%b</%b>" % (name, attributes, text, name) if text else b""

    def choose(self, inside: bytes) -> _Chosen:
        chosen: _Chosen = {}
        for name, attributes, content in children(inside):
            if not (known := self.elements.get(name)):
                continue
            field, rank = known
            if field == b"link" and attributes:
                link = attributes_of(attributes)
                if link.get(b"rel", b"alternate").lower() != b"alternate":
                    continue
                content = link.get(b"href", content)
                rank += b"html" not in link.get(b"type", b"html").lower()
            if content and not content.isspace() and rank < chosen.get(field, (99,))[0]:
                chosen[field] = rank, attributes, content
        return chosen

    def head(self, inside: bytes, root: dict[bytes, bytes]) -> bytes:
        chosen = {field: found[2] for field, found in self.choose(inside).items()}
        return (
            self.element(b"title", chosen.get(b"title", b""))
            + self.element(b"language", chosen.get(b"language") or root.get(b"xml:lang", b""))
            + self.element(b"base", root.get(b"xml:base", b""))
        )

    def item(self, attributes: bytes, inside: bytes) -> bytes:
        chosen = self.choose(inside)
        own = attributes_of(attributes) if attributes else {}
        kept = [b"<item>", self.element(b"base", own.get(b"xml:base", b""))]
        if b"guid" not in chosen and b"rdf:about" in own:
            chosen[b"guid"] = 0, b"", own[b"rdf:about"]
        if b"title" in chosen and chosen[b"title"][2][:1].isalnum():
            chosen.pop(b"gist", None)
        for field, (_, marks, content) in chosen.items():
            if field == b"guid":
                permanent = b"link" not in chosen and b"false" not in marks.lower()
                kept.append(
                    self.element(field, content, b"" if permanent else b' isPermaLink="no"')
                )
                continue
            if field == b"outlet" and b"<" in content:  # in Atom it describes a whole feed
                content = self.choose(content).get(b"title", (0, b"", b""))[2]
            kept.append(self.element(field, content))
        return b"".join([*kept, b"</item>"])


def trimmed(document: bytes) -> bytes | None:
    """A small RSS document with the same items, or None if `document` (UTF-8) is no feed."""
    if document.count(b"<") > MAX_TAGS:
        raise over_limit("tags", MAX_TAGS)
    document = flattened(document)
    root = _ROOT.search(document)
    if not root or root[1].lower() == b"html":
        return None
    declared = attributes_of(root[2] or b"")
    trimmer = _Trimmer(document[: root.start()], declared)
    prefixes = b"|".join(map(re.escape, [b"", *trimmer.prefixes]))
    boundary = re.compile(rb"<(/?)(?:%b)(?:item|entry)(\s[^<>]*|/)?>" % prefixes, re.IGNORECASE)
    tags = list(islice(boundary.finditer(document, root.end()), 2 * MAX_ENTRIES + 1))
    if len(tags) > 2 * MAX_ENTRIES or sum(not tag[1] for tag in tags) > MAX_ENTRIES:
        raise over_limit("entries", MAX_ENTRIES)

    tail = document[(tags or [root])[-1].end() :]
    closings = (b"</" + root[1].lower(), b"</channel")
    if not (root[0].endswith(b"/>") or any(end in tail.lower() for end in closings)):
        raise FeedError("the document is cut short: it ends before the feed's closing tag")
    head = document[root.end() : tags[0].start()] if tags else b""
    items = [
        trimmer.item(tag[2] or b"", document[tag.end() : following and following.start()])
        for tag, following in pairwise(chain(tags, [None]))
        if tag and not tag[1]
    ]
    about = trimmer.head(_CHANNEL.sub(b"", head + tail), declared)
    return b'<rss version="2.0"><channel>%b%b</channel></rss>' % (about, b"".join(items))
