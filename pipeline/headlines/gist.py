"""What a title says, with its wording taken out: terms, names, amounts and dates."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache

from pipeline.headlines.amounts import Amount, is_part_of_amount, read_amounts
from pipeline.headlines.story_words import (
    BACKDROP,
    CALENDAR,
    EVENTS,
    FILLER,
    MARKETS,
    PHRASE,
    SENSES,
    backdrop_of,
    sense_of,
)
from pipeline.headlines.text import fold, title_key
from pipeline.headlines.words import Title, Usage, is_ordinary, usage, word_table

_LONGEST = 400
_DOTTED = re.compile(r"\b(?:[A-Z]\.){2,}")
_BRACKETED_TICKER = re.compile(r"(?<=\S) \((?:\w+: ?[\w.]+|(?![QH]\d)[A-Z][A-Z.]{0,5})\)")
_NEGATED = re.compile(r"^t$|..m(?:[ae](?:y[ae]c[ae]k|di)|[iu]yor)$")
_ACRONYM = re.compile(r"\b[A-ZÇĞİÖŞÜ]{2,4}\b")
_ENGLISH_ENDING = re.compile(r"(?:ies|ied|es|s|ed|d|ing|ly)")
_TURKISH_ENDING = re.compile(
    r"(?:l[ae]r)?(?:s?[iu])?(?:n?[dt][ae](?:n|ki)?|[ny]?[aeiu]|n?[iu]n|y?l[ae])?"
    r"|[dt][iu]|[iu]?yor|y?[ae]c[ae]k|m[iu]s|m[ae]k?|l[iu]k?"
)


@dataclass(frozen=True, slots=True)
class Gist:
    key: int
    order: tuple[str, ...]
    """The terms as they come. A term is a stem, or the sense that several words share."""
    weights: dict[str, float]
    """For each term, from 0 to 1: how rare it is."""
    total: float
    names: frozenset[str]
    capitalised: frozenset[str]
    acronyms: frozenset[str]
    initials: str
    """For each term of `order`, its first letter if that was a capital, or else a space."""
    events: frozenset[str]
    amounts: tuple[Amount, ...]
    text: str


@lru_cache(maxsize=2**13)
def gist_of(text: str) -> Gist:
    plain = _DOTTED.sub(lambda initials: initials[0].replace(".", ""), text[:_LONGEST])
    title = Title(_BRACKETED_TICKER.sub("", plain))
    line = " ".join(title.folded)
    phrases = _phrases(line)
    order, names, capitalised = [], set(), set()
    position = 0
    for at, word in enumerate(title.folded):
        start, position = position, position + len(word) + 1
        if _NEGATED.search(word) and (word != "t" or title.is_suffix(at)):
            order.append("not")
        if start in phrases:
            order += filter(None, [phrases[start]])
        elif (found := _term(word)) and not title.is_suffix(at):
            term, could_be_name = found
            order.append(term)
            if not title.words[at].islower() and term not in SENSES and term not in CALENDAR:
                capitalised.add(term)
                if (could_be_name or _written_as_name(title, at)) and term not in MARKETS:
                    names.add(term)
    weights = {term: _rarity(term) for term in order}
    return Gist(
        key=title_key(text),
        order=tuple(order),
        weights=weights,
        total=sum(weights.values()),
        names=frozenset(names),
        capitalised=frozenset(capitalised),
        acronyms=frozenset(map(fold, _ACRONYM.findall(plain))).intersection(names) - BACKDROP,
        initials="".join(term[0] if term in capitalised else " " for term in order),
        events=EVENTS.intersection(order),
        amounts=read_amounts(fold(title.text)),
        text=line,
    )


def _written_as_name(title: Title, at: int) -> bool:
    word = title.words[at]
    turkish_suffix = title.is_suffix(at + 1) and len(title.folded[at + 1]) > 1
    initials = 2 <= len(word) <= 4 and word.isupper() and not title.text.isupper()
    return title.case_tells(at) or turkish_suffix or initials


def _phrases(line: str) -> dict[int, str]:
    """For each phrase, its sense at its first word's offset, and "" at its last word's."""
    found: dict[int, str] = {}
    position = 0
    # Phrases may hold others, as "cuts full year outlook" does.
    while match := PHRASE.search(line, position):
        found.setdefault(match.start(), match.lastgroup or "")
        found.setdefault(line.rfind(" ", 0, match.end()) + 1, "")
        position = match.start() + 1
    return found


@lru_cache(maxsize=2**15)
def _term(word: str) -> tuple[str, bool] | None:
    """A word's term, if it has one, and whether the word is strange enough to be a name."""
    if not word or word in FILLER or is_part_of_amount(word):
        return None
    if backdrop := backdrop_of(word):
        return backdrop, True
    stem = _stem(word)
    if sense := sense_of(word) or sense_of(stem):
        return sense, False
    if stem[:6] in SENSES or stem in SENSES:
        # "Exit" and "opening" are spelled like a sense that they do not have.
        return stem[:4] + "-", False
    if word in CALENDAR or stem in CALENDAR:
        return _first_spelling(CALENDAR.get(word) or CALENDAR[stem]), False
    if is_ordinary(word) or (stem != word and is_ordinary(stem)):
        return stem[:6], False
    return stem, len(word) > 1


@cache
def _first_spelling(date: tuple[str, int]) -> str:
    return next(word for word, meaning in CALENDAR.items() if meaning == date)


def _stem(word: str) -> str:
    """The shortest known word that `word` is an inflection of."""
    known = word_table()
    for cut in range(4, len(word)):
        stem, ending = word[:cut], word[cut:]
        if _ENGLISH_ENDING.fullmatch(ending):
            forms = (stem, stem + "e", stem + "y") if ending[0] in "ie" else (stem,)
        elif _TURKISH_ENDING.fullmatch(ending):
            forms = (stem,)
        else:
            continue
        for form in forms:
            # A name is not cut down to a word, nor a common word to a rare one.
            usual = form in known and known[form][1] * 4 >= known.get(word, (None, 0))[1]
            if usual and (usage(word) is not Usage.NAME or form in CALENDAR or len(ending) > 2):
                return form
    return word


@cache
def _start_counts() -> Counter[str]:
    counts = Counter[str]()
    for word, (_, count) in word_table().items():
        counts[word[:6]] += count
    return counts


@lru_cache(maxsize=2**15)
def _rarity(term: str) -> float:
    if term in SENSES:
        return 0.55 if term in EVENTS else 0.35
    count = _start_counts()[term] if len(term) <= 6 else word_table().get(term, (None, 0))[1]
    return math.log(100_000 / (count + 4)) / math.log(25_000)
