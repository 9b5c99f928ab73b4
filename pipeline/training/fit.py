"""The training loop: batches, the loss, weight averaging, early stopping and resuming."""

import copy
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from pipeline.training.lessons import Lessons
from pipeline.training.network import Network
from pipeline.training.recipe import Fitting

_CHECKPOINT_SECONDS = 120
_BATCHES_SORTED_TOGETHER = 100
_STEPS_BETWEEN_AVERAGES = 10

Batch = NDArray[np.int64]


@dataclass
class _Progress:
    epoch: int = 0
    batch: int = 0
    best_score: float = -np.inf
    best_epoch: int = 0
    best: dict[str, Any] = field(default_factory=dict)


def _batches(lengths: Batch, repeat: NDArray[np.float32], size: int, seed: int) -> list[Batch]:
    """One epoch's rows, in shuffled batches of similar length so that little is padding."""
    random = np.random.default_rng(seed)
    times = np.floor(repeat + random.random(len(repeat))).astype(int)
    rows = random.permutation(np.repeat(np.arange(len(repeat)), times))
    batches = []
    for start in range(0, len(rows), size * _BATCHES_SORTED_TOGETHER):
        pool = rows[start : start + size * _BATCHES_SORTED_TOGETHER]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += [pool[i : i + size] for i in range(0, len(pool), size)]
    return [batches[i] for i in random.permutation(len(batches))]


def _loss(logits: torch.Tensor, lessons: Lessons, batch: Batch, topic: float) -> torch.Tensor:
    sentiment = torch.from_numpy(lessons.sentiment[batch]).to(logits.device)
    finance = torch.from_numpy(lessons.finance[batch]).to(logits.device)
    known = ~finance.isnan()
    sentiment_loss = -(sentiment * logits[:, :3].log_softmax(1)).sum()
    topic_loss = functional.binary_cross_entropy_with_logits(
        logits[known, 3], finance[known], reduction="sum"
    )
    return (sentiment_loss + topic * topic_loss) / len(batch)


def _optimisers(network: Network, settings: Fitting) -> list[torch.optim.Optimizer]:
    # A batch touches a few hundred of the embedding rows, so a dense update would be mostly waste.
    words = network.encoder.get_input_embeddings()
    words.sparse = True
    body = [p for p in network.encoder.parameters() if p is not words.weight]
    heads = [*network.head.parameters(), *network.exits.parameters()]
    rate = settings.learning_rate
    groups: list[dict[str, Any]] = [
        {"params": [p for p in body if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in body if p.ndim == 1]},
        {"params": heads, "lr": settings.head_learning_rate or rate},
    ]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(groups, rate, weight_decay=0, fused=True),
        torch.optim.SparseAdam([words.weight], settings.embedding_learning_rate or rate),
    ]
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["peak"] = group["lr"]
    return optimisers


def _step(network: Network, optimisers: list[torch.optim.Optimizer], pace: float) -> None:
    dense = [p for group in optimisers[0].param_groups for p in group["params"]]
    torch.nn.utils.clip_grad_norm_(dense, 1.0)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * pace
        optimiser.step()
    network.zero_grad()


@torch.no_grad()
def _average(averaged: Network, network: Network, share: float) -> None:
    for mean, latest in zip(averaged.parameters(), network.parameters(), strict=True):
        mean.lerp_(latest, share)


def fit(
    network: Network,
    lessons: Lessons,
    settings: Fitting,
    *,
    judge: Callable[[Network, int], float] | None = None,
    checkpoint: Path | None = None,
    track: Callable[[list[Batch], int], Iterable[Batch]] = lambda batches, _epoch: batches,
) -> int:
    """Train `network` in place, leave it at its best epoch, and return that epoch's number.

    `judge` scores the network after each epoch, higher being better; without one the last epoch
    wins. `checkpoint` is rewritten every two minutes, and a later call carries on from it.
    """
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    for name, module in network.named_modules():
        if isinstance(module, torch.nn.Dropout):
            # Dropping attention weights rules out the fused attention kernel.
            module.p = 0.0 if name.endswith("self.dropout") else settings.dropout
    optimisers = _optimisers(network, settings)
    judged = copy.deepcopy(network) if settings.average_steps else network
    parts: list[Any] = [network, judged, *optimisers]

    progress = _Progress()
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        progress = _Progress(**saved["progress"])
        for part, state in zip(parts, saved["parts"], strict=True):
            part.load_state_dict(state)

    def save() -> float:
        if checkpoint:
            partial = checkpoint.with_suffix(".partial")
            states = [part.state_dict() for part in parts]
            torch.save({"progress": vars(progress), "parts": states}, partial)
            partial.replace(checkpoint)
        return time.monotonic() + _CHECKPOINT_SECONDS

    rows = network.tokenize(lessons.texts)
    lengths = np.array([len(row) for row in rows])
    epochs = [
        _batches(lengths, lessons.repeat, settings.batch_size, settings.seed + epoch)
        for epoch in range(settings.epochs)
    ]
    steps = sum(map(len, epochs))
    warm = max(1.0, steps * settings.warmup)
    save_at = time.monotonic() + _CHECKPOINT_SECONDS
    patience = settings.patience or settings.epochs

    while progress.epoch < min(settings.epochs, progress.best_epoch + patience):
        network.train()
        for batch in track(epochs[progress.epoch][progress.batch :], progress.epoch + 1):
            step = sum(map(len, epochs[: progress.epoch])) + progress.batch
            torch.manual_seed(settings.seed + step)  # a resumed run drops the same units
            *early, last = (
                _loss(logits, lessons, batch, settings.topic_weight)
                for logits in network([rows[i] for i in batch])
            )
            # Together the exits count as much as the last layer.
            torch.autograd.backward(last + sum(early) / max(1, len(early)))
            _step(
                network, optimisers, min((step + 1) / warm, (steps - step) / max(1, steps - warm))
            )
            if settings.average_steps and step % _STEPS_BETWEEN_AVERAGES == 0:
                span = min(settings.average_steps, step + 1)
                _average(judged, network, min(1.0, _STEPS_BETWEEN_AVERAGES / span))
            progress.batch += 1
            if time.monotonic() > save_at:
                save_at = save()
        progress.epoch, progress.batch = progress.epoch + 1, 0
        score = judge(judged, progress.epoch) if judge else np.inf
        if score >= progress.best_score + settings.least_gain:
            progress.best_score, progress.best_epoch = float(score), progress.epoch
            progress.best = copy.deepcopy(judged.state_dict())
        save_at = save()

    network.load_state_dict(progress.best)
    network.cpu().eval()
    return progress.best_epoch
