"""How well the model agrees with a person."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from pipeline.records import Label

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Share:
    hits: int
    tries: int

    @property
    def rate(self) -> float:
        return self.hits / self.tries

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        middle = self.hits + _Z**2 / 2
        reach = _Z * sqrt(self.hits * (1 - self.rate) + _Z**2 / 4)
        scale = self.tries + _Z**2
        return max(0, (middle - reach) / scale), min(1, (middle + reach) / scale)


@dataclass(frozen=True)
class Agreement:
    pairs: Counter[tuple[Label, Label]]
    """Counts by the person's label, then the model's."""

    @property
    def overall(self) -> Share:
        return Share(sum(self.pairs[label, label] for label in Label), self.pairs.total())

    def recall(self, label: Label) -> Share:
        return Share(self.pairs[label, label], sum(self.pairs[label, other] for other in Label))

    def precision(self, label: Label) -> Share:
        return Share(self.pairs[label, label], sum(self.pairs[other, label] for other in Label))
