"""The model card that goes in each model folder."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pipeline.labelling.folder import CARD, read_manifest
from pipeline.training import summary
from pipeline.training.evaluate import Evaluation
from pipeline.training.examples import Example

_INHERITED = (
    "It inherits the data, licences and known faults of its base. The embedded model's card lists "
    "its own, among them a non-commercial licence; `newsvane model info` says where that card is."
)


def write_card(
    folder: Path,
    examples: Sequence[Example],
    notes: str,
    method: str,
    figures: Sequence[Evaluation],
) -> None:
    manifest = read_manifest(folder)
    counts = Counter((example.source or "unnamed", example.label) for example in examples)
    labels = sorted({label for _, label in counts})
    sources = sorted({source for source, _ in counts})
    data = summary.Sheet(
        "", ["source", *labels], [[s, *(counts[s, label] for label in labels)] for s in sources]
    )
    classes = [f"### {e.model}\n\n{summary.class_sheet('', e.classes).markdown()}" for e in figures]
    sections = [
        f"# Model card: {manifest.name}",
        f"A {manifest.encoder['num_hidden_layers']}-layer int8 encoder, from `{manifest.base}`. It "
        "says whether a headline is about finance, and whether it is negative, neutral or positive "
        "for an investor in what it names.",
        "Sentiment is not a trading signal. A label describes a headline's words, and says nothing "
        "of what a price will do.",
        notes.strip() or _INHERITED,
        "## Training rows",
        data.markdown(),
        method,
        "## Figures",
        "Measured when it was trained, with 95% bootstrap intervals. Rows with no off-topic label "
        "among them are scored with the filter off. The thresholds are in `model.json`.",
        summary.overview("", figures).markdown(),
        *classes,
    ]
    (folder / CARD).write_text("\n\n".join(sections) + "\n", encoding="utf-8")
