"""`model calibrate` and `model evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli.options import (
    DataFile,
    FromDatabase,
    ModelConfig,
    ModelFolder,
    ReportFormat,
    chosen_examples,
    model_settings,
)
from pipeline.cli.progress import progress, say, track
from pipeline.errors import InputError, needing_extra

if TYPE_CHECKING:
    from collections.abc import Sequence

    from pipeline.config import Model
    from pipeline.labelling import Classifier
    from pipeline.labelling.decision import Floats
    from pipeline.training.evaluate import Scored
    from pipeline.training.examples import Example

_BATCH = 2048


def _fair(examples: "list[Example]", notes: list[str]) -> "list[Example]":
    """The rows that are fit to measure by: of a database's, those drawn at random."""
    drawn = [example for example in examples if example.random]
    if not drawn:
        notes.append(
            "These headlines were picked out, not drawn at random, so the figures are biased."
        )
    elif len(drawn) < len(examples):
        notes.append(
            f"Using the {len(drawn)} labels of the random sample, of {len(examples)} in all."
        )
    return drawn or examples


def _run(settings: "Model", examples: "Sequence[Example]") -> "tuple[Classifier, Floats, int]":
    """The model, its logits, and how many of the rows it was trained on."""
    import numpy as np

    from pipeline.labelling import load_classifier
    from pipeline.labelling.folder import EMBEDDED
    from pipeline.training.examples import texts_of
    from pipeline.training.seen import trained_on

    classifier, texts, parts = load_classifier(settings), texts_of(examples), []
    with progress(classifier.name, len(texts)) as advance:
        for start in range(0, len(texts), _BATCH):
            parts.append(classifier.logits(texts[start : start + _BATCH]))
            advance(len(parts[-1]))
    seen = 0 if settings.sentiment else int(trained_on(settings.path or EMBEDDED, texts).sum())
    return classifier, np.concatenate(parts), seen


def calibrate(
    data: DataFile = None,
    from_database: FromDatabase = False,
    recall: Annotated[
        float, typer.Option(min=0.01, max=1, help="The share of bad news that `risk` should flag.")
    ] = 0.9,
    folds: Annotated[int, typer.Option(min=2, max=20)] = 5,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FOLDER", help="For the model with its new values."),
    ] = Path("calibrated-model"),
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite a model in --output.")
    ] = False,
    model: ModelFolder = None,
    config: ModelConfig = None,
) -> None:
    """Fit the temperatures, margin, topic threshold and risk threshold to your labels.

    Example: newsvane model calibrate --data mine.csv --recall 0.95
    """
    import dataclasses

    from pipeline.labelling.folder import EMBEDDED, read_manifest
    from pipeline.training import calibrate as fitting
    from pipeline.training import summary
    from pipeline.training.evaluate import Scored, evaluate
    from pipeline.training.examples import is_topical
    from pipeline.training.output import check_output, copy_model, drafting
    from pipeline.training.recipe import Calibrating

    check_output(output, replace=replace)
    notes: list[str] = []
    examples, settings = (
        _fair(chosen_examples(data, from_database, config), notes),
        model_settings(config, model),
    )
    if len(examples) < 3 * fitting.FEWEST_ROWS:
        raise InputError(
            f"Calibrating needs {3 * fitting.FEWEST_ROWS} rows; there are {len(examples)}."
        )
    classifier, logits, seen = _run(settings, examples)
    old = classifier.calibration
    new = fitting.calibrate(logits, examples, old, Calibrating(recall=recall, folds=folds))
    values = [(name, value, vars(new)[name]) for name, value in vars(old).items()]
    print(summary.Sheet("Values", ("", "before", "after"), values).text())
    both = [
        evaluate(
            name,
            examples,
            Scored.of(logits, calibration, topical=is_topical(examples)),
            trained_on=count,
        )
        for name, calibration, count in (("before", old, 0), ("after", new, seen))
    ]
    print(summary.overview("On the rows that they were fitted to", both).text())
    if any(before == after for _, before, after in values):
        notes.append(
            f"A value stays as it was without {fitting.FEWEST_ROWS} rows of each kind to fit it on."
        )
    with drafting(output) as folder:
        copy_model(settings.path or EMBEDDED, folder)
        manifest = read_manifest(folder)
        if settings.sentiment:
            fitted = {**manifest.calibrations_for, classifier.sentiment_weights: new}
            dataclasses.replace(manifest, calibrations_for=fitted).write(folder)
        else:
            dataclasses.replace(manifest, calibration=new).write(folder)
    for note in (*notes, *summary.warnings(both)):
        say(note)
    say(f'Wrote {output}. Set path = "{output.absolute()}" under [model], and no thresholds.')


