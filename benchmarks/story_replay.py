"""Group a stretch of dated headlines as the store would, and print a sample of the merges.

python benchmarks/story_replay.py ../shared/data/headlines 2026-03-09 2026-03-14
"""

import argparse
import random
import time
from collections import Counter, defaultdict, deque
from pathlib import Path

from story_pairs import report
from word_table import read_headlines

from pipeline.headlines.stories import POSTINGS, find_story, index_terms, shortlist
from pipeline.records import Report


def replay(reports: list[Report]) -> list[tuple[Report, Report]]:
    """Each headline that joined a story, after that story's founder."""
    postings: dict[tuple[int, int], deque[int]] = defaultdict(lambda: deque(maxlen=POSTINGS))
    founders: dict[int, Report] = {}
    merges = []
    for new in reports:
        today, terms = new.moment.toordinal(), index_terms(new.title)
        keys = [(day, term) for day in (today - 1, today, today + 1) for term in terms]
        ids = shortlist(postings[key] for key in keys if key in postings)
        if (story := find_story(new, [founders[id] for id in ids])) is not None:
            merges.append((founders[story], new))
            continue
        founders[new.headline_id] = new
        for term in terms:
            postings[today, term].append(new.headline_id)
    return merges


def read_stretch(folder: Path, since: str, until: str) -> list[Report]:
    rows = [row for row in read_headlines(folder) if since <= row["date"] < until]
    random.Random(0).shuffle(rows)
    rows.sort(key=lambda row: row["date"])
    return [report(row["text"], row["date"], row["publisher"], id) for id, row in enumerate(rows)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("since")
    parser.add_argument("until")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    reports = read_stretch(options.folder, options.since, options.until)
    if not reports:
        parser.error("no headline is dated in that stretch")
    replay(reports[:20])  # loads the tables
    started = time.process_time()
    merges = replay(reports)
    cost = (time.process_time() - started) / len(reports) * 1000
    for founder, new in random.Random(0).sample(merges, min(options.count, len(merges))):
        print(founder.title, "||", new.title)
    largest = max(Counter(founder for founder, _ in merges).values(), default=0) + 1
    print(
        f"{len(reports)} headlines, {len(merges)} merges,"
        f" largest story {largest}, {cost:.2f} ms each"
    )


if __name__ == "__main__":
    main()
