"""The trainable model: one encoder, mean pooling, and a head for sentiment and topic."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer, processors

from pipeline.errors import InputError
from pipeline.labelling.decision import CERTAIN, FINANCE
from pipeline.labelling.runtime import tokenizable
from pipeline.training.vocabulary import fold_vocabulary

_FAMILIES = {"bert", "roberta", "xlm-roberta"}
_SCORING_BATCH = 64
_EXIT_WIDTH = 128


def _mean(hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (hidden * mask).sum(1) / mask.sum(1)


class Exit(torch.nn.Module):
    """A head on an early layer, where the mean alone would drown the one word that matters."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.doubt = 0.0
        """Once exported, a text stops here if the head has less doubt of it than this."""
        self.mix = torch.nn.Linear(2 * width, _EXIT_WIDTH)
        self.head = torch.nn.Linear(_EXIT_WIDTH, 4)
        torch.nn.init.zeros_(self.head.weight)  # so that it starts by teaching the encoder nothing

    def forward(self, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        greatest = hidden.masked_fill(~mask, -torch.inf).max(1).values
        logits: torch.Tensor = self.head(
            self.mix(torch.cat([_mean(hidden, mask), greatest], 1)).relu()
        )
        return logits


class Network(torch.nn.Module):
    """Maps token ids to four logits: negative, neutral, positive, and finance."""

    def __init__(self, encoder: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.head = torch.nn.Linear(encoder.config.hidden_size, 4)
        self.exits = torch.nn.ModuleDict()
        """By the number of layers below each."""

    @classmethod
    def from_checkpoint(cls, name: str, *, max_tokens: int) -> "Network":
        """Start from a Hugging Face checkpoint, with an untrained head."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.model_type not in _FAMILIES or config.hidden_act != "gelu":
                raise InputError(
                    f"{name} is a {config.model_type} model. Choose a BERT, RoBERTa or XLM-R base, "
                    "or MiniLM, which has BERT's shape."
                )
            encoder = transformers.AutoModel.from_pretrained(
                name, add_pooling_layer=False, dtype=torch.float32
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
        except (OSError, ValueError) as error:
            raise InputError(
                f"The base {name} cannot be loaded: {str(error).splitlines()[0]}"
            ) from None
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return cls(encoder, tokenizer)

    def keep_layers(self, count: int) -> None:
        self.encoder.encoder.layer = self.encoder.encoder.layer[:count]
        self.encoder.config.num_hidden_layers = len(self.encoder.encoder.layer)

    def exit_after(self, layer: int) -> Exit:
        """That exit, added untrained if there is none."""
        if layer >= (last := self.encoder.config.num_hidden_layers):
            raise InputError(f"[exits] layers must all be below the model's last, {last}.")
        if str(layer) not in self.exits:
            self.exits[str(layer)] = Exit(self.head.in_features)
        return cast(Exit, self.exits[str(layer)])

    def drop_special_tokens(self) -> None:
        """Mean pooling has no use for <s> and </s>, and they are a tenth of a headline's work."""
        self.tokenizer.post_processor = processors.TemplateProcessing(single="$A")

    def freeze_below(self, top_layers: int) -> None:
        """Leave only the last `top_layers` layers and the head to learn."""
        self.encoder.requires_grad_(False)
        self.encoder.encoder.layer[-top_layers:].requires_grad_(True)

    @torch.no_grad()
    def open_filter(self) -> None:
        """Make every text count as finance."""
        for head in (self.head, *(self.exit_after(int(layer)).head for layer in self.exits)):
            head.weight[FINANCE], head.bias[FINANCE] = 0, CERTAIN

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
        rows = self.tokenizer.encode_batch_fast(list(map(tokenizable, texts)))
        return [row.ids or [self.encoder.config.pad_token_id] for row in rows]

    def _encode(self, rows: Sequence[list[int]]) -> tuple[Sequence[torch.Tensor], torch.Tensor]:
        """The token vectors after no layer, one layer and so on, and which are not padding."""
        device = self.head.weight.device
        lengths = torch.tensor([len(row) for row in rows], device=device)
        ids = torch.nn.utils.rnn.pad_sequence(
            [torch.tensor(row) for row in rows],
            batch_first=True,
            padding_value=self.encoder.config.pad_token_id,
        ).to(device)
        mask = torch.arange(ids.shape[1], device=device) < lengths[:, None]
        output = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        return output.hidden_states, mask[..., None]

    def forward(self, rows: Sequence[list[int]]) -> list[torch.Tensor]:
        """The logits of each exit, then those of the last layer."""
        states, mask = self._encode(rows)
        early = [head(states[int(layer)], mask) for layer, head in self.exits.items()]
        return [*early, self.head(_mean(states[-1], mask))]

    @torch.no_grad()
    def embeddings(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The mean of each text's last token vectors, with dropout off."""
        self.eval()
        rows = self.tokenize(texts)
        order = np.argsort([len(row) for row in rows])
        embeddings = np.empty((len(rows), self.head.in_features), np.float32)
        for start in range(0, len(rows), _SCORING_BATCH):
            batch = order[start : start + _SCORING_BATCH]
            states, mask = self._encode([rows[i] for i in batch])
            embeddings[batch] = _mean(states[-1], mask).cpu().numpy()
        return embeddings

    @torch.no_grad()
    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        embeddings = torch.from_numpy(self.embeddings(texts)).to(self.head.weight.device)
        return np.asarray(self.head(embeddings).cpu().numpy())
