"""Fold a Unigram vocabulary to one letter case and prune it to the Latin script.

Lower-casing the text alone would break "▁Apple" or "▁artır" into fragments that the checkpoint
knows little about. Folding the pieces too keeps each one, and its pretrained embedding, in use.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import torch
from tokenizers import Regex, Tokenizer, models, normalizers

from pipeline.errors import InputError

_LATIN = re.compile(r"[▁!-~¡-ɏ₺€₿₹…]+")
# How many sightings in our text the checkpoint's own piece frequencies are worth.
_PRIOR_TOKENS = 1e6


def _folding() -> normalizers.Normalizer:
    return normalizers.Sequence(
        [
            normalizers.NFKC(),
            normalizers.Lowercase(),
            normalizers.Replace(Regex("i\u0307|\u0131"), "i"),
            normalizers.Replace(Regex("[\u2018\u2019\u201b\u02bc`]"), "'"),
            normalizers.Replace(Regex("[\u201c\u201d\u201e«»]"), '"'),
            normalizers.Replace(Regex("[\u2010-\u2015\u2212]"), "-"),
            normalizers.Replace(Regex(r"\p{Cf}"), ""),
        ]
    )


def _usage(tokenizer: Tokenizer, texts: Sequence[str]) -> Counter[int]:
    return Counter(i for row in tokenizer.encode_batch_fast(list(texts)) for i in row.ids)


def fold_vocabulary(
    tokenizer: Tokenizer, embeddings: torch.Tensor, texts: Sequence[str], size: int
) -> tuple[Tokenizer, torch.Tensor]:
    """Return a caseless tokenizer of `size` pieces and the embedding table that goes with it.

    It keeps every single character, so that an unseen name falls into small pieces and not into
    `<unk>`, then the pieces that `texts` use, then the commonest of the rest.
    """
    spec = json.loads(tokenizer.to_str())
    if spec["model"]["type"] != "Unigram":
        raise InputError("`vocabulary` needs a base with a Unigram tokenizer, such as XLM-R's.")
    pieces, unknown = spec["model"]["vocab"], spec["model"]["unk_id"]
    special = unknown + 1  # <s>, <pad>, </s> and <unk> lead, and keep their ids
    folding, seen = _folding(), _usage(tokenizer, texts)

    spellings: dict[str, dict[int, float]] = defaultdict(dict)
    for index, (piece, score) in enumerate(pieces[special:], special):
        folded = folding.normalize_str(piece)
        if score < 0 and _LATIN.fullmatch(folded):
            spellings[folded][index] = seen[index] + _PRIOR_TOKENS * math.exp(score)
    total = sum(sum(forms.values()) for forms in spellings.values())
    scores = {piece: math.log(sum(forms.values()) / total) for piece, forms in spellings.items()}

    def build(kept: list[str]) -> Tokenizer:
        vocabulary = [*map(tuple, pieces[:special]), *((piece, scores[piece]) for piece in kept)]
        built = Tokenizer(models.Unigram(vocabulary, unknown, byte_fallback=False))
        built.normalizer = folding
        built.pre_tokenizer = tokenizer.pre_tokenizer
        built.post_processor = tokenizer.post_processor
        return built

    candidates = list(scores)
    used = {candidates[i - special] for i in _usage(build(candidates), texts) if i >= special}
    candidates.sort(key=lambda piece: (len(piece) > 1, piece not in used, -scores[piece]))
    kept = candidates[: size - special]

    rows = list(embeddings[:special])
    for piece in kept:
        weights = torch.tensor(list(spellings[piece].values()))
        rows.append(weights / weights.sum() @ embeddings[list(spellings[piece])])
    return build(kept), torch.stack(rows)
