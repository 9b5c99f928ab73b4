"""The programs that we are measured against, each with its best settings.

Usage: python -m benchmarks.peers NAME ARGUMENT...
"""

import os
import sys
from pathlib import Path

BERT = "google-bert/bert-base-uncased"
DISTILBERT = "distilbert/distilbert-base-uncased"
BATCH = 32
CORES = len(os.sched_getaffinity(0))


def prepare(name, folder):
    """Save a three-class checkpoint, and its int8 ONNX form with attention fused."""
    import onnx
    import torch
    import transformers
    from onnx import TensorProto, helper, numpy_helper
    from onnxruntime.quantization import quantize_dynamic

    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        name, num_labels=3
    ).eval()
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)

    # Exporters leave attention unfused, so this writes the graph with the operators we use.
    nodes, weights = [], []

    def node(operator, *inputs, **attributes):
        names = []
        for given in inputs:
            if not isinstance(given, str):
                weights.append(numpy_helper.from_array(given.detach().numpy(), f"w{len(weights)}"))
            names.append(given if isinstance(given, str) else weights[-1].name)
        nodes.append(helper.make_node(operator, names, [f"t{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def fused(operator, *inputs, **attributes):
        return node(operator, *inputs, domain="com.microsoft", **attributes)

    def leaves(kind):
        return iter([module for module in model.modules() if isinstance(module, kind)])

    linear, norms, tables = map(leaves, (torch.nn.Linear, torch.nn.LayerNorm, torch.nn.Embedding))

    def projected_sum(x, skip):
        dense, norm = next(linear), next(norms)
        x = node("Add", node("MatMul", x, dense.weight.T), dense.bias)
        return node("LayerNormalization", node("Add", x, skip), norm.weight, norm.bias)

    words, norm = node("Gather", next(tables).weight, "ids"), next(norms)
    places = node("Slice", next(tables).weight, torch.tensor([0]), node("Shape", "ids", start=1))
    x = node("LayerNormalization", node("Add", words, places), norm.weight, norm.bias)
    for _ in range(model.config.num_hidden_layers):
        parts = [next(linear) for _ in "qkv"]
        packed = torch.cat([p.weight for p in parts]).T, torch.cat([p.bias for p in parts])
        x = projected_sum(fused("Attention", x, *packed, "lengths", num_heads=12), x)
        wide = next(linear)
        x = projected_sum(fused("FastGelu", node("MatMul", x, wide.weight.T), wide.bias), x)
    x = node("Gather", x, torch.tensor(0), axis=1)
    for dense in linear:
        x = node("Tanh", node("Gemm", x, dense.weight, dense.bias, transB=1))
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "tokens"]),
        helper.make_tensor_value_info("lengths", TensorProto.INT32, ["texts"]),
    ]
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["texts", 3])
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "peer", inputs, [output], weights)
    quantize_dynamic(
        helper.make_model(graph, opset_imports=versions, ir_version=8),
        Path(folder, "int8.onnx"),
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )


def onnx_int8(folder, file):
    """Batches of 32 sorted by length, one on each core."""
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    slower = ["SkipLayerNormFusion"]
    session = onnxruntime.InferenceSession(
        f"{folder}/int8.onnx", options, disabled_optimizers=slower
    )
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    rows = sorted(
        (e.ids for e in tokenizer.encode_batch_fast(Path(file).read_text().splitlines())), key=len
    )

    def run(start):
        batch = rows[start : start + BATCH]
        ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
        return session.run(
            None, {"ids": ids, "lengths": np.array(list(map(len, batch)), np.int32)}
        )[0]

    with ThreadPoolExecutor(CORES) as pool:
        print(np.concatenate(list(pool.map(run, range(0, len(rows), BATCH)))).argmax(1).tolist())


def _classifier(folder):
    import transformers

    return transformers.pipeline("text-classification", folder, batch_size=BATCH, truncation=True)


def pipeline(folder, file):
    print(_classifier(folder)(Path(file).read_text().splitlines()))


def script(folder, file):
    """The usual script, but with batches, and with no title labelled twice."""
    import sqlite3

    import feedparser

    classify, db, seen = _classifier(folder), sqlite3.connect("script.db"), set()
    db.execute("CREATE TABLE results (title TEXT PRIMARY KEY, url, label, score)")
    for url in Path(file).read_text().split():
        entries = feedparser.parse(url).entries
        new = {e.title: e.get("link") for e in entries if e.get("title") and e.title not in seen}
        seen.update(new)
        for (title, link), found in zip(
            new.items(), classify(list(new)) if new else (), strict=True
        ):
            db.execute("INSERT INTO results VALUES (?, ?, ?, ?)", (title, link, *found.values()))
        db.commit()


def reader(file):
    """One update of every feed, with search off. One worker takes the least CPU."""
    from reader import make_reader

    with make_reader("reader.db", search_enabled=False, plugins=[]) as store:
        if not store.get_feed_counts().total:
            for url in Path(file).read_text().split():
                store.add_feed(url)
        store.update_feeds(scheduled=False)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
