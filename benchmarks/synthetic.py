"""A large database of invented headlines, written straight to the tables for speed.

Usage: python -m benchmarks.synthetic FOLDER ROWS
"""

import random
import sqlite3
import sys
import time
from contextlib import closing
from itertools import accumulate, product
from pathlib import Path

from pipeline.store import Access, open_store
from pipeline.store.stories import KEYS_A_DAY

ROWS_A_DAY = 5000
FEEDS = 200
SYMBOLS = ["THYAO", "AAPL", *(f"CO{number}" for number in range(38))]
COMMON = ["shares", "profit", "stock", "market", "falls", "rises", "bank", "oil", "borsa", "kar"]
WORDS = COMMON + ["".join(parts) for parts in product("bdfgklmnrstvz", "aeiou", repeat=2)]
WEIGHTS = list(accumulate(1 / rank for rank in range(5, len(WORDS) + 5)))

# A sixth of the rows join an earlier story, and a fifth mention a holding, THYAO most of all.
FILL = f"""
INSERT INTO headlines
SELECT id, random(), 1 + id * 7 % {FEEDS}, datetime(epoch, 'unixepoch'), epoch,
       datetime(epoch - 90, 'unixepoch'), 0, 0, NULL, 'en', 'Publisher ' || (id % 50), title,
       'https://news.example/markets/2026/article-' || hex(randomblob(16)), NULL FROM temp.made;
INSERT INTO search (rowid, words) SELECT id, title FROM headlines;
INSERT INTO carried SELECT id, feed_id, random(), first_seen_at, NULL FROM headlines;
INSERT INTO labels
SELECT id, id, CASE WHEN id % 6 = 0 THEN id - 5 ELSE id END, datetime(epoch + 1, 'unixepoch'), NULL,
       'first', label, replace(label, 'off_topic', 'neutral'), iif(label = 'off_topic', 0.1, 0.9),
       bad, 1 - bad - good, good, iif(label = 'off_topic', NULL, good - bad),
       label != 'off_topic' AND bad > 0.3, 'synthetic',
       bad > 0.3, label != 'off_topic' AND bad > 0.3, 0
FROM (SELECT *, CASE WHEN id % 7 = 0 THEN 'off_topic' WHEN bad > 0.5 THEN 'negative'
                     WHEN good > 0.5 THEN 'positive' ELSE 'neutral' END AS label FROM temp.made);
INSERT INTO mentions
SELECT id, symbol, symbol, iif(id % 11 = 0, 'source', 'subject'), datetime(epoch + 1, 'unixepoch')
FROM temp.made WHERE symbol IS NOT NULL;
INSERT OR IGNORE INTO story_terms
SELECT epoch / 86400 * {KEYS_A_DAY} + abs(random() % {KEYS_A_DAY}), zeroblob(24)
FROM temp.made, (VALUES (1), (2));
UPDATE counters SET (headline_id, label_id, labelled_at) =
    (SELECT id, id, labelled_at FROM labels ORDER BY id DESC LIMIT 1);
"""


def _made(rows, now):
    chance = random.Random(0)
    for id in range(1, rows + 1):
        title = " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=10))
        symbol = SYMBOLS[int(chance.random() ** 1.5 * len(SYMBOLS))] if id % 5 == 1 else None
        bad = chance.random() ** 3
        epoch = now - (rows - id) * 86400 // ROWS_A_DAY - 1
        yield id, epoch, title, symbol, bad, (1 - bad) * chance.random()


def build(folder, rows):
    """Write `folder`/config.toml and its database, unless they are there. Returns the former."""
    config, path, now = folder / "config.toml", folder / "newsvane.db", int(time.time())
    if config.exists():
        return config
    folder.mkdir(parents=True, exist_ok=True)
    with open_store(str(path), Access.CREATE):
        pass
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -2000000")
        db.execute(
            "CREATE TEMP TABLE made (id INTEGER PRIMARY KEY, epoch, title, symbol, bad, good)"
        )
        db.executemany("INSERT INTO temp.made VALUES (?, ?, ?, ?, ?, ?)", _made(rows, now))
        days = rows // ROWS_A_DAY + 1
        for id in range(1, FEEDS + 1):
            db.execute(
                "INSERT INTO feeds (id, name, enabled, patience, health, next_poll, last_ok_at,"
                " last_new_at, covered_since) VALUES (?, ?, 1, 80, 'ok', ?, datetime('now'),"
                " datetime('now'), datetime('now', '-1 day'))",
                (id, f"feed-{id}", now + 120),
            )
            db.executemany(
                "INSERT INTO closed_spans"
                " VALUES (?, datetime(?, 'unixepoch'), datetime(?, 'unixepoch'))",
                [(id, now - day * 86400, now - day * 86400 + 85000) for day in range(2, days + 2)],
            )
        db.executescript(FILL + "PRAGMA journal_mode = WAL")
    config.write_text("".join(f'[[watchlist]]\nsymbol = "{symbol}"\n' for symbol in SYMBOLS))
    return config


if __name__ == "__main__":
    print(build(Path(sys.argv[1]), int(sys.argv[2])))
