"""The ways in which headlines spell a company's name, and an index that finds them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

from pipeline.headlines.text import fold
from pipeline.headlines.words import Title, Usage, is_ordinary, usage, word_set

T = TypeVar("T")

_LEGAL = re.compile(
    r"[ ,]+(?:inc|incorporated|corp|corporation|(?:& |and )?(?:co|company|cos)|ltd|limited"
    r"|p\.?l\.?c|llc|l\.?p|n\.?v|s\.?a|s\.?p\.?a|ag|se|ab|asa|a/s|oyj|gmbh|sti"
    r"|(?:t\.? ?)?a\.? ?[so]"
    r"|(?:turk )?anonim (?:sirketi|ortakligi)|(?:class|cl|series) [a-c]|-? ?[a-c]|(?:sp\w* )?ad[rs]"
    r"|(?:common|capital|ordinary) (?:stock|shares)|com|new|del|/\w+/?|\(.*\))\.?$|\.com$"
)
# What a registered name says about the trade, and headlines leave out.
_TRADE = word_set(
    """& and ve group holding holdings hldgs companies platforms technologies technology systems
    motor communications wholesale international intl worldwide enterprises brands stores chase
    pharmaceuticals laboratories sanayi sanayii san ticaret tic fabrikalari fabrikasi isletmeleri
    iletisim hizmetleri elektronik birlesik magazalar magazalari marketler petrokimya polyester
    biskuvi giyim hava tasimaciligi turk otomobil uretim pazarlama"""
)
# These follow many a family's or town's name, which alone means something else.
_NEEDED_AFTER_ONE_WORD = word_set("holding")
_AND = {"and": "&", "ve": "&"}
_INSIDE_A_NAME = re.compile(r"[ .'!/+*-]{0,2}| - ")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CASES = r"(?:[dt][ae](?:n|ki)?|l[ae]|[ae]|[iu]n?)"
_AFTER_CONSONANT = re.compile(_CASES)
_AFTER_VOWEL = re.compile(r"n?d[ae](?:n|ki)?|yl[ae]|[ny][aeiu]|n[iu]n")
_SOFTENED = {"k": "g", "p": "b", "t": "d"}


def spellings(name: str) -> list[str]:
    """`name`, then what headlines make of it if it is a registered name: Ford Motor Co, Ford."""
    forms = [name]
    while (shorter := _without_legal_form(forms[-1])) != forms[-1]:
        forms.append(shorter)
    words = forms[-1].split()
    while len(words) > 1 and (len(forms) > 1 or fold(words[-1]) in ("group", "holdings")):
        last = fold(words.pop()).rstrip(".")
        if last not in _TRADE or (len(words) == 1 and not _stands_alone(words[0], last)):
            break
        if fold(words[-1]) not in ("&", "and", "ve"):
            forms.append(" ".join(words))
    first, _, rest = forms[-1].partition(" ")
    if rest and (fold(first) == "the" or (fold(first) == "turkiye" and " " in rest)):
        forms.append(rest)
    elif acronym := re.match(r"(\w{4,}) ?- ?T[üÜuU](?i:rk)", name):
        # Tüpraş-Türkiye Petrol Rafinerileri
        forms.append(acronym[1])
    return forms


def _without_legal_form(name: str) -> str:
    # Folding letter by letter keeps the positions.
    legal = _LEGAL.search("".join(fold(letter)[:1] or letter for letter in name))
    return name[: legal.start()] if legal and legal.start() else name


def _stands_alone(word: str, dropped: str) -> bool:
    return dropped not in _NEEDED_AFTER_ONE_WORD and usage(fold(word)) is not Usage.EVERYDAY


@dataclass(frozen=True, slots=True)
class _Entry(Generic[T]):
    value: T
    breaks: frozenset[int]
    """Where in the key a title may put a space."""
    gaps: frozenset[str]


@dataclass(frozen=True, slots=True)
class Hit(Generic[T]):
    value: T
    start: int
    stop: int
    ending: str
    """A suffix joined to the last word with no apostrophe."""


class PhraseIndex(Generic[T]):
    """Finds whole phrases in any case, spacing or inflection, in a time that ignores their number.

    A phrase's key is its letters alone, so J.P. Morgan, JP Morgan and JPMorgan are one phrase.
    """

    def __init__(self) -> None:
        self._entries: dict[str, list[_Entry[T]]] = defaultdict(list)
        self._prefixes: set[str] = set()

    def add(self, phrase: str, value: T) -> None:
        title = Title(_HUMP.sub(" ", phrase))
        parts = [_AND.get(word, word) for word in title.folded]
        entry = _Entry(value, frozenset(accumulate(map(len, parts))), frozenset(title.gaps[1:-1]))
        if key := "".join(parts):
            self._entries[key].append(entry)
            self._prefixes.update(accumulate(key))

    def search(self, title: Title) -> Iterator[Hit[T]]:
        for start, word in enumerate(title.folded):
            begins = word[:2] in self._prefixes
            if begins and not title.is_suffix(start):
                yield from self._search_from(title, start)

    def _search_from(self, title: Title, start: int) -> Iterator[Hit[T]]:
        key = ""
        gaps: list[tuple[int, str]] = []
        for at in range(start, len(title.words)):
            if key:
                gaps.append((len(key), title.gaps[at]))
            word = title.folded[at]
            for stem, ending in self._readings(key, _AND.get(word, word), title):
                for entry in self._entries[stem]:
                    if all(_fits(entry, *gap) for gap in gaps):
                        yield Hit(entry.value, start, at + 1, ending)
            key += _AND.get(word, word)
            if key not in self._prefixes:
                return

    def _readings(self, key: str, word: str, title: Title) -> Iterator[tuple[str, str]]:
        """The phrases that end in `word`, with whatever suffix is left over."""
        if key + word in self._entries:
            yield key + word, ""
        for cut in range(3, len(word)):
            stem, ending = key + word[:cut], word[cut:]
            if stem[:-1] not in self._prefixes:
                return
            hard = next((stem[:-1] + k for k, soft in _SOFTENED.items() if soft == stem[-1]), "")
            for form in (stem, hard) if ending[0] in "aeiu" else (stem,):
                if form not in self._entries or not _inflects(form, ending, title):
                    continue
                # "Garantisi" and "Metan" are words of their own; "Bankasının" is not.
                if (key and ending != "s") or not (is_ordinary(word) or is_ordinary(form)):
                    yield form, ending


def _fits(entry: _Entry[T], position: int, gap: str) -> bool:
    if gap in entry.gaps and position in entry.breaks:
        return True
    return gap in (".", "-", "'") or (
        position in entry.breaks and bool(_INSIDE_A_NAME.fullmatch(gap))
    )


def _inflects(stem: str, ending: str, title: Title) -> bool:
    if ending == "s":
        return len(stem) > 3 and not title.turkish
    vowels = [letter for letter in stem if letter in "aeiou"]
    if not vowels:
        # Initials take the suffix of the way they are said: THYnin.
        return bool(_AFTER_VOWEL.fullmatch(ending))
    pattern = _AFTER_VOWEL if stem[-1] in "aeiouy" else _AFTER_CONSONANT
    # A short ending could as well make another name: Dell, Della.
    return bool(pattern.fullmatch(ending)) and (len(ending) > 2 or title.turkish or len(stem) > 5)
