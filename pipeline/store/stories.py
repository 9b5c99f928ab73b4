"""Giving each headline its story.

A story's id is that of its first headline, its founder. For each day and term the index keeps only
the latest founders, so a headline costs the same however large the database is.
"""

from array import array
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, func, select

from pipeline.headlines.stories import POSTINGS, WINDOW, find_story, index_terms, shortlist
from pipeline.records import Label, Report, Verdict
from pipeline.store.bulk import among, put
from pipeline.store.schema import VERDICT_COLUMNS, headlines, labels, story_terms

KEYS_A_DAY = 2**40

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LABELLED = headlines.join(labels, labels.c.headline_id == headlines.c.id)
VERDICT = [labels.c[name] for name in VERDICT_COLUMNS]
_POSTINGS = select(story_terms).where(among(story_terms.c.key))
_FOUNDERS = (
    select(*headlines.c["id", "title", "published_at", "first_seen_at", "publisher"], *VERDICT)
    .select_from(_LABELLED)
    .where(among(headlines.c.id), labels.c.superseded_at.is_(None))
)
_WORDINGS = (
    select(func.coalesce(headlines.c.edit_of, headlines.c.id), labels.c.story_id)
    .select_from(_LABELLED)
    .where(among(headlines.c.id) | among(headlines.c.edit_of))
)


def verdict_of(row: Row[Any]) -> Verdict:
    """The verdict in a row that ends with the `VERDICT` columns."""
    label, raw_label, *numbers = row[-len(VERDICT) :]
    return Verdict(Label(label), raw_label and Label(raw_label), *numbers)


def first_key(when: datetime, shift: timedelta = timedelta()) -> int:
    """The lowest key of that day. A key is a day and then a term, so a day's rows lie together."""
    return (when - _EPOCH + shift).days * KEYS_A_DAY


class _Index:
    """The part of the index that one batch needs."""

    def __init__(self, connection: Connection, reports: Sequence[Report]) -> None:
        self._connection = connection
        self._terms: dict[int, list[int]] = {}
        self._keys: dict[int, list[int]] = {}
        for report in reports:
            terms = [term % KEYS_A_DAY for term in index_terms(report.title)]
            first, last = first_key(report.moment, -WINDOW), first_key(report.moment, WINDOW)
            days = range(first, last + 1, KEYS_A_DAY)
            self._terms[report.headline_id] = terms
            self._keys[report.headline_id] = [day + term for day in days for term in terms]
        stored = connection.execute(_POSTINGS, {"ids": set().union(*self._keys.values())})
        self._postings = {key: array("q", ids) for key, ids in stored}
        self._changed: set[int] = set()
        self._founders: dict[int, Report | None] = {}
        self._load(id for report in reports for id in self._shortlist(report))

    def _shortlist(self, report: Report) -> list[int]:
        return shortlist(filter(None, map(self._postings.get, self._keys[report.headline_id])))

    def _load(self, ids: Iterable[int]) -> None:
        if missing := list(set(ids).difference(self._founders)):
            self._founders.update(dict.fromkeys(missing))  # one that was pruned stays None
            for row in self._connection.execute(_FOUNDERS, {"ids": missing}):
                id, title, published_at, first_seen_at, publisher = row[:5]
                when = published_at or first_seen_at
                self._founders[id] = Report(id, title, when, publisher, verdict_of(row))

    def story(self, report: Report) -> int:
        """The story that `report` joins, or else founds."""
        self._load(ids := self._shortlist(report))
        if found := find_story(report, [f for id in ids if (f := self._founders[id])]):
            return found
        self._founders[report.headline_id] = report
        day, founder = first_key(report.moment), array("q", [report.headline_id])
        for key in (day + term for term in self._terms[report.headline_id]):
            earlier = self._postings.get(key)
            self._postings[key] = (earlier + founder)[-POSTINGS:] if earlier else founder
            self._changed.add(key)
        return report.headline_id

    def save(self) -> None:
        rows = [
            {"key": key, "founders": self._postings[key].tobytes()} for key in sorted(self._changed)
        ]
        put(self._connection, story_terms, rows, replace=True)


def assign_stories(
    connection: Connection, reports: Sequence[Report], first_wordings: Sequence[int]
) -> list[int]:
    """Each report's story. All wordings of one item share theirs, whichever is labelled first."""
    stories = dict(connection.execute(_WORDINGS, {"ids": first_wordings}).all())
    index = _Index(connection, reports)
    for report, first in zip(reports, first_wordings, strict=True):
        if first not in stories:
            stories[first] = index.story(report)
    index.save()
    return [stories[first] for first in first_wordings]
