"""How alike two titles are: what rules out one story, what settles it, and what only counts."""

from itertools import groupby

from rapidfuzz import fuzz
from rapidfuzz.distance import Postfix, Prefix

from pipeline.headlines.amounts import Kind
from pipeline.headlines.gist import Gist
from pipeline.headlines.story_words import (
    BACKDROP,
    CALENDAR,
    GRAVE_EVENTS,
    MARKETS,
    OPPOSITES,
    PLACES,
    RARE_EVENTS,
    ROUTINE,
    SENSES,
    VAGUE,
)

# From this overlap on, two titles are one sentence, and what differs is what matters.
_ALIKE = 0.6


class Pair:
    """Two gists side by side."""

    def __init__(self, a: Gist, b: Gist) -> None:
        self.a, self.b = a, b
        self.shared = a.weights.keys() & b.weights.keys()
        self.only_a, self.only_b = _unmatched(a, b), _unmatched(b, a)
        self.left_a = sum(a.weights[term] for term in self.only_a)
        self.left_b = sum(b.weights[term] for term in self.only_b)
        self.common = (a.total - self.left_a + b.total - self.left_b) / 2
        self.overlap = 2 * self.common / (a.total + b.total or 1)
        self.shared_names = ((a.names - self.only_a) | (b.names - self.only_b)) - BACKDROP
        self.other_names = (a.names & self.only_a) - BACKDROP, (b.names & self.only_b) - BACKDROP
        self.agreed = {x.kind for x in a.amounts if any(map(x.agrees, b.amounts))}
        self.clashing = _clashing(a, b)
        self.swap_a, self.swap_b = _differing_middles(a.order, b.order)

    def ruled_out(self) -> bool:
        """Signs of two events that no likeness of wording outweighs."""
        return self._other_names() or self._other_figures() or self._other_news()

    def _other_names(self) -> bool:
        if all(self.other_names) and not self.shared_names:
            return True
        alike = all(self.other_names) and self.overlap >= _ALIKE
        if alike and (self._names_swapped() or self._led_by_another()):
            return True
        # In Title Case and capitals, any word that fills a template's slot may be a name.
        return (
            self._one_swap()
            and self.swap_a[0] in self.a.capitalised
            and self.swap_b[0] in self.b.capitalised
            and (len(self.swap_a) + len(self.swap_b) <= len(self.a.order) or not self.shared_names)
        )

    def _other_figures(self) -> bool:
        if Kind.SUM in self.clashing:
            return True
        if Kind.SMALL in self.clashing and not self.shared.isdisjoint(CALENDAR):
            return True
        if self.clashing and not (self.swap_a or self.swap_b):
            return True
        if Kind.BARE in self.clashing and self.a.events & self.b.events and not self.agreed:
            return True
        ours, theirs = (
            {CALENDAR[term][0] for term in only if term in CALENDAR}
            for only in (self.only_a, self.only_b)
        )
        return bool(ours & theirs)

    def _other_news(self) -> bool:
        a, b = self.a, self.b
        only = self.only_a | self.only_b
        names_alone = self.shared <= a.names | b.names | {"shares"} and not self.agreed
        if names_alone and self.only_a and self.only_b:
            return True
        if len(self.swap_a) == len(self.swap_b) == 1:
            swapped = {*self.swap_a, *self.swap_b}
            if any(swapped <= senses for senses in OPPOSITES) or swapped <= PLACES:
                return True
        if ("deny" in only and self.overlap >= _ALIKE) or ("not" in only and self.overlap >= 0.8):
            return True
        if a.events & b.events:
            # "Acme cuts its outlook as recall costs mount" is news beyond the recall.
            return bool((a.events - b.events) & GRAVE_EVENTS)
        if self.overlap >= _ALIKE and self._opposed():
            return True
        if a.events and b.events:
            return self.overlap < 0.7
        # "Acme sued over its phone" and "Acme's phone sales fall".
        results = bool(only & {"revenue", "profit"}) and "down" in only and not self.agreed
        return results and bool((a.events | b.events) - {"warning", "layoffs"})

    def one_setback(self) -> bool:
        """Both report the same kind of bad news about the same company, in whatever words."""
        events = self.a.events & self.b.events
        if not (events and (company := self._company())):
            return False
        if events & RARE_EVENTS or Kind.SUM in self.agreed:
            return True
        # A company can have two recalls, so they must agree on a detail, or one must give none.
        fewest = min(len(only - SENSES - BACKDROP) for only in (self.only_a, self.only_b))
        details = self.shared - company - events - VAGUE - BACKDROP
        return fewest <= 1 or bool(details) or Kind.BARE in self.agreed

    def one_matter(self) -> bool:
        """Both are about the same company, and agree on something besides."""
        company = self._company()
        if not company or self.clashing - {Kind.PERCENT}:
            return False
        if Kind.SUM in self.agreed:
            return True
        details = self.shared - company - self.a.events - VAGUE - BACKDROP - CALENDAR.keys()
        return bool(details) and self.overlap >= 0.3 and not self._led_by_another()

    def _company(self) -> frozenset[str]:
        """The terms that name both titles' company; none if they differ in company or country."""
        # One sum, in one currency or two, outweighs the countries that are named beside it.
        sums = all(any(x.kind is Kind.SUM for x in gist.amounts) for gist in (self.a, self.b))
        if all(self.other_names) or (self.only_a & PLACES and self.only_b & PLACES and not sums):
            return frozenset()
        # A name that is also a word shows no capital of its own at the start.
        leaders = self.a.capitalised & self.b.capitalised & {*self.a.order[:1], *self.b.order[:1]}
        return self.shared_names or leaders - BACKDROP - MARKETS

    def _led_by_another(self) -> bool:
        """Either starts with a name that the other lacks."""
        return not all(map({*self.a.order[:1], *self.b.order[:1]}.isdisjoint, self.other_names))

    def _opposed(self) -> bool:
        return any(
            senses & self.only_a and senses & self.only_b and not senses & self.shared
            for senses in OPPOSITES
        )

    def _names_swapped(self) -> bool:
        """Each has a name of its own in the same place, between the same words."""
        ours, theirs = self.other_names
        return bool(_slots(self.a, ours, self.shared) & _slots(self.b, theirs, self.shared))

    def _one_swap(self) -> bool:
        """The titles are one template, filled in with different words."""
        return (
            0 < len(self.swap_a) <= 4
            and 0 < len(self.swap_b) <= 4
            and self.swap_a[0] in self.only_a
            and self.swap_b[0] in self.only_b
        )

    def routine(self) -> bool:
        return not (ROUTINE.isdisjoint(self.a.order) and ROUTINE.isdisjoint(self.b.order))

    def features(self) -> dict[str, float]:
        a, b = self.a, self.b
        sides = (a, self.only_a), (b, self.only_b)
        rarest = [max(map(gist.weights.__getitem__, only), default=0) for gist, only in sides]
        return {
            "overlap": self.overlap,
            "common": min(self.common, 4),
            "common_words": min(sum(a.weights[t] for t in self.shared - a.names - b.names), 3),
            "one_run": all(only and _runs(gist, only) == 1 for gist, only in sides),
            "least_share_left": min(self.left_a / (a.total or 1), self.left_b / (b.total or 1)),
            "least_left": min(self.left_a, self.left_b, 3),
            "least_rarest_left": min(rarest),
            "most_rarest_left": max(rarest),
            "shared_names": min(len(self.shared_names), 3),
            "both_name_others": all(self.other_names),
            "one_names_others": any(self.other_names),
            "first_terms_shared": sum(only.isdisjoint(gist.order[:1]) for gist, only in sides),
            "letters_alike": fuzz.token_set_ratio(a.text, b.text) / 100,
            "amount_agrees": Kind.SUM in self.agreed or Kind.PERCENT in self.agreed,
            "amounts_clash": bool(self.clashing),
            "opposed": self._opposed(),
            "routine": self.routine(),
            "shared_senses": min(len(self.shared & SENSES), 2),
        }


