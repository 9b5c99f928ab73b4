"""The trainable model: one encoder, mean pooling, and a head for sentiment and topic."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from pipeline.training.vocabulary import fold_vocabulary

_SCORING_BATCH = 64


class Network(torch.nn.Module):
    """Maps token ids to four logits: negative, neutral, positive, and finance."""

    def __init__(self, encoder: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.head = torch.nn.Linear(encoder.config.hidden_size, 4)

    @classmethod
    def from_checkpoint(cls, name: str, *, max_tokens: int, layers: int | None = None) -> "Network":
        """Start from a Hugging Face checkpoint, keeping its first `layers` layers."""
        encoder = AutoModel.from_pretrained(name, add_pooling_layer=False)
        if layers:
            encoder.encoder.layer = encoder.encoder.layer[:layers]
            encoder.config.num_hidden_layers = len(encoder.encoder.layer)
        tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return cls(encoder, tokenizer)

    def shrink_vocabulary(self, texts: Sequence[str], size: int) -> None:
        """Make the tokenizer caseless and keep the `size` pieces that serve `texts` best."""
        max_tokens = self.tokenizer.truncation["max_length"]
        table = self.encoder.get_input_embeddings().weight.detach()
        self.tokenizer, table = fold_vocabulary(self.tokenizer, table, texts, size)
        self.tokenizer.enable_truncation(max_tokens)
        self.encoder.set_input_embeddings(
            torch.nn.Embedding(len(table), table.shape[1], _weight=table)
        )
        self.encoder.config.vocab_size = len(table)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [row.ids for row in self.tokenizer.encode_batch_fast(list(texts))]

    def embed(self, rows: Sequence[list[int]]) -> torch.Tensor:
        """The mean of each row's token vectors."""
        device = self.head.weight.device
        lengths = torch.tensor([len(row) for row in rows], device=device)
        ids = torch.nn.utils.rnn.pad_sequence(
            [torch.tensor(row) for row in rows],
            batch_first=True,
            padding_value=self.encoder.config.pad_token_id,
        ).to(device)
        mask = torch.arange(ids.shape[1], device=device) < lengths[:, None]
        hidden: torch.Tensor = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return (hidden * mask[..., None]).sum(1) / lengths[:, None]

    def forward(self, rows: Sequence[list[int]]) -> torch.Tensor:
        logits: torch.Tensor = self.head(self.embed(rows))
        return logits

    @torch.no_grad()
    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Score `texts` with dropout off."""
        self.eval()
        rows = self.tokenize(texts)
        order = np.argsort([len(row) for row in rows])
        logits = np.empty((len(rows), 4), np.float32)
        for start in range(0, len(rows), _SCORING_BATCH):
            batch = order[start : start + _SCORING_BATCH]
            logits[batch] = self([rows[i] for i in batch]).cpu().numpy()
        return logits
