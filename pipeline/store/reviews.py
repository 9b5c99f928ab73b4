"""The labels that people have given, and the headlines to ask them about next."""

import random
from collections import Counter
from typing import Any

from sqlalchemy import Connection, Select, func, literal_column, select, tuple_

from pipeline.records import Label, Origin, Review
from pipeline.store.database import Store
from pipeline.store.schema import feeds, headlines, labels

# Written out, not bound, so that the partial index on corrections applies.
IS_CORRECTION = labels.c.origin == literal_column(f"'{Origin.CORRECTION}'")
_CURRENT = labels.c.superseded_at.is_(None)
_GIVEN = labels.alias("given")
_MODELS_LABEL = (
    select(_GIVEN.c.label)
    .where(_GIVEN.c.headline_id == labels.c.headline_id, _GIVEN.c.origin != Origin.CORRECTION)
    .order_by(_GIVEN.c.id.desc())
    .limit(1)
    .scalar_subquery()
)
_DRAWS = 500
RECENT = 20_000
"""The least sure are sought among this many of the latest headlines."""


def reviews(store: Store) -> list[Review]:
    """Each corrected or confirmed headline, with its latest human label."""
    query = (
        select(
            *headlines.c["id", "title", "language"], feeds.c.name, *labels.c["story_id", "label"]
        )
        .add_columns(labels.c.drawn_at_random)
        .join_from(labels, headlines, headlines.c.id == labels.c.headline_id)
        .join(feeds, feeds.c.id == headlines.c.feed_id)
        .where(IS_CORRECTION, _CURRENT)
        .order_by(labels.c.headline_id)
    )
    with store.read() as connection:
        return [
            Review(id, title, language, feed, story, Label(label), random)
            for id, title, language, feed, story, label, random in connection.execute(query)
        ]


def random_sample(store: Store) -> Counter[tuple[Label, Label]]:
    """How often each pair of a person's label and the model's occurs in the random sample."""
    query = select(labels.c.label, _MODELS_LABEL).where(
        IS_CORRECTION, _CURRENT, labels.c.drawn_at_random
    )
    with store.read() as connection:
        pairs = Counter((persons, models) for persons, models in connection.execute(query))
    return Counter({(Label(persons), Label(models)): n for (persons, models), n in pairs.items()})


def count_reviews(store: Store) -> int:
    query = select(func.count(labels.c.headline_id.distinct())).where(IS_CORRECTION)
    with store.read() as connection:
        return connection.scalar(query) or 0


def _first_id(connection: Connection, query: Select[Any]) -> int | None:
    found: int | None = connection.scalar(query.limit(1))
    return found


def draw_at_random(store: Store) -> int | None:
    """The id of a labelled headline not yet in the random sample, each with the same chance.

    One that was corrected elsewhere may be drawn: leaving out known mistakes would flatter the
    model.
    """
    undrawn = select(labels.c.headline_id).where(_CURRENT, ~labels.c.drawn_at_random)
    with store.read() as connection:
        first = connection.scalar(select(func.min(labels.c.headline_id))) or 1
        last = connection.scalar(select(func.max(labels.c.headline_id))) or 0
        # Taking the next id above a random one would favour whatever follows a pruned gap.
        ids = range(first, last + 1)
        tries = random.sample(ids, min(len(ids), _DRAWS))
        if hits := connection.scalars(undrawn.where(labels.c.headline_id.in_(tries))).all():
            return int(random.choice(hits))
        return _first_id(connection, undrawn.order_by(func.random()))


def least_sure(store: Store, after: int | None = None) -> int | None:
    """The id of the unreviewed headline with the weakest likeliest label, or the next `after`."""
    greatest = func.max if store.path else func.greatest
    sentiment = greatest(*labels.c["p_negative", "p_neutral", "p_positive"])
    sureness = greatest(1 - labels.c.p_finance, labels.c.p_finance * sentiment)
    with store.read() as connection:
        last = connection.scalar(select(func.max(labels.c.headline_id))) or 0
        query = select(labels.c.headline_id).where(
            labels.c.headline_id.between(last - RECENT + 1, last),
            _CURRENT,
            labels.c.origin != Origin.CORRECTION,
            labels.c.p_finance.is_not(None),
        )
        passed = select(sureness).where(labels.c.headline_id == after, _CURRENT)
        if after and (level := connection.scalar(passed)) is not None:
            query = query.where(tuple_(sureness, labels.c.headline_id) > (level, after))
        return _first_id(connection, query.order_by(sureness, labels.c.headline_id))
