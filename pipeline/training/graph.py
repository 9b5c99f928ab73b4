"""Writing a network as an int8 ONNX graph, and reading it back.

The graph is built by hand, for two reasons. Stock dynamic quantisation takes one activation scale
for a whole batch, so a headline's probabilities would move with its neighbours. And initialisers
that keep torch's names let the one weights file load back for further training.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from pipeline.training.network import Network

Array = NDArray[Any]

_FUSED = "com.microsoft"
# Without VNNI, x86 sums pairs of products in 16 bits, which full-range weights would overflow.
_WEIGHT_LIMIT = 64
_SMOOTHING = 0.7
_WORDS = "encoder.embeddings.word_embeddings"
_POSITIONS = "encoder.embeddings.position_embeddings.weight"
_TYPES = "encoder.embeddings.token_type_embeddings.weight"


def _input_ranges(network: Network, texts: Sequence[str]) -> dict[str, tuple[Array, Array]]:
    """The least and greatest value that each input channel of each linear layer meets."""
    ranges: dict[str, tuple[Array, Array]] = {}

    def watch(name: str) -> Any:
        def note(_module: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
            low, high = (bound.numpy() for bound in inputs[0].flatten(0, -2).aminmax(dim=0))
            lowest, highest = ranges.get(name, (np.zeros_like(low),) * 2)
            ranges[name] = np.minimum(low, lowest), np.maximum(high, highest)

        return note

    linear = [(n, m) for n, m in network.named_modules() if isinstance(m, torch.nn.Linear)]
    hooks = [module.register_forward_pre_hook(watch(name)) for name, module in linear]
    network.embeddings(texts)
    for hook in hooks:
        hook.remove()
    return ranges


def _rounded(matrix: Array, limit: int) -> tuple[Array, Array]:
    """`matrix` as int8, with one scale a row."""
    scale = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scale[:, None]).astype(np.int8), scale.astype(np.float32)


class _Builder:
    def __init__(self, network: Network, texts: Sequence[str]) -> None:
        self.config = network.encoder.config
        self.weights = {name: value.numpy() for name, value in network.state_dict().items()}
        self.ranges = _input_ranges(network, texts)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Array] = {}

    def constant(self, name: str, value: Any = None) -> str:
        self.constants[name] = self.weights[name] if value is None else np.asarray(value)
        return name

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def linear(self, x: str, *names: str) -> list[str]:
        """The named layers, all applied to `x`, which is quantised once."""
        low, high = self.ranges[names[0]]
        # A few channels are far larger than the rest, and would leave those almost no levels.
        # Shrinking them here, and growing their weights to match, shares out the error.
        size = np.maximum(-low, high)
        shrink = (np.maximum(size / np.median(size), 1) ** -_SMOOTHING).astype(np.float32)
        least, most = (low * shrink).min(), (high * shrink).max()
        step = self.constant(f"{names[0]}.step", np.float32((most - least) / 255))
        zero = self.constant(f"{names[0]}.zero", np.uint8(round(-least / (most - least) * 255)))
        x = self.node("Mul", x, self.constant(f"{names[0]}.shrink", shrink))
        x = self.node("QuantizeLinear", x, step, zero)
        outputs = []
        for name in names:
            integers, scale = _rounded(self.weights[f"{name}.weight"] / shrink, _WEIGHT_LIMIT)
            inputs = (
                self.constant(f"{name}.int8", integers.T),
                step,
                self.constant(f"{name}.scale", scale),
                zero,
                "",
                self.constant(f"{name}.bias"),
            )
            outputs.append(self.node("MatMulIntegerToFloat", x, *inputs, domain=_FUSED))
        return outputs

    def normalised_sum(self, x: str, skip: str, name: str) -> str:
        affine = self.constant(f"{name}.weight"), self.constant(f"{name}.bias")
        epsilon = self.config.layer_norm_eps
        # The fused SkipLayerNormalization takes six times as long as these two on a CPU.
        return self.node("LayerNormalization", self.node("Add", x, skip), *affine, epsilon=epsilon)

    def embeddings(self) -> str:
        integers, scale = _rounded(self.weights[f"{_WORDS}.weight"], 127)
        words = self.node("Gather", self.constant(f"{_WORDS}.int8", integers), "ids")
        scales = self.node("Gather", self.constant(f"{_WORDS}.scale", scale[:, None]), "ids")
        words = self.node("Mul", self.node("Cast", words, to=TensorProto.FLOAT), scales)
        # RoBERTa counts positions from just after its padding id.
        first = 0 if self.config.model_type == "bert" else self.config.pad_token_id + 1
        start = self.constant("first_position", np.array([first], np.int64))
        end = self.node("Add", start, self.node("Shape", "ids", start=1))
        table = self.constant(_POSITIONS, self.weights[_POSITIONS] + self.weights[_TYPES][0])
        positions = self.node("Slice", table, start, end)
        return self.normalised_sum(words, positions, "encoder.embeddings.LayerNorm")

    def layer(self, x: str, name: str) -> str:
        parts = self.linear(x, *(f"{name}.attention.self.{p}" for p in ("query", "key", "value")))
        heads = self.config.num_attention_heads
        attended = self.node("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
        [attended] = self.linear(attended, f"{name}.attention.output.dense")
        x = self.normalised_sum(attended, x, f"{name}.attention.output.LayerNorm")
        [wide] = self.linear(x, f"{name}.intermediate.dense")
        [narrow] = self.linear(self.node("FastGelu", wide, domain=_FUSED), f"{name}.output.dense")
        return self.normalised_sum(narrow, x, f"{name}.output.LayerNorm")


def write_graph(network: Network, texts: Sequence[str], path: Path) -> None:
    """Write `network`, fixing its activation scales from what `texts` produce."""
    builder = _Builder(network, texts)
    x = builder.embeddings()
    for index in range(builder.config.num_hidden_layers):
        x = builder.layer(x, f"encoder.encoder.layer.{index}")
    x = builder.node("ReduceMean", x, axes=[1], keepdims=0, output="embedding")
    head = builder.constant("head.weight"), builder.constant("head.bias")
    builder.node("Gemm", x, *head, transB=1, output="logits")

    graph = helper.make_graph(
        builder.nodes,
        "newsvane",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "tokens"])],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", None])
            for name in ("logits", "embedding")
        ],
        [numpy_helper.from_array(value, name) for name, value in builder.constants.items()],
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=8), path)


def read_graph(path: Path, network: Network) -> None:
    """Load the weights that `write_graph` wrote into a `network` of the same shape."""
    stored = {t.name: numpy_helper.to_array(t) for t in onnx.load(path).graph.initializer}

    def restore(key: str, current: torch.Tensor) -> Array:
        name = key.removesuffix(".weight")
        if key == _TYPES:
            return np.zeros_like(current.numpy())  # it was added to the positions
        if key in stored:
            return stored[key]
        matrix: Array = stored[f"{name}.int8"] * stored[f"{name}.scale"]
        if name == _WORDS:
            return matrix
        quantised_with = name.replace(".key", ".query").replace(".value", ".query")
        return matrix.T * stored[f"{quantised_with}.shrink"]  # type: ignore[no-any-return]

    weights = network.state_dict()
    network.load_state_dict({k: torch.tensor(restore(k, value)) for k, value in weights.items()})


def replace_topic_head(path: Path, weight: Array, bias: float) -> None:
    """Change the filter alone, so that every sentiment logit stays exactly as it was."""
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if tensor.name in {"head.weight", "head.bias"}:
            values = numpy_helper.to_array(tensor).copy()
            values[-1] = weight if tensor.name == "head.weight" else bias
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    onnx.save(model, path)
