"""Evaluations as tables, which the terminal, the report and the model card all show."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.headlines.text import harmless
from pipeline.training.evaluate import Evaluation
from pipeline.training.metrics import ClassScore

_RECALLS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Sheet:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    @property
    def cells(self) -> list[list[str]]:
        def cell(value: object) -> str:
            if isinstance(value, float):
                return f"{value:.3f}"
            return "" if value is None else " ".join(harmless(str(value)).split())

        return [[cell(value) for value in row] for row in self.rows]

    def text(self) -> str:
        lines = [self.header, *self.cells]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n  ".join([self.title, *padded]) + "\n"

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.cells]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def class_sheet(title: str, classes: Sequence[ClassScore]) -> Sheet:
    rows = [(c.label, c.rows, c.precision, c.recall, c.f1) for c in classes]
    return Sheet(title, ("class", "rows", "precision", "recall", "F1"), rows)


def overview(title: str, evaluations: Sequence[Evaluation]) -> Sheet:
    header = [
        "",
        "rows",
        "macro-F1",
        "sentiment",
        "topic",
        "accuracy",
        "risk recall",
        "risk precision",
    ]
    rows: list[list[object]] = [
        [e.model, e.rows, e.macro_f1, e.sentiment_f1, e.topic_f1, e.accuracy]
        + ([e.risk.recall.value, e.risk.precision.value] if e.risk else [None, None])
        for e in evaluations
    ]
    if not any(e.gain for e in evaluations):
        return Sheet(title, header, rows)
    gains = [[*row, e.gain] for row, e in zip(rows, evaluations, strict=True)]
    return Sheet(title, [*header, "gain over the first"], gains)


def _operating_points(found: Evaluation) -> list[tuple[float, float, float]]:
    reached = ([point for point in found.negative_curve if point[2] >= least] for least in _RECALLS)
    return list(dict.fromkeys(max(points) for points in reached if points))


def details(found: Evaluation) -> list[Sheet]:
    said = list(next(iter(found.confusion.values())))
    sheets = [
        class_sheet(f"With the margin: macro-F1 {found.macro_f1}", found.classes),
        class_sheet(
            f"Without the margin: macro-F1 {found.without_margin}", found.classes_without_margin
        ),
        Sheet(
            "Confusion matrix",
            ["truth \\ model", *said],
            [[t, *row.values()] for t, row in found.confusion.items()],
        ),
        class_sheet("The risk flag", [found.risk] if found.risk else []),
        Sheet(
            "Precision and recall of negatives",
            ("risk threshold", "precision", "recall"),
            _operating_points(found),
        ),
        Sheet(
            f"Calibration of the likeliest sentiment: expected error {found.calibration_error:.3f}",
            ("rows", "confidence", "accuracy"),
            [(b.rows, b.confidence, b.accuracy) for b in found.reliability],
        ),
        Sheet(
            "Slices",
            ("by", "slice", "rows", "macro-F1", "negative recall"),
            [(s.by, s.name, s.rows, s.macro_f1, s.negative_recall) for s in found.slices],
        ),
        Sheet(
            "The most confident mistakes",
            ("confidence", "model", "truth", "text"),
            [(m.confidence, m.predicted, m.truth, m.text) for m in found.mistakes],
        ),
    ]
    return [sheet for sheet in sheets if sheet.rows]


def warnings(evaluations: Sequence[Evaluation]) -> list[str]:
    return [
        f"{e.model} was trained on {e.trained_on} of these {e.rows} rows, which flatters it."
        for e in evaluations
        if e.trained_on
    ]
