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
from onnx import TensorProto, helper, numpy_helper

from pipeline.labelling.decision import FINANCE, NEGATIVE
from pipeline.training.network import Network
from pipeline.training.quantise import Array, inputs_of, rounded_table

_LOGITS = FINANCE + 1
_FUSED = "com.microsoft"
_WORDS = "encoder.embeddings.word_embeddings"
_POSITIONS = "encoder.embeddings.position_embeddings.weight"
_TYPES = "encoder.embeddings.token_type_embeddings.weight"
_DOUBTS = "exits.doubt"


class _Builder:
    def __init__(self, network: Network, texts: Sequence[str]) -> None:
        self.config = network.encoder.config
        self.weights = {name: value.numpy() for name, value in network.state_dict().items()}
        self.inputs = inputs_of(network, texts)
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
        fed = self.inputs[names[0]]
        step, zero = map(
            self.constant, (f"{names[0]}.step", f"{names[0]}.zero"), fed.step_and_zero()
        )
        x = self.node("Mul", x, self.constant(f"{names[0]}.shrink", fed.shrink))
        x = self.node("QuantizeLinear", x, step, zero)
        outputs = []
        for name in names:
            integers, scale = fed.rounded(self.weights[f"{name}.weight"])
            inputs = (
                self.constant(f"{name}.int8", integers),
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
        integers, scale = rounded_table(self.weights[f"{_WORDS}.weight"])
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
        if key.startswith("exits."):
            return current.numpy()  # it is new
        matrix: Array = stored[f"{name}.int8"] * stored[f"{name}.scale"]
        if name == _WORDS:
            return matrix
        quantised_with = name.replace(".key", ".query").replace(".value", ".query")
        return matrix.T * stored[f"{quantised_with}.shrink"]  # type: ignore[no-any-return]

    weights = network.state_dict()
    network.load_state_dict({k: torch.tensor(restore(k, value)) for k, value in weights.items()})


def _edit(path: Path, change: Callable[[str, Array], Array | None]) -> None:
    """Replace each initialiser for which `change` gives new values."""
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if (values := change(tensor.name, numpy_helper.to_array(tensor))) is not None:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float32), tensor.name))
    onnx.save(model, path)


def close_exits(path: Path) -> None:
    """Send every text through every layer."""
    _edit(path, lambda name, old: np.zeros_like(old) if name.startswith(_DOUBTS) else None)


def replace_topic_head(path: Path, weight: Array, bias: float) -> None:
    """Change the last layer's filter alone, so that its sentiment logits stay as they were."""
    rows = {"head.weight": [weight], "head.bias": [bias]}
    _edit(path, lambda name, old: np.r_[old[:FINANCE], rows[name]] if name in rows else None)
