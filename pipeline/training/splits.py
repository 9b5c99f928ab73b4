"""Stratified splits that keep related examples together."""

import warnings
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError, needing_extra
from pipeline.headlines.text import title_key
from pipeline.training.examples import Example

Indices = NDArray[np.intp]


def _families(examples: Sequence[Example]) -> list[list[int]]:
    """The examples' indices, joined wherever they share a `group` or a text."""
    parents: dict[object, object] = {}

    def root(key: object) -> object:
        while (parent := parents.setdefault(key, key)) != key:
            parents[key], key = parents[parent], parent
        return key

    keys = [title_key(example.text) for example in examples]
    for key, example in zip(keys, examples, strict=True):
        if example.group:
            parents[root(key)] = root(example.group)
    families = defaultdict(list)
    for index, key in enumerate(keys):
        families[root(key)].append(index)
    return list(families.values())


def folds(examples: Sequence[Example], count: int, seed: int = 0) -> list[tuple[Indices, Indices]]:
    """For each of `count` folds, the indices to fit on and those held out."""
    with needing_extra("evaluate"):
        from sklearn.model_selection import StratifiedGroupKFold

    families = _families(examples)
    labels = [example.label for example in examples]
    if len(families) < count or max(map(labels.count, set(labels))) < count:
        raise InputError(f"There are too few unrelated examples to split {count} ways. Label more.")
    groups = np.empty(len(examples), int)
    for number, members in enumerate(families):
        groups[members] = number
    with warnings.catch_warnings(action="ignore"):  # a rare class is missing from some folds
        return list(
            StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(
                groups, labels, groups
            )
        )
