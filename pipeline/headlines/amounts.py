"""The numbers in a title, read so that $1.8bn, 1.8 billion dollars and 1,8 milyar dolar agree."""

import re
from dataclasses import dataclass
from enum import Enum, auto

_SCALES = {
    **dict.fromkeys(("k", "thousand", "bin"), 1e3),
    **dict.fromkeys(("m", "mn", "mln", "million", "milyon"), 1e6),
    **dict.fromkeys(("b", "bn", "bln", "billion", "milyar"), 1e9),
    **dict.fromkeys(("t", "tn", "trillion", "trilyon"), 1e12),
}
_UNITS = {
    **dict.fromkeys(("%", "yuzde", "percent", "per cent", "pct"), "%"),
    **dict.fromkeys(("$", "usd", "dollar", "dolar"), "$"),
    **dict.fromkeys(("€", "eur", "avro"), "€"),
    **dict.fromkeys(("£", "gbp", "pound", "sterlin"), "£"),
    **dict.fromkeys(("₺", "tl", "lira"), "₺"),
}
_DIGITS = re.compile(r"(?<![\w.,])[0-9]{1,15}(?:[.,][0-9]{1,15}){0,5}")
_BEFORE = re.compile(r"([%$€£₺]|yuzde|usd|eur|gbp) ?$")
_AFTER = re.compile(
    r"(?:[ -]?(thousand|[mb]illion|trillion|mily(?:on|ar)|trilyon|bin(?=(?:d?en?|i|lik)?\b))[a-z]*"
    r"| ?([mb]l?n|tn)\b|([kmbt])\b)?"
    rf"(?: ?({'|'.join(map(re.escape, _UNITS))})(?! ?[0-9]{{1,3}}(?![0-9])))?"
)
_AMOUNT_WORD = re.compile(
    r"\d*(?:thousand|[mb]illion|trillion|mily[oa][nr]|trilyon|(?:bin|[mb]l?n)$)|\d+(?:[kmbts]|tn)?$"
)


class Kind(Enum):
    PERCENT = auto()
    YEAR = auto()
    SMALL = auto()
    """A day of the month, a rank or a count of a few."""
    BARE = auto()
    """A count, or part of a name: 737, S&P 500."""
    SUM = auto()


@dataclass(frozen=True, slots=True)
class Amount:
    kind: Kind
    unit: str
    value: float
    step: float
    """What its last significant digit is worth."""

    def agrees(self, other: "Amount") -> bool:
        """Equal, or one is the other rounded: 48,700 and 50,000, but not 0.25 and 0.26."""
        gap = abs(self.value - other.value)
        if gap <= 1e-9 * self.value:
            return True
        rounded = self.kind is other.kind is not Kind.YEAR and self.step != other.step
        return rounded and gap < max(self.step, other.step) and gap <= 0.1 * self.value

    def measures_as(self, other: "Amount") -> bool:
        """Whether they could contradict each other. A fine in euros is also one in dollars."""
        if self.unit != other.unit and {self.unit, other.unit} <= {"$", "€", "£"}:
            return max(self.value, other.value) > 1.6 * min(self.value, other.value)
        counts = (Kind.BARE, Kind.SUM)
        alike = self.kind is other.kind or (self.kind in counts and other.kind in counts)
        return alike and self.unit == other.unit


def is_part_of_amount(word: str) -> bool:
    return bool(_AMOUNT_WORD.match(word))


def read_amounts(folded: str) -> tuple[Amount, ...]:
    return tuple(_amount(folded, digits) for digits in _DIGITS.finditer(folded))


def _amount(text: str, match: re.Match[str]) -> Amount:
    before = _BEFORE.search(text, max(match.start() - 6, 0), match.start())
    after = _AFTER.match(text, match.end())
    word, short, letter, unit_after = after.groups() if after else [None] * 4
    unit = _UNITS.get(before[1] if before else unit_after or "", "")
    *groups, last = re.split("[.,]", match[0])
    # Either language's mark before three digits parts thousands, except after a bare 0.
    decimals = len(last) if groups and (len(last) != 3 or groups == ["0"]) else 0
    digits = "".join(groups) + last
    scale = _SCALES.get(word or short or letter or "", 1) / 10**decimals
    value = int(digits) * scale
    if unit == "%":
        kind = Kind.PERCENT
    elif unit or groups or scale != 1:
        kind = Kind.SUM
    else:
        kind = Kind.YEAR if 2000 < value < 2100 else Kind.SMALL if value <= 31 else Kind.BARE
    return Amount(kind, unit, value, scale * 10 ** (len(digits) - len(digits.rstrip("0"))))
