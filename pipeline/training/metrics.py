"""Scoring labels against the truth. Labels here are indices into `decision.LABELS`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.labelling import decision
from pipeline.labelling.decision import LABELS, UNREADABLE, Floats
from pipeline.training.examples import Example

Labels = NDArray[np.intp]

_RESAMPLES = 1000


def truth_of(examples: Sequence[Example]) -> Labels:
    return np.array([LABELS.index(example.label) for example in examples], np.intp)


def sentiment_predictions(p: Floats, margin: float) -> Labels:
    return np.where(np.isnan(p).any(axis=1), UNREADABLE, decision.sentiments(p, margin))


def confusion(truth: Labels, predicted: Labels) -> NDArray[np.intp]:
    """Rows are the truth, and columns the prediction."""
    size = len(LABELS)
    return np.bincount(truth * size + predicted, minlength=size * size).reshape(size, size)


def _figures(matrices: NDArray[np.intp]) -> Floats:
    """Precision, recall and F1 along a new last axis, for each class of each matrix."""
    hits = np.diagonal(matrices, axis1=-2, axis2=-1)
    said, true = matrices.sum(axis=-2), matrices.sum(axis=-1)
    return np.stack(
        [hits / np.maximum(n, 1) for n in (said, true)] + [2 * hits / np.maximum(said + true, 1)],
        axis=-1,
    )


def macro_f1(truth: Labels, predicted: Labels) -> float:
    """The mean F1 of the classes that the truth holds."""
    return float(_figures(confusion(truth, predicted))[np.unique(truth), 2].mean())


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def _estimate(value: float, resampled: Floats) -> Estimate:
    return Estimate(float(value), *map(float, np.percentile(resampled, [2.5, 97.5])))


@dataclass(frozen=True)
class ClassScore:
    label: str
    rows: int
    precision: Estimate
    recall: Estimate
    f1: Estimate


def _resampled(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Drawing rows with replacement is the same as drawing their cells, and far quicker."""
    draws = np.random.default_rng(0).multinomial(
        counts.sum(), counts.ravel() / counts.sum(), _RESAMPLES
    )
    return draws.reshape(_RESAMPLES, *counts.shape)


def class_scores(truth: Labels, predicted: Labels) -> tuple[list[ClassScore], Estimate]:
    """Each true class's figures, and the macro-F1."""
    matrix, present = confusion(truth, predicted), np.unique(truth)
    figures, resampled = _figures(matrix), _figures(_resampled(matrix))
    scores = [
        ClassScore(
            LABELS[c],
            int(matrix[c].sum()),
            *(_estimate(figures[c, i], resampled[:, c, i]) for i in range(3)),
        )
        for c in present
    ]
    return scores, _estimate(figures[present, 2].mean(), resampled[:, present, 2].mean(axis=1))


def gain(truth: Labels, before: Labels, after: Labels) -> Estimate:
    """The rise in macro-F1, resampling the same rows for both."""
    counts = np.zeros((len(LABELS),) * 3, np.intp)
    np.add.at(counts, (truth, before, after), 1)
    draws, present = _resampled(counts), np.unique(truth)
    old, new = (_figures(draws.sum(axis=axis))[:, present, 2].mean(axis=1) for axis in (3, 2))
    return _estimate(macro_f1(truth, after) - macro_f1(truth, before), new - old)
