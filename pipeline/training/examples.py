"""Labelled text, from a table or from a database's corrections."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import InputError
from pipeline.records import Label
from pipeline.tables import LANGUAGE, TEXT, Column, Row, read_table
from pipeline.tables.labels import read_label

_COLUMNS = (
    TEXT,
    Column(
        ("label", "labels", "sentiment", "class", "polarity", "target", "etiket", "duygu"),
        required=True,
    ),
    LANGUAGE,
    Column(("source", "feed", "publisher", "kaynak")),
    Column(("group", "group id", "story id", "grup")),
)
_SIGNED = {"-1": Label.NEGATIVE, "0": Label.NEUTRAL, "1": Label.POSITIVE, "+1": Label.POSITIVE}
_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    label: Label
    language: str = ""
    source: str = ""
    group: str = ""
    """Examples that share one never go to different splits."""
    place: str = ""
    """Where it was read from, for messages."""
    random: bool = True
    """False for a correction that someone picked out, which would bias a measure."""


def texts_of(examples: Sequence[Example]) -> list[str]:
    return [example.text for example in examples]


def is_topical(examples: Sequence[Example]) -> bool:
    """Whether the labels speak of topic. A set with no off-topic row does not."""
    return any(example.label is Label.OFF_TOPIC for example in examples)


def _labelled(rows: Sequence[Row]) -> list[Example]:
    # 0, 1 and 2 mean different things in each data set; only -1, 0 and 1 are plain.
    signed = _SIGNED if any(row["label"] == "-1" for row in rows) else {}
    examples = []
    for row in rows:
        written = row["label"]
        if not (label := signed.get(written) or read_label(written)):
            found = f"{written[:40]!r} is not a label" if written else "the label is missing"
            raise InputError(
                f"{row.place}: {found}. Write negative, neutral, positive or off_topic."
            )
        if not row["text"]:
            raise InputError(f"{row.place}: the text is missing. Add it, or remove the row.")
        language = row["language"].lower()
        examples.append(
            Example(row["text"], label, language, row["source"], row["group"], row.place)
        )
    return examples


def _corrections(database: str) -> list[Example]:
    from pipeline.store import Access, open_store
    from pipeline.store.reviews import reviews

    with open_store(database, Access.READ) as store:
        return [
            Example(
                r.title,
                r.label,
                r.language or "",
                r.feed,
                str(r.story_id),
                f"headline {r.headline_id}",
                r.random,
            )
            for r in reviews(store)
        ]


def _is_database(data: str) -> bool:
    if not Path(data).is_file():
        return "://" in data
    with Path(data).open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def read_examples(data: str | Path) -> list[Example]:
    """`data` is a table, a newsvane SQLite file, or a PostgreSQL URL."""
    if _is_database(str(data)):
        if examples := _corrections(str(data)):
            return examples
        raise InputError(
            "The database has no corrections. Add some on the review page, or pass --data FILE."
        )
    if examples := _labelled(list(read_table(Path(data), _COLUMNS))):
        return examples
    raise InputError(f"{data}: it has no rows under its header.")
