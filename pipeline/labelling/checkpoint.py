"""Any three-class Hugging Face checkpoint, as the sentiment stage."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError, ModelError, needing_extra
from pipeline.labelling.cores import usable_cores
from pipeline.labelling.runtime import tokenizable
from pipeline.records import SENTIMENTS
from pipeline.tables.labels import read_label

with needing_extra("torch"):
    import torch
    import transformers

_BATCH = 32
_MAX_TOKENS = 128


def class_order(name: str, names: Mapping[int, str]) -> list[int]:
    """Where negative, neutral and positive stand among a checkpoint's outputs."""
    found = {read_label(str(written)): index for index, written in names.items()}
    if len(names) != len(SENTIMENTS) or set(found) != set(SENTIMENTS):
        raise InputError(
            f"{name}: its classes are {', '.join(map(str, list(names.values())[:6]))}, and "
            "newsvane needs to tell negative, neutral and positive. Choose a three-class "
            "checkpoint, and name its classes under `id2label` in its config.json."
        )
    return [found[label] for label in SENTIMENTS]


class Checkpoint:
    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(usable_cores())
        self.name = Path(name).name
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self._order = class_order(name, config.id2label)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True, dtype=torch.float32
            )
        except InputError:
            raise
        except Exception as error:  # the hub, safetensors and torch each raise their own kinds
            cause = str(error).splitlines()[0]
            raise ModelError(f"The checkpoint {name} cannot be loaded: {cause}") from None
        if loading["missing_keys"]:
            raise InputError(f"{name} has no trained classifier, so its labels would be random.")
        weights = hashlib.sha256()
        for parameter in model.parameters():
            weights.update(parameter.detach().flatten()[:4096].numpy().tobytes())
        self.weights = weights.hexdigest()
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    @torch.inference_mode()
    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        order = np.argsort([len(text) for text in texts])
        logits = np.empty((len(texts), len(SENTIMENTS)), np.float32)
        for start in range(0, len(texts), _BATCH):
            batch = order[start : start + _BATCH]
            tokens = self._tokenizer(
                [tokenizable(texts[i]) for i in batch],
                padding=True,
                truncation=True,
                max_length=_MAX_TOKENS,
                return_tensors="pt",
            )
            output = self._model(**tokens.to(self._model.device))
            logits[batch] = output.logits[:, self._order].cpu().numpy()
        return logits
