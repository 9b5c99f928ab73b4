"""Labels as people write them."""

from pipeline.records import Label
from pipeline.tables.columns import plain

_SPELLINGS = {
    Label.NEGATIVE: "negative neg bearish bad olumsuz negatif",
    Label.NEUTRAL: "neutral neu neut nötr tarafsız",
    Label.POSITIVE: "positive pos bullish good olumlu pozitif",
    Label.OFF_TOPIC: "offtopic off irrelevant unrelated nonfinance notfinance konudışı ilgisiz",
}
_LABELS = {plain(word): label for label, words in _SPELLINGS.items() for word in words.split()}


def read_label(text: str) -> Label | None:
    return _LABELS.get(plain(text))
