"""Match 40 large companies against real headlines, and print a sample to read.

python benchmarks/watchlist.py ../shared/data/headlines [--part develop] [--show misses]
"""

import argparse
import random
import time
from pathlib import Path

from word_table import read_headlines

from pipeline.config import Holding
from pipeline.headlines.mentions import Watchlist
from pipeline.headlines.names import spellings
from pipeline.headlines.text import digest
from pipeline.headlines.words import Title

NAMES = {
    "AAPL": "Apple Inc.",
    "MSFT": "Microsoft Corporation",
    "AMZN": "Amazon.com, Inc.",
    "GOOGL": "Alphabet Inc. Class A; Google",
    "META": "Meta Platforms, Inc.; Facebook",
    "NVDA": "NVIDIA CORP",
    "TSLA": "Tesla, Inc.",
    "INTC": "Intel",
    "ORCL": "Oracle",
    "NET": "Cloudflare",
    "F": "Ford Motor Company",
    "GM": "General Motors",
    "BA": "The Boeing Company",
    "CAT": "Caterpillar",
    "T": "AT&T",
    "TGT": "Target",
    "GAP": "Gap",
    "BBY": "Best Buy",
    "V": "Visa",
    "UPS": "United Parcel Service; UPS",
    "SHEL": "Shell",
    "JNJ": "Johnson & Johnson; J&J",
    "JPM": "JPMorgan Chase & Co.",
    "GS": "Goldman Sachs; Goldman",
    "MS": "Morgan Stanley",
    "BAC": "Bank of America; BofA",
    "THYAO": "Türk Hava Yolları; Turkish Airlines; THY",
    "ISCTR": "Türkiye İş Bankası A.Ş.",
    "GARAN": "Garanti BBVA; Garanti Bankası; Garanti",
    "AKBNK": "AKBANK T.A.Ş.",
    "YKBNK": "Yapı Kredi; Yapı ve Kredi Bankası",
    "KCHOL": "Koç Holding A.Ş.",
    "ASELS": "Aselsan Elektronik Sanayi ve Ticaret A.Ş.",
    "TCELL": "Turkcell İletişim Hizmetleri A.Ş.",
    "TUPRS": "Tüpraş",
    "FROTO": "Ford Otosan",
    "ARCLK": "Arçelik A.Ş.",
    "BIMAS": "BİM Birleşik Mağazalar A.Ş.",
    "SOKM": "Şok Marketler; Şok",
    "MAVI": "Mavi",
}
HOLDINGS = [Holding(symbol=symbol, names=names.split("; ")) for symbol, names in NAMES.items()]


def microseconds(watchlist: Watchlist, titles: list[str]) -> float:
    started = time.process_time()
    for title in titles:
        watchlist.find(title)
    return (time.process_time() - started) / len(titles) * 1e6


def show_speed(titles: list[str]) -> None:
    chance = random.Random(0)
    syllables = [first + second for first in "bcdfgklmnprstvz" for second in "aeiou"]
    invented = ["".join(chance.choices(syllables, k=4)).title() for _ in range(5000)]
    many = [Holding(symbol=name[:6], names=[f"{name} Inc."]) for name in invented]
    for holdings in (HOLDINGS[:5], HOLDINGS, HOLDINGS[:5] + many):
        watchlist = Watchlist(holdings)
        cost = min(microseconds(watchlist, titles[:5000]) for _ in range(3))
        print(f"{len(holdings)} holdings: {cost:.0f} µs a title")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["develop", "report"], default="report")
    parser.add_argument("--show", choices=["matches", "misses", "speed"], default="matches")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    everything = {row["text"] for row in read_headlines(options.folder)}
    titles = sorted(text for text in everything if digest(text) % 2 == (options.part == "report"))
    random.Random(options.seed).shuffle(titles)
    if options.show == "speed":
        show_speed(titles)
        return
    watchlist = Watchlist(HOLDINGS)
    lines = []
    for title in titles:
        found = watchlist.find(title)
        if options.show == "matches":
            lines += [f"{each.symbol} {each.role} [{each.matched}] {title}" for each in found]
        else:
            lines += [f"{symbol} {title}" for symbol in spelled(title) - {m.symbol for m in found}]
    print(*lines[: options.count], sep="\n")
    print(f"{len(lines)} {options.show} in {len(titles)} titles")


def spelled(title: str) -> set[str]:
    """The holdings whose name the title spells with capitals, meant or not."""
    cut = Title(title)
    kept = (f for f, word in zip(cut.folded, cut.words, strict=True) if not word.islower())
    text = f" {' '.join(kept)} "
    return {symbol for symbol, form in SHORTEST if form in text}


SHORTEST = [
    (holding.symbol, f" {' '.join(Title(spellings(name)[-1]).folded)} ")
    for holding in HOLDINGS
    for name in holding.names
]

if __name__ == "__main__":
    main()
