"""A title's words, and how headlines at large use each of them."""

import json
import re
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from pathlib import Path

from pipeline.headlines.text import fold

WORD_TABLE = Path(__file__).with_name("words.json")

# Combining marks and soft hyphens are not letters to `re`, but they sit inside words.
_WORD = re.compile("([^\\W_]+(?:[\u0300-\u036f\u00ad]+[^\\W_]*)*|&)")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("`´‘’\u02bc\u2032", "'")
    | dict.fromkeys("“”«»", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\t\n\u00a0\u2009\u200b\u202f®™", " ")
)
_TURKISH = re.compile(
    r"[çğıöşüÇĞİÖŞÜ]|\w'(?:n?[dt][ae]n?|[ny]?[aeiu]|n?[iu]n)\b|\b(?:ve|ile|icin|yuzde|mily[ao][rn])\b",
    re.ASCII,
)
_fold_word = lru_cache(maxsize=2**14)(fold)


class Usage(StrEnum):
    """How a word is written in the middle of a sentence."""

    EVERYDAY = "everyday"
    BOTH = "both"
    NAME = "name"
    UNKNOWN = "unknown"


@cache
def word_table() -> dict[str, tuple[Usage, int]]:
    """Each known folded word's usage, and about how many of 200,000 headlines hold it."""
    groups = json.loads(WORD_TABLE.read_text(encoding="utf-8"))
    table: dict[str, tuple[Usage, int]] = {}
    for kind, counts in groups.items():
        for count, words in counts.items():
            table |= dict.fromkeys(words.split(), (Usage(kind), int(count)))
    return table


def usage(folded: str) -> Usage:
    return word_table().get(folded, (Usage.UNKNOWN, 0))[0]


def is_ordinary(folded: str) -> bool:
    return usage(folded) in (Usage.EVERYDAY, Usage.BOTH)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Title:
    """Text cut into words. `gaps[i]` stands before `words[i]`, and one more gap ends the text."""

    def __init__(self, text: str) -> None:
        self.text = text if text.isascii() and "`" not in text else text.translate(_PUNCTUATION)
        self._pieces = _WORD.split(self.text)
        self.gaps = self._pieces[::2]
        self.words = self._pieces[1::2]
        self.folded = [_fold_word(word) for word in self.words]

    def offset(self, at: int) -> int:
        """Where word `at` starts in the text."""
        return sum(map(len, self._pieces[: 2 * at + 1]))

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """The characters that `words[start:stop]` cover."""
        return self.offset(start), self.offset(stop) - len(self.gaps[stop])

    def before(self, at: int) -> str:
        """The folded word before word `at`, if only space parts them."""
        return self.folded[at - 1] if at and self.gaps[at].isspace() else ""

    def after(self, stop: int) -> str:
        """The folded word at `stop`, if only space parts it from the one before."""
        return self.folded[stop] if stop < len(self.words) and self.gaps[stop].isspace() else ""

    def is_suffix(self, at: int) -> bool:
        """Whether word `at` is what an apostrophe adds to the one before: 's, 'nin."""
        return 0 < at < len(self.words) and self.gaps[at] == "'"

    def opens_clause(self, at: int) -> bool:
        return at == 0 or (self.gaps[at].strip() not in ("", ",", "'") and self.gaps[at] != "-")

    def case_tells(self, at: int) -> bool:
        """Whether a capital on word `at` would mark it as a name."""
        return self.sentence_case and at > 0 and self.gaps[at] in (" ", ", ", "' ", '" ')

    @cached_property
    def sentence_case(self) -> bool:
        """Title Case leaves only short words in lower case."""
        long = [word for word in self.words[1:] if len(word) > 3 and word.isalpha()]
        lower = sum(word.islower() for word in long)
        return lower > 0 and lower * 3 >= len(long)

    @cached_property
    def turkish(self) -> bool:
        return bool(_TURKISH.search(self.text) or _TURKISH.search(fold(self.text)))
