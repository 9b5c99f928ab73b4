"""From labelled rows, and teachers' opinions, to the targets that the loss is taken against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.labelling.decision import FINANCE, OFF_TOPIC, Floats
from pipeline.training.examples import Example, is_topical
from pipeline.training.metrics import truth_of

_POWERS = {"none": 0.0, "sqrt": 0.5, "balanced": 1.0}


@dataclass(frozen=True)
class Lessons:
    """What the network is to learn, one row a text."""

    texts: list[str]
    sentiment: NDArray[np.float32]
    """Three probabilities times the row's weight; all zero where there is no sentiment."""
    finance: NDArray[np.float32]
    """The probability that the row is on topic; NaN where that is unknown."""
    repeat: NDArray[np.float32]
    """How often the row is seen in an epoch, on average."""

    @classmethod
    def of(cls, texts: list[str], sentiment: Floats, finance: Floats, repeat: Floats) -> "Lessons":
        return cls(texts, *(array.astype(np.float32) for array in (sentiment, finance, repeat)))


def class_weights(examples: Sequence[Example], kind: str) -> Floats:
    """One weight a sentiment. "balanced" makes each class count alike in total."""
    counts = np.bincount(truth_of(examples), minlength=FINANCE)[:FINANCE]
    return np.asarray((counts.sum() / FINANCE / np.maximum(counts, 1)) ** _POWERS[kind])


def from_labels(
    examples: Sequence[Example], weights: str, no_topic: Sequence[str], repeat: dict[str, float]
) -> Lessons:
    truth = truth_of(examples)
    sentiment = np.eye(FINANCE + 1)[truth, :FINANCE] * class_weights(examples, weights)
    # Rows that are all on topic would only teach the filter to let everything through.
    silent = np.array([e.source in no_topic for e in examples]) | (not is_topical(examples))
    finance = np.where(silent, np.nan, truth != OFF_TOPIC)
    times = np.array([repeat.get(example.source, 1.0) for example in examples])
    return Lessons.of([example.text for example in examples], sentiment, finance, times)


def with_opinions(
    lessons: Lessons, unlabelled: list[str], p: Floats, shares: Floats, repeat: float
) -> Lessons:
    """Mix in teachers' probabilities `p`, which cover the lessons' texts and then `unlabelled`.

    `shares` has their part in each lesson. A row of NaN is no opinion, and changes nothing.
    """
    count, silent = len(lessons.texts), np.isnan(p[:, FINANCE])
    shares, p = np.where(silent[:count], 0, shares), np.nan_to_num(p)
    taught = lessons.sentiment.sum(axis=1, keepdims=True) * p[:count, :FINANCE]
    sentiment = lessons.sentiment + shares[:, None] * (taught - lessons.sentiment)
    finance = lessons.finance + shares * (p[:count, FINANCE] - lessons.finance)
    return Lessons.of(
        lessons.texts + unlabelled,
        np.concatenate([sentiment, p[count:, :FINANCE] * p[count:, [FINANCE]]]),
        np.concatenate([finance, p[count:, FINANCE]]),
        np.concatenate([lessons.repeat, np.where(silent[count:], 0, repeat)]),
    )
