"""The tables and views as the code sees them. `migrations/` creates them, and a test compares."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    column,
    table,
)
from sqlalchemy.types import TypeEngine

REVISION = "0001"


class Moment(TypeDecorator[datetime]):
    """UTC to the second: `timestamptz`, or in SQLite the text that `datetime()` writes."""

    impl = Text
    cache_ok = True

    @property
    def python_type(self) -> type:
        return datetime

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return Text() if dialect.name == "sqlite" else DateTime(timezone=True)

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> object:
        if value is None:
            return None
        value = value.astimezone(UTC)
        return (
            value.isoformat(" ")[:19] if dialect.name == "sqlite" else value.replace(microsecond=0)
        )

    def process_result_value(self, value: Any, dialect: Dialect) -> datetime | None:
        if isinstance(value, str):
            return datetime.fromisoformat(f"{value}+00:00")
        return value.astimezone(UTC) if value else None


metadata = MetaData()


def _table(name: str, /, *key: str, **columns: Any) -> Table:
    made = (
        Column(label, kind, primary_key=label in key, autoincrement=False)
        for label, kind in columns.items()
    )
    return Table(name, metadata, *made)


VERDICT_COLUMNS: dict[str, Any] = {
    "label": Text,
    "raw_label": Text,
    "p_finance": Double,
    "p_negative": Double,
    "p_neutral": Double,
    "p_positive": Double,
    "score": Double,
    "risk": Boolean,
}

counters = _table(
    "counters",
    headline_id=BigInteger,
    label_id=BigInteger,
    labelled_at=Moment,
    watchlist=Text,  # a digest of the watchlist that history is matched against
    rematch_below=BigInteger,  # headlines under this id still await that match
)
daemons = _table(
    "daemons",
    "id",
    id=Text,
    alive_at=Moment,
    role=Text,
    model=Text,
    watchlist=Text,
    feeds=Text,
    problem=Text,
)
feeds = _table(
    "feeds",
    "id",
    id=BigInteger,
    name=Text,
    enabled=Boolean,
    settings=Text,  # a digest of what shapes its requests
    patience=Double,  # seconds past its time at which a poll is overdue
    health=Text,  # NULL for a name that only archives have used
    next_poll=Double,  # seconds since the epoch, since intervals may be under a second
    leased_by=Text,
    etag=Text,
    last_modified=Text,
    body_hash=Text,
    downloaded_at=Moment,
    last_poll_at=Moment,
    last_ok_at=Moment,
    last_new_at=Moment,
    covered_since=Moment,
    failures=Integer,
    last_error=Text,
    usual_quiet=Double,
)
windows = _table("feed_windows", "feed_id", feed_id=BigInteger, slots=Text)
spans = _table("closed_spans", feed_id=BigInteger, started_at=Moment, ended_at=Moment)
headlines = _table(
    "headlines",
    "id",
    id=BigInteger,
    title_key=BigInteger,
    feed_id=BigInteger,
    first_seen_at=Moment,
    first_seen_epoch=BigInteger,
    published_at=Moment,
    is_backlog=Boolean,
    imported=Boolean,
    edit_of=BigInteger,  # the first wording
    language=Text,
    publisher=Text,
    title=Text,
    url=Text,
    published_raw=Text,
)
carried = _table(
    "carried",
    "headline_id",
    "feed_id",
    headline_id=BigInteger,
    feed_id=BigInteger,
    name=BigInteger,
    seen_at=Moment,
    url=Text,  # NULL in the feed that had it first, whose link the headline holds
)
pending = _table("pending", "headline_id", headline_id=BigInteger, priority=Integer, leased_by=Text)
labels = _table(
    "labels",
    "id",
    id=BigInteger,
    headline_id=BigInteger,
    story_id=BigInteger,
    labelled_at=Moment,
    superseded_at=Moment,
    origin=Text,
    **VERDICT_COLUMNS,
    model=Text,
    # Both are kept so that a watchlist edit can set `risk` with no model at hand.
    risk_watched=Boolean,
    risk_unwatched=Boolean,
    drawn_at_random=Boolean,
)
story_terms = _table("story_terms", "key", key=BigInteger, founders=LargeBinary)
mentions = _table(
    "mentions",
    "headline_id",
    "symbol",
    headline_id=BigInteger,
    symbol=Text,
    matched=Text,
    role=Text,
    matched_at=Moment,
)
outbox = _table(
    "outbox",
    "rule",
    "story_id",
    "symbol",
    rule=Text,
    story_id=BigInteger,
    symbol=Text,  # empty for a rule that names no symbols
    label_id=BigInteger,
    created_at=Moment,
    delivered_at=Moment,
    leased_by=Text,
    last_error=Text,
)
search = table("search", column("rowid", BigInteger), column("words", Text))


def _view(view: str, **columns: Any) -> Any:
    return table(view, *(column(label, kind) for label, kind in columns.items()))


RESULT_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("id", "headline_id", "story_id"), BigInteger),
    **dict.fromkeys(("title", "url", "feed", "publisher", "language"), Text),
    "published_at": Moment,
    "first_seen_at": Moment,
    "first_seen_epoch": BigInteger,
    "labelled_at": Moment,
    "superseded_at": Moment,
    "origin": Text,
    "is_backlog": Boolean,
    **VERDICT_COLUMNS,
    "model": Text,
}
label_history = _view("label_history", **RESULT_COLUMNS)
feed_health = _view(
    "feed_health",
    feed=Text,
    state=Text,
    last_ok_at=Moment,
    last_new_at=Moment,
    failures=Integer,
    last_error=Text,
    next_poll_at=Moment,
)
coverage = _view("coverage", feed=Text, started_at=Moment, ended_at=Moment)
backlog = _view("backlog", pending=BigInteger, oldest_at=Moment)
signals = _view(
    "signals",
    symbol=Text,
    story_id=BigInteger,
    headline_id=BigInteger,
    known_at=Moment,
    label=Text,
    score=Double,
)
