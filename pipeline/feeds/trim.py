"""Cutting a feed down to the few fields that we read, well-formed, for feedparser.

feedparser spends about 40 µs on each element, and far more on article bodies and dates, so each
item reaches it as one element with the fields as attributes. One stray `&` would also send a
whole document to its lenient parser, which changes titles and can raise.
"""

import re
from itertools import islice, zip_longest

from pipeline.feeds.limits import MAX_BODY, MAX_ENTRIES, MAX_TAGS, FeedError, over_limit
from pipeline.feeds.markup import as_text, attributes_of, children, declared_entities, flattened

_ROOT = re.compile(rb"<((?:\w{1,32}:)?(?:rss|feed|rdf|channel|html))(\s[^<>]*)?>", re.IGNORECASE)
_CLOSING = re.compile(rb"</((?:\w{1,32}:)?(?:rss|feed|rdf|channel))\s*>", re.IGNORECASE)
_WRAPPER = re.compile(rb"</?(?:(?:\w{1,32}:)?channel|media:group)(?:\s[^<>]*)?>", re.IGNORECASE)
_MOST_PREFIXES = 4
_CORE_NAMESPACES = (b"http://www.w3.org/2005/Atom", b"http://purl.org/rss/1.0/")

# For each field, the elements that can give it, best first.
_FIELDS = {
    b"title": b"title dc:title media:title itunes:title",
    b"guid": b"guid id",
    b"link": b"link",
    b"published": b"pubdate published issued dcterms:issued",
    b"updated": b"dc:date updated modified dcterms:modified prism:publicationdate created date",
    b"source": b"source news:source",
    b"summary": b"description summary dc:description content content:encoded media:description",
    b"language": b"language dc:language",
}
_ELEMENTS = {
    name: (field, rank)
    for field, names in _FIELDS.items()
    for rank, name in enumerate(names.split())
}
_Fields = dict[bytes, bytes]


class _Trimmer:
    def __init__(self, prolog: bytes, root: _Fields) -> None:
        self.entities = declared_entities(prolog)
        self.prefixes = [
            name[6:] + b":"
            for name, value in root.items()
            if name.startswith(b"xmlns:") and value in _CORE_NAMESPACES
        ][:_MOST_PREFIXES]
        self.elements = {
            prefix + name: (field, rank + len(_ELEMENTS))
            for prefix in (b"atom:", b"a10:", *self.prefixes)
            for name, (field, rank) in _ELEMENTS.items()
        } | _ELEMENTS

    def choose(self, inside: bytes) -> _Fields:
        """The best of the outermost elements for each field, and `permalink` for such a guid."""
        fields: _Fields = {}
        ranks: dict[bytes, int] = {}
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
            if content and not content.isspace() and rank < ranks.get(field, rank + 1):
                fields[field], ranks[field] = content, rank
                if field == b"guid" and b"false" not in attributes.lower():
                    fields[b"permalink"] = content
        return fields

    def element(self, tag: bytes, fields: _Fields) -> bytes:
        pairs = [b' %b="%b"' % (name, as_text(raw, self.entities)) for name, raw in fields.items()]
        return b"<%b%b/>" % (tag, b"".join(pairs))

    def head(self, inside: bytes, root: _Fields) -> _Fields:
        declared = {b"language": root.get(b"xml:lang", b""), b"within": root.get(b"xml:base", b"")}
        return declared | self.choose(_WRAPPER.sub(b"", inside))

    def item(self, attributes: bytes, inside: bytes) -> _Fields:
        fields = self.choose(_WRAPPER.sub(b"", inside) if b"<media:group" in inside else inside)
        if attributes:
            own = attributes_of(attributes)
            fields = {
                b"guid": own.get(b"rdf:about", b""),
                b"within": own.get(b"xml:base", b""),
            } | fields
        if (permalink := fields.pop(b"permalink", b"")) and permalink.lstrip().startswith(b"http"):
            fields.setdefault(b"link", permalink)
        if fields.get(b"title", b"")[:1].isalnum():  # any other may come to nothing once cleaned
            fields.pop(b"summary", None)
        if b"<" in fields.get(b"source", b""):  # in Atom it describes a whole feed
            fields[b"source"] = self.choose(fields[b"source"]).get(b"title", b"")
        return fields


def _is_whole(root: re.Match[bytes], tail: bytes) -> bool:
    closed = {name.lower() for name in _CLOSING.findall(tail)}
    name = root[1].lower()
    return root[0].endswith(b"/>") or name in closed or (name == b"rss" and b"channel" in closed)


def trimmed(document: bytes) -> bytes | None:
    """A channel of a `head` and a numbered element for each item, or None for what is no feed."""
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
    if not _is_whole(root, tail):
        raise FeedError("the document is cut short: it ends before the feed's closing tag")
    head = document[root.end() : tags[0].start()] if tags else b""
    small = bytearray(b'<rss version="2.0"><channel>')
    small += trimmer.element(b"head", trimmer.head(head + tail, declared))
    for number, (tag, following) in enumerate(zip_longest(tags, tags[1:])):
        if not tag[1]:
            inside = document[tag.end() : following.start() if following else None]
            small += trimmer.element(b"item%d" % number, trimmer.item(tag[2] or b"", inside))
            if len(small) > MAX_BODY:
                raise over_limit("bytes once its entities are expanded", MAX_BODY)
    return bytes(small + b"</channel></rss>")
