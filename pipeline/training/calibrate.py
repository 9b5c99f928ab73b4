"""Fitting a model's temperatures and thresholds to labelled rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pipeline.labelling.decision import (
    FINANCE,
    NEGATIVE,
    OFF_TOPIC,
    Floats,
    probabilities,
    readable_rows,
    riskiness,
)
from pipeline.labelling.folder import Calibration
from pipeline.training.examples import Example
from pipeline.training.metrics import Labels, macro_f1, sentiment_predictions, truth_of
from pipeline.training.recipe import Calibrating
from pipeline.training.splits import folds

FEWEST_ROWS = 10
"""Of each kind that a value is fitted on. With fewer, the value stays as it was."""

_FEWEST_OF_A_LANGUAGE = 50
_TEMPERATURES = np.geomspace(0.25, 8, 101)
_MARGINS = np.arange(0.33, 0.9, 0.01)
_TOPIC_THRESHOLDS = np.arange(0.1, 0.9, 0.01)


def _best(candidates: Floats, score: Callable[[float], float]) -> float:
    """The middle one of the candidates that score highest."""
    scores = np.array([score(candidate) for candidate in candidates])
    tied = candidates[scores >= scores.max() - 1e-12]
    return float(tied[len(tied) // 2])


def log_likelihood(logits: Floats, truth: Labels, temperature: float = 1.0) -> float:
    """The mean log probability of the true sentiment, over the finance rows."""
    finance = truth != OFF_TOPIC
    p = probabilities(logits[finance], Calibration(temperature=temperature))
    return float(np.log(p[np.arange(len(p)), truth[finance]] + 1e-12).mean())


def _topic_log_likelihood(logits: Floats, truth: Labels, temperature: float) -> float:
    towards_truth = np.where(truth == OFF_TOPIC, -1, 1) * logits[:, FINANCE]
    return float(-np.logaddexp(0, -towards_truth / temperature).mean())


def _margin(p: Floats, truth: Labels) -> float:
    return _best(_MARGINS, lambda margin: macro_f1(truth, sentiment_predictions(p, margin)))


def _topic_threshold(p: Floats, truth: Labels) -> float:
    finance = (truth != OFF_TOPIC).astype(np.intp)
    return _best(
        _TOPIC_THRESHOLDS, lambda at: macro_f1(finance, (p[:, FINANCE] >= at).astype(np.intp))
    )


def _risk_threshold(risks: Floats, recall: float) -> float:
    """Low enough that a new negative headline clears it with probability `recall`."""
    may_miss = int((1 - recall) * (len(risks) + 1) + 1e-9)
    return float(np.floor(np.sort(risks)[max(0, may_miss - 1)] * 1e4) / 1e4)


def calibrate(
    logits: Floats, examples: Sequence[Example], start: Calibration, settings: Calibrating
) -> Calibration:
    readable = readable_rows(logits)
    logits, examples = logits[readable], [examples[i] for i in readable]
    truth, fitted = truth_of(examples), start
    finance = truth != OFF_TOPIC

    def across_folds(fit: Callable[[Floats, Labels], float], rows: Labels) -> float:
        p = probabilities(logits[rows], fitted)
        parts = folds([examples[i] for i in rows], settings.folds)
        return round(float(np.mean([fit(p[part], truth[rows][part]) for part, _ in parts])), 3)

    if finance.sum() >= 3 * FEWEST_ROWS:
        temperature = _best(_TEMPERATURES, lambda t: log_likelihood(logits, truth, t))
        fitted = replace(fitted, temperature=round(temperature, 3))
        if settings.margin:
            fitted = replace(fitted, margin=across_folds(_margin, np.flatnonzero(finance)))
    if min(finance.sum(), (~finance).sum()) >= FEWEST_ROWS:
        temperature = _best(_TEMPERATURES, lambda t: _topic_log_likelihood(logits, truth, t))
        fitted = replace(fitted, topic_temperature=round(temperature, 3))
        fitted = replace(
            fitted, topic_threshold=across_folds(_topic_threshold, np.arange(len(truth)))
        )
    if (truth == NEGATIVE).sum() >= FEWEST_ROWS:
        risks = riskiness(probabilities(logits[truth == NEGATIVE], fitted))
        languages = np.array([row.language for row in examples])[truth == NEGATIVE]
        # One language's easy rows must not hide the bad news that is missed in another.
        parts = [risks[languages == language] for language in set(languages)]
        parts = [risks, *(part for part in parts if len(part) >= _FEWEST_OF_A_LANGUAGE)]
        lowest = min(_risk_threshold(part, settings.recall) for part in parts)
        fitted = replace(fitted, risk_threshold=lowest)
    return fitted