def _named(name: str) -> "Model":
    from pipeline.config import Model
    from pipeline.labelling.folder import MANIFEST

    if name == "embedded":
        return Model()
    return Model(path=Path(name)) if Path(name, MANIFEST).exists() else Model(sentiment=name)


def _cross_validated(
    path: Path, examples: "Sequence[Example] | None", folds: int
) -> "tuple[Sequence[Example], Scored]":
    import tempfile

    from pipeline.training.recipe import load_recipe

    recipe = load_recipe(path)
    with needing_extra("torch"):
        from pipeline.training.train import Trainer
    with tempfile.TemporaryDirectory() as work:
        return Trainer(Path(work), say, track).cross_validate(recipe, examples, folds)


def evaluate(
    data: DataFile = None,
    from_database: FromDatabase = False,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="MODEL",
            help='A model folder, a checkpoint, or "embedded". Repeat it to compare.',
        ),
    ] = None,
    recipe: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Cross-validate this recipe.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, max=20, help="For --recipe.  [default: 5]")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with plots.")
    ] = None,
    form: Annotated[
        ReportFormat, typer.Option("--format", case_sensitive=False)
    ] = ReportFormat.TABLE,
    config: ModelConfig = None,
) -> None:
    """Measure models on labelled rows, class by class.

    Example: newsvane model evaluate --data mine.csv --model embedded --model my-model
    """
    import dataclasses
    import json

    from pipeline.training import evaluate as measuring
    from pipeline.training import summary
    from pipeline.training.examples import is_topical

    if folds and not recipe:
        raise InputError("--folds cross-validates a recipe. Name one with --recipe FILE.")
    if report:
        with needing_extra("evaluate"):
            from pipeline.training.report import write_report
    notes: list[str] = []
    examples: Sequence[Example] = []
    if data or from_database or not recipe:
        examples = _fair(chosen_examples(data, from_database, config), notes)
    validated = []
    if recipe:
        examples, scored = _cross_validated(recipe, examples, folds or 5)
        validated = [(f"{recipe.stem}, cross-validated", scored, 0)]
    contenders = []
    for settings in map(_named, models) if models else [] if recipe else [model_settings(config)]:
        classifier, logits, seen = _run(settings, examples)
        scored = measuring.Scored.of(logits, classifier.calibration, topical=is_topical(examples))
        contenders.append((classifier.identity, scored, seen))
    contenders += validated

    found = [
        measuring.evaluate(
            name, examples, scored, trained_on=seen, against=contenders[0][1] if index else None
        )
        for index, (name, scored, seen) in enumerate(contenders)
    ]
    if not is_topical(examples):
        notes.append(
            "No row is labelled off_topic, so the filter is off and only sentiment is scored."
        )
    notes += summary.warnings(found)
    if form is ReportFormat.JSON:
        print(json.dumps([dataclasses.asdict(evaluation) for evaluation in found]))
    else:
        for evaluation in found:
            print(
                f"== {evaluation.model}\n",
                *(sheet.text() for sheet in summary.details(evaluation)),
                sep="\n",
            )
        print(summary.overview("Overview, with 95% bootstrap intervals", found).text())
    for note in notes:
        say(f"Warning: {note}")
    if report:
        write_report(
            report, shown.name if (shown := data or recipe) else "your corrections", found, notes
        )
        say(f"Wrote {report}.")
