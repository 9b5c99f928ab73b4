"""The shipped model's figures on the test files, through `newsvane label`, scored by scikit-learn.

Usage: python -m benchmarks.accuracy
"""

import io
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pandas
from sklearn.metrics import f1_score, precision_score, recall_score

from benchmarks.kit import SHARED
from pipeline.config import Feed, Model
from pipeline.feeds.limits import FeedError
from pipeline.feeds.parse import parse
from pipeline.labelling import load_classifier
from pipeline.training.corpus import text_hash
from tests.site import COMMAND

PROBABILITIES = ["p_negative", "p_neutral", "p_positive"]


def labelled(texts):
    lines = pandas.DataFrame({"text": texts}).to_json(orient="records", lines=True)
    command = [*COMMAND, "label", "--format", "jsonl"]
    said = subprocess.check_output(command, input=lines, text=True, cwd=tempfile.gettempdir())
    return pandas.read_json(io.StringIO(said), lines=True)


def macro(truth, said):
    return f"{f1_score(truth, said, labels=truth.unique(), average='macro'):.3f}"


def other_publishers():
    """The English titles of the saved feeds, with their model labels."""
    labels = pandas.read_csv(Path(__file__).with_name("feed_labels.csv"), index_col="hash").label
    titles = {}
    for path in sorted((SHARED / "feeds/real").iterdir()):
        with suppress(FeedError):
            entries, _ = parse(path.read_bytes(), Feed(url="http://feed.test/"))
            titles |= {text_hash(entry.title): entry.title for entry in entries}
    return pandas.DataFrame({"text": titles, "label": labels}).dropna().reset_index(drop=True)


def main():
    classifier = load_classifier(Model())
    sets = {
        path.stem: pandas.read_csv(path, keep_default_na=False)
        for path in sorted(SHARED.glob("data/*/*_test.csv"), reverse=True)
    }
    for name, rows in (sets | {"other publishers": other_publishers()}).items():
        said, finance, bad = (
            labelled(rows.text),
            rows.label != "off_topic",
            rows.label == "negative",
        )
        sure = said[PROBABILITIES].max(axis=1) >= classifier.calibration.margin
        refused = said.label == "unreadable"
        sentiment = said.raw_label.where(sure, "neutral").mask(refused, "unreadable")
        figures = {
            "sentiment": macro(rows.label[finance], sentiment[finance]),
            "unreadable": refused.sum(),
        }
        if not finance.all():
            capitals = labelled(
                rows.text.str.replace("i", "İ" if name.startswith("tr_") else "I").str.upper()
            )
            alone = [classifier.classify([text])[0].p_negative for text in rows.text[:200]]
            figures |= {
                "four-way": macro(rows.label, said.label),
                "topic": macro(finance, said.label != "off_topic"),
                "accuracy": f"{(rows.label == said.label).mean():.3f}",
                "risk recall": f"{recall_score(bad, said.risk):.3f}",
                "risk precision": f"{precision_score(bad, said.risk):.3f}",
                "same in capitals": f"{(capitals.label == said.label).mean():.3f}",
                "most moved by its batch": f"{(said.p_negative[:200] - alone).abs().max():.0e}",
            }
        print(
            f"{name}, {len(rows)} rows: "
            + ", ".join(f"{key} {value}" for key, value in figures.items())
        )


if __name__ == "__main__":
    main()
