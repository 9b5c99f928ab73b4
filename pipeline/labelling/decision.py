"""From logits to probabilities, and from probabilities to labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.labelling.folder import Calibration
from pipeline.records import SENTIMENTS, Label, Verdict

Floats = NDArray[np.floating[Any]]

LABELS = (*SENTIMENTS, Label.OFF_TOPIC, Label.UNREADABLE)
NEGATIVE, NEUTRAL, POSITIVE, OFF_TOPIC, UNREADABLE = range(5)
FINANCE = 3
"""The column of the topic's logit or probability, after the three sentiments."""
CERTAIN = 20.0
"""A logit whose probability is 1, to eight places."""


def readable_rows(logits: Floats) -> list[int]:
    return list(map(int, np.flatnonzero(~np.isnan(logits).any(axis=1))))


def probabilities(logits: Floats, calibration: Calibration) -> Floats:
    """Three sentiment probabilities that sum to 1, then the probability of finance."""
    sentiment = logits[:, :FINANCE].astype(np.float64) / calibration.temperature
    sentiment = np.exp(sentiment - sentiment.max(axis=1, keepdims=True))
    finance = (1 + np.tanh(logits[:, FINANCE] / calibration.topic_temperature / 2)) / 2
    return np.column_stack([sentiment / sentiment.sum(axis=1, keepdims=True), finance])


def sentiments(p: Floats, margin: float) -> NDArray[np.intp]:
    """The likeliest class, or neutral where that is a direction with less than `margin`."""
    return np.where(p[:, :FINANCE].max(axis=1) < margin, NEUTRAL, p[:, :FINANCE].argmax(axis=1))


def labels(p: Floats, calibration: Calibration) -> NDArray[np.intp]:
    """Each row's label, as an index into `LABELS`."""
    return np.select(
        [np.isnan(p).any(axis=1), p[:, FINANCE] < calibration.topic_threshold],
        [UNREADABLE, OFF_TOPIC],
        sentiments(p, calibration.margin),
    )


def riskiness(p: Floats) -> Floats:
    """The probability of bad financial news, which `risk_threshold` is held against."""
    return np.nan_to_num(p[:, FINANCE] * p[:, NEGATIVE])


def verdicts(p: Floats, calibration: Calibration) -> list[Verdict]:
    rows = zip(
        labels(p, calibration).tolist(),
        sentiments(p, margin=0).tolist(),
        (riskiness(p) >= calibration.risk_threshold).tolist(),
        p.tolist(),
        strict=True,
    )
    return [
        Verdict(Label.UNREADABLE)
        if label == UNREADABLE
        else Verdict(
            label=LABELS[label],
            raw_label=LABELS[raw],
            p_finance=finance,
            p_negative=negative,
            p_neutral=neutral,
            p_positive=positive,
            score=None if label == OFF_TOPIC else positive - negative,
            risk=risk,
        )
        for label, raw, risk, (negative, neutral, positive, finance) in rows
    ]
