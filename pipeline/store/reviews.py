"""The labels that people have given."""

from sqlalchemy import literal_column, select

from pipeline.records import Label, Origin, Review
from pipeline.store.database import Store
from pipeline.store.schema import feeds, headlines, labels

# Written out, not bound, so that the partial index on corrections applies.
IS_CORRECTION = labels.c.origin == literal_column(f"'{Origin.CORRECTION}'")


def reviews(store: Store) -> list[Review]:
    """Each corrected or confirmed headline, with its latest human label."""
    given = labels.alias("given")
    models_label = (
        select(given.c.label)
        .where(given.c.headline_id == labels.c.headline_id, given.c.origin != Origin.CORRECTION)
        .order_by(given.c.id.desc())
        .limit(1)
        .scalar_subquery()
    )
    query = (
        select(
            *headlines.c["id", "title", "language"], feeds.c.name, *labels.c["story_id", "label"]
        )
        .add_columns(models_label, labels.c.drawn_at_random)
        .join_from(labels, headlines, headlines.c.id == labels.c.headline_id)
        .join(feeds, feeds.c.id == headlines.c.feed_id)
        .where(IS_CORRECTION, labels.c.superseded_at.is_(None))
        .order_by(labels.c.headline_id)
    )
    with store.read() as connection:
        return [
            Review(id, title, language, feed, story, Label(label), Label(models), random)
            for id, title, language, feed, story, label, models, random in connection.execute(query)
        ]
