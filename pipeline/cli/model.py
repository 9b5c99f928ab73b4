"""`model info`, and the group that holds the other model commands."""

from typing import Annotated

import typer

from pipeline.cli import measure, train
from pipeline.cli.options import ModelConfig, ModelFolder, ReportFormat, model_settings

app = typer.Typer(help="Inspect, measure, calibrate and train models.", no_args_is_help=True)


@app.command()
def info(
    model: ModelFolder = None,
    config: ModelConfig = None,
    form: Annotated[
        ReportFormat, typer.Option("--format", case_sensitive=False)
    ] = ReportFormat.TABLE,
) -> None:
    """Describe the model in use: its identity, size and thresholds.

    Example: newsvane model info
    """
    import json

    from pipeline.labelling import load_classifier
    from pipeline.labelling.folder import CARD, EMBEDDED, read_manifest

    settings = model_settings(config, model)
    folder, classifier = settings.path or EMBEDDED, load_classifier(settings)
    manifest = read_manifest(folder)
    facts = {
        "model": classifier.identity,
        "folder": str(folder),
        "card": str(folder / CARD),
        "base": manifest.base,
        **({"sentiment": settings.sentiment} if settings.sentiment else {}),
        "layers": manifest.encoder["num_hidden_layers"],
        "vocabulary": manifest.encoder["vocab_size"],
        "megabytes": round(sum(path.stat().st_size for path in folder.iterdir()) / 1e6, 1),
        "other_languages": classifier.other_languages,
        **vars(classifier.calibration),
    }
    if form is ReportFormat.JSON:
        print(json.dumps(facts))
    else:
        print("\n".join(f"{name:<18} {value}" for name, value in facts.items()))


for command in (train.train, measure.calibrate, measure.evaluate):
    app.command()(command)
