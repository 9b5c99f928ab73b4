"""Which earlier headline, if any, a new one reports the same event as."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta

from pipeline.headlines.text import digest, fold, title_key
from pipeline.records import Report

POSTINGS = 24
WINDOW = timedelta(hours=36)


def _stems(title: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w+", fold(title))}


def index_terms(title: str) -> list[int]:
    return [digest(stem) for stem in sorted(_stems(title), key=lambda s: (-len(s), s))[:10]]


def shortlist(postings: Iterable[Sequence[int]]) -> list[int]:
    return [key for key, _ in Counter(key for ids in postings for key in ids).most_common(5)]


def find_story(report: Report, founders: Sequence[Report]) -> int | None:
    for founder in founders:
        apart = abs(report.moment - founder.moment)
        if title_key(report.title) == title_key(founder.title):
            if apart < timedelta(hours=12):
                return founder.headline_id
        elif apart <= WINDOW and _stems(report.title) == _stems(founder.title):
            return founder.headline_id
    return None
