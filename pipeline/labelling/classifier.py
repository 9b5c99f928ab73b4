"""A loaded model with its thresholds: text in, verdicts out."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace

from pipeline.config import Model
from pipeline.errors import ModelError
from pipeline.labelling.decision import FINANCE, Floats, probabilities, readable_rows, verdicts
from pipeline.labelling.folder import EMBEDDED, Calibration
from pipeline.labelling.languages import is_foreign
from pipeline.labelling.runtime import Runtime
from pipeline.records import Label, Verdict

_KNOWN_GOOD = "Shares rise after a strong quarter"


@dataclass(frozen=True)
class Classifier:
    name: str
    weights: str
    """A hash of the weights."""
    calibration: Calibration
    reads: Callable[[Sequence[str]], Floats]
    other_languages: bool
    """Whether text that is neither English nor Turkish is read too."""
    sentiment_weights: str = ""
    """A hash of the checkpoint that gives the sentiment, if another does."""

    @property
    def identity(self) -> str:
        """The `model` column: it changes with the weights and with any threshold."""
        thresholds = [float(value) for value in astuple(self.calibration)]
        described = f"{self.weights}{self.sentiment_weights}{thresholds}{self.other_languages}"
        return f"{self.name}-{hashlib.sha256(described.encode()).hexdigest()[:8]}"

    def logits(self, texts: Sequence[str]) -> Floats:
        """As `Runtime.logits`. A guess at a language that the model never learnt would be wrong."""
        if self.other_languages:
            return self.reads(texts)
        return self.reads(["" if is_foreign(text) else text for text in texts])

    def _classify(self, texts: Sequence[str]) -> list[Verdict]:
        return verdicts(probabilities(self.logits(texts), self.calibration), self.calibration)

    def check(self) -> None:
        """Raise `ModelError` unless the model can read an ordinary headline."""
        try:
            [verdict] = self._classify([_KNOWN_GOOD])
        except Exception as error:
            raise ModelError(f"The model {self.name} fails on plain text: {error}") from error
        if verdict.label is Label.UNREADABLE:
            raise ModelError(f"The model {self.name} gives no probabilities for plain text.")

    def _isolate(self, texts: Sequence[str]) -> list[Verdict]:
        try:
            return self._classify(texts)
        except Exception:  # runtimes raise their own kinds, and any of them may be one text's doing
            self.check()
        if len(texts) == 1:
            return [Verdict(Label.UNREADABLE)]
        half = len(texts) // 2
        return self._isolate(texts[:half]) + self._isolate(texts[half:])

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        """One verdict a text. A text that makes the model fail is unreadable, and harms no other.

        Raises `ModelError` where the fault is the model's own.
        """
        found = self._isolate(texts) if texts else []
        # One readable text shows that the model works, and a check waits behind other batches.
        if {verdict.label for verdict in found} == {Label.UNREADABLE}:
            self.check()
        return found


def load_classifier(settings: Model) -> Classifier:
    runtime = Runtime(settings.path or EMBEDDED)
    manifest = runtime.manifest
    weights = "".join(manifest.checksums.values())
    chosen = settings.model_dump(exclude={"path", "sentiment"}, exclude_none=True)
    others = chosen.pop("other_languages", manifest.other_languages)
    classifier = Classifier(manifest.name, weights, manifest.calibration, runtime.logits, others)
    if settings.sentiment:
        from pipeline.labelling.checkpoint import Checkpoint  # imports torch

        checkpoint = Checkpoint(settings.sentiment)

        def logits(texts: Sequence[str]) -> Floats:
            ours = runtime.logits(texts)
            readable = readable_rows(ours)
            ours[readable, :FINANCE] = checkpoint.logits([texts[i] for i in readable])
            return ours

        # Our temperature, margin and risk threshold were fitted to our own sentiment head.
        calibration = manifest.calibrations_for.get(checkpoint.weights) or Calibration(
            topic_temperature=manifest.calibration.topic_temperature,
            topic_threshold=manifest.calibration.topic_threshold,
        )
        classifier = Classifier(
            checkpoint.name, weights, calibration, logits, others, checkpoint.weights
        )
    return replace(classifier, calibration=replace(classifier.calibration, **chosen))
