"""A model folder: its files, its manifest, and the embedded one."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pipeline.errors import ModelError

FORMAT = 1
EMBEDDED = Path(__file__).with_name("embedded")

WEIGHTS = "model.onnx"
TOKENIZER = "tokenizer.json"
MANIFEST = "model.json"
CARD = "README.md"
TRAINED_ON = "trained_on.npy"


@dataclass(frozen=True)
class Calibration:
    """What turns logits into probabilities, and probabilities into labels."""

    temperature: float = 1.0
    topic_temperature: float = 1.0
    margin: float = 0.0
    topic_threshold: float = 0.5
    risk_threshold: float = 0.15


@dataclass(frozen=True)
class Manifest:
    name: str
    base: str
    encoder: dict[str, Any]
    """The transformers configuration, with which the weights load back into torch."""
    checksums: dict[str, str]
    calibration: Calibration = field(default_factory=Calibration)
    calibrations_for: dict[str, Calibration] = field(default_factory=dict)
    """For other checkpoints behind this filter, by a hash of their weights."""
    other_languages: bool = False
    """It has learnt from text that is neither English nor Turkish."""
    format: int = FORMAT

    def write(self, folder: Path) -> None:
        partial = folder / f"{MANIFEST}.partial"
        partial.write_text(json.dumps(asdict(self), indent=2) + "\n")
        partial.replace(folder / MANIFEST)


def damaged(path: Path, cause: str) -> ModelError:
    way_back = (
        "Reinstall newsvane to restore it."
        if EMBEDDED in path.parents
        else "Restore the folder from a copy, train it again, or remove `path` from [model] to "
        "use the embedded model."
    )
    return ModelError(f"{path}: {cause}. {way_back}")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise ModelError(f"{folder} comes from a newer newsvane. Upgrade to use it.")
        others = {
            key: Calibration(**values) for key, values in fields.pop("calibrations_for", {}).items()
        }
        own = Calibration(**fields.pop("calibration"))
        return Manifest(**fields, calibration=own, calibrations_for=others)
    except OSError as error:
        raise damaged(path, f"{error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise damaged(path, "this file is damaged") from None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verified(folder: Path, name: str, manifest: Manifest) -> Path:
    """The path of one of the folder's files. A flipped bit would load, and label wrongly."""
    path = folder / name
    try:
        if checksum(path) != manifest.checksums.get(name):
            raise damaged(path, "this file is damaged: its checksum has changed")
    except OSError as error:
        raise damaged(path, f"{error.strerror}") from None
    return path
