"""Finding elements in XML that may be broken, in time proportional to its length."""

import re
from collections.abc import Iterator

from pipeline.feeds.limits import MAX_ENTITY, MAX_FIELD, FeedError

# XML forbids control characters, which frees two of them to stand for a CDATA section's < and &.
_CONTROLS = bytes([*range(9), *range(14, 32)])
_SPACES = bytes.maketrans(b"\x0b\x0c", b"  ")
_LITERAL = bytes.maketrans(b"<&", b"\x01\x02")
_SECTION = re.compile(rb"<!(?:\[CDATA\[|--)")
_START = re.compile(rb'<([A-Za-z][\w:.-]{0,63})(\s[^<>"]*(?:"[^<"]*"[^<>"]*){0,64}|/)?>')
_ATTRIBUTE = re.compile(rb"""\s([\w:.-]{1,64})\s{0,9}=\s{0,9}(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_DECLARATION = re.compile(rb"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*)|'([^']*))""")
_NAMED = re.compile(rb"&([\w.-]{1,32});")
_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)(?:#(\d{1,7});|#x([\da-fA-F]{1,6});)?")
_MOST_ASTRAY = 16


def flattened(document: bytes) -> bytes:
    """The document with no comment or CDATA section, so that every `<` in it is markup."""
    document = document.translate(_SPACES, _CONTROLS)
    flat, position = bytearray(), 0
    last = {b"]]>": document.rfind(b"]]>"), b"-->": document.rfind(b"-->")}
    while section := _SECTION.search(document, position):
        flat += document[position : section.start()]
        position = section.end()
        closing = b"-->" if section[0] == b"<!--" else b"]]>"
        if position <= last[closing]:
            end = document.find(closing, position)
            if closing == b"]]>":
                flat += document[position:end].translate(_LITERAL)
            position = end + 3
    return bytes(flat + document[position:]) if position else document


def children(inside: bytes) -> Iterator[tuple[bytes, bytes, bytes]]:
    """The lower-case name, the attributes and the content of each outermost element."""
    lowered = inside.lower()
    position = astray = 0
    while start := _START.search(lowered, position):
        name, position = start[1], start.end()
        attributes = inside[start.end(1) : position - 1]
        if attributes.endswith(b"/"):
            yield name, attributes[:-1], b""
            continue
        end = lowered.find(b"</" + name, position) if astray < _MOST_ASTRAY else -1
        if end < 0 or lowered[end + len(name) + 2 : end + len(name) + 3].strip() not in {b">", b""}:
            astray += 1  # each can cost a search to the end
            end = lowered.find(b"</%b>" % name, end) if end >= 0 else -1
        if end < 0 and (end := lowered.find(b"<", position)) < 0:
            end = len(lowered)
        yield name, attributes, inside[position:end]
        position = end


def attributes_of(raw: bytes) -> dict[bytes, bytes]:
    return {
        name.lower(): double or single or bare
        for name, double, single, bare in _ATTRIBUTE.findall(raw[:MAX_FIELD])
    }


def declared_entities(prolog: bytes) -> dict[bytes, bytes]:
    """A DTD's abbreviations. External entities are never fetched, and stay as they are written."""
    entities = {}
    for declaration in _DECLARATION.finditer(prolog):
        value = declaration[2] or declaration[3] or b""
        if len(value) > MAX_ENTITY or _NAMED.search(value.replace(b"&amp;", b"")):
            raise FeedError(
                f"the feed declares an XML entity past the limit on entity expansion "
                f"({MAX_ENTITY} bytes, and no entity within another)"
            )
        entities[declaration[1]] = value
    return entities


def _mended_reference(found: re.Match[bytes]) -> bytes:
    number = int(found[1]) if found[1] else int(found[2] or b"0", 16)
    allowed = 32 <= number < 0xD800 or 0xE000 <= number < 0xFFFE or 0xFFFF < number < 0x110000
    return found[0] if allowed or number in {9, 10, 13} else b"&amp;" + found[0][1:]


def as_text(content: bytes, entities: dict[bytes, bytes]) -> bytes:
    """Flattened content as well-formed text: tags and stray `&` are escaped, not lost."""
    text = content.strip()[:MAX_FIELD]
    if entities:
        text = _NAMED.sub(lambda found: entities.get(found[1], found[0]), text)[:MAX_FIELD]
    if not text.isascii():  # a cut may have split a character
        text = text.decode(errors="ignore").replace("\ufffe", "").replace("\uffff", "").encode()
    if b"&" in text:
        text = _AMPERSAND.sub(_mended_reference, text)
    text = text.replace(b"\x02", b"&amp;").replace(b"\x01", b"&lt;").replace(b"<", b"&lt;")
    return text.replace(b'"', b"&quot;")
