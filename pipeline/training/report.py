"""An evaluation as one self-contained HTML page."""

import base64
import io
from collections.abc import Callable, Sequence
from pathlib import Path

from jinja2 import Environment
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.training import summary
from pipeline.training.evaluate import Evaluation

Draw = Callable[[Axes, Sequence[Evaluation]], None]


def _class_f1(axes: Axes, evaluations: Sequence[Evaluation]) -> None:
    for index, found in enumerate(evaluations):
        shift = (index - (len(evaluations) - 1) / 2) * 0.5 / len(evaluations)
        f1 = [score.f1 for score in found.classes]
        spread = [[max(0, f.value - f.low) for f in f1], [max(0, f.high - f.value) for f in f1]]
        places = [place + shift for place in range(len(f1))]
        axes.errorbar(places, [f.value for f in f1], spread, fmt="o", capsize=4, label=found.model)
    names = [score.label for score in evaluations[0].classes]
    axes.set_xticks(range(len(names)), names)
    axes.set(ylabel="F1, with its 95% interval", xlim=(-0.5, len(names) - 0.5))


def _negative_curve(axes: Axes, evaluations: Sequence[Evaluation]) -> None:
    for found in evaluations:
        if found.risk:
            _, precision, recall = zip(*found.negative_curve, strict=True)
            [line] = axes.plot(recall, precision, label=found.model)
            axes.plot(
                found.risk.recall.value, found.risk.precision.value, "o", color=line.get_color()
            )
    axes.set(
        xlabel="Recall (the dot is the risk flag)",
        ylabel="Precision",
        xlim=(0, 1.02),
        ylim=(0, 1.02),
    )


def _reliability(axes: Axes, evaluations: Sequence[Evaluation]) -> None:
    axes.plot([0.3, 1], [0.3, 1], "--", color="grey", linewidth=1)
    for found in evaluations:
        bins = found.reliability
        axes.plot([b.confidence for b in bins], [b.accuracy for b in bins], "o-", label=found.model)
    axes.set(xlabel="Confidence", ylabel="Accuracy")


def _plot(draw: Draw, evaluations: Sequence[Evaluation]) -> str:
    figure = Figure(figsize=(4.6, 3.6), layout="constrained")
    axes = figure.subplots()
    draw(axes, evaluations)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if len(evaluations) > 1 and axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize="small")
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    return base64.b64encode(svg.getvalue()).decode()


def write_report(
    path: Path, data: str, evaluations: Sequence[Evaluation], notes: Sequence[str]
) -> None:
    plots = {
        "Each class": _class_f1,
        "Catching bad news": _negative_curve,
        "Calibration": _reliability,
    }
    template = Environment(autoescape=True).from_string(
        Path(__file__).with_suffix(".html").read_text("utf-8")
    )
    page = template.render(
        data=data,
        notes=notes,
        overview=summary.overview("Overview", evaluations),
        plots={title: _plot(draw, evaluations) for title, draw in plots.items()},
        models=[(found.model, summary.details(found)) for found in evaluations],
    )
    path.write_text(page, encoding="utf-8")
