"""The plain data that crosses packages. Every datetime is aware and in UTC."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Label(StrEnum):
    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    POSITIVE = "positive"
    OFF_TOPIC = "off_topic"
    UNREADABLE = "unreadable"


SENTIMENTS = (Label.NEGATIVE, Label.NEUTRAL, Label.POSITIVE)


class Origin(StrEnum):
    FIRST = "first"
    RELABEL = "relabel"
    CORRECTION = "correction"


class Role(StrEnum):
    SUBJECT = "subject"
    SOURCE = "source"


class Health(StrEnum):
    NEW = "new"
    OK = "ok"
    FAILING = "failing"
    STALE = "stale"
    GONE = "gone"
    DISABLED = "disabled"
    OVERDUE = "overdue"


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of a feed or one row of an archive, as clean plain text."""

    title: str
    url: str | None = None
    guid: str | None = None
    publisher: str | None = None
    language: str | None = None
    published_at: datetime | None = None
    published_raw: str | None = None
    """The date as it was written, where it could not be read."""


@dataclass(frozen=True, slots=True)
class Validators:
    """What lets a poll skip a document that has not changed."""

    etag: str | None = None
    last_modified: str | None = None
    body_hash: str | None = None
    downloaded_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """A successful poll."""

    validators: Validators
    entries: tuple[Entry, ...] | None = None
    """None when the document is the same as last time."""
    skipped: int = 0
    """Items with no usable text."""


@dataclass(frozen=True, slots=True)
class Failure:
    """A poll that gave nothing. `cause` is for users to read, and holds no secret."""

    cause: str
    gone: bool = False
    retry_after: float | None = None
    """Seconds for which the host asked to be left alone."""


@dataclass(frozen=True, slots=True)
class Intake:
    """What a poll's entries came to, once compared with the store."""

    new_headlines: int = 0
    new_items: int = 0
    """Items that this feed had not carried before, even if another feed had."""
    missed: bool = False
    """The poll shared no item with the one before, so others probably came and went between."""


@dataclass(frozen=True, slots=True)
class FeedState:
    """All that is remembered about a feed between polls."""

    next_poll_at: datetime
    health: Health = Health.NEW
    validators: Validators = Validators()
    last_poll_at: datetime | None = None
    last_ok_at: datetime | None = None
    last_new_at: datetime | None = None
    failures: int = 0
    last_error: str | None = None
    usual_quiet: float | None = None
    """Seconds: how long this feed ordinarily goes with nothing new."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A model's reading of one headline: the label columns of `results`."""

    label: Label
    raw_label: Label | None = None
    p_finance: float | None = None
    p_negative: float | None = None
    p_neutral: float | None = None
    p_positive: float | None = None
    score: float | None = None
    risk: bool = False

    def risk_if_watched(self, threshold: float) -> bool:
        """`risk` for a headline that mentions the watchlist, and so is surely finance."""
        return self.p_negative is None or self.p_negative >= threshold


@dataclass(frozen=True, slots=True)
class Mention:
    symbol: str
    matched: str
    """The words of the title that named it."""
    role: Role


@dataclass(frozen=True, slots=True)
class Report:
    """A labelled headline, as story grouping sees it."""

    headline_id: int
    title: str
    moment: datetime
    """When it was published, or first seen where that is unknown."""
    publisher: str | None
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Review:
    """A person's label for a stored headline."""

    headline_id: int
    title: str
    language: str | None
    feed: str
    story_id: int
    label: Label
    random: bool
    """It was drawn at random, so it is fit to measure by."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A headline to alert about."""

    id: int
    title: str
    url: str | None
    source: str
    label: Label
    risk: bool
    symbols: tuple[str, ...]
