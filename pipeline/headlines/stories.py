"""Which earlier headline, if any, a new one reports the same event as.

Only a story's first headline, its founder, is indexed and compared against, so that a chain of
near matches cannot grow into one story.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cache
from itertools import chain
from pathlib import Path

from pipeline.headlines.gist import gist_of
from pipeline.headlines.likeness import Pair
from pipeline.headlines.story_words import BACKDROP, SENSES
from pipeline.headlines.text import digest
from pipeline.records import Report

POSTINGS = 24
"""How many of the latest founders the store keeps for each day and term."""
WINDOW = timedelta(hours=36)
WEIGHTS = Path(__file__).with_name("story_weights.json")

_NEXT_EDITION = timedelta(hours=12)
_BURST = timedelta(minutes=30)
_INDEX_TERMS = 8
_SHORTLIST = 6
_RAREST = 2


def index_terms(title: str) -> list[int]:
    """The keys under which a founder is filed, and under which a new headline looks."""
    gist = gist_of(title)
    rarest = sorted(gist.weights, key=lambda term: -gist.weights[term] - (term in gist.names) / 2)
    # A company in the news fills its own list, so its bad news is also filed by kind.
    firms = [term for term in gist.order if term in gist.names and term not in BACKDROP]
    firms = firms or [term for term in gist.order if term not in SENSES]
    setbacks = [f"{firm} {event}" for firm in firms[:2] for event in sorted(gist.events)][:2]
    terms = dict.fromkeys([*setbacks, *rarest][:_INDEX_TERMS])
    # All the terms as one key find a reworded title whose every word is a common one.
    return [
        *map(digest, terms),
        digest(" ".join(sorted(gist.weights)) + ".") if terms else gist.key,
    ]


def shortlist(postings: Iterable[Sequence[int]]) -> list[int]:
    """The founders worth fetching: those in the most lists, and in the shortest."""
    lists = sorted(filter(None, postings), key=len)
    if not lists:
        return []
    counts = Counter(chain.from_iterable(lists))
    # One shared term is nearly always chance, so it counts only where it is the rarest.
    likely = {founder for founder, count in counts.items() if count > 1}
    likely.update(founders[-1] for founders in lists[:_RAREST])
    votes: dict[int, float] = defaultdict(float)
    for founders in lists:
        vote = 1 / math.log(len(founders) + 2)
        for founder in likely.intersection(founders):
            votes[founder] += vote
    return sorted(votes, key=lambda founder: (votes[founder], founder), reverse=True)[:_SHORTLIST]


def find_story(report: Report, founders: Sequence[Report]) -> int | None:
    """The `headline_id` of the founder whose story `report` belongs to, if there is one."""
    best, highest = None, 0.0
    for founder in sorted(founders, key=lambda each: abs(each.moment - report.moment)):
        found = evidence(report, founder)
        score = (math.inf if found else 0) if isinstance(found, bool) else _weigh(found)
        if score > highest:
            best, highest = founder.headline_id, score
    return best


def evidence(a: Report, b: Report) -> bool | dict[str, float]:
    """Whether two headlines are one story where a rule says so, or else the features to weigh."""
    apart = abs(a.moment - b.moment)
    if apart > WINDOW:
        return False
    first, second = gist_of(a.title), gist_of(b.title)
    if first.key == second.key:
        return apart < _NEXT_EDITION
    # Most founders on a shortlist share one chance word, and this spares comparing them.
    if (
        len(first.weights.keys() & second.weights.keys()) + bool(first.amounts and second.amounts)
        < 2
    ):
        return False
    pair = Pair(first, second)
    if pair.ruled_out() or (apart >= _NEXT_EDITION and pair.routine()):
        return False
    if apart < _NEXT_EDITION and pair.one_setback():
        return True
    if _is_burst_of_bad_news(a, b) and pair.one_matter():
        return True
    return pair.features() | {
        # The weights are fitted on dates alone, and this is the chance that the dates differ.
        "other_day": min(apart / timedelta(days=1), 1),
        "same_publisher": a.publisher == b.publisher if a.publisher and b.publisher else 0.25,
    }


def _is_burst_of_bad_news(a: Report, b: Report) -> bool:
    if a.moment == b.moment and not (a.moment.minute or a.moment.second):
        return False  # probably a date with no time, as archives have
    bad = all((each.verdict.p_negative or 0) >= 0.35 for each in (a, b))
    return bad and abs(a.moment - b.moment) <= _BURST


def _weigh(features: dict[str, float]) -> float:
    """Above zero for one story."""
    weights = _weights()
    return weights["bias"] + sum(weights[name] * value for name, value in features.items())


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights
