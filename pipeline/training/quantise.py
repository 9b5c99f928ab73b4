"""Choosing the 8-bit numbers that stand for a network's weights and activations."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from pipeline.training.network import Network

Array = NDArray[Any]

# Without VNNI, x86 sums pairs of products in 16 bits, which full-range weights would overflow.
_WEIGHT_LIMIT = 64
_SMOOTHING = 0.7
_DAMPING = 0.03


def _scales(matrix: Array, limit: int) -> Array:
    return np.asarray(np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit, np.float32)


def rounded_table(table: Array) -> tuple[Array, Array]:
    """`table` as int8, with one scale a row."""
    scale = _scales(table, 127)
    return np.rint(table / scale[:, None]).astype(np.int8), scale


class Inputs:
    """What a linear layer has been fed."""

    def __init__(self, width: int) -> None:
        self._low, self._high = np.zeros((2, width), np.float32)
        self._products = torch.eye(width) * 1e-6

    def note(self, _layer: torch.nn.Module, given: tuple[torch.Tensor]) -> None:
        x = given[0].flatten(0, -2)
        low, high = (bound.numpy() for bound in x.aminmax(dim=0))
        self._low, self._high = np.minimum(self._low, low), np.maximum(self._high, high)
        self._products.addmm_(x.T, x)

    @cached_property
    def shrink(self) -> Array:
        """A factor for each channel.

        A few are far larger than the rest, and would leave those almost no levels. Shrinking them,
        and growing their weights to match, shares out the error.
        """
        size = np.maximum(-self._low, self._high)
        return np.asarray(np.maximum(size / np.median(size), 1) ** -_SMOOTHING, np.float32)

    @cached_property
    def _carry(self) -> Array:
        """How much of each earlier input's rounding error an input makes up for."""
        products = self._products.double() * torch.from_numpy(np.outer(self.shrink, self.shrink))
        products.diagonal().add_(_DAMPING * products.diagonal().mean())
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(products))
        carry = torch.linalg.cholesky(inverse)
        return np.ascontiguousarray(carry / carry.diagonal(), np.float32)

    def step_and_zero(self) -> tuple[np.float32, np.uint8]:
        least, most = (self._low * self.shrink).min(), (self._high * self.shrink).max()
        return np.float32((most - least) / 255), np.uint8(round(-least / (most - least) * 255))

    def rounded(self, weight: Array) -> tuple[Array, Array]:
        """`weight` for the shrunk inputs as int8, a column and a scale for each output.

        Inputs move together, so each one's weights make up for the rounding of those before it.
        The method is GPTQ (Frantar et al. 2022).
        """
        scale = _scales(weight / self.shrink, _WEIGHT_LIMIT)
        exact = (weight / self.shrink).T / scale
        integers, errors = np.empty(exact.shape, np.int8), np.empty(exact.shape, np.float32)
        for i, row in enumerate(exact):
            wanted = row - self._carry[i, :i] @ errors[:i]
            integers[i] = np.rint(wanted).clip(-_WEIGHT_LIMIT, _WEIGHT_LIMIT)
            errors[i] = wanted - integers[i]
        return integers, scale


def inputs_of(network: Network, texts: Sequence[str]) -> dict[str, Inputs]:
    """What `texts` feed each linear layer. A key and a value are fed what their query is."""
    inputs, hooks = {}, []
    for name, module in network.encoder.named_modules(prefix="encoder"):
        if isinstance(module, torch.nn.Linear) and not name.endswith(("key", "value")):
            inputs[name] = Inputs(module.in_features)
            hooks.append(module.register_forward_pre_hook(inputs[name].note))
    network.embeddings(texts)
    for hook in hooks:
        hook.remove()
    return inputs
