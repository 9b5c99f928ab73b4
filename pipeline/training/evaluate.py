"""Everything that is measured of one model on one set of rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.labelling.decision import (
    FINANCE,
    LABELS,
    NEGATIVE,
    OFF_TOPIC,
    UNREADABLE,
    Floats,
    labels,
    probabilities,
    riskiness,
)
from pipeline.labelling.folder import Calibration
from pipeline.training import metrics
from pipeline.training.examples import Example
from pipeline.training.metrics import ClassScore, Estimate, Labels, macro_f1

_MISTAKES = 15
_BINS = 10
_CURVE_POINTS = 100
_MOST_SLICES = 12


@dataclass(frozen=True)
class Scored:
    """A model's output for some rows. In cross-validation each fold has its own thresholds."""

    p: Floats
    predicted: Labels
    without_margin: Labels
    sentiment: Labels
    """As `predicted`, with the filter off."""
    flagged: Labels

    @classmethod
    def of(cls, logits: Floats, calibration: Calibration, *, topical: bool) -> "Scored":
        """Rows that are not `topical` say nothing of topic, and are scored with the filter off."""
        p = probabilities(logits, calibration)
        if not topical:
            p[:, FINANCE] = 1
        no_margin = Calibration(topic_threshold=calibration.topic_threshold)
        return cls(
            p,
            labels(p, calibration),
            labels(p, no_margin),
            metrics.sentiment_predictions(p, calibration.margin),
            (riskiness(p) >= calibration.risk_threshold).astype(np.intp),
        )

    @classmethod
    def gathered(cls, parts: Sequence[tuple[Labels, "Scored"]]) -> "Scored":
        """Join folds, each with the indices of its rows, back into the rows' order."""
        order = np.argsort(np.concatenate([rows for rows, _ in parts]))
        fields = zip(*(vars(part).values() for _, part in parts), strict=True)
        return cls(*(np.concatenate(field)[order] for field in fields))


@dataclass(frozen=True)
class Slice:
    by: str
    name: str
    rows: int
    macro_f1: float
    negative_recall: float | None


@dataclass(frozen=True)
class Mistake:
    text: str
    truth: str
    predicted: str
    confidence: float


@dataclass(frozen=True)
class Bin:
    rows: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Evaluation:
    model: str
    rows: int
    trained_on: int
    accuracy: float
    macro_f1: Estimate
    classes: list[ClassScore]
    confusion: dict[str, dict[str, int]]
    without_margin: Estimate
    classes_without_margin: list[ClassScore]
    sentiment_f1: float | None
    topic_f1: float | None
    risk: ClassScore | None
    negative_curve: list[tuple[float, float, float]]
    """Threshold, precision and recall."""
    calibration_error: float
    reliability: list[Bin]
    slices: list[Slice]
    mistakes: list[Mistake]
    gain: Estimate | None
    """In macro-F1, over the first model of a comparison."""


def _curve(risks: Floats, negative: Labels) -> list[tuple[float, float, float]]:
    """A point for each of up to a hundred thresholds that some negative row just clears."""
    caught, everything = np.sort(risks[negative == 1]), np.sort(risks)
    thresholds = np.unique(caught[np.linspace(0, len(caught) - 1, _CURVE_POINTS).astype(int)])
    hits, flagged = (len(rows) - np.searchsorted(rows, thresholds) for rows in (caught, everything))
    return list(
        zip(
            thresholds.tolist(),
            (hits / flagged).tolist(),
            (hits / len(caught)).tolist(),
            strict=True,
        )
    )


def _reliability(p: Floats, truth: Labels) -> list[Bin]:
    rows = (truth != OFF_TOPIC) & ~np.isnan(p).any(axis=1)
    confidence, right = (
        p[rows, :FINANCE].max(axis=1),
        p[rows, :FINANCE].argmax(axis=1) == truth[rows],
    )
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    members = [bins == number for number in np.unique(bins)]
    return [Bin(int(m.sum()), float(confidence[m].mean()), float(right[m].mean())) for m in members]


def _length(example: Example) -> str:
    words = len(example.text.split())
    return "up to 7 words" if words <= 7 else "8 to 12 words" if words <= 12 else "13 words or more"


def _slices(examples: Sequence[Example], truth: Labels, predicted: Labels) -> list[Slice]:
    slices = []
    for by, names in {
        "language": [example.language for example in examples],
        "source": [example.source for example in examples],
        "length": [_length(example) for example in examples],
    }.items():
        members = defaultdict(list)
        for index, name in enumerate(names):
            members[name].append(index)
        members.pop("", None)
        for name in sorted(members, key=lambda name: -len(members[name]))[:_MOST_SLICES]:
            true, said = truth[members[name]], predicted[members[name]]
            caught = said[true == NEGATIVE] == NEGATIVE
            recall = float(caught.mean()) if len(caught) else None
            slices.append(Slice(by, name, len(true), macro_f1(true, said), recall))
    return slices


def _mistakes(examples: Sequence[Example], truth: Labels, scored: Scored) -> list[Mistake]:
    p, said = scored.p, scored.predicted
    four_way = np.column_stack([p[:, :FINANCE] * p[:, [FINANCE]], 1 - p[:, FINANCE]])
    wrong = [
        Mistake(examples[i].text, LABELS[truth[i]], LABELS[said[i]], float(four_way[i, said[i]]))
        for i in np.flatnonzero((said != truth) & (said != UNREADABLE)).tolist()
    ]
    return sorted(wrong, key=lambda mistake: -mistake.confidence)[:_MISTAKES]


def evaluate(
    model: str,
    examples: Sequence[Example],
    scored: Scored,
    *,
    trained_on: int = 0,
    against: Scored | None = None,
) -> Evaluation:
    truth, said = metrics.truth_of(examples), scored.predicted
    finance, negative = truth != OFF_TOPIC, (truth == NEGATIVE).astype(np.intp)
    classes, macro = metrics.class_scores(truth, said)
    raw_classes, raw_macro = metrics.class_scores(truth, scored.without_margin)
    matrix, bins = metrics.confusion(truth, said), _reliability(scored.p, truth)
    columns = np.union1d(truth, said)
    on_topic = (said != OFF_TOPIC).astype(np.intp)
    return Evaluation(
        model=model,
        rows=len(truth),
        trained_on=trained_on,
        accuracy=float((truth == said).mean()),
        macro_f1=macro,
        classes=classes,
        confusion={
            LABELS[t]: {LABELS[s]: int(matrix[t, s]) for s in columns} for t in np.unique(truth)
        },
        without_margin=raw_macro,
        classes_without_margin=raw_classes,
        sentiment_f1=macro_f1(truth[finance], scored.sentiment[finance]) if finance.any() else None,
        topic_f1=None if finance.all() else macro_f1(finance.astype(np.intp), on_topic),
        # Inverted, since the negative class is number 0.
        risk=metrics.class_scores(1 - negative, 1 - scored.flagged)[0][0]
        if negative.any()
        else None,
        negative_curve=_curve(riskiness(scored.p), negative) if negative.any() else [],
        calibration_error=sum(b.rows * abs(b.confidence - b.accuracy) for b in bins)
        / max(1, sum(b.rows for b in bins)),
        reliability=bins,
        slices=_slices(examples, truth, said),
        mistakes=_mistakes(examples, truth, scored),
        gain=metrics.gain(truth, against.predicted, said) if against else None,
    )
