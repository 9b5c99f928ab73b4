"""`label`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from pipeline.cli.options import ModelConfig, ModelFolder, RowFormat, model_settings
from pipeline.cli.progress import progress
from pipeline.errors import InputError

_BATCH = 4096
_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("text", "label", "raw_label"), str),
    **dict.fromkeys(("p_finance", "p_negative", "p_neutral", "p_positive", "score"), float),
    "risk": bool,
    "model": str,
}
_WIDTHS = {"label": 10, "score": 5, "risk": 0, "text": 0}


def label(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]...", show_default=False)
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--input",
            metavar="FILE",
            help="CSV, JSON Lines, Excel or plain lines; - is standard input.",
        ),
    ] = None,
    form: Annotated[RowFormat, typer.Option("--format", case_sensitive=False)] = RowFormat.TABLE,
    model: ModelFolder = None,
    config: ModelConfig = None,
) -> None:
    """Label text, with no database or configuration.

    Example: newsvane label "Acme cuts its forecast" "Borsa günü yükselişle kapattı"
    """
    from pipeline.labelling import load_classifier
    from pipeline.outputs.export import write_rows

    rows = list(texts or ())
    if not (rows or file) and sys.stdin.isatty():
        raise InputError("Give some text to label, or --input FILE.")
    if file or not rows:
        from pipeline.tables import TEXT, read_table

        rows += [row["text"] for row in read_table(file or Path("-"), [TEXT], or_lines=True)]
    classifier = load_classifier(model_settings(config, model))
    identity, fields = classifier.identity, list(_COLUMNS)[1:-1]

    def batches() -> Iterator[list[tuple[Any, ...]]]:
        with progress("Labelling", len(rows), shown=not sys.stdout.isatty()) as advance:
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                verdicts = zip(batch, classifier.classify(batch), strict=True)
                yield [
                    (text, *(getattr(v, name) for name in fields), identity) for text, v in verdicts
                ]
                advance(len(batch))

    write_rows(form, _COLUMNS, batches(), _WIDTHS)
