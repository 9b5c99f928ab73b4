"""A record of the texts that a model was fitted on, as hashes, and of their languages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.headlines.text import title_key
from pipeline.labelling.folder import TRAINED_ON, read_manifest
from pipeline.labelling.languages import teaches_other_languages


def _keys(folder: Path | None) -> NDArray[np.int64]:
    if folder and (folder / TRAINED_ON).exists():
        return np.asarray(np.load(folder / TRAINED_ON))
    return np.array([], np.int64)


def record_training(folder: Path, texts: Sequence[str], parent: Path | None) -> None:
    """Note `texts`, and all that the `parent` model had seen."""
    np.save(
        folder / TRAINED_ON, np.union1d(_keys(parent), np.fromiter(map(title_key, texts), np.int64))
    )
    inherited = bool(parent and read_manifest(parent).other_languages)
    others = inherited or teaches_other_languages(texts)
    replace(read_manifest(folder), other_languages=others).write(folder)


def trained_on(folder: Path, texts: Sequence[str]) -> NDArray[np.bool_]:
    return np.isin([title_key(text) for text in texts], _keys(folder))
