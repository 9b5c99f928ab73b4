"""Finding the watchlist's holdings in a title."""

import re
from collections.abc import Sequence

from pipeline.config import Holding
from pipeline.headlines.text import fold
from pipeline.records import Mention, Role

_WORD = re.compile(r"[^\W_]+")
_TICKER = re.compile(r"(?<=[$(:])[A-Z]+\b|\b[A-Z]{4,}\b")


class Watchlist:
    def __init__(self, holdings: Sequence[Holding]) -> None:
        self._symbols = {holding.symbol for holding in holdings}
        self._names = {
            tuple(_WORD.findall(fold(name))): holding.symbol
            for holding in holdings
            for name in holding.names
        }

    def find(self, title: str) -> list[Mention]:
        found = {code: code for code in _TICKER.findall(title) if code in self._symbols}
        words = list(_WORD.finditer(title))
        for start, first in enumerate(words):
            key: tuple[str, ...] = ()
            for last in words[start : start + 5]:
                key += (fold(last[0]),)
                if key in self._names:
                    found[self._names[key]] = title[first.start() : last.end()]
        return [Mention(symbol, matched, Role.SUBJECT) for symbol, matched in found.items()]
