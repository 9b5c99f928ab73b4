"""Writing a network as an int8 ONNX graph, and reading it back.

The graph is built by hand, for two reasons. Stock dynamic quantisation takes one activation scale
for a whole batch, so a headline's probabilities would move with its neighbours. And initialisers
that keep torch's names let the one weights file load back for further training.
"""

from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from pipeline.labelling.decision import FINANCE, NEGATIVE
from pipeline.training.network import Network

Array = NDArray[Any]

_LOGITS = FINANCE + 1
_FUSED = "com.microsoft"
# Without VNNI, x86 sums pairs of products in 16 bits, which full-range weights would overflow.
_WEIGHT_LIMIT = 64
_SMOOTHING = 0.7
_WORDS = "encoder.embeddings.word_embeddings"
_POSITIONS = "encoder.embeddings.position_embeddings.weight"
_TYPES = "encoder.embeddings.token_type_embeddings.weight"
_DOUBTS = "exits.doubt"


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
        self.doubts: dict[int, Any] = {int(n): head.doubt for n, head in network.exits.items()}
        self.names = (f"t{number}" for number in count())
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Array] = {}

    def constant(self, name: str, value: Any = None) -> str:
        self.constants[name] = self.weights[name] if value is None else np.asarray(value)
        return name

    def affine(self, name: str) -> tuple[str, str]:
        return self.constant(f"{name}.weight"), self.constant(f"{name}.bias")

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or next(self.names)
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
        affine, epsilon = self.affine(name), self.config.layer_norm_eps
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

    def dense(self, x: str, name: str) -> str:
        return self.node("Gemm", x, *self.affine(name), transB=1)

    def columns(self, x: str, start: int, end: int, output: str = "") -> str:
        bounds = (self.constant(f"index.{n}", np.array([n], np.int64)) for n in (start, end, 1))
        return self.node("Slice", x, *bounds, output=output)

    def unsure(self, logits: str, layer: int) -> str:
        """The indices, as a column, of the rows that the exit after `layer` doubts too much.

        Doubt is the chance that the likeliest label is wrong, plus the chance of being wrong about
        whether it is bad news: a miss there costs the most.
        """
        one = self.constant("one", np.float32(1))
        finance = self.node("Sigmoid", self.columns(logits, FINANCE, _LOGITS))
        on_topic = self.node("Mul", self.node("Softmax", self.columns(logits, 0, FINANCE)), finance)
        labels = self.node("Concat", on_topic, self.node("Sub", one, finance), axis=1)
        wrong = self.node("Sub", one, self.node("ReduceMax", labels, axes=[1]))
        bad = self.columns(labels, NEGATIVE, NEGATIVE + 1)
        doubt = self.node("Add", wrong, self.node("Min", bad, self.node("Sub", one, bad)))
        most = self.constant(f"{_DOUBTS}.{layer}", np.float32(self.doubts[layer]))
        unsure = self.node("NonZero", self.node("GreaterOrEqual", doubt, most))
        return self.columns(self.node("Transpose", unsure), 0, 1)

    def branch(self, build: Callable[[], str]) -> onnx.GraphProto:
        outer, self.nodes = self.nodes, []
        result = helper.make_tensor_value_info(build(), TensorProto.FLOAT, None)
        inner, self.nodes = self.nodes, outer
        return helper.make_graph(inner, next(self.names), [], [result])

    def answers(self, x: str, done: int = 0) -> str:
        """Each row's logits, then its embedding, from the layer at which it stops."""
        x, done = self.layer(x, f"encoder.encoder.layer.{done}"), done + 1
        last = done == self.config.num_hidden_layers
        if not last and done not in self.doubts:
            return self.answers(x, done)
        mean = self.node("ReduceMean", x, axes=[1], keepdims=0)
        if last:
            return self.node("Concat", self.dense(mean, "head"), mean, axis=1)
        pooled = self.node("Concat", mean, self.node("ReduceMax", x, axes=[1], keepdims=0), axis=1)
        mixed = self.node("Relu", self.dense(pooled, f"exits.{done}.mix"))
        logits = self.dense(mixed, f"exits.{done}.head")
        early, rows = self.node("Concat", logits, mean, axis=1), self.unsure(logits, done)

        def go_on() -> str:
            later = self.answers(self.node("GatherND", x, rows), done)
            return self.node("ScatterND", early, rows, later)

        return self.node(
            "If",
            self.node("Cast", self.node("Size", rows), to=TensorProto.BOOL),
            then_branch=self.branch(go_on),
            else_branch=self.branch(lambda: self.node("Identity", early)),
        )


def write_graph(network: Network, texts: Sequence[str], path: Path) -> None:
    """Write `network`, fixing its activation scales from what `texts` produce."""
    builder = _Builder(network, texts)
    answers = builder.answers(builder.embeddings())
    builder.columns(answers, 0, _LOGITS, output="logits")
    builder.columns(answers, _LOGITS, _LOGITS + builder.config.hidden_size, output="embedding")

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


def _edit(path: Path, changes: dict[str, Callable[[Array], Array]]) -> None:
    """Change initialisers, named without any number that ends them."""
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if change := changes.get(tensor.name.rstrip(".0123456789")):
            values = change(numpy_helper.to_array(tensor)).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    onnx.save(model, path)


def close_exits(path: Path) -> None:
    """Send every text through every layer."""
    _edit(path, {_DOUBTS: np.zeros_like})


def replace_topic_head(path: Path, weight: Array, bias: float) -> None:
    """Change the last layer's filter alone, so that its sentiment logits stay as they were."""
    _edit(
        path,
        {
            "head.weight": lambda old: np.vstack([old[:FINANCE], weight]),
            "head.bias": lambda old: np.append(old[:FINANCE], bias),
        },
    )
