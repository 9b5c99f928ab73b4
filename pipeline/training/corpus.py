"""A recipe's data: read, split and audited."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.errors import InputError
from pipeline.headlines.text import title_key
from pipeline.records import Label
from pipeline.tables import TEXT, Column, read_table
from pipeline.tables.labels import read_label
from pipeline.training.audit import audit
from pipeline.training.examples import Example, read_examples
from pipeline.training.recipe import Data
from pipeline.training.splits import folds

_HASHED = (Column(("hash",), required=True), Column(("label",), required=True))


@dataclass(frozen=True)
class Corpus:
    train: list[Example]
    valid: dict[str, list[Example]]
    test: dict[str, list[Example]]
    unlabelled: list[str]
    findings: list[str]


def text_hash(text: str) -> str:
    """Names a text without quoting it, so that labels for other people's text can be shared."""
    return f"{title_key(text) % 2**64:016x}"


def _hashed_labels(paths: Sequence[Path]) -> dict[str, Label]:
    labels = {}
    for row in (row for path in paths for row in read_table(path, _HASHED)):
        if (label := read_label(row["label"])) is None:
            raise InputError(f"{row.place}: {row['label']!r} is not a label.")
        labels[row["hash"]] = label
    return labels


def read_training_rows(data: Data) -> tuple[list[Example], list[str]]:
    """The labelled rows and the unlabelled texts, once the recipe's `labels` are applied."""
    train = [example for path in data.train for example in read_examples(path)]
    labels = _hashed_labels(data.labels)
    if labels:
        train = [replace(row, label=labels.get(text_hash(row.text), row.label)) for row in train]
    unlabelled = []
    for path in data.unlabelled:
        for row in read_table(path, [TEXT, Column(("source",))], or_lines=True):
            if label := labels.get(text_hash(row["text"])):
                train.append(Example(row["text"], label, source=row["source"], place=row.place))
            elif row["text"]:
                unlabelled.append(row["text"])
    for name, most in data.most.items():
        rows = [index for index, row in enumerate(train) if name in (row.source, row.label)]
        dropped = set(random.Random(0).sample(rows, max(0, len(rows) - most)))
        train = [row for index, row in enumerate(train) if index not in dropped]
    return train, unlabelled


def _hold_out(rows: list[Example], data: Data, seed: int) -> tuple[list[Example], list[Example]]:
    if data.split == "random":
        from sklearn.model_selection import train_test_split

        train, valid = train_test_split(rows, test_size=data.valid_share, random_state=seed)
        return train, valid
    kept, held = folds(rows, round(1 / data.valid_share), seed)[0]
    return [rows[i] for i in kept], [rows[i] for i in held]


def assemble(
    data: Data,
    rows: list[Example],
    unlabelled: list[str],
    seed: int,
    *,
    also_held: Sequence[Example] = (),
) -> Corpus:
    valid = {path.stem: read_examples(path) for path in data.valid}
    test = {path.stem: read_examples(path) for path in data.test}
    held_out = [*also_held, *(row for part in (*valid.values(), *test.values()) for row in part)]
    found = audit(rows, held_out)
    rows = found.clean if data.clean else rows
    if not valid:
        rows, valid["held out"] = _hold_out(rows, data, seed)
        held_out += valid["held out"]
        found = replace(found, overlap=found.overlap + audit(rows, valid["held out"]).overlap)
    if len({row.label for row in rows}) < 2:
        raise InputError(
            "Training needs rows of at least two labels, apart from the held-out ones."
        )
    taken = {title_key(row.text) for row in (*rows, *held_out)}
    unlabelled = [text for text in dict.fromkeys(unlabelled) if title_key(text) not in taken]
    return Corpus(rows, valid, test, unlabelled, found.findings())
