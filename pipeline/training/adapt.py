"""Adapting a model to a few hundred of a user's labels, and measuring whether that helped."""

import copy
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.labelling.decision import FINANCE, OFF_TOPIC, Floats, readable_rows
from pipeline.labelling.folder import Calibration, read_manifest
from pipeline.labelling.runtime import Runtime
from pipeline.training import lessons
from pipeline.training.calibrate import FEWEST_ROWS, calibrate
from pipeline.training.card import write_card
from pipeline.training.evaluate import Evaluation, Scored, evaluate
from pipeline.training.examples import Example, is_topical, texts_of
from pipeline.training.export import copy_at_full_depth, load_network, save_network
from pipeline.training.fit import fit
from pipeline.training.linear import fit_filter
from pipeline.training.metrics import truth_of
from pipeline.training.network import Network
from pipeline.training.output import drafting
from pipeline.training.recipe import Calibrating, Fitting
from pipeline.training.seen import record_training, trained_on
from pipeline.training.splits import folds

_FOLDS = 5
_FEWEST_TO_ADAPT = 3 * FEWEST_ROWS
_TAUGHT_LAYERS = 3
_FITTING = Fitting(epochs=4, batch_size=16, learning_rate=2e-4, head_learning_rate=2e-3, warmup=0.1)


class _Tuning:
    """Fine-tunes the top layers. The rest hold what the base knows of both languages."""

    method = "Its top layers were fine-tuned on these rows."

    def __init__(self, base: Path) -> None:
        self._base, self._network = base, load_network(base)
        self._network.freeze_below(_TAUGHT_LAYERS)

    def _fitted(self, examples: Sequence[Example]) -> Network:
        network = copy.deepcopy(self._network)
        fit(network, lessons.from_labels(examples, _FITTING.class_weights, (), {}), _FITTING)
        return network

    def held_out_logits(self, kept: Sequence[Example], held: Sequence[Example]) -> Floats:
        return self._fitted(kept).logits(texts_of(held))

    def save(self, examples: Sequence[Example], folder: Path) -> None:
        manifest = read_manifest(self._base)
        save_network(
            self._fitted(examples), texts_of(examples), folder, manifest.name, manifest.base
        )


class _Filtering:
    """Refits the off-topic filter alone. It reads the last layer, so no text may stop early."""

    method = "Only its filter was refitted on these rows, by logistic regression."

    def __init__(self, base: Path) -> None:
        self._base = base
        with tempfile.TemporaryDirectory() as folder:
            copy_at_full_depth(base, Path(folder))
            self._runtime = Runtime(Path(folder))

    def _fitted(self, examples: Sequence[Example]) -> tuple[Floats, float]:
        return fit_filter(self._runtime.embeddings(texts_of(examples)), examples)

    def held_out_logits(self, kept: Sequence[Example], held: Sequence[Example]) -> Floats:
        weight, bias = self._fitted(kept)
        logits = self._runtime.logits(texts_of(held))
        logits[:, FINANCE] = self._runtime.embeddings(texts_of(held)) @ weight + bias
        return logits

    def save(self, examples: Sequence[Example], folder: Path) -> None:
        copy_at_full_depth(self._base, folder, self._fitted(examples))


@dataclass(frozen=True)
class Adapted:
    before: Evaluation
    after: Evaluation

    @property
    def verdict(self) -> str:
        gain = self.after.gain
        if gain is None or gain.value <= 0:
            return f"It is no better than the model it started from: macro-F1 changes by {gain}."
        if gain.low <= 0:
            return f"It is not clearly better: macro-F1 changes by {gain}, which may be chance."
        return f"It is better: macro-F1 rises by {gain}."


def adapt(
    base: Path,
    examples: Sequence[Example],
    output: Path,
    track: Callable[[list[Any], str], Iterable[Any]],
    *,
    filter_only: bool,
) -> Adapted:
    runtime = Runtime(base)
    start, logits = runtime.manifest.calibration, runtime.logits(texts_of(examples))
    readable = readable_rows(logits)
    examples, logits = [examples[i] for i in readable], logits[readable]
    off_topic = int((truth_of(examples) == OFF_TOPIC).sum())
    if filter_only and min(off_topic, len(examples) - off_topic) < FEWEST_ROWS:
        raise InputError(
            f"Refitting the filter needs at least {FEWEST_ROWS} off_topic rows and as many others."
        )
    if not filter_only and len(examples) - off_topic < _FEWEST_TO_ADAPT:
        raise InputError(f"Adapting needs at least {_FEWEST_TO_ADAPT} finance rows; 300 is better.")

    learner = _Filtering(base) if filter_only else _Tuning(base)
    parts, held_out = folds(examples, _FOLDS), np.empty_like(logits)
    for kept, held in track(parts, "Cross-validating"):
        held_out[held] = learner.held_out_logits(
            [examples[i] for i in kept], [examples[i] for i in held]
        )

    def calibration(rows: Any) -> Calibration:
        """Thresholds come from held-out logits, since a model is too sure of its own rows."""
        if filter_only:
            return replace(start, topic_temperature=1.0, topic_threshold=0.5)
        return calibrate(held_out[rows], [examples[i] for i in rows], start, Calibrating())

    topical = is_topical(examples)
    before = Scored.of(logits, start, topical=topical)
    after = Scored.gathered(
        [
            (held, Scored.of(held_out[held], calibration(kept), topical=topical))
            for kept, held in parts
        ]
    )
    seen = int(trained_on(base, texts_of(examples)).sum())
    found = Adapted(
        evaluate("before", examples, before, trained_on=seen),
        evaluate("after, cross-validated", examples, after, against=before),
    )
    with drafting(output) as folder:
        learner.save(examples, folder)
        everything = calibration(np.arange(len(examples)))
        replace(read_manifest(folder), name=output.resolve().name, calibration=everything).write(
            folder
        )
        record_training(folder, texts_of(examples), base)
        write_card(
            folder, examples, "", f"{learner.method} {found.verdict}", [found.before, found.after]
        )
    return found