def _unmatched(gist: Gist, other: Gist) -> set[str]:
    """Its terms that `other` lacks, even in a longer or shorter form, or as initials."""
    left = gist.weights.keys() - other.weights.keys()
    starts = {term[:4]: term for term in other.weights.keys() - gist.weights.keys()}
    left -= {
        term
        for term in left
        if (near := starts.get(term[:4]))
        and _akin(term, near, named=term in gist.names and near in other.names)
    }
    left -= {short for short in gist.acronyms if short in other.initials}
    for short in other.acronyms:
        if (at := gist.initials.find(short)) >= 0:
            left -= set(gist.order[at : at + len(short)])
    return left


def _akin(a: str, b: str, *, named: bool) -> bool:
    if a in SENSES or b in SENSES or min(len(a), len(b)) < 4:
        return False
    return a.startswith(b) or b.startswith(a) or (not named and a[:5] == b[:5])


def _clashing(a: Gist, b: Gist) -> set[Kind]:
    """The kinds of amount that both give, and differently."""
    ours = [x for x in a.amounts if not any(map(x.agrees, b.amounts))]
    theirs = [y for y in b.amounts if not any(map(y.agrees, a.amounts))]
    return {z.kind for x in ours for y in theirs if x.measures_as(y) for z in (x, y)}


def _differing_middles(
    a: tuple[str, ...], b: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    start = Prefix.similarity(a, b)
    end = Postfix.similarity(a[start:], b[start:])
    return a[start : len(a) - end], b[start : len(b) - end]


def _runs(gist: Gist, only: set[str]) -> int:
    """In how many places it agrees with the other title. Just one is often just a long name."""
    return sum(not unmatched for unmatched, _ in groupby(gist.order, only.__contains__))


def _slots(gist: Gist, names: frozenset[str], shared: set[str]) -> set[tuple[str, str]]:
    """For each run of terms that holds one of `names`, the shared terms on either side of it."""
    slots, previous, named = set(), "", False
    for term in (*gist.order, ""):
        if term and term not in shared:
            named |= term in names
            continue
        if named:
            slots.add((previous, term))
        previous, named = term, False
    return slots
