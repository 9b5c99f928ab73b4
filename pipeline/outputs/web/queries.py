"""What each page accepts in its address."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import Request

from pipeline.config.settings import seconds
from pipeline.errors import InputError
from pipeline.records import SENTIMENTS, Health, Label
from pipeline.store.results import Filter

ANSWERS = (*SENTIMENTS, Label.OFF_TOPIC)
PERIODS = {"1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days"}
ANY_HOLDING = "*"


def _one_line(text: str) -> str:
    if min(text, default=" ") < " ":
        raise ValueError("write some text on one line")
    return text


Id = Annotated[int, Field(gt=0, lt=2**62)]
Text = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Symbol = Annotated[Text, AfterValidator(str.upper)]
Day = Annotated[date, Field(ge=date(1971, 1, 1), lt=date(9999, 1, 1))]
Answer = Literal["negative", "neutral", "positive", "off_topic"]


class Query(BaseModel):
    # A misspelt filter that was passed over would show rows that seem to match it.
    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def of(cls, request: Request) -> Self:
        given = [(key, value.strip()) for key, value in request.query_params.multi_items()]
        given = [(key, value) for key, value in given if value]
        if len(dict(given)) < len(given):
            raise InputError("Give each parameter once.")
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                cause = f"there is no such parameter. Use {', '.join(cls.model_fields) or 'none'}"
            raise InputError(f"{fault['loc'][0]}: {cause}.") from None


class StreamQuery(Query):
    search: Text | None = None
    symbol: Symbol | None = None
    label: Literal["on_topic", "unreadable", Answer] | None = None
    feed: Text | None = None
    period: Literal["1h", "24h", "7d", "30d"] | None = None
    day: Day | None = None
    risk: bool = False
    before: Id | None = None

    @property
    def filtered(self) -> bool:
        return bool(self.model_dump(exclude_defaults=True, exclude={"before"}))

    def wanted(self, now: datetime, zone: tzinfo) -> Filter:
        since = now - timedelta(seconds=seconds(self.period)) if self.period else None
        until = None
        if self.day:
            midnight = datetime.combine(self.day, time(), zone)
            until = (midnight + timedelta(days=1)).astimezone(UTC)
            since = max(midnight, since or midnight).astimezone(UTC)
        labels = [label for label in Label if label == self.label]
        if self.label == "on_topic":
            labels = list(SENTIMENTS)
        return Filter(
            since,
            until,
            symbols=[self.symbol] if self.symbol and self.symbol != ANY_HOLDING else [],
            watched=self.symbol == ANY_HOLDING,
            labels=labels,
            feeds=[self.feed] if self.feed else [],
            risk=self.risk,
            search=self.search,
        )


class StoryQuery(Query):
    id: Id
    before: Id | None = None


class ListQuery(Query):
    search: Text | None = None
    page: Id = 1


class HoldingsQuery(ListQuery):
    period: Literal["24h", "7d", "30d"] = "7d"
    order: Literal["negative", "stories", "symbol"] = "negative"


class HoldingQuery(Query):
    symbol: Symbol
    period: Literal["24h", "7d", "30d", "90d"] = "7d"


class FeedsQuery(ListQuery):
    state: Health | None = None


class ReviewQuery(Query):
    mode: Literal["random", "unsure"] = "random"
    after: Id | None = None
    """The headline just answered or skipped."""
    answered: bool = False
    fix: Id | None = None


class CorrectionQuery(Query):
    headline: Id
    label: Answer


class AnswerQuery(CorrectionQuery):
    mode: Literal["random", "unsure"]
    fixing: bool = False
