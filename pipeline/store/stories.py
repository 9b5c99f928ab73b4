"""Giving each headline its story.

A story's id is that of its first headline, its founder. For each day and term the index keeps only
the latest founders, so a headline costs the same however large the database is.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select

from pipeline.headlines.stories import POSTINGS, WINDOW, find_story, index_terms, shortlist
from pipeline.records import Label, Report, Verdict
from pipeline.store.database import IDS, put
from pipeline.store.schema import VERDICT_COLUMNS, headlines, labels, story_terms

_LABELLED = headlines.join(labels, labels.c.headline_id == headlines.c.id)
VERDICT = [labels.c[name] for name in VERDICT_COLUMNS]
_POSTINGS = select(story_terms.c.term, story_terms.c.founders).where(
    story_terms.c.day == bindparam("day"), story_terms.c.term.in_(IDS)
)
_FOUNDERS = (
    select(*headlines.c["id", "title", "published_at", "first_seen_at", "publisher"], *VERDICT)
    .select_from(_LABELLED)
    .where(headlines.c.id.in_(IDS), labels.c.superseded_at.is_(None))
)
_WORDINGS = (
    select(func.coalesce(headlines.c.edit_of, headlines.c.id), labels.c.story_id)
    .select_from(_LABELLED)
    .where(headlines.c.id.in_(IDS) | headlines.c.edit_of.in_(IDS))
)


def verdict_of(row: Row[Any]) -> Verdict:
    """The verdict in a row that ends with the `VERDICT` columns."""
    label, raw_label, *numbers = row[-len(VERDICT) :]
    return Verdict(Label(label), raw_label and Label(raw_label), *numbers)


def day_of(when: datetime, shift: timedelta = timedelta()) -> int:
    return (when - datetime(1970, 1, 1, tzinfo=UTC) + shift).days


class _Index:
    """The part of the index that one batch needs."""

    def __init__(self, connection: Connection, reports: Sequence[Report]) -> None:
        self._connection = connection
        self._terms = {report.headline_id: index_terms(report.title) for report in reports}
        self._postings: dict[tuple[int, int], Sequence[int]] = {}
        self._changed: set[tuple[int, int]] = set()
        self._founders: dict[int, Report | None] = {}
        wanted = defaultdict(set)
        for report in reports:
            for day, term in self._keys(report):
                wanted[day].add(term)
        for day, terms in wanted.items():
            for term, ids in connection.execute(_POSTINGS, {"day": day, "ids": list(terms)}):
                self._postings[day, term] = array("q", ids)
        self._load(id for report in reports for id in self._shortlist(report))

    def _keys(self, report: Report) -> list[tuple[int, int]]:
        days = range(day_of(report.moment, -WINDOW), day_of(report.moment, WINDOW) + 1)
        return [(day, term) for day in days for term in self._terms[report.headline_id]]

    def _shortlist(self, report: Report) -> list[int]:
        return shortlist([ids for key in self._keys(report) if (ids := self._postings.get(key))])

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
        day = day_of(report.moment)
        for term in self._terms[report.headline_id]:
            earlier = self._postings.get((day, term), ())
            self._postings[day, term] = [*earlier, report.headline_id][-POSTINGS:]
            self._changed.add((day, term))
        return report.headline_id

    def save(self) -> None:
        rows = [
            {"day": day, "term": term, "founders": array("q", self._postings[day, term]).tobytes()}
            for day, term in sorted(self._changed)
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
