"""Rebuild pipeline/headlines/words.json from folders of headlines.

python benchmarks/word_table.py ../shared/data/headlines
"""

import csv
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from pipeline.headlines.words import WORD_TABLE, Title, Usage

LEAST_TITLES = 5


def read_headlines(folder: Path) -> list[dict[str, str]]:
    """The train and unlabelled rows. Test rows are left for reporting."""
    rows: list[dict[str, str]] = []
    for path in sorted([*folder.glob("*_train.csv"), *folder.glob("*_unlabelled.csv")]):
        with path.open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file)
    if not rows:
        sys.exit(f"{folder} holds no *_train.csv or *_unlabelled.csv")
    return rows


def usage(lower: int, capitalised: int) -> Usage:
    if lower >= capitalised and lower:
        return Usage.EVERYDAY
    if lower >= 2 and lower >= 0.1 * (lower + capitalised):
        return Usage.BOTH
    return Usage.NAME if capitalised else Usage.UNKNOWN


def main(folder: Path) -> None:
    titles, lower, capitalised = Counter[str](), Counter[str](), Counter[str]()
    for row in read_headlines(folder):
        title = Title(row["text"])
        titles.update({word for word in title.folded if word.isalpha()})
        for at, word in enumerate(title.words):
            if title.case_tells(at):
                (lower if word.islower() else capitalised)[title.folded[at]] += 1
    table: dict[str, dict[int, list[str]]] = {kind: defaultdict(list) for kind in Usage}
    for word, count in sorted(titles.items()):
        if count >= LEAST_TITLES:
            table[usage(lower[word], capitalised[word])][1 << count.bit_length() - 1].append(word)
    packed = {
        kind: {count: " ".join(words) for count, words in sorted(counts.items())}
        for kind, counts in table.items()
    }
    WORD_TABLE.write_text(json.dumps(packed, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
