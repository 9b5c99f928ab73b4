"""Running a model folder on ONNX Runtime."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from pipeline.headlines.text import SURROGATE
from pipeline.labelling.cores import usable_cores
from pipeline.labelling.folder import TOKENIZER, WEIGHTS, Manifest, damaged, read_manifest, verified

# Enough rows to fill the matrix kernels after most have left, and few enough to stay in cache.
_TOKENS_A_BATCH = 512
_LONGEST_TEXT = 2000


def tokenizable(text: str) -> str:
    """`text` cut to more than a model reads, less the lone surrogates that fail a whole batch."""
    return SURROGATE.sub("", text[:_LONGEST_TEXT])


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _session_for(folder: Path, manifest: Manifest) -> onnxruntime.InferenceSession:
    weights = verified(folder, WEIGHTS, manifest)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    # The graph is written with its operators already fused.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors have no base class of their own
        raise damaged(weights, f"ONNX Runtime cannot load it: {error}") from None


class Runtime:
    """Scores text. A text's result does not depend on the texts that come with it.

    That holds because activation scales are fixed at export and a batch holds texts of one
    length, with no padding.
    """

    def __init__(self, folder: Path) -> None:
        self.manifest = read_manifest(folder)
        # A batch on each core is faster than all cores on each batch, and no thread spins idle.
        self._workers = ThreadPoolExecutor(usable_cores(), "model")
        # The weights load without the GIL, so the tokenizer can load meanwhile.
        session = self._workers.submit(_session_for, folder, self.manifest)
        self._tokenizer = Tokenizer.from_file(str(verified(folder, TOKENIZER, self.manifest)))
        self._session = session.result()
        self._unknown = {self._tokenizer.token_to_id(name) for name in ("<unk>", "[UNK]")}

    def _readable(self, text: str, ids: list[int]) -> bool:
        """Whether the vocabulary covers most of the text's letters."""
        if self._unknown.isdisjoint(ids):
            return bool(ids) and any(map(str.isalpha, text))
        encoding = self._tokenizer.encode(text)
        spans = zip(encoding.ids, encoding.offsets, strict=True)
        return (
            sum(_letters(text[a:b]) * (-1 if i in self._unknown else 1) for i, (a, b) in spans) > 0
        )

    def _run(self, texts: Sequence[str], output: str, width: int) -> NDArray[np.float32]:
        texts = [tokenizable(text) for text in texts]
        rows = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        by_length = defaultdict(list)
        for index, row in enumerate(rows):
            if self._readable(texts[index], row):
                by_length[len(row)].append(index)
        batches = [
            batch
            for length, indices in sorted(by_length.items(), reverse=True)
            for batch in np.array_split(
                indices, -(-len(indices) // max(1, _TOKENS_A_BATCH // length))
            )
        ]
        results = np.full((len(rows), width), np.nan, np.float32)

        def run(batch: NDArray[np.int64]) -> None:
            ids = np.array([rows[index] for index in batch], np.int64)
            results[batch] = self._session.run([output], {"ids": ids})[0]

        list(self._workers.map(run, batches))
        return results

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Negative, neutral, positive and finance for each text; NaN where it is unreadable."""
        return self._run(texts, "logits", 4)

    def embeddings(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._run(texts, "embedding", self.manifest.encoder["hidden_size"])
