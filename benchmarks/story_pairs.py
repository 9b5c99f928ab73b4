"""Cross-validate story grouping on labelled pairs; with --fit, also write the weights.

python benchmarks/story_pairs.py ../shared/data [--fit]
"""

import argparse
import csv
import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve, precision_score, recall_score
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler
from word_table import read_headlines

from pipeline.config import Model
from pipeline.headlines.stories import WEIGHTS, evidence
from pipeline.headlines.text import digest
from pipeline.labelling import load_classifier
from pipeline.records import Label, Report, Verdict

MINED = Path(__file__).with_name("story_pairs_mined.csv")
# Above the 0.95 that is wanted, since a threshold does worse on pairs that it was not chosen on.
FITTED_PRECISION = 0.975
REPEATS = 5


@dataclass(frozen=True)
class Example:
    a: Report
    b: Report
    same: bool
    language: str


def report(title: str, date: str, publisher: str, id: int = 0) -> Report:
    moment = datetime.fromisoformat(date).replace(hour=12, tzinfo=UTC)
    return Report(id, title, moment, publisher or None, Verdict(Label.NEUTRAL))


def minutes_apart(examples: list[Example]) -> list[Example]:
    """The pairs with their sentiment, and those of one day as if a minute apart."""
    titles = [side.title for each in examples for side in (each.a, each.b)]
    verdicts = iter(load_classifier(Model()).classify(titles))
    return [
        replace(
            each,
            a=replace(each.a, verdict=next(verdicts)),
            b=replace(each.b, verdict=next(verdicts), moment=each.b.moment + timedelta(minutes=1)),
        )
        for each in examples
    ]


def read_pairs(folder: Path) -> list[Example]:
    with (folder / "story_pairs.csv").open(encoding="utf-8", newline="") as file:
        return [
            Example(
                *(report(row[s], row[f"date_{s}"], row[f"publisher_{s}"]) for s in "ab"),
                row["same"] == "1",
                row["language"],
            )
            for row in csv.DictReader(file)
        ]


def read_mined(folder: Path) -> list[Example]:
    """Further training pairs, which the repository holds only as hashes of the titles."""
    rows = {digest(row["text"]): row for row in read_headlines(folder / "headlines") if row["date"]}
    with MINED.open(newline="") as file:
        pairs = [(rows[int(p["a"])], rows[int(p["b"])], p["same"]) for p in csv.DictReader(file)]
    return [
        Example(
            *(report(row["text"], row["date"], row["publisher"]) for row in (a, b)),
            same == "1",
            a["language"],
        )
        for a, b, same in pairs
    ]


class Table:
    """Examples as arrays. `ruled` is 1 or -1 where a rule decides, and 0 where the weights do."""

    def __init__(self, examples: list[Example]) -> None:
        found = [evidence(each.a, each.b) for each in examples]
        self.names = list(next(each for each in found if isinstance(each, dict)))
        blank = dict.fromkeys(self.names, 0.0)
        self.x = np.array([list((f if isinstance(f, dict) else blank).values()) for f in found])
        self.ruled = np.array([0 if isinstance(f, dict) else 2 * f - 1 for f in found])
        self.same = np.array([each.same for each in examples])
        # Pairs of one day share headlines, so they go in one fold.
        self.days = np.array([min(e.a.moment, e.b.moment).toordinal() for e in examples])

    def scores(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weighed = self.x[rows] @ weights[:-1] + weights[-1]
        return np.where(self.ruled[rows], self.ruled[rows] * 99.0, weighed)

    def folds(self, rows: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        splits = GroupKFold(5, shuffle=True, random_state=seed).split(rows, groups=self.days[rows])
        return [(rows[train], rows[test]) for train, test in splits]


def regress(table: Table, rows: np.ndarray) -> np.ndarray:
    rows = rows[table.ruled[rows] == 0]
    scaler = StandardScaler().fit(table.x[rows])
    model = LogisticRegression(C=0.3).fit(scaler.transform(table.x[rows]), table.same[rows])
    weights = model.coef_[0] / scaler.scale_
    return np.append(weights, model.intercept_[0] - weights @ scaler.mean_)


def fit(table: Table, rows: np.ndarray, mined: np.ndarray, seed: int) -> np.ndarray:
    """Weights, then a bias that holds a threshold chosen on inner folds of `rows`."""
    scores = np.zeros(len(table.same))
    for train, test in table.folds(rows, seed):
        scores[test] = table.scores(test, regress(table, np.append(train, mined)))
    precision, _, thresholds = precision_recall_curve(table.same[rows], scores[rows])
    weights = regress(table, np.append(rows, mined))
    weights[-1] -= thresholds[np.argmax(precision[:-1] >= FITTED_PRECISION)]
    return weights


def show(name: str, same: np.ndarray, repeats: np.ndarray) -> None:
    precision = [precision_score(same, merged) for merged in repeats]
    recall = [recall_score(same, merged) for merged in repeats]
    print(
        f"{name:<14}{len(same):>4} pairs"
        f"  precision {np.mean(precision):.3f} ({min(precision):.3f}-{max(precision):.3f})"
        f"  recall {np.mean(recall):.3f} ({min(recall):.3f}-{max(recall):.3f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    pairs = read_pairs(options.folder)
    table = Table(pairs + read_mined(options.folder))
    rows, mined = np.split(np.arange(len(table.same)), [len(pairs)])
    variants = {
        "all": table,
        "no publishers": Table([replace(e, a=replace(e.a, publisher=None)) for e in pairs]),
        "minutes apart": Table(minutes_apart(pairs)),
    }
    merged = {name: np.zeros((REPEATS, len(pairs)), dtype=bool) for name in variants}
    for seed in range(REPEATS):
        for train, test in table.folds(rows, seed):
            weights = fit(table, train, mined, seed)
            for name, variant in variants.items():
                merged[name][seed, test] = variant.scores(test, weights) > 0
    same = table.same[rows]
    for name in variants:
        show(name, same, merged[name])
    for language in ("en", "tr"):
        part = np.array([each.language == language for each in pairs])
        show(language, same[part], merged["all"][:, part])
    if options.fit:
        weights = fit(table, rows, mined, 0).round(3).tolist()
        named = dict(zip([*table.names, "bias"], weights, strict=True))
        WEIGHTS.write_text(json.dumps(named, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
