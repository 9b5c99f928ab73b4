"""Logistic regression: on word counts as a baseline, and on embeddings as a model's head."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from pipeline.labelling.decision import CERTAIN, FINANCE, OFF_TOPIC, Floats
from pipeline.training.examples import Example
from pipeline.training.lessons import class_weights
from pipeline.training.metrics import truth_of


def fit_head(features: Any, examples: Sequence[Example], weights: str) -> tuple[Floats, Floats]:
    """The weights and biases of the four logits. A class with no examples is never chosen."""
    truth = truth_of(examples)
    finance = truth != OFF_TOPIC
    matrix, bias = np.zeros((FINANCE + 1, features.shape[1])), np.full(FINANCE + 1, -CERTAIN)
    if len(classes := np.unique(truth[finance])) > 1:
        weight = class_weights(examples, weights)[truth[finance]]
        fitted = LogisticRegression(max_iter=2000).fit(features[finance], truth[finance], weight)
        bias[classes] = 0  # with two classes, the first is the reference
        matrix[classes[-len(fitted.coef_) :]], bias[classes[-len(fitted.coef_) :]] = (
            fitted.coef_,
            fitted.intercept_,
        )
    else:
        bias[classes] = 0
    if finance.all():
        bias[FINANCE] = CERTAIN
    else:
        matrix[FINANCE], bias[FINANCE] = fit_filter(features, examples)
    return matrix, bias


def fit_filter(features: Any, examples: Sequence[Example]) -> tuple[Floats, float]:
    """The weights and bias of the finance logit."""
    finance = truth_of(examples) != OFF_TOPIC
    fitted = LogisticRegression(class_weight="balanced", max_iter=2000).fit(features, finance)
    return fitted.coef_[0], float(fitted.intercept_[0])


def fit_tfidf(examples: Sequence[Example], weights: str) -> Callable[[Sequence[str]], Floats]:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    matrix, bias = fit_head(words.fit_transform([e.text for e in examples]), examples, weights)
    return lambda texts: np.asarray(words.transform(texts) @ matrix.T + bias)
