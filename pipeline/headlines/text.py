"""Headline text: folded so that its spellings compare equal, hashed, or made safe to print."""

import hashlib
import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]")
_QUOTES = re.compile("['\"`\u2018-\u201f«»‹›\u02bc\u2032]")
_DASHES = re.compile("[\u2010-\u2015\u2212]")
# Joiners stay, since Persian and emoji need them.
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|"
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
SURROGATE = re.compile("[\ud800-\udfff]")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """`text` with nothing that a terminal would obey."""
    return text if text.isprintable() else CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    """`text` with single spaces, and with no character that is invisible or cannot be stored."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """Lower-case `text` and drop its accents, with İ, I, ı and i all one letter."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return _MARKS.sub("", unicodedata.normalize("NFKD", decomposed)).replace("ı", "i")


def digest(text: str) -> int:
    """A signed 64-bit hash. Databases store it, so it must never change."""
    hashed = hashlib.blake2b(text.encode(errors="replace"), digest_size=8)
    return int.from_bytes(hashed.digest(), "big", signed=True)


def title_key(title: str) -> int:
    """Equal for titles that differ only in case, accents, quotes, dashes or spacing."""
    return digest("".join(_DASHES.sub("-", _QUOTES.sub("", fold(title))).split()))
