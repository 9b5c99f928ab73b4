"""Finding the watchlist's holdings in a title."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from pipeline.config import Holding
from pipeline.headlines.names import Hit, PhraseIndex, spellings
from pipeline.headlines.namesakes import OTHER_SENSES, is_company
from pipeline.headlines.roles import is_house, role_of
from pipeline.headlines.tickers import is_ticker, ticker_of
from pipeline.headlines.words import Title
from pipeline.records import Mention, Role


class _Kind(Enum):
    NAME = auto()
    TICKER = auto()
    INITIALS = auto()
    """A ticker that also abbreviates the name."""
    EXCLUDE = auto()
    OTHER_SENSE = auto()


@dataclass(frozen=True, slots=True)
class _Phrase:
    kind: _Kind
    text: str
    symbol: str = ""


class Watchlist:
    """Build it once: `find` then takes about the same time for any number of holdings."""

    def __init__(self, holdings: Sequence[Holding]) -> None:
        self._index = PhraseIndex[_Phrase]()
        self._houses = {each.symbol for each in holdings if any(map(is_house, each.names))}
        given = {tuple(Title(name).folded) for each in holdings for name in each.names}
        for holding in holdings:
            for phrase in _phrases(holding, given):
                self._index.add(phrase.text, phrase)
        for text in OTHER_SENSES:
            self._index.add(text, _Phrase(_Kind.OTHER_SENSE, text))

    def find(self, title: str) -> list[Mention]:
        """At most one mention for each symbol, in the title's order."""
        cut = Title(title)
        hits = [hit for hit in self._index.search(cut) if _holds(cut, hit)]
        found: dict[str, Mention] = {}
        for hit in hits:
            symbol = hit.value.symbol
            if hit.value.kind in (_Kind.EXCLUDE, _Kind.OTHER_SENSE):
                continue
            if symbol in found and (found[symbol].role is Role.SUBJECT or _is_label(cut, hit)):
                continue
            if any(_overrules(other, hit) for other in hits):
                continue
            house = symbol in self._houses
            role = role_of(cut, hit.start, hit.stop, ending=hit.ending, house=house)
            if symbol not in found or role is Role.SUBJECT:
                begin, end = cut.span(hit.start, hit.stop)
                found[symbol] = Mention(symbol, title[begin:end], role)
        return list(found.values())


def _phrases(holding: Holding, given: set[tuple[str, ...]]) -> set[_Phrase]:
    names = set(holding.names)
    for name in holding.names:
        short = spellings(name)[1:]
        # A name that the user wrote for one holding is not guessed for another.
        names.update(form for form in short if tuple(Title(form).folded) not in given)
    ticker = ticker_of(holding.symbol)
    initials = {"".join(word[0] for word in name.split()).upper() for name in names}
    kind = _Kind.INITIALS if ticker in initials else _Kind.TICKER
    return {
        _Phrase(kind, ticker, holding.symbol),
        *(_Phrase(_Kind.NAME, name, holding.symbol) for name in names),
        *(_Phrase(_Kind.EXCLUDE, text, holding.symbol) for text in holding.exclude),
    }


def _holds(title: Title, hit: Hit[_Phrase]) -> bool:
    kind = hit.value.kind
    if kind is _Kind.NAME:
        return is_company(title, hit.start, hit.stop, name=hit.value.text)
    if kind in (_Kind.TICKER, _Kind.INITIALS):
        return not hit.ending and is_ticker(
            title, hit.start, hit.stop, initials=kind is _Kind.INITIALS
        )
    return True


def _is_label(title: Title, hit: Hit[_Phrase]) -> bool:
    """A ticker in brackets after a name has that name's role."""
    return hit.value.kind is not _Kind.NAME and title.gaps[hit.stop].startswith((")", ".", "]"))


def _overrules(other: Hit[_Phrase], hit: Hit[_Phrase]) -> bool:
    if not (other.start <= hit.start and hit.stop <= other.stop):
        return False
    if other.value.kind is _Kind.EXCLUDE:
        return other.value.symbol == hit.value.symbol
    return other.stop - other.start > hit.stop - hit.start
