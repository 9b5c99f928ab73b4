"""`model train`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.options import DataFile, FromDatabase, ModelConfig, ModelFolder, chosen_examples
from pipeline.cli.progress import say, track
from pipeline.errors import InputError, needing_extra


def _follow(path: Path, output: Path | None, work: Path | None, replace: bool) -> Path | None:
    from pipeline.training.output import check_output
    from pipeline.training.recipe import load_recipe

    recipe = load_recipe(path)
    output = output or Path(recipe.name)
    check_output(output, replace=replace)
    with needing_extra("torch"):
        from pipeline.training.summary import overview
        from pipeline.training.train import Trainer

    scratch = output.resolve().with_name(f".{output.resolve().name}.work")
    print(overview(recipe.name, Trainer(work or scratch, say, track).train(recipe, output)).text())
    shutil.rmtree(scratch, ignore_errors=True)
    if recipe.method == "tfidf":
        output.rmdir()
        say(
            "A TF-IDF baseline is measured only: the daemon cannot serve it, so nothing is written."
        )
        return None
    return output


def train(
    recipe: Annotated[
        Path | None, typer.Argument(help="A TOML recipe. Without one, a model is adapted.")
    ] = None,
    data: DataFile = None,
    from_database: FromDatabase = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Default: the recipe's name, or my-model."
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite a model in --output.")
    ] = False,
    filter_only: Annotated[
        bool, typer.Option("--filter-only", help="Refit only the off-topic filter.")
    ] = False,
    work: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep a recipe's checkpoints here, even when it ends."),
    ] = None,
    model: ModelFolder = None,
    config: ModelConfig = None,
) -> None:
    """Train a model from a recipe, or adapt the embedded one (or --model) to your labels.

    Example: newsvane model train --data mine.csv --output my-model
    """
    if recipe and (data or from_database or filter_only or model):
        raise InputError(
            "A recipe names its own base and data. Give it alone, or --data without it."
        )
    if recipe:
        written = _follow(recipe, output, work, replace)
    else:
        from pipeline.labelling.folder import EMBEDDED
        from pipeline.training.audit import audit
        from pipeline.training.output import check_output

        check_output(written := output or Path("my-model"), replace=replace)
        audited = audit(chosen_examples(data, from_database, config), [])
        say(f"The audit found that {'; '.join(audited.findings()[:2])}. They are left out.")
        with needing_extra("torch"):
            from pipeline.training import summary
            from pipeline.training.adapt import adapt

        found = adapt(model or EMBEDDED, audited.clean, written, track, filter_only=filter_only)
        both = [found.before, found.after]
        print(summary.overview("On your rows", both).text())
        for evaluation in both:
            print(summary.class_sheet(evaluation.model.capitalize(), evaluation.classes).text())
        print(found.verdict, *summary.warnings(both), sep="\n")
    if written:
        say(f'Wrote {written}. To use it, set path = "{written.absolute()}" under [model].')
