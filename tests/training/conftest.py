import csv
import itertools

import pytest

NAMES = [
    "Acme",
    "Zenith",
    "Norvik",
    "Halden",
    "Quillon",
    "Orvane",
    "Brask",
    "Tellum",
    "Vantor",
    "Ilex",
]
EVENTS = {
    "negative": ["shares plunge after profit warning", "is fined for fraud"],
    "neutral": ["to report results on Tuesday", "names new finance chief"],
    "positive": ["shares soar on record profit", "raises its annual forecast"],
    "off_topic": ["wins the cup final on penalties", "stars in a new comedy film"],
}


@pytest.fixture
def labelled(tmp_path):
    """Write 80 invented rows. `relabel` gives an event another label, as a user might."""

    def write(name="mine.csv", relabel=None):
        with (tmp_path / name).open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["Headline", "Sentiment", "group"])
            for company, (label, events) in itertools.product(NAMES, EVENTS.items()):
                for event in events:
                    rows.writerow(
                        [f"{company} {event}", (relabel or {}).get(event, label).upper(), company]
                    )
        return tmp_path / name

    return write


@pytest.fixture
def checkpoint(tmp_path):
    """Save a tiny, untrained BERT whose vocabulary covers those rows."""
    transformers = pytest.importorskip("transformers")
    import torch

    def save(classes=("positive", "negative", "neutral"), bias=(0, 0, 0)):
        words = " ".join([*NAMES, *itertools.chain(*EVENTS.values())]).lower().split()
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(words))]
        config = transformers.BertConfig(
            vocab_size=len(pieces),
            hidden_size=32,
            intermediate_size=64,
            num_hidden_layers=2,
            num_attention_heads=2,
            id2label=dict(enumerate(classes)),
        )
        torch.manual_seed(0)
        model = transformers.BertForSequenceClassification(config)
        model.classifier.bias.data = torch.tensor(bias, dtype=torch.float32)
        model.save_pretrained(tmp_path / "tiny")
        transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(
            tmp_path / "tiny"
        )
        return tmp_path / "tiny"

    return save
