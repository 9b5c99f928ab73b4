"""Putting a finished model folder in place."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.errors import InputError
from pipeline.labelling.folder import CARD, MANIFEST, TOKENIZER, TRAINED_ON, WEIGHTS

_OURS = {CARD, MANIFEST, TOKENIZER, TRAINED_ON, WEIGHTS}


def check_output(folder: Path, *, replace: bool) -> None:
    """Refuse a place that holds something, before any time is spent."""
    if folder.exists() and not (folder.is_dir() and {p.name for p in folder.iterdir()} <= _OURS):
        raise InputError(f"{folder} exists and is not a model folder. Choose another --output.")
    if not replace and (folder / MANIFEST).exists():
        raise InputError(
            f"{folder} holds a model already. Choose another --output, or pass --replace."
        )


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Give a scratch folder that becomes `folder` only if the block ends well."""
    folder = folder.resolve()
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if folder.exists():
            shutil.rmtree(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def copy_model(source: Path, draft: Path) -> None:
    for name in _OURS:
        if (source / name).exists():
            shutil.copyfile(source / name, draft / name)
