"""Between a torch network and a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel

from pipeline.labelling.decision import Floats
from pipeline.labelling.folder import (
    TOKENIZER,
    WEIGHTS,
    Manifest,
    checksum,
    read_manifest,
    verified,
)
from pipeline.training.graph import close_exits, read_graph, replace_topic_head, write_graph
from pipeline.training.network import Network
from pipeline.training.output import copy_model

_RANGE_TEXTS = 1024


def _checksums(folder: Path) -> dict[str, str]:
    return {name: checksum(folder / name) for name in (WEIGHTS, TOKENIZER)}


def save_network(
    network: Network, texts: Sequence[str], folder: Path, name: str, base: str
) -> None:
    """Write an uncalibrated model folder. `texts` should be typical of what it will read."""
    folder.mkdir(parents=True, exist_ok=True)
    sample = np.random.default_rng(0).permutation(len(texts))[:_RANGE_TEXTS]
    write_graph(network, [texts[i] for i in sample], folder / WEIGHTS)
    network.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    Manifest(name, base, network.encoder.config.to_diff_dict(), _checksums(folder)).write(folder)


def copy_at_full_depth(base: Path, folder: Path, topic: tuple[Floats, float] | None = None) -> None:
    """Copy a model with its exits closed, and with `topic` as the last layer's topic head."""
    copy_model(base, folder)
    close_exits(folder / WEIGHTS)
    if topic:
        replace_topic_head(folder / WEIGHTS, *topic)
    replace(read_manifest(folder), checksums=_checksums(folder)).write(folder)


def load_network(folder: Path, exits: Sequence[int] = ()) -> Network:
    """The folder's network, with exits after the layers named: trained ones where it has them."""
    manifest = read_manifest(folder)
    encoder = AutoModel.from_config(
        AutoConfig.for_model(**manifest.encoder), add_pooling_layer=False
    )
    network = Network(encoder, Tokenizer.from_file(str(verified(folder, TOKENIZER, manifest))))
    for layer in exits:
        network.exit_after(layer)
    read_graph(verified(folder, WEIGHTS, manifest), network)
    return network
